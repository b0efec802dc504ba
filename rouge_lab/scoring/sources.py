"""Set outputs against their sources: what they copy, and how far the source backs them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rouge_lab.arrays import Ints
from rouge_lab.core.fragments import Source
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.texts import texts_in
from rouge_lab.text import Pipeline
from rouge_lab.text.quantities import Evidence, Quantity, find_quantities

# A heading or a list number is no claim, so it is not the weakest sentence.
_FEWEST_TOKENS = 3


class Backing(NamedTuple):
    """How far a source backs an output. The numbers' places are in its normalized `text`."""

    support: float
    unsupported: list[Quantity]
    weakest: float
    weakest_sentence: str
    text: str


class ReadSource:
    """A source's passages, read once for all its outputs.

    Tokens are the `pipeline`'s. Sentences and numbers are read by the language's own rules, which a
    profile's pipeline does not have.
    """

    def __init__(self, passages: Sequence[str], pipeline: Pipeline, language: str) -> None:
        self.passages, self.pipeline, self.language = passages, pipeline, language
        self._prose = Pipeline.for_language(language)

    @cached_property
    def tokens(self) -> Source:
        """The tokens, ready for comparing."""
        return Source(passage_tokens(self.pipeline, self.passages))

    @cached_property
    def _evidence(self) -> Evidence:
        texts = map(self._prose.normalize, self.passages)
        return Evidence(one for text in texts for one in find_quantities(text, self.language))

    def sentences(self) -> list[str]:
        """Return the source's sentences."""
        texts = map(self._prose.normalize, self.passages)
        return [sentence for text in texts for sentence in self._prose.splitter(text)]

    def backing(self, output: str) -> Backing:
        """Measure one output."""
        text = self._prose.normalize(output)
        claims = [one for one in find_quantities(text, self.language) if one.claim]
        # A date in figures is a day and a year, and counts once.
        unsupported = {one.start: one for one in claims if not self._evidence.backs(one)}
        sentences = [
            (sentence, tokens)
            for sentence in self._prose.splitter(text)
            if (tokens := self.pipeline.tokenize(sentence))
        ]
        whole = [one for one in sentences if len(one[1]) >= _FEWEST_TOKENS] or sentences
        each = ((self.tokens.support([tokens]), sentence) for sentence, tokens in whole)
        weakest = min(each, key=lambda one: one[0], default=(0.0, ""))
        support = self.tokens.support([tokens for _, tokens in sentences])
        return Backing(support, list(unsupported.values()), *weakest, text)


def by_source(
    plan: ScoringPlan, cells: Sequence[object], languages: Sequence[str]
) -> Iterator[tuple[ReadSource, Ints]]:
    """Yield each source with its rows, so that each is read once and only one is held."""
    rows_of: dict[tuple[tuple[str, ...], int, str], list[int]] = {}
    kinds = zip(cells, plan.scorer_of.tolist(), languages, strict=True)
    for row, (cell, scorer, language) in enumerate(kinds):
        rows_of.setdefault((tuple(texts_in(cell)), scorer, language), []).append(row)
    for (passages, scorer, language), rows in rows_of.items():
        yield ReadSource(passages, plan.scorers[scorer].pipeline, language), np.array(rows)


def passage_tokens(pipeline: Pipeline, passages: Sequence[str]) -> list[str]:
    """Tokenize passages. An empty token parts them, so that no run spans two."""
    each = [tokens for text in passages if (tokens := pipeline.tokenize(text))]
    return [token for tokens in each for token in ("", *tokens)][1:]
