"""The steps of XL-Sum's scorer and of rouge-chinese. Their profiles are built from them."""

import re
import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import regex

from rouge_lab.errors import RougeError
from rouge_lab.text.language.table import SNOWBALL, language_name, supported
from rouge_lab.text.steps.base import Filter, Normalizer, Splitter, Tokenizer
from rouge_lab.text.steps.published import SHORTEST_STEMMED
from rouge_lab.text.steps.segmenters import SEGMENTERS, load_segmenter, raw_segments

XLSUM_SEGMENTED = ("ja", "th", "zh")
XLSUM_SNOWBALL = tuple("ar da de en es fi fr hu it nb nl nn no pt ro ru sv".split())

_LETTER = r"[\p{L}--\p{Han}]"
_RUN = regex.compile(rf"{_LETTER}[{_LETTER}\p{{M}}]*|\p{{N}}[\p{{N}}\p{{M}}]*|\S\p{{M}}*", regex.V1)
_SIX_DOTS = re.compile(r"(\.{6})(.)", re.DOTALL)
_SENTENCE_END = re.compile(r"\n|(?<=[。！？?])")


@cache
def _cleaned(character: str) -> str:
    category = unicodedata.category(character)[0]
    if category == "P" or character in string.punctuation or character in "\t\n\r":
        return " "
    return "" if category == "C" or character == "\ufffd" else character


@dataclass(frozen=True)
class XlsumCleaning(Normalizer):
    """Lower-case, delete invisible characters, and leave one space for spaces and punctuation."""

    def __call__(self, text: str) -> str:
        return " ".join("".join(map(_cleaned, text.lower())).split())


@dataclass(frozen=True)
class XlsumWords(Tokenizer):
    """Take runs of letters, runs of digits, and single Han characters and symbols."""

    keeps_letters: ClassVar[bool] = True
    libraries = ("regex",)

    def __call__(self, text: str) -> list[str]:
        return _RUN.findall(text.replace("\u2581", "_"))  # type: ignore[no-any-return]


@dataclass(frozen=True)
class XlsumSegments(Tokenizer):
    """Take all that a segmenter gives. In Chinese and Thai, that includes each space."""

    language: str
    keeps_letters: ClassVar[bool] = True

    def __post_init__(self) -> None:
        vars(self)["language"] = supported(self.language, "XL-Sum segmenter", XLSUM_SEGMENTED)
        load_segmenter(self.language)

    def engines(self) -> tuple[str, ...]:
        return SEGMENTERS[self.language].libraries

    def __call__(self, text: str) -> list[str]:
        return raw_segments(self.language, text)


@cache
def _snowball(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    try:
        stemmer = SnowballStemmer(SNOWBALL[language], ignore_stopwords=True)
    except (LookupError, ValueError):
        raise RougeError(
            f"XL-Sum's stemmer for {language_name(language)} spares NLTK's stop words, which are "
            "not installed. Run python -m nltk.downloader stopwords, or pass use_stemmer=False."
        ) from None
    return stemmer.stem  # type: ignore[no-any-return]


@dataclass(frozen=True)
class XlsumStems(Filter):
    """Stem tokens of four or more characters with NLTK's Snowball, but not NLTK's stop words."""

    language: str
    libraries = ("nltk",)

    def __post_init__(self) -> None:
        vars(self)["language"] = supported(self.language, "XL-Sum stemmer", XLSUM_SNOWBALL)
        _snowball(self.language)

    def __call__(self, token: str) -> str:
        return token if len(token) < SHORTEST_STEMMED else _snowball(self.language)(token)


@dataclass(frozen=True)
class JiebaSpaces(Normalizer):
    """Put a space between jieba's words, punctuation and line breaks included."""

    libraries = ("jieba",)

    def __post_init__(self) -> None:
        load_segmenter("zh")

    def __call__(self, text: str) -> str:
        return " ".join(raw_segments("zh", text))


@dataclass(frozen=True)
class RougeChineseSentences(Splitter):
    """Cut the output of `JiebaSpaces` where rouge-chinese does, and keep its blank sentences."""

    def __call__(self, text: str) -> list[str]:
        lines = _SIX_DOTS.sub(r"\1\n\2", text).rstrip()
        return [sentence for sentence in _SENTENCE_END.split(lines) if sentence]
