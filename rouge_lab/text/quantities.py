"""Find the numbers and dates of a text, so that "$5 million" equals "5,000,000"."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from rouge_lab.text.language.numerals import Numeral, Numerals, numerals
from rouge_lab.text.language.table import DECIMAL_COMMA
from rouge_lab.text.steps.numbers import Numbers

_DATE = r"""(?<![\d./-]) (?:
      (?P<year>\d{4}) (?:[-/.]|\s?[年년]\s?) (?P<month>\d\d?) (?:[-/.]|\s?[月월]\s?) (?P<day>\d\d?)
    | (?P<first>\d\d?) (?P<mark>[./-]) (?P<second>\d\d?) (?P=mark) (?P<last>\d{4}|(?<=/)\d\d)
    | (?P<lone_month>\d\d?) \s?[月월]\s? (?P<lone_day>\d\d?) (?=\s?[日号일])
    ) (?!\d|[./-]\d)"""
# Each character of these scripts is looked up on its own, as their words are not set apart.
_APART = "\u3007\u3040-\u9fff\uac00-\ud7af"
_BRACKETED = re.compile(r"(?<=[(\[（])\d\d?(?=[)\]）])")
_ITEM = re.compile(r"(?:^|\n|[:;.!?：；。] ?)[ \t*#•>-]*(\d\d?)(?:[.)](?=[\s*])|[、）])")
_ORDINAL_ENDING = re.compile(r"^(?:st|nd|rd|th|er|e|º|°)\b", re.IGNORECASE)
_DASHES = frozenset("-–—~〜/")
_LONGEST_GAP = 20
_LONGEST_FIGURE = 15


@dataclass
class Quantity:
    """A number or a date from `start` to `end`, and each value that it may have.

    A value is a number, a (month,) or a (month, day). A `claim` is surely meant as one, which "one"
    is not. `step` is what a number with a scale was rounded to: 100,000 for "5.1 million".
    """

    start: int
    end: int
    values: set[Hashable]
    claim: bool = True
    step: float = 0
    scale: float = 1
    # What it backs besides: "March 5" shows that there is a 5.
    implies: set[Hashable] = field(default_factory=set)


class Evidence:
    """The values that a source states."""

    def __init__(self, quantities: Iterable[Quantity]) -> None:
        self._values = {value for one in quantities for value in one.values | one.implies}
        self._numbers = sorted(value for value in self._values if isinstance(value, float))

    def backs(self, quantity: Quantity) -> bool:
        """Tell whether the source has this value, or one that rounds to it."""
        if not self._values.isdisjoint(quantity.values):
            return True
        numbers = [value for value in quantity.values if isinstance(value, float)]
        if not quantity.step or not numbers:
            return False
        low, high = max(numbers) - quantity.step / 2, max(numbers) + quantity.step / 2
        return bisect_left(self._numbers, low) < bisect_left(self._numbers, high)


class _Token(NamedTuple):
    start: int
    end: int
    numeral: Numeral


def find_quantities(text: str, language: str) -> list[Quantity]:
    """Return a text's numbers and dates in their order. The numbers of list items are none.

    Examples
    --------
    >>> [found.values for found in find_quantities("(1) $5.1 million by twenty-five firms", "en")]
    [{5100000.0}, {25.0}]
    """
    lists = numerals(language)
    found: list[Quantity] = []
    tokens: list[_Token] = []
    months: list[_Token] = []
    for match in _pattern(language).finditer(text):
        if word := match["word"]:
            for numeral in _read(lists, word):
                token = _Token(*match.span(), numeral)
                (months if numeral.kind == "month" else tokens).append(token)
        elif figure := match["figure"]:
            if isinstance(value := _value(figure, language), float):
                tokens.append(_Token(*match.span(), Numeral("figure", value)))
            else:
                found += [Quantity(*match.span(), {part}) for part in value]
        else:
            found += _numeric_date(match)
    numbers = [number for run in _runs(text, tokens) for number in _numbers(text, run)]
    _share_in_ranges(text, numbers, lists)
    found += _name_dates(text, numbers, months, lists)
    items = {match.span(1) for match in _ITEM.finditer(text)}
    items |= {match.span() for match in _BRACKETED.finditer(text)}
    found += [one for one in numbers if one.implies or (one.start, one.end) not in items]
    return sorted(found, key=lambda one: one.start)


@cache
def _pattern(language: str) -> re.Pattern[str]:
    space = r"[ \xa0\u2009\u202f]" if language in DECIMAL_COMMA else r"[\xa0\u2009\u202f]"
    figure = rf"\d{{1,3}}(?:{space}\d{{3}}(?!\d))+(?:[.,]\d+)?|(?:(?<![\w.])\.)?\d+(?:[.,٫٬'’]\d+)*"
    return re.compile(
        rf"(?P<word>[^\W\d_{_APART}]+|[{_APART}]) | {_DATE} | (?P<figure>{figure})", re.VERBOSE
    )


@lru_cache(maxsize=65_536)
def _read(lists: Numerals, word: str) -> list[Numeral]:
    return lists.read(word)


@lru_cache(maxsize=4_096)
def _value(figure: str, language: str) -> float | list[Hashable]:
    """Read a figure. One such as 1.2.3 or 4,5,6 is several, and a very long one stays text."""
    parts = Numbers(language)(figure)
    values = [float(p) if p.count(".") < 2 and len(p) <= _LONGEST_FIGURE else p for p in parts]
    return values[0] if len(values) == 1 and isinstance(values[0], float) else list(values)


def _numeric_date(match: re.Match[str]) -> list[Quantity]:
    """Read a date in figures. Which of 03/05 is the month, the text does not say."""
    if match["first"]:
        first, second, year = (int(match[name]) for name in ("first", "second", "last"))
        days = {(first, second), (second, first)}
    else:
        month, day = (int(match[name] or match[f"lone_{name}"]) for name in ("month", "day"))
        days, year = {(month, day)}, int(match["year"] or 0)
    months = {(month,) for month, _ in days}
    parts = {float(part) for day in days for part in day}
    found = [Quantity(*match.span(), set(days), implies={*months, *parts})]
    if year:
        years = [year] if year > 99 else [1900 + year, 2000 + year]
        found.append(Quantity(*match.span(), set(map(float, years))))
    return found


def _runs(text: str, tokens: list[_Token]) -> Iterator[list[_Token]]:
    """Gather the tokens that nothing but a space or a hyphen parts."""
    run: list[_Token] = []
    for token in tokens:
        if run and (token.start - run[-1].end > 3 or text[run[-1].end : token.start].strip(" -\n")):
            yield run
            run = []
        run.append(token)
    yield run


def _numbers(text: str, run: list[_Token]) -> Iterator[Quantity]:
    """Add up a run, such as "two hundred and five thousand". It may hold several numbers."""
    if len(run) > 2 and all(t.numeral.kind == "word" and t.end - t.start == 1 for t in run):
        digits = "".join(f"{token.numeral.value:.0f}" for token in run)  # 二〇二四
        yield Quantity(run[0].start, run[-1].end, {float(digits)})
        return
    own: list[_Token] = []
    terms: list[float] = []
    for token in run:
        if token.numeral.kind == "joiner":
            continue
        if own and (grown := _grown(text, terms, own[-1], token)):
            terms = grown
        elif token.numeral.kind == "scale" and len(terms) > 1:  # one hundred and two hundred
            yield _quantity(text, own[:-1], terms[:-1])
            own, terms = own[-1:], [terms[-1] * token.numeral.value]
        else:
            if own:
                yield _quantity(text, own, terms)
            own, terms = [], [token.numeral.value]
        own.append(token)
    if own:
        yield _quantity(text, own, terms)


def _grown(text: str, terms: list[float], last: _Token, token: _Token) -> list[float] | None:
    """Return a number's terms with one more token, or None if that begins another number."""
    (kind, value, _), gap = token.numeral, text[last.end : token.start]
    if kind == "scale":
        if gap.strip(" -\n"):
            return None
        kept = [term for term in terms if term >= value] if len(terms) > 1 else []
        product = sum(terms[len(kept) :]) * value
        return [*kept, product] if product and (not kept or product < kept[-1]) else None
    if kind == "figure":  # only in 3万5千
        return [*terms, value] if last.numeral.kind == "scale" and not gap else None
    if last.numeral.kind == "figure":
        return None
    if (terms[-1], value) == (4, 20) and text[token.start] in "vV":  # quatre-vingts
        return [*terms[:-1], 80]
    room = 20 if terms[-1] in (60, 80) else _place(terms[-1])
    # German and Dutch put the units first: fünfundzwanzig.
    inverted = token.start == last.start and terms[-1] < 10 <= value < 100
    return [*terms, value] if value < room or inverted or not terms[-1] else None


