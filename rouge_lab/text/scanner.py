"""Cut texts into pieces straight from their bytes.

A piece is a stretch of text that the pipeline treats alike wherever it stands: most often a word,
but also "don’t" or "5%の". The real normalizers and tokenizer then run once per distinct piece.
Leaving two words in one piece is always safe, so the scanner cuts only where it is sure.
"""

from functools import cache

import numpy as np
import regex

from rouge_lab.arrays import Bytes, Ids, Ints
from rouge_lab.text import scan_kernels as kernels
from rouge_lab.text.encoded import Encoded, Utf8Texts
from rouge_lab.text.normalizers import DropInvisible, UnicodeForm
from rouge_lab.text.vocabulary import Expansion
from rouge_lab.text.words import IDEOGRAPH

_ALNUM = np.array([[48, 57], [65, 90], [97, 122], [128, 255]], np.uint8)
_NOT_SPACE = np.array([[0, 8], [11, 27], [33, 255]], np.uint8)
_FIRST_LOOKED_UP = 0x2000


@cache
def _word_classes() -> Bytes:
    """Class the characters that stay what they are under `UnicodeForm` and `DropInvisible`."""
    codes = np.arange(0x10000, dtype="<u4")
    characters = codes.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.full(len(codes), kernels.JOINS, np.uint8)
    for run in regex.finditer(f"{IDEOGRAPH}+", characters, regex.VERSION1, _FIRST_LOOKED_UP):
        classes[run.start() : run.end()] = kernels.BEGINS
    no_word = regex.compile(r"[\p{P}\p{S}\p{Z}]+")
    normalize, drop = UnicodeForm("NFKD"), DropInvisible()
    for run in no_word.finditer(characters, _FIRST_LOOKED_UP):
        for character in run.group():
            if no_word.fullmatch(drop(normalize(character))):  # not ™, which turns into TM
                classes[ord(character)] = kernels.SEPARATES
    return classes


class Scanner:
    """One thread's table of the pieces that it has seen, numbered from 1."""

    def __init__(self, *, only_at_spaces: bool, lines: bool) -> None:
        if only_at_spaces:
            self._alphabet = _NOT_SPACE, np.full(0x10000, kernels.JOINS, np.uint8)
        else:
            self._alphabet = _ALNUM, _word_classes()
        self._lines = lines
        self._reported = 0
        self._allocate(1 << 16, 1 << 20)

    def _allocate(self, pieces: int, spelling: int) -> None:
        self._slots = np.zeros(4 * pieces, np.uint32)
        self._keys = np.zeros((pieces, 2), np.uint64)
        self._spelled = np.zeros(spelling, np.uint8)
        self._spelled_starts = np.zeros(pieces + 1, np.int64)
        self._known = 0

    def scan(self, texts: Utf8Texts) -> tuple[Ids, Ints]:
        """Return the number of every piece, and where each text's pieces start."""
        edges = np.empty((2, texts.starts[-1] // 64 + 1), np.uint64)
        firsts = np.empty_like(texts.starts)
        kernels.mark_pieces(*texts, *self._alphabet, self._lines, edges, firsts)
        opens, closes = np.empty((2, firsts[-1] + 16), np.uint32)
        kernels.list_bits(edges[0], opens)
        kernels.list_bits(edges[1], closes)
        pieces = np.empty(firsts[-1], np.uint32)
        done = self._number(texts.data, opens, closes, pieces)
        while done < len(pieces):
            self._grow(int(closes[done] - opens[done]))
            done += self._number(texts.data, opens[done:], closes[done:], pieces[done:])
        return pieces, firsts

    def _number(self, data: Bytes, opens: Ids, closes: Ids, pieces: Ids) -> int:
        table = self._slots, self._keys, self._spelled, self._spelled_starts
        done, self._known = kernels.number_pieces(data, opens, closes, *table, self._known, pieces)
        return done

    def _grow(self, next_length: int) -> None:
        """Make room, and number the known pieces again in their order."""
        starts = self._spelled_starts[1 : self._known + 2].astype(np.uint32)
        spelled = np.append(self._spelled[: starts[-1]], np.zeros(16, np.uint8))
        full = self._known + 1 == len(self._keys)
        self._allocate(len(self._keys) * (2 if full else 1), 2 * len(self._spelled) + next_length)
        self._number(spelled, starts[:-1], starts[1:] - 1, np.empty(len(starts) - 1, np.uint32))

    def new_pieces(self) -> list[str]:
        """Spell the pieces that were numbered since the last call."""
        first, last = self._spelled_starts[[self._reported + 1, self._known + 1]]
        self._reported = self._known
        spelled = self._spelled[first:last].tobytes()
        if b"\0" not in spelled:  # one decoding for all is several times faster
            return spelled.replace(b"\xff", b"\0").decode("utf-8", "surrogatepass").split("\0")[:-1]
        return [part.decode("utf-8", "surrogatepass") for part in spelled.split(b"\xff")[:-1]]


def translate(pieces: Ids, firsts: Ints, table: Expansion, size: int, sentences: bool) -> Encoded:
    """Replace pieces by tokens, on the compiled path."""
    starts = np.empty_like(firsts)
    tokens = np.empty(len(pieces) + len(pieces) // 4 + 1, np.uint32)
    while not kernels.translate(pieces, firsts, *table.arrays(), tokens, starts):
        tokens = np.empty(4 * len(tokens), np.uint32)
    if not sentences:
        return Encoded(tokens[: starts[-1]], starts, starts, np.arange(len(starts)), size)
    sentence_starts, first_sentences = np.empty(starts[-1] + 1, np.int64), np.empty_like(starts)
    kernels.cut_sentences(tokens, starts, sentence_starts, first_sentences)
    sentence_starts = sentence_starts[: first_sentences[-1] + 1]
    return Encoded(tokens[: starts[-1]], starts, sentence_starts, first_sentences, size)
