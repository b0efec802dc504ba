"""Which steps must run before which, and why."""

from collections.abc import Sequence
from itertools import combinations
from typing import TypeVar

from rouge_lab.errors import RougeError
from rouge_lab.text.compounds import SplitCompounds
from rouge_lab.text.steps.base import Step
from rouge_lab.text.steps.casing import CaseFold, StripAccents, TransliterateUmlauts
from rouge_lab.text.steps.layout import SentenceMarkers, Unwrap
from rouge_lab.text.steps.lemmas import Lemmas
from rouge_lab.text.steps.markup import StripHtml, StripMarkdown
from rouge_lab.text.steps.spacy_steps import SpacyLemmas
from rouge_lab.text.steps.stems import Cistem, Porter, Snowball
from rouge_lab.text.steps.stopwords import StopWords

AnyStep = TypeVar("AnyStep", bound=Step)

_LOOKUPS = (SplitCompounds, StopWords, Lemmas, SpacyLemmas)
_RESPELLINGS = (StripAccents, TransliterateUmlauts)
_STEMMERS = (Snowball, Porter, Cistem)
_RULES: tuple[tuple[tuple[type, ...], tuple[type, ...], str], ...] = (
    (_LOOKUPS, _STEMMERS, "it looks up whole words, not stems"),
    (_LOOKUPS, _RESPELLINGS, "it looks up words as they are spelt"),
    ((CaseFold,), (Snowball,), "the stemmer knows only lower-case endings"),
    ((TransliterateUmlauts,), (StripAccents,), "no umlaut would be left"),
    ((SentenceMarkers,), (StripHtml,), "the markers would be dropped as tags"),
    ((Unwrap,), (SentenceMarkers,), "it would join the sentences again"),
    ((StripMarkdown,), (Unwrap,), "it needs the original lines"),
)


def check_order(steps: Sequence[Step]) -> None:
    """Refuse an order in which a step cannot do its work."""
    for earlier, later in combinations(steps, 2):
        if reason := _why_before(later, earlier):
            raise RougeError(
                f"Put {later.describe():.80} before {earlier.describe():.80}: {reason}."
            )


def inserted(steps: Sequence[AnyStep], new: AnyStep) -> list[AnyStep]:
    """Add a step as late as it may run."""
    place = next((i for i, step in enumerate(steps) if _why_before(new, step)), len(steps))
    return [*steps[:place], new, *steps[place:]]


def _why_before(step: Step, other: Step) -> str | None:
    if getattr(step, "needs_case", False) and isinstance(other, (CaseFold, *_STEMMERS)):
        return "it needs the original case"
    if isinstance(step, StopWords) and step.language is None:
        return None  # the user's own list may well hold stems
    for first, second, reason in _RULES:
        if isinstance(step, first) and isinstance(other, second):
            return reason
    return None
