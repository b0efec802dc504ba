"""Stands in for ``rouge_score.tokenize``."""

from typing import Any

from rouge_lab.text import AsciiWords
from rouge_lab.text.steps.published import SHORTEST_STEMMED

__all__ = ["tokenize"]


def tokenize(text: str | bytes, stemmer: Any) -> list[str]:
    """Take runs of a-z and 0-9, after lower-casing.

    Parameters
    ----------
    text : str or bytes
        Bytes are read as UTF-8.
    stemmer : object with a ``stem`` method, or None
        Stems words of four or more letters. A stem with any other character is dropped.

    Returns
    -------
    list of str

    Examples
    --------
    >>> tokenize("Rain, then SUN!", None)
    ['rain', 'then', 'sun']
    """
    words = AsciiWords(unicode_case=isinstance(text, str))  # bytes have case in ASCII alone
    tokens = words(text.decode() if isinstance(text, bytes) else text)
    if not stemmer:
        return tokens
    stems = (token if len(token) < SHORTEST_STEMMED else stemmer.stem(token) for token in tokens)
    return [stem for stem in stems if words(stem) == [stem]]
