"""How much of one token sequence is copied from another."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import NamedTuple

from rouge_lab.core.plain import ngrams

_ORDERS = (1, 2, 3)


class Copying(NamedTuple):
    """Coverage and density as Grusky, Naaman and Artzi (2018) define them.

    The novel n-grams are shares of the distinct n-grams.
    """

    coverage: float
    density: float
    novel_unigrams: float
    novel_bigrams: float


class Source:
    """A source's tokens, with a character standing for each, so that finding a run is `in`."""

    def __init__(self, tokens: Sequence[Hashable]) -> None:
        self._letters = {token: chr(n) for n, token in enumerate(dict.fromkeys(tokens), 1)}
        self._text = "".join(map(self._letters.__getitem__, tokens))

    def _spelt(self, tokens: Sequence[Hashable]) -> str:
        return "".join([self._letters.get(token, "\0") for token in tokens])

    @cached_property
    def _counts(self) -> list[Counter[tuple[Hashable, ...]]]:
        return [Counter(ngrams(self._text, order)) for order in _ORDERS]

    def support(self, sentences: Sequence[Sequence[Hashable]]) -> float:
        """Return the mean of the clipped precisions of single tokens, pairs and triples.

        None spans two of the output's sentences, so their order does not matter.
        """
        spelt, precisions = list(map(self._spelt, sentences)), []
        for order, available in zip(_ORDERS, self._counts, strict=True):
            if used := Counter(chain.from_iterable(ngrams(text, order) for text in spelt)):
                hits = sum(map(min, used.values(), map(available.get, used, repeat(0))))
                precisions.append(hits / used.total())
        return sum(precisions) / len(precisions) if precisions else 0.0

    def copying(self, tokens: Sequence[Hashable]) -> Copying:
        """Cut an output greedily into the longest runs found in the source, and measure them."""
        text, nan = self._spelt(tokens), float("nan")
        if not text or not self._text:
            return Copying(nan, nan, nan, nan)
        runs, start = [], 0
        while start < len(text):
            length = place = 0
            while start + length < len(text):
                if (place := self._text.find(text[start : start + length + 1], place)) < 0:
                    break
                length += 1
            runs.append(length)
            start += max(length, 1)
        starts = {bigram: start for start, bigram in enumerate(pairwise(tokens))}
        bigrams = [text[start : start + 2] not in self._text for start in starts.values()]
        return Copying(
            sum(runs) / len(text),
            sum(run * run for run in runs) / len(text),
            sum(token not in self._letters for token in set(tokens)) / len(set(tokens)),
            sum(bigrams) / len(bigrams) if bigrams else nan,
        )
