"""Tell which matches are owed to a filter: those of words that are not written alike."""

from collections.abc import Iterable
from typing import NamedTuple

from rouge_lab import text
from rouge_lab.explanation.matches import Match
from rouge_lab.explanation.spans import Word, rewriting_filters
from rouge_lab.text.steps.published import PublishedPorter, PyRougeStems

_CAUSES: dict[str, tuple[type, ...]] = {
    "stemming": (text.Snowball, text.Porter, text.Cistem, PublishedPorter, PyRougeStems),
    "lemmas": (text.Lemmas, text.SpacyLemmas),
    "compound splitting": (text.SplitCompounds,),
}


class Owed(NamedTuple):
    """Two words as they are written, the token that both became, and what made them equal."""

    prediction: str
    reference: str
    token: str
    cause: str


class Credit(NamedTuple):
    """The matched words of each text that needed a filter, and the distinct pairs of them."""

    prediction: frozenset[Word]
    reference: frozenset[Word]
    pairs: tuple[Owed, ...]


def credit(
    matches: Iterable[Match], pipeline: text.Pipeline, prediction: str, reference: str
) -> Credit:
    """Find the pairs of words that differ in more than case and accents."""
    causes = list(map(_cause, rewriting_filters(pipeline)))
    pairs = (pair for match in matches for pair in zip(*match, strict=True))
    owed = list(dict.fromkeys((a, b) for a, b in pairs if a.forms[0] != b.forms[0] and causes))
    listed = (
        Owed(
            prediction[slice(*a.whole)], reference[slice(*b.whole)], a.token, _needed(a, b, causes)
        )
        for a, b in owed
    )
    return Credit(
        frozenset(a for a, _ in owed), frozenset(b for _, b in owed), tuple(dict.fromkeys(listed))
    )


def _cause(step: text.Filter) -> str:
    named = (cause for cause, kinds in _CAUSES.items() if isinstance(step, kinds))
    return next(named, None) or f"the filter {step.describe():.60}"


def _needed(a: Word, b: Word, causes: list[str]) -> str:
    """Name the filters that changed either word before the two became equal."""
    needed = [
        cause
        for i, cause in enumerate(causes)
        if a.forms[i] != b.forms[i] and (a.forms[i], b.forms[i]) != (a.forms[i + 1], b.forms[i + 1])
    ]
    return " and ".join(dict.fromkeys(needed)) or "the filters"