def _place(term: float) -> float:
    """Return the place of a term's last digit that is not 0: 100 for 2,300."""
    place = 1
    while term and term % (10 * place) == 0:
        place *= 10
    return place


def _quantity(text: str, tokens: list[_Token], terms: list[float]) -> Quantity:
    first, last = tokens[0].numeral, tokens[-1].numeral
    claim = len(tokens) > 1 or not first.doubtful
    found = Quantity(tokens[0].start, tokens[-1].end, {_rounded(sum(terms))}, claim)
    if first.kind == "figure" and last.kind == "scale":
        decimals = f"{first.value:f}".rstrip("0").partition(".")[2]
        found.step, found.scale = last.value / 10 ** len(decimals), last.value
    if last.doubtful and text[tokens[-1].start].isascii():  # 5m may be metres
        found.values.add(first.value)
    return found


def _rounded(value: float) -> float:
    return float(f"{value:.15g}")


def _gap(text: str, start: int, end: int) -> list[str] | None:
    """Return the words and signs between two places, if they are close."""
    if not 0 <= end - start <= _LONGEST_GAP:
        return None
    return re.findall(r"\w+|[^\w\s.,$€£¥%]", _ORDINAL_ENDING.sub("", text[start:end]).lower())


def _is_range(text: str, first: Quantity, second: Quantity, lists: Numerals) -> bool:
    gap = _gap(text, min(first.end, second.end), max(first.start, second.start)) or []
    return len(gap) == 1 and gap[0] in lists.ranges | _DASHES


