"""Sentence splitters that need no language."""

import re
from dataclasses import dataclass

from rouge_lab.text.steps.base import Splitter

_TITLES = ["mr", "mrs", "ms", "dr", "prof", "st", "sr", "jr", "vs", "gov", "sen", "rep", "lt"]
_ABBREVIATED = "".join(rf"(?<!\b{title}\.)" for title in _TITLES) + r"(?<!\b[^\W\d]\.[^\W\d]\.)"
_CLOSERS = r"""["'’”»›)\]」』）】》]*+"""
_HAN_OR_KANA = r"[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]"
_UNSPACED = rf"(?:{_HAN_OR_KANA}|[\u0e00-\u0eff“「『《【])"
_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_FULL_STOPS = "。｡！？।॥۔؟։።፧។៕။།᠃᙮"  # never part of a number or an abbreviation
_SENTENCE_END = re.compile(
    rf"""[.!?…{_LINE_BREAKS}{_FULL_STOPS}]
    (?: (?<=[{_LINE_BREAKS}])
      | (?<=[{_FULL_STOPS}]) [!?{_FULL_STOPS}]*+ {_CLOSERS}
      | (?<=[!?]) {_CLOSERS} (?={_UNSPACED})  # NFKC turns ！, ？ and ． into ASCII
      | (?<={_HAN_OR_KANA}[!?]) [!?]*+ {_CLOSERS}
      | (?<={_HAN_OR_KANA}\.) {_CLOSERS} (?={_UNSPACED})
      | {_CLOSERS} (?=\s) (?i:{_ABBREVIATED})
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Lines(Splitter):
    r"""End a sentence at each line feed and nowhere else, as rouge-score and ROUGE-1.5.5 do.

    Examples
    --------
    >>> Lines()("One. Two.\nThree.")
    ['One. Two.', 'Three.']
    """

    def __call__(self, text: str) -> list[str]:
        return [line for line in text.split("\n") if line]


@dataclass(frozen=True)
class Punctuation(Splitter):
    """End a sentence at a line break, or at sentence-final punctuation in any script.

    A full stop needs a space after it, and does not count after "U.S." or a title such as "Dr.".

    Examples
    --------
    >>> Punctuation()("Dr. Osei paid 3.5 million. Why? 下雨了。好")
    ['Dr. Osei paid 3.5 million.', 'Why?', '下雨了。', '好']
    """

    def __call__(self, text: str) -> list[str]:
        ends = [match.end() for match in _SENTENCE_END.finditer(text)]
        spans = zip([0, *ends], [*ends, len(text)], strict=True)
        return [sentence for start, end in spans if (sentence := text[start:end].strip())]
