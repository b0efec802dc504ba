"""Words for figures: the names of scores and groups, and users' text kept as text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from rouge_lab.analysis.sample.groups import spelling
from rouge_lab.display import metric_name
from rouge_lab.errors import warn
from rouge_lab.schema import ScoreName
from rouge_lab.scoring.texts import texts_in

if TYPE_CHECKING:
    from matplotlib.text import Text

_LINE = 60


def score_name(column: object) -> str:
    """Return "ROUGE-1 F" for "rouge1_f", and any other column's name as it is."""
    if name := ScoreName.parse(column):
        return f"{metric_name(name.metric)} {'F' if name.measure == 'f' else name.measure}"
    return str(column)


def group_name(key: Iterable[Any]) -> str:
    """Name a group by its values."""
    return " · ".join(map(_value_name, spelling(tuple(key))))


def _value_name(value: str | None) -> str:
    if value is None:
        return "(missing)"
    return value if value.strip() else "(blank)"


def excerpt(cell: object, most: int) -> str:
    """Return the start of a cell's text, or of its several texts."""
    whole = " ‖ ".join(texts_in(cell))
    return whole if len(whole) <= most else whole[:most] + "…"


def sample_size(counts: Iterable[float], unit: str = "", *, each: bool = False) -> str:
    """Return "n = 100 documents", or the range of several counts."""
    known = sorted({int(count) for count in counts if count > 0}) or [0]
    words = f"n = {known[0]:,}"
    if len(known) > 1:
        words += f" to {known[-1]:,}"
    if unit:
        words += f" {unit}" if known == [1] else f" {unit}s"
    return f"{words} per group" if each else words


def fitted(names: Sequence[str]) -> list[str]:
    """Break long names over two lines, and cut the middle of longer ones, keeping them distinct."""
    labels = {name: _two_lines(name) for name in names}
    alike: dict[str, list[str]] = {}
    for name, label in labels.items():
        alike.setdefault(label, []).append(name)
    for label, twins in alike.items():
        if len(twins) > 1:
            labels |= {name: f"{label} [{number}]" for number, name in enumerate(twins, 1)}
    return [labels[name] for name in names]


def _two_lines(name: str) -> str:
    name = name.replace("\n", " ")
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in name)
    room = _LINE * len(name) // (len(name) + wide) if wide else _LINE
    if len(name) <= room:
        return name
    if len(lines := wrap(name, room)) <= 2:
        return "\n".join(lines)
    gap = "…" if len(name) > 2 * room else ""
    return f"{name[:room]}{gap}\n{name[room:][-room:]}"


def write(text: "Text", words: str) -> None:
    """Show words exactly: never as a formula, and in fonts that have their letters."""
    from matplotlib.font_manager import findfont

    words = "".join(
        " " if c != "\n" and unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c
        for c in words
    )
    families, lost = list(text.get_fontfamily()), []
    if not words.isascii():
        covered = {ord("\n"), *_letters(findfont(text.get_fontproperties()))}
        for code in sorted(set(map(ord, words))):
            if code in covered:
                continue
            if font := _font_with(code):
                families.append(font[0])
                covered |= _letters(font[1])
            else:
                lost.append(code)
    if unseen := [chr(code) for code in lost if unicodedata.category(chr(code)) != "Cf"]:
        warn(
            f"No installed font has {unseen[0]!r}, so the figure shows its code point. Install a "
            "font for that script, such as Noto Sans, and delete Matplotlib's font cache."
        )
    shown = words.translate(
        {code: f"[U+{code:04X}]" if chr(code) in unseen else "" for code in lost}
    )
    text.set(text=shown, parse_math=False, usetex=False, fontfamily=families)


@cache
def _letters(path: str) -> frozenset[int]:
    from matplotlib.font_manager import get_font

    return frozenset(get_font(path).get_charmap())


@cache
def _font_with(code: int) -> tuple[str, str] | None:
    """Find an upright font that has a character, sans-serif if possible."""
    from matplotlib.font_manager import fontManager
    from matplotlib.ft2font import FT2Font

    usable = [
        font
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        # These hold placeholders, bitmaps, or symbols under other characters' codes.
        and not re.search(r"Last ?Resort|Color|^cm|^STIX", font.name)
    ]
    for font in sorted(usable, key=lambda font: ("Sans" not in font.name, font.name)):
        try:
            if FT2Font(font.fname).get_char_index(code):
                return font.name, font.fname
        except (OSError, RuntimeError):  # Removed or damaged since Matplotlib listed it.
            continue
    return None
