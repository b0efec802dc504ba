"""The account of one pair: each metric's matches and arithmetic, and what a reader should know."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from rouge_lab.core import formulas, plain
from rouge_lab.core.metrics import Metric
from rouge_lab.core.rules import Rules
from rouge_lab.errors import plural
from rouge_lab.explanation import arithmetic, limits
from rouge_lab.explanation.alignment import Span
from rouge_lab.explanation.arithmetic import Equation
from rouge_lab.explanation.credit import Credit, credit
from rouge_lab.explanation.matches import Match, Side, find_matches
from rouge_lab.explanation.negation import find_negations
from rouge_lab.explanation.spans import Reading, read
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.scores import Score, Scores, score_as_batch
from rouge_lab.scoring.texts import reference_list
from rouge_lab.text.pipeline import language_of

# What makes a reference the best. Outside the profiles, a later measure settles a tie.
_MERITS = {"best_f": ("F", "recall", "precision"), "best_recall": ("recall", "F", "precision")}


class Passage(NamedTuple):
    """One text, as a metric reads it. A missing text is read as an empty one."""

    name: str
    reading: Reading
    by_sentence: Reading
    missing: bool
    negations: tuple[Span, ...]

    @property
    def side(self) -> Side:
        return Side(self.reading, self.by_sentence)


@dataclass(frozen=True, repr=False)
class Comparison:
    """One metric on the prediction and one reference."""

    prediction: Passage
    reference: Passage
    counts: plain.Counts
    score: Score
    matches: tuple[Match, ...]
    credit: Credit
    counted: bool
    """Whether this reference entered the score."""


@dataclass(frozen=True, repr=False)
class MetricAccount:
    """How one metric came by its score."""

    metric: Metric
    rules: Rules
    score: Score
    comparisons: tuple[Comparison, ...]
    equations: tuple[Equation, ...]
    remarks: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Account:
    """How every metric came by its score."""

    scorer: Scorer
    scores: Scores
    metrics: tuple[MetricAccount, ...]
    notes: tuple[str, ...]


def account_for(
    scorer: Scorer, prediction: object, reference: object, assumed_english: bool = False
) -> Account:
    """Score a pair and account for the scores. What scoring would warn of is in the notes."""
    cells = reference_list(reference)
    limits.check_characters([prediction, *cells])
    names = ["reference"]
    if len(cells) > 1:
        names = [f"reference {number + 1}" for number in range(len(cells))]
    predicted = _read(scorer, "prediction", prediction)
    references = [_read(scorer, name, text) for name, text in zip(names, cells, strict=True)]
    limits.check_work(scorer, predicted.side, [text.side for text in references])

    scores, findings = score_as_batch(scorer, prediction, cells, assumed_english)
    usable = [
        not text.missing and (scorer.quirks.scores_empty or bool(text.reading.words))
        for text in references
    ]
    metrics = tuple(
        _metric_account(metric, scorer, predicted, references, usable, scores[metric.name])
        for metric in scorer.parsed_metrics
    )
    notes = (
        *_negation_notes(predicted, references),
        *_text_notes(scorer, predicted, references, usable),
        *map(str, findings.advice.values()),
    )
    return Account(scorer, scores, metrics, notes)


def _read(scorer: Scorer, name: str, cell: object) -> Passage:
    text, limit = str(cell) if isinstance(cell, str) else "", scorer.limit
    scorer.pipeline.normalize(text)  # for its error, should a user's step return no text
    reading = by_sentence = read(scorer.pipeline, text, limit.cut(text)[0] if limit else None)
    if limit and limit.cuts_sentences_apart and scorer.needs_sentences:
        by_sentence = read(scorer.pipeline, text, limit.cut(text, for_sentences=True)[0])
    negations = tuple(find_negations(text, language_of(scorer.pipeline) or "en"))
    return Passage(name, reading, by_sentence, not isinstance(cell, str), negations)


def _metric_account(
    metric: Metric,
    scorer: Scorer,
    prediction: Passage,
    references: Sequence[Passage],
    usable: list[bool],
    score: Score,
) -> MetricAccount:
    rules = scorer.rules
    counts = [
        plain.count(metric, prediction.side.tokens, text.side.tokens, rules) for text in references
    ]
    alone = formulas.combined_scores(
        metric, np.array(counts, float).T, np.arange(len(counts) + 1), np.array(usable), rules
    )
    each = list(map(Score._make, alone.T.tolist()))
    counted = [i for i in range(len(references)) if usable[i] and not math.isnan(score.f)]
    if counted and rules.combine.startswith("best"):
        # The winner is read off the score, so that the rule for ties is not written twice.
        counted = [min(counted, key=lambda i: round(math.dist(each[i], score), 13))]

    comparisons = []
    for i, reference in enumerate(references):
        matches = tuple(find_matches(metric, prediction.side, reference.side, rules))
        if rules.needs_sentences(metric):
            reference = reference._replace(reading=reference.by_sentence)
        owed = credit(matches, scorer.pipeline, prediction.reading.text, reference.reading.text)
        comparisons.append(
            Comparison(prediction, reference, counts[i], each[i], matches, owed, i in counted)
        )
    chosen = [comparisons[i] for i in counted]
    remarks = [*_combining(metric, scorer, comparisons), *arithmetic.departures(metric, scorer)]
    if any(usable) and not chosen:
        remarks.insert(0, "The program stops at a reference with no tokens, so the score is NaN.")
    equations = tuple(_equations(metric, scorer, chosen, score))
    return MetricAccount(metric, rules, score, tuple(comparisons), equations, tuple(remarks))


def _equations(
    metric: Metric, scorer: Scorer, chosen: Sequence[Comparison], score: Score
) -> Iterator[Equation]:
    def derive(comparisons: Iterable[Comparison], result: Score) -> Iterator[Equation]:
        runs = [len(match.reference) for one in comparisons for match in one.matches]
        counts = [one.counts for one in comparisons]
        return arithmetic.equations(metric, scorer, counts, runs, result)

    if len(chosen) > 1 and scorer.combine == "mean":
        for one in chosen:
            for equation in derive([one], one.score):
                yield equation._replace(name=f"{equation.name} ({one.reference.name})")
        yield from arithmetic.mean_equations([one.score for one in chosen], score, scorer.rules)
    elif chosen:
        yield from derive(chosen, score)


def _combining(metric: Metric, scorer: Scorer, comparisons: list[Comparison]) -> Iterator[str]:
    chosen = [one for one in comparisons if one.counted]
    if len(comparisons) == 1 or not chosen:
        return
    if scorer.combine == "mean":
        yield f"P, R and F are each the mean over {plural(len(chosen), 'reference')}."
    elif scorer.combine == "pooled":
        yield (
            f"The counts of {plural(len(chosen), 'reference')} are pooled: added up before "
            "dividing, with the prediction counted once for each."
        )
    else:
        winner = chosen[0]
        reason = _why_best(metric, scorer.rules, winner.score, [one.score for one in comparisons])
        yield f"{winner.reference.name.capitalize()} wins, {reason}."


def _why_best(metric: Metric, rules: Rules, winner: Score, scores: Sequence[Score]) -> str:
    """Name each measure that put a reference out of the running, and the order if that did."""
    if rules.combine == "best_recall" and metric.family == "W" and rules.weighted_union:
        return (
            "as the first with the best recall before the reference's length is weighted a "
            "second time"
        )
    measures = _MERITS[rules.combine]
    rivals, reasons = scores, []
    for measure in measures[:1] if rules.first_on_tie else measures:
        value = attrgetter(measure.lower())
        tied = [score for score in rivals if value(score) == value(winner)]
        if measure == measures[0] or len(tied) < len(rivals):
            values = ", ".join(arithmetic.written(value(score), rules) for score in scores)
            reasons.append(f"the best {measure} (in order: {values})")
        rivals = tied
    first = "as the first " if len(rivals) > 1 else ""
    return f"{first}with {' and, among those tied, '.join(reasons)}"


def _text_notes(
    scorer: Scorer, prediction: Passage, references: Sequence[Passage], usable: list[bool]
) -> Iterator[str]:
    for passage, used in zip([prediction, *references], [True, *usable], strict=True):
        reading, name = passage.reading, _called(passage).capitalize()
        if reading.end < len(reading.text):
            lost = plural(len(reading.text) - reading.end, "character")
            yield f"{name} is cut at {scorer.limit}, which leaves {lost} unscored."
        if not reading.words:
            if passage is prediction:
                outcome = "it scores 0" if any(usable) else "it matches nothing"
            elif used:
                outcome = "nothing can match it; this profile scores it anyway"
            else:
                outcome = "it is left out" if any(usable) else "there is no score (NaN)"
            yield f"{name} {'is missing' if passage.missing else 'has no tokens'}, so {outcome}."
        elif any(word.token.isspace() for word in reading.words):
            yield f"{name} has a sentence of white space alone, which counts as a token."


def _negation_notes(prediction: Passage, references: Sequence[Passage]) -> Iterator[str]:
    others: dict[tuple[str, str], list[str]] = {}
    for passage in references:
        both = prediction.reading.text.strip() and passage.reading.text.strip()
        if both and len(passage.negations) != len(prediction.negations):
            kind = "differs" if prediction.negations and passage.negations else "on one side only"
            others.setdefault((kind, _negations(passage)), []).append(_called(passage))
    for (kind, negations), names in others.items():
        verb = "has" if len(names) == 1 else "have"
        yield (
            f"Negation {kind}: the prediction has {_negations(prediction)}, but "
            f"{' and '.join(names)} {verb} {negations}. The texts may disagree, and ROUGE cannot "
            "tell."
        )


def _negations(passage: Passage) -> str:
    words = [f"“{passage.reading.text[start:end]}”" for start, end in passage.negations]
    if len(words) < 2:
        return words[0] if words else "none"
    return f"{len(words):,} ({', '.join(list(dict.fromkeys(words))[:5])})"


def _called(passage: Passage) -> str:
    return passage.name if " " in passage.name else f"the {passage.name}"
