"""Tokenizers beyond the default: characters, a regular expression and ICU's words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import regex

from rouge_lab.errors import RougeError, import_extra
from rouge_lab.text.language.table import resolve_language
from rouge_lab.text.steps.base import Tokenizer

_GRAPHEME = regex.compile(r"\X")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


def is_word(token: str) -> bool:
    """Tell whether a token holds a letter or a digit."""
    return token.isalnum() or any(map(str.isalnum, token))


@dataclass(frozen=True)
class Characters(Tokenizer):
    """Take each letter or digit, together with its marks, as a token.

    Examples
    --------
    >>> Characters()("Né 24, 下雨")
    ['N', 'é', '2', '4', '下', '雨']
    """

    keeps_letters: ClassVar[bool] = True

    def __call__(self, text: str) -> list[str]:
        return list(filter(is_word, text if text.isascii() else _GRAPHEME.findall(text)))

    def engines(self) -> tuple[str, ...]:
        return ("regex",)


@dataclass(frozen=True)
class Regex(Tokenizer):
    r"""Take each match of a regular expression as a token.

    Parameters
    ----------
    pattern : str
        In the syntax of the `regex` package, whose ``\w`` includes the marks of Indic scripts.
        The whole match is the token, whatever groups it has.

    Examples
    --------
    >>> Regex(r"\w+(['.]\w+)*")("It's up 3.5%.")
    ["It's", 'up', '3.5']
    """

    pattern: str

    def __post_init__(self) -> None:
        if not isinstance(self.pattern, str) or not self.pattern:
            raise RougeError(
                f"Give the pattern as a string, with any flags inline, not as {self.pattern!r:.60}."
            )
        try:
            regex.compile(self.pattern)
        except regex.error as error:
            raise RougeError(f"{self.pattern!r} is not a regular expression: {error}.") from None

    @cached_property
    def _compiled(self) -> Any:
        return regex.compile(self.pattern)

    def __call__(self, text: str) -> list[str]:
        return [token for match in self._compiled.finditer(text) if (token := match[0])]

    def engines(self) -> tuple[str, ...]:
        return ("regex",)


@dataclass(frozen=True)
class IcuWords(Tokenizer):
    """Take ICU's words. It has dictionaries for Chinese, Japanese, Thai, Lao, Khmer and Burmese.

    Needs the extra ``icu``. Punctuation is dropped.

    Parameters
    ----------
    language : str, optional
        Only a few languages have rules of their own: ICU picks a dictionary by the script.

    Examples
    --------
    >>> IcuWords()("我们喜欢音乐。It's 3.5")
    ['我们', '喜欢', '音乐', "It's", '3.5']
    """

    language: str | None = None
    keeps_letters: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.language is not None:
            vars(self)["language"] = resolve_language(self.language)
        _breakers()

    def __call__(self, text: str) -> list[str]:
        # NFKC takes the Thai and Lao vowel AM apart, and ICU's dictionaries know it only whole.
        text = text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
        segments = _breakers().WordBreaker(_SURROGATE.sub(" ", text), self.language or "und")
        return list(filter(is_word, segments))

    def engines(self) -> tuple[str, ...]:
        return ("icu4py",)


def _breakers() -> Any:
    return import_extra("icu4py.breakers", "icu", "IcuWords")
