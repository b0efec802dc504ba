"""Normalizers: text to text."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex

from rouge_lab.errors import unknown
from rouge_lab.text.steps.base import Normalizer

_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}]")
# Not U+0653-0655: in decomposed text, madda and hamza are parts of letters.
_VOWEL_MARKS = regex.compile(
    r"(?=\p{Mn})[\u0591-\u05c7\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed"
    r"\u08d3-\u08ff]"
)
_ARABIC_VARIANTS = str.maketrans("أإآٱىیکة", "ااااييكه", "ـ")
_DECOMPOSED_ARABIC = regex.compile(r"\p{Arabic}\p{M}*[\u0653-\u0655]")


@dataclass(frozen=True)
class UnicodeForm(Normalizer):
    """Bring text into one Unicode normalization form.

    Parameters
    ----------
    form : {"NFKC", "NFC", "NFD", "NFKD"}
        The K forms also unify ligatures, full-width letters and the like.

    Examples
    --------
    >>> UnicodeForm()("ﬁve ５")
    'five 5'
    """

    form: Literal["NFC", "NFD", "NFKC", "NFKD"] = "NFKC"

    def __post_init__(self) -> None:
        if self.form not in _FORMS:
            raise unknown("Unicode form", self.form, _FORMS)

    def __call__(self, text: str) -> str:
        return unicodedata.normalize(self.form, text)


@dataclass(frozen=True)
class DropInvisible(Normalizer):
    r"""Drop soft hyphens, joiners, direction marks and variation selectors.

    A zero-width space becomes a space, because it marks the end of a word.

    Examples
    --------
    >>> DropInvisible()("sum\u00admary\u200bjudgment")
    'summary judgment'
    """

    def __call__(self, text: str) -> str:
        return text if text.isascii() else _INVISIBLE.sub("", text.replace("\u200b", " "))

    def engines(self) -> tuple[str, ...]:
        return ("regex",)


@dataclass(frozen=True)
class StripVowelMarks(Normalizer):
    """Drop the optional vowel and chanting marks of Arabic and Hebrew script.

    Examples
    --------
    >>> StripVowelMarks()("كِتَاب") == "كتاب", StripVowelMarks()("שָׁלוֹם") == "שלום"
    (True, True)
    """

    def __call__(self, text: str) -> str:
        return text if text.isascii() else _VOWEL_MARKS.sub("", text)

    def engines(self) -> tuple[str, ...]:
        return ("regex",)


@dataclass(frozen=True)
class ArabicLetters(Normalizer):
    """Unify the Arabic letters that writers use for one another.

    Alef with hamza, madda or wasla becomes bare alef, alef maksura and Persian yeh become yeh,
    keheh becomes kaf, and teh marbuta becomes heh. The stretching stroke (tatweel) is dropped.

    Examples
    --------
    >>> ArabicLetters()("إلى") == ArabicLetters()("الي")
    True
    """

    def __call__(self, text: str) -> str:
        if text.isascii():
            return text
        composed = _DECOMPOSED_ARABIC.sub(lambda m: unicodedata.normalize("NFC", m[0]), text)
        return str(composed).translate(_ARABIC_VARIANTS)
