"""Split delimited text into rows and cells.

`split_rows` is the definition. Arrow's parser is many times faster, but it passes over broken
quotes and cannot name a line, so it only gets blocks whose quoting is known to be regular.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rouge_lab.tables.cells import TEXT, Cells


@dataclass(frozen=True)
class Dialect:
    """How cells are set apart. `padded` files have a space after every delimiter."""

    delimiter: str
    quoting: bool = True
    padded: bool = False


class Row(NamedTuple):
    """Cells and where they stood. An empty cell is None unless it was quoted."""

    cells: list[str | None]
    quoted: list[bool]
    start: int
    end: int


class BrokenQuoteError(Exception):
    """A quoted cell that begins at `offset` does not end as it should."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


_QUOTED = rb'"((?>[^"]*(?:""[^"]*)*))'
_OPEN_TO_THE_END = re.compile(_QUOTED + rb'(?:" *)?\Z')


@cache
def _cell_pattern(dialect: Dialect) -> re.Pattern[bytes]:
    delimiter = re.escape(dialect.delimiter.encode())
    ending = rb"(%b|\r\n?|\n)" % delimiter
    bare = rb"((?>[^%b\r\n]*))" % delimiter
    if not dialect.quoting:
        return re.compile(rb"(?:(?!)()|%b)%b" % (bare, ending))
    start, spaces = rb'(?!")', b"" if dialect.delimiter in " \t" else rb" *"
    if dialect.delimiter == "\t":
        # Logs write tab-separated text as it is, and `"No," he said` has no other reading.
        start = rb'(?:(?!")|(?="(?>[^"\t\r\n]*(?:""[^"\t\r\n]*)*)"[^"\t\r\n]))'
    padding = rb"(?> *)" if dialect.padded else b""
    return re.compile(rb'%b(?:%b"%b|%b%b)%b' % (padding, _QUOTED, spaces, start, bare, ending))


def split_rows(data: bytes, dialect: Dialect, *, final: bool) -> Iterator[Row]:
    """Yield the complete rows of `data`. If it is `final`, it must end with a line break."""
    match = _cell_pattern(dialect).match
    start = position = 0
    cells: list[str | None] = []
    quoted: list[bool] = []
    while found := match(data, position):
        inside, bare, ending = found.groups()
        position = found.end()
        quoted.append(inside is not None)
        cells.append(inside.replace(b'""', b'"').decode() if quoted[-1] else bare.decode() or None)
        if ending[0] in b"\r\n":
            yield Row(cells, quoted, start, position)
            start, cells, quoted = position, [], []
    rest = data[position:].lstrip(b" ")
    may_go_on = _OPEN_TO_THE_END.match(rest) or not re.search(rb"[\r\n]", rest)
    if start < len(data) and (final or not may_go_on):
        raise BrokenQuoteError(position)


def split_regular(data: bytes, dialect: Dialect, width: int) -> tuple[list[Cells], int] | None:
    """Return the columns of the complete rows and where they end, or None if in any doubt."""
    end = _end_of_regular_rows(data, dialect)
    if not 0 < end < 1 << 30 or dialect.padded or data.startswith(codecs.BOM_UTF8):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[:end]),
            csv.ReadOptions(column_names=names, block_size=end + 1, use_threads=False),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char='"' if dialect.quoting else False,
                newlines_in_values=True,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns], end


def _end_of_regular_rows(data: bytes, dialect: Dialect) -> int:
    """Return the end of the last complete row if every quote before it is at a cell's edge."""
    if b"\0" in data:  # Arrow's vectorized scan takes NUL for the end of the text.
        return 0
    octets = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(octets == ord('"')) if dialect.quoting else np.empty(0, np.intp)
    end = len(data)
    while True:
        feed = data.rfind(b"\n", 0, end)
        end = max(feed, data.rfind(b"\r", feed + 1, end)) + 1
        count = int(np.searchsorted(quotes, end))
        if count % 2 == 0:
            break
        end = int(quotes[count - 1])
    opening, closing = quotes[0:count:2], quotes[1:count:2]
    neighbours = np.concatenate([octets[opening[opening > 0] - 1], octets[closing + 1]])
    return end if np.isin(neighbours, list(f'"\r\n{dialect.delimiter}'.encode())).all() else 0
