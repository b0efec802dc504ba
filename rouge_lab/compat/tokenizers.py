"""Stands in for ``rouge_score.tokenizers``."""

from abc import ABC, abstractmethod

from rouge_lab.scoring.profiles import rouge_score

__all__ = ["DefaultTokenizer", "Tokenizer"]


class Tokenizer(ABC):
    """The base of custom tokenizers. Any object with a ``tokenize`` method will do."""

    @abstractmethod
    def tokenize(self, text: str) -> list[str]:
        """Return the tokens of a text."""


class DefaultTokenizer(Tokenizer):
    """Take runs of a-z and 0-9, after lower-casing.

    Parameters
    ----------
    use_stemmer : bool
        Stem words of four or more letters.

    Examples
    --------
    >>> DefaultTokenizer(use_stemmer=True).tokenize("Running dogs")
    ['run', 'dog']
    """

    def __init__(self, use_stemmer: bool = False) -> None:
        self._pipeline = rouge_score(bool(use_stemmer)).pipeline

    def tokenize(self, text: str) -> list[str]:
        return self._pipeline.tokenize(text)
