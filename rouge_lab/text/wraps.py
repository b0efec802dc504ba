"""Tell the line breaks of text that was wrapped at a fixed width from those that end something."""

import re
from itertools import pairwise

_WIDTHS = range(20, 201)
_RAGGED = 0.85
"""Markup that was removed after wrapping leaves lines this much shorter than the width."""
_UNSPACED = "\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff"
_ENDED = re.compile(r"""[.!?;…。।؟۔]["'’”»«“)\]」』*_ ]*\Z""")
_CONNECTIVE = re.compile(r"(?:,|\b(?:an?|and|at|by|for|from|in|of|on|or|the|to|with))\Z")
_FIRST_WORD = re.compile(rf"[{_UNSPACED}]|\S+")
_CAN_WRAP = re.compile(rf"\S \S|[{_UNSPACED}]")
_ITEM = re.compile(r"\s*(?:[-*+•‣◦▪|]|#+|\d{1,2}[.)])\s")
_INSIDE_A_WORD = re.compile(rf"[{_UNSPACED}]{{2}}")


def unwrapped(text: str) -> str:
    r"""Join the lines of a hard-wrapped text, and return any other text as it is.

    A wrapper fills each line until the next word does not fit. Lines that hold a sentence each can
    be as even by chance, so some line must also stop in the middle of a sentence.

    Examples
    --------
    >>> unwrapped("The county pays for the new\nlandings.\n\nThe state audits it.")
    'The county pays for the new landings.\n\nThe state audits it.'
    """
    if "\n" not in text:
        return text
    lines = [line.rstrip() for line in text.split("\n")]
    width = max((len(line) for line in lines if _CAN_WRAP.search(line)), default=0)
    if width not in _WIDTHS:
        return text
    listed = sum(bool(_ITEM.match(line)) for line in lines) > 1
    breaks = [
        (line, following.lstrip() if line and not (listed and _ITEM.match(following)) else "")
        for line, following in pairwise(lines)
    ]
    if not _is_wrapped(breaks, width, text):
        return text
    parts = [lines[0]]
    for pair, line in zip(breaks, lines[1:], strict=True):
        parts += [_joint(*pair, width), line.lstrip()]
    return "".join(parts)


def _is_wrapped(breaks: list[tuple[str, str]], width: int, text: str) -> bool:
    """Weigh the lines that end with no final punctuation. `survey` finds the texts with one."""
    unended = [pair for pair in breaks if pair[1] and not _ENDED.search(pair[0][-8:])]
    full = [pair for pair in unended if _needs(*pair) > width]
    # A short line before a capital may be a heading. Before anything else it speaks against.
    short = [pair for pair in unended if _needs(*pair) <= _RAGGED * width]
    if len(full) <= 2 * sum(not following[0].isupper() for _, following in short):
        return False
    if text.lstrip()[:1].isupper() or any(line[:1].isupper() for line, _ in breaks):
        return any(
            _starts_small(following) or _CONNECTIVE.search(line[-6:]) for line, following in full
        ) or (len(full) > len(short) + 1 and _has_inner_stop(full))
    # Without capitals only the even lengths tell, and those need more lines.
    least = 2 if _has_inner_stop(full) or _ENDED.search(text.rstrip()[-8:]) else 4
    return len(full) >= least + len(unended) - len(full)


def _has_inner_stop(breaks: list[tuple[str, str]]) -> bool:
    return any(". " in line or "。" in line for pair in breaks for line in pair)


def _needs(line: str, following: str) -> int:
    """Return the width at which the next word would have fitted on the line."""
    word = _FIRST_WORD.match(following)
    return len(line) + 1 + (word.end() if word else 0)


def _starts_small(line: str) -> bool:
    return line[0].islower() and line.split(None, 1)[0].islower()  # not "iPhone"


def _joint(line: str, following: str, width: int) -> str:
    if not following:
        return "\n"
    runs_on = _starts_small(following) and not _ENDED.search(line[-8:])
    if _needs(line, following) <= (0.5 if runs_on else _RAGGED) * width:
        return "\n"
    return "" if _INSIDE_A_WORD.fullmatch(line[-1] + following[0]) else " "
