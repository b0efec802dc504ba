"""A filter that replaces words by their dictionary forms."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, ClassVar

from rouge_lab.text.language.negations import negations
from rouge_lab.text.language.table import SIMPLEMMA, supported
from rouge_lab.text.steps.base import Filter
from rouge_lab.text.steps.casing import TURKIC, CaseFold, lower_turkic

if TYPE_CHECKING:
    from simplemma.strategies import DefaultStrategy


@dataclass(frozen=True)
class Lemmas(Filter):
    """Look up each word's lemma in simplemma's dictionaries. Put it before `CaseFold`.

    A word that is not found stays as it is. So does a negation whose lemma would be affirmative.

    Parameters
    ----------
    language : str
        A language with lemmas in `rl.languages()`.

    Examples
    --------
    >>> Lemmas("en").many(["mice", "ran"])
    ['mouse', 'run']
    """

    language: str
    needs_case: ClassVar[bool] = True

    def __post_init__(self) -> None:
        vars(self)["language"] = supported(self.language, "lemmatizer", SIMPLEMMA)

    def __call__(self, token: str) -> str:
        return _lemma(token, self.language)

    def engines(self) -> tuple[str, ...]:
        return ("simplemma",)


@lru_cache(maxsize=2**16)
def _lemma(token: str, language: str) -> str:
    word = unicodedata.normalize("NFC", token)
    if language in TURKIC:  # simplemma would lower-case I to i
        word = lower_turkic(word)
    try:
        found = (_strategy().get_lemma(s, SIMPLEMMA[language]) for s in _spellings(word, language))
        lemma = next(filter(None, found), token)
    except UnicodeEncodeError:  # half a surrogate pair, which `Whitespace` lets through
        return token
    if lemma == token:
        return token
    fold, negative = CaseFold(language), negations(language)
    return token if fold(token) in negative and fold(lemma) not in negative else lemma


def _spellings(word: str, language: str) -> list[str]:
    """List the forms to look up. A word in capitals may be a name or, in German, any noun."""
    if not word.isupper():
        return [word] if word else []
    return [word.title(), word] if language == "de" else [word, word.title()]


@cache
def _strategy() -> "DefaultStrategy":
    from simplemma.strategies import DefaultStrategy

    return DefaultStrategy()
