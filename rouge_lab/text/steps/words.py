"""The tokenizers that the fast path can run without looking at whole texts."""

from dataclasses import dataclass
from typing import ClassVar

import regex

from rouge_lab.text.steps.base import Tokenizer

IDEOGRAPH = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー〆〼〱-〵]&&[\p{L}\p{N}]]"
_CLUSTERED = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
_APART = f"[{IDEOGRAPH}{_CLUSTERED}]"
_WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--{_APART}][[\p{{L}}\p{{M}}\p{{N}}]--{_APART}]*"
    rf"|{IDEOGRAPH}\p{{M}}*|(?={_CLUSTERED})\X",
    regex.VERSION1,
)
_BLANK_ALL_BUT_ALNUM = bytes(b if b < 128 and chr(b).isalnum() else 32 for b in range(256))


def ascii_words(text: str) -> list[str]:
    """Return the runs of a-z, A-Z and 0-9."""
    return text.encode("ascii", "replace").translate(_BLANK_ALL_BUT_ALNUM).decode().split()


@dataclass(frozen=True)
class Words(Tokenizer):
    """Take runs of letters, marks and digits, in any script.

    Each Han or kana character is a token, and so is each grapheme cluster of Thai, Lao, Khmer
    and Burmese. A mark with no letter to sit on is dropped.

    Examples
    --------
    >>> Words()("l'été 2024: 下雨")
    ['l', 'été', '2024', '下', '雨']
    """

    keeps_letters: ClassVar[bool] = True

    def __call__(self, text: str) -> list[str]:
        return ascii_words(text) if text.isascii() else _WORD.findall(text)

    def engines(self) -> tuple[str, ...]:
        return ("regex",)


@dataclass(frozen=True)
class Whitespace(Tokenizer):
    """Split at whitespace only, for text that is already tokenized.

    Examples
    --------
    >>> Whitespace()("it's 3.5%, no?")
    ["it's", '3.5%,', 'no?']
    """

    keeps_letters: ClassVar[bool] = True

    def __call__(self, text: str) -> list[str]:
        return text.split()


@dataclass(frozen=True)
class AsciiWords(Tokenizer):
    """Lower-case, then take runs of a-z and 0-9, as the published programs do.

    Every other letter is thrown away, so this suits English only.

    Parameters
    ----------
    unicode_case : bool
        Lower-case by Unicode's rules, which turn the Kelvin sign into "k". If False, only A-Z.

    Examples
    --------
    >>> AsciiWords()("Café No. 5")
    ['caf', 'no', '5']
    """

    unicode_case: bool = True

    def __call__(self, text: str) -> list[str]:
        if not self.unicode_case:
            text = text.encode("ascii", "replace").decode()
        return ascii_words(text.lower())
