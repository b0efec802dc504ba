"""Cut a text into stretches by how a metric treated them. Both views of an explanation use it."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from rouge_lab.errors import plural
from rouge_lab.explanation.account import Comparison, MetricAccount
from rouge_lab.explanation.arithmetic import unit

SHOWN_CHARACTERS = 6000
_SHOWN_REFERENCES = 12
_SHOWN_ITEMS = 30
# Control characters, the overrides of direction, and halves of surrogate pairs.
_ACTIVE = regex.compile(r"[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069](?<![\n\t])")


class Mark(IntEnum):
    """What became of a character. Where two apply, the later one shows."""

    NONE = 0
    CUT = 1
    IGNORED = 2
    MATCHED = 3
    OWED = 4


MEANINGS = {
    Mark.MATCHED: "matched",
    Mark.OWED: "matched only after preprocessing",
    Mark.IGNORED: "dropped",
    Mark.CUT: "past the length limit",
}


class Stretch(NamedTuple):
    """Characters that are shown alike."""

    text: str
    mark: Mark
    negation: bool


class Marked(NamedTuple):
    """A text in stretches. `remark` says what is not to be seen of it."""

    name: str
    stretches: list[Stretch]
    remark: str


def inert(text: str) -> str:
    """Spell out the characters that would act instead of showing."""
    return str(_ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n")))


def title(account: MetricAccount) -> str:
    """Name a metric as papers do."""
    return f"ROUGE-{account.metric.name.removeprefix('rouge')}"


def shown_comparisons(account: MetricAccount) -> tuple[list[Comparison], list[Comparison], str]:
    """Return the comparisons behind the score, the others, and a remark on any not shown."""
    ordered = sorted(account.comparisons, key=lambda one: not one.counted)
    shown = ordered[:_SHOWN_REFERENCES]
    main = [one for one in shown if one.counted] or shown
    hidden = len(ordered) - len(shown)
    return main, shown[len(main) :], f"{plural(hidden, 'more reference')} not shown." * (hidden > 0)


def marked_texts(account: MetricAccount, one: Comparison, most: int | None) -> list[Marked]:
    """Mark the prediction and the reference, up to `most` characters of each."""
    contiguous = account.metric.family not in ("S", "SU")
    passages = one.prediction, one.reference
    warned = len(one.prediction.negations) != len(one.reference.negations)
    texts = []
    for side, passage in enumerate(passages):
        reading = passage.reading
        marks = [Mark.NONE] * reading.end + [Mark.CUT] * (len(reading.text) - reading.end)
        words = {word for match in one.matches for word in match[side]}
        spans = [(*span, Mark.IGNORED) for span in reading.ignored]
        spans += [(w.start, w.end, Mark.MATCHED) for w in words]
        spans += [(w.start, w.end, Mark.OWED) for w in words if w in one.credit[side]]
        for start, end, mark in spans:
            marks[start:end] = [mark] * (end - start)
        neighbours = set(pairwise(reading.words)) if contiguous else set()
        for a, b in neighbours & {pair for match in one.matches for pair in pairwise(match[side])}:
            marks[a.end : b.start] = [mark or Mark.MATCHED for mark in marks[a.end : b.start]]
        negated = {i for span in passage.negations for i in range(*span) if warned}
        size = len(marks) if most is None else min(most, len(marks))
        stretches, start = [], 0
        for (mark, negation), group in groupby((marks[i], i in negated) for i in range(size)):
            end = start + len(list(group))
            stretches.append(Stretch(inert(reading.text[start:end]), mark, negation))
            start = end
        remark = "(missing)" if passage.missing else "" if reading.text.strip() else "(empty)"
        if size < len(marks):
            later = plural(sum(word.start >= size for word in words), "matched token")
            remark = f"… and {plural(len(marks) - size, 'more character')}, with {later}"
        texts.append(Marked(passage.name, stretches, remark))
    return texts


def listings(account: MetricAccount, one: Comparison) -> Iterator[tuple[str, list[str]]]:
    """Yield the lists that say what highlights cannot, each with its heading."""
    if account.metric.family in ("S", "SU") and one.matches:
        grams = [" … ".join(word.token for word in match.reference) for match in one.matches]
        yield f"Shared {unit(account.metric, account.rules)}", _first(grams)
    for cause in dict.fromkeys(pair.cause for pair in one.credit.pairs):
        pairs = [
            f"{pair.prediction:.80} ~ {pair.reference:.80} ({pair.token:.80})"
            for pair in one.credit.pairs
            if pair.cause == cause
        ]
        yield f"Owed to {cause}", _first(pairs)


def _first(items: list[str]) -> list[str]:
    more = len(items) - _SHOWN_ITEMS
    return [inert(item[:250]) for item in items[:_SHOWN_ITEMS]] + [f"{more:,} more"] * (more > 0)
