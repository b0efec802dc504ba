"""The scores of one pair, and the short way to them that needs no arrays."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rouge_lab.arrays import starts_of
from rouge_lab.core import formulas, plain
from rouge_lab.errors import unknown, warn
from rouge_lab.scoring.advice import advise, is_ordinary
from rouge_lab.scoring.batch.effort import Run, is_tiny
from rouge_lab.scoring.batch.run import score_batch
from rouge_lab.scoring.findings import Findings, Note, note_text
from rouge_lab.scoring.settings import Settings
from rouge_lab.scoring.signature import Signature
from rouge_lab.scoring.texts import TextRows, Texts, read_references


class Score(NamedTuple):
    """One metric's result, in fractions."""

    precision: float
    recall: float
    f: float


class Scores(Mapping[str, Score]):
    """Each metric's `Score`.

    Attributes
    ----------
    signature : str
        How the scores were made.
    note : str or None
        What ``rouge_note`` would say, such as "empty prediction".
    """

    __slots__ = ("_scorer", "_scores", "note")

    def __init__(
        self, scores: Mapping[str, Sequence[float]], scorer: Settings, note: str | None = None
    ) -> None:
        self._scores, self._scorer, self.note = scores, scorer, note

    @property
    def signature(self) -> str:
        return str(Signature.of(self._scorer))

    def __getitem__(self, metric: str) -> Score:
        try:
            return Score(*self._scores[metric])
        except KeyError:
            raise KeyError(
                f"{unknown('metric', metric, self)} Ask for more with metrics=."
            ) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __repr__(self) -> str:
        lines = [f"{'':10}{'precision':>10}{'recall':>8}{'f':>8}"]
        lines += [f"{name:10}{p:10.4f}{r:8.4f}{f:8.4f}" for name, (p, r, f) in self.items()]
        return "\n".join([*lines, f"({self.note})"] if self.note else lines)


def score_pair(
    scorer: Settings,
    prediction: Any,
    reference: Any,
    assumed_english: bool = False,
    quiet: Note | None = None,
) -> Scores:
    """Score one row, and warn as for a frame, except of the `quiet` notes."""
    texts = isinstance(prediction, str) and isinstance(reference, str)
    if texts and (scores := _score_directly(scorer, prediction, reference)) is not None:
        if not (is_ordinary(scorer, prediction) and is_ordinary(scorer, reference)):
            named = (0, prediction), (0, reference)
            for message in advise(scorer, named, _this_pair, assumed_english).values():
                warn(message)
        return scores
    scores, findings = score_as_batch(scorer, prediction, reference, assumed_english)
    (findings.without(quiet) if quiet else findings).warn()
    return scores


def _score_directly(scorer: Settings, prediction: str, reference: str) -> Scores | None:
    """Score two short texts with no arrays at all. Return None if anything is to be noted."""
    if scorer.limit or not is_tiny(scorer.parsed_metrics, prediction, reference):
        return None
    predicted, expected = _text(scorer, prediction), _text(scorer, reference)
    if not (predicted.tokens and expected.tokens):
        return None
    if scorer.max_tokens and max(len(predicted.tokens), len(expected.tokens)) > scorer.max_tokens:
        return None
    rules, scores = scorer.rules, {}
    for metric in scorer.parsed_metrics:
        hits, prediction_size, reference_size = plain.count(metric, predicted, expected, rules)
        scores[metric.name] = formulas.scores(metric, hits, prediction_size, reference_size, rules)
    return Scores(scores, scorer)


def score_as_batch(
    scorer: Settings, prediction: object, reference: object, assumed_english: bool = False
) -> tuple[Scores, Findings]:
    """Score one row as a frame's rows are scored."""
    predictions = Texts.of([prediction], lambda _: "The prediction")
    references, counts = read_references([reference], lambda _: "The reference")
    rows = TextRows(predictions, references, starts_of(counts), _this_pair)
    (outcome,) = score_batch([(scorer, rows)], Run(), assumed_english)
    values = outcome.scores[:, :, 0].tolist()
    scores = Scores(
        dict(zip(scorer.metrics, values, strict=True)), scorer, note_text(int(outcome.notes[0]))
    )
    return scores, Findings.of(outcome.notes, _this_pair, outcome.advice)


def _this_pair(position: int) -> str:
    return "this pair"


def _text(scorer: Settings, text: str) -> plain.Text:
    if not scorer.needs_sentences:
        return plain.Text(scorer.pipeline.tokenize(text))
    sentences = scorer.pipeline.tokenize_sentences(text)
    return plain.Text([token for sentence in sentences for token in sentence], sentences)
