"""Texts on their way to token ids: as UTF-8 bytes, and as runs of integers."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rouge_lab.arrays import Bytes, Ids, Ints, starts_of

PADDING = 128
"""Zero bytes after the last text, so that the scanner can read whole blocks."""


def to_utf8(text: str) -> bytes:
    """Encode a text, even one with lone surrogates."""
    return text.encode("utf-8", "surrogatepass")


def from_utf8(data: bytes) -> str:
    """Undo `to_utf8`."""
    return data.decode("utf-8", "surrogatepass")


class Utf8Texts(NamedTuple):
    """Text t is ``data[starts[t]:starts[t + 1]]``."""

    data: Bytes
    starts: Ints

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Utf8Texts":
        """Pack strings."""
        parts = list(map(to_utf8, texts))
        data = np.frombuffer(bytearray().join([*parts, bytes(PADDING)]), np.uint8)
        return cls(data, starts_of(list(map(len, parts))))

    def string(self, number: int) -> str:
        """Unpack one text."""
        return from_utf8(self.data[self.starts[number] : self.starts[number + 1]].tobytes())

    def strings(self) -> list[str]:
        """Unpack every text."""
        data = self.data.tobytes()
        return [from_utf8(data[start:end]) for start, end in pairwise(self.starts.tolist())]


class Encoded(NamedTuple):
    """Text t has the ids ``tokens[starts[t]:starts[t + 1]]``, all below `vocabulary`.

    If sentences were asked for, it has the sentences ``first_sentences[t]:first_sentences[t + 1]``,
    none of them empty, which `sentence_starts` cuts from `tokens`.
    """

    tokens: Ids
    starts: Ints
    sentence_starts: Ints
    first_sentences: Ints
    vocabulary: int
