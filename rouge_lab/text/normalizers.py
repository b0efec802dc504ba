"""Normalizers: text to text."""

import unicodedata
from dataclasses import dataclass
from typing import ClassVar, Literal

import regex

from rouge_lab.errors import unknown
from rouge_lab.text.steps import Normalizer

_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}]")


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
    local: ClassVar[bool] = True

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

    local: ClassVar[bool] = True

    def __call__(self, text: str) -> str:
        return text if text.isascii() else _INVISIBLE.sub("", text.replace("\u200b", " "))

    def engines(self) -> tuple[str, ...]:
        return ("regex",)
