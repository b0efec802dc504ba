"""Filters that make spellings of one word equal."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rouge_lab.text.steps import Filter


@dataclass(frozen=True)
class CaseFold(Filter):
    """Fold case by Unicode's rules, which also unify ß with ss and the two sigmas.

    Examples
    --------
    >>> CaseFold()("Straße") == CaseFold()("STRASSE")
    True
    """

    def __call__(self, token: str) -> str:
        return unicodedata.normalize("NFC", token.casefold())

    def many(self, tokens: list[str]) -> Sequence[str]:
        folded = self("\n".join(tokens)).split("\n")
        return folded if len(folded) == len(tokens) else list(map(self, tokens))