def _plain(quantity: Quantity) -> float:
    return min((value for value in quantity.values if isinstance(value, float)), default=-1)


def _share_in_ranges(text: str, numbers: list[Quantity], lists: Numerals) -> None:
    """Read "5 to 10 million" as from 5 million, and "2019-20" as up to 2020."""
    for first, second in pairwise(numbers):
        low, high = _plain(first), _plain(second)
        scaled, years = (
            first.scale == 1 < second.scale,
            1000 <= low < 2100 and low % 100 < high < 100,
        )
        if (scaled or years) and _is_range(text, first, second, lists):
            if scaled:
                first.values.add(_rounded(low * second.scale))
            else:
                second.values.add(low - low % 100 + high)


def _name_dates(
    text: str, numbers: list[Quantity], months: list[_Token], lists: Numerals
) -> Iterator[Quantity]:
    """Turn the numbers beside a month's name into its days, and yield the months that have none."""

    def beside(start: int, end: int) -> bool:
        gap = _gap(text, start, end)
        return gap is not None and lists.of.issuperset(gap)

    def is_day(place: int) -> bool:
        return 0 <= place < len(numbers) and _plain(numbers[place]) in range(1, 32)

    starts, cased = [number.start for number in numbers], not text.islower()
    for start, end, (_, value, _) in months:
        if cased and text[start:end] in ("may", "march", "mar"):
            continue
        month, after = int(value), bisect_left(starts, end)
        follows = after < len(numbers) and beside(end, numbers[after].start)
        if follows and is_day(after) and "," not in text[end : numbers[after].start]:
            place, onward = after, 1
        elif is_day(after - 1) and beside(numbers[after - 1].end, start):
            place, onward = after - 1, -1
        else:
            yield Quantity(start, end, {(month,)}, follows and _plain(numbers[after]) >= 1000)
            continue
        day = numbers[place]
        if is_day(place + onward) and _is_range(text, day, other := numbers[place + onward], lists):
            other.values.add((month, int(_plain(other))))
        day.implies, day.values = {(month,), *day.values}, {(month, int(_plain(day)))}
        day.start, day.end, day.claim = min(start, day.start), max(end, day.end), True
