"""Work out which characters of a step's input became which of its output.

Steps return plain strings, and a user's may do anything, so the two are compared after the fact.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import TypeAlias

import regex

Span: TypeAlias = tuple[int, int]

# Markup is one piece at first, so that a word is not found again inside a tag or an address.
_MARKUP = r"<!--.{0,2000}?-->|<(script|style)\b.{0,2000}?</\1>|<[^<>]{1,500}>|&#?\w{1,30};"
_MARKUP += r"|\]\([^()\s]{0,500}\)"
_COARSE_TO_FINE = [
    regex.compile(pattern, regex.DOTALL)
    for pattern in (rf"{_MARKUP}|[\p{{L}}\p{{M}}\p{{N}}]+|\S", rf"{_MARKUP}|.", ".")
]
_MOST_CELLS = 1_000_000_000  # a bit each


def common_pairs(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """List the paired positions of a longest common subsequence, in one bit per cell.

    Bit j of a row is clear where item j of `second` makes the subsequence longer.
    """
    wanted = set(first)
    places: dict[Hashable, int] = {}
    for j, item in enumerate(second):
        if item in wanted:
            places[item] = places.get(item, 0) | 1 << j
    everywhere = (1 << len(second)) - 1
    rows = [everywhere]
    for item in first:
        row = rows[-1]
        found = row & places.get(item, 0)
        rows.append(((row + found) | (row - found)) & everywhere if found else row)
    pairs = []
    i, j = len(first), len(second)
    while i and j:
        if first[i - 1] == second[j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1
    return pairs[::-1]


def origins(before: str, after: str) -> list[Span]:
    """Return the span of `before` that each character of `after` stands for.

    The spans never go backwards. A character that was inserted has an empty one.

    Examples
    --------
    >>> origins("<b>b</b>", "b")
    [(3, 4)]
    """
    return list(_origins(before, after, 0, 0))


def _origins(before: str, after: str, offset: int, level: int) -> Iterator[Span]:
    if before == after or not (before and after) or level == len(_COARSE_TO_FINE):
        yield from _replaced(offset, offset + len(before), len(after))
        return
    old, new = (list(_COARSE_TO_FINE[level].finditer(text)) for text in (before, after))
    keys = [[piece[0].casefold() for piece in pieces] for pieces in (old, new)]
    pairs = _paired(*keys)
    old_end = new_end = 0
    for i, j in _with_rewritten_words(pairs, *keys) if level == 0 else pairs:
        gaps = before[old_end : old[i].start()], after[new_end : new[j].start()]
        yield from _origins(*gaps, offset + old_end, level + 1)
        old_end, new_end = old[i].end(), new[j].end()
        yield from _replaced(offset + old[i].start(), offset + old_end, len(new[j][0]))
    yield from _origins(before[old_end:], after[new_end:], offset + old_end, level + 1)


def _replaced(start: int, end: int, length: int) -> list[Span]:
    if end - start == length:
        return [(place, place + 1) for place in range(start, end)]
    return [(start, end)] * length


def _paired(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pair equal pieces: a shared beginning first, and huge inputs half by half."""
    shortest = min(len(old), len(new))
    same = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    pairs = [(i, i) for i in range(same)]
    parts = [(same, len(old), same, len(new))]
    while parts:
        a, b, c, d = parts.pop()
        if (b - a) * (d - c) > _MOST_CELLS:
            parts += [((a + b) // 2, b, (c + d) // 2, d), (a, (a + b) // 2, c, (c + d) // 2)]
        else:
            pairs += [(a + i, c + j) for i, j in common_pairs(old[a:b], new[c:d])]
    return pairs


def _with_rewritten_words(
    pairs: list[tuple[int, int]], old: list[str], new: list[str]
) -> Iterator[tuple[int, int]]:
    """Where as many words came as went, take each for a new form of the one in its place."""
    done = (-1, -1)
    for i, j in [*pairs, (len(old), len(new))]:
        went = [k for k in range(done[0] + 1, i) if old[k][0].isalnum()]
        came = [k for k in range(done[1] + 1, j) if new[k][0].isalnum()]
        if len(went) == len(came) and not any(k.startswith("&") for k in old[done[0] + 1 : i]):
            yield from zip(went, came, strict=True)
        if i < len(old):
            yield i, j
        done = i, j
