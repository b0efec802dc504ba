"""Work out how a delimited file is laid out, from its first rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from rouge_lab.errors import RougeError
from rouge_lab.tables.header import ROWS_SEARCHED, filled, find_header
from rouge_lab.tables.names import Names
from rouge_lab.tables.options import ReadOptions, option_fix
from rouge_lab.tables.records import BrokenQuoteError, Dialect, Row, split_rows
from rouge_lab.tables.source import Text

# Any of these makes a writer quote a cell. Other cells are quoted by choice.
NEEDS_QUOTES = '[,;|\t"\r\n]'
_DELIMITERS = ",\t;|"
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)")


@dataclass(frozen=True)
class Layout:
    """A dialect, the header as it reads it, the first rows of data, and any title."""

    dialect: Dialect
    header: Row
    rows: list[Row]
    line_end: str
    above: list[list[str | None]]

    @property
    def titled(self) -> bool:
        return any(map(filled, self.above))

    @property
    def quotes_everything(self) -> bool:
        cells = zip(self.header.cells, self.header.quoted, strict=True)
        return any(quoted and not re.search(NEEDS_QUOTES, cell or "") for cell, quoted in cells)

    @property
    def quoted_columns(self) -> set[int]:
        """Where the header is bare, quotes that nothing calls for mark a column as text."""
        if self.quotes_everything:
            return set()
        return {place for row in self.rows for place in _quoted_by_choice(row)}


def _quoted_by_choice(row: Row) -> list[int]:
    return [
        place
        for place, cell in enumerate(row.cells)
        if row.quoted[place]
        and cell
        and (cell != cell.strip() or not re.search(NEEDS_QUOTES, cell))
    ]


def find_layout(text: Text, options: ReadOptions, names: Names) -> Layout:
    """Try each delimiter, and take the one that makes the best table of the first rows."""
    head, final = _read_head(text, ROWS_SEARCHED + (options.header_line or 0))
    declared = _SEP_LINE.match(head)
    start = declared.end() if declared else 0
    if options.header_line:
        start = sum(len(line[0]) for line in islice(_LINE.finditer(head), options.header_line - 1))
    delimiters = options.delimiter or (declared[1].decode() if declared else _DELIMITERS)

    def attempt(dialect: Dialect) -> Layout | None:
        rows = list(islice(_first_rows(head, start, dialect, final), ROWS_SEARCHED))
        cells = [row.cells for row in rows]
        place = find_header(cells[:1] if options.header_line else cells, names)
        if place is None:
            return None
        header = rows[place]
        line_end = "\r\n" if head.endswith(b"\r\n", 0, header.end) else chr(head[header.end - 1])
        data = [row for row in rows[place + 1 :] if filled(row.cells)]
        return Layout(dialect, header, data, line_end, cells[:place])

    attempts = [attempt(Dialect(delimiter, options.quoting)) for delimiter in delimiters]
    layouts = sorted(filter(None, attempts), key=lambda one: _merit(one, names), reverse=True)
    if not layouts:
        where = f"nothing on line {options.header_line}" if options.header_line else "no rows"
        cause = f"has {where}" if head.strip() else "is empty"
        raise RougeError(f"{text.name} {cause}. A table needs a header that names its columns.")
    best = layouts[0]
    tied = [one for one in layouts if _merit(one, names) == _merit(best, names)]
    if len(tied) > 1 and len(best.header.cells) > 1:
        first, second = (one.dialect.delimiter.replace("\t", "tab") for one in tied[:2])
        raise RougeError(
            f"{text.name} splits into columns equally well at {first!r} and at {second!r}.",
            option_fix("Choose one, as in {}.", "delimiter", second),
        )
    if _is_padded(best):
        return attempt(replace(best.dialect, padded=True)) or best
    return best


def _read_head(text: Text, lines: int) -> tuple[bytes, bool]:
    """Return the start of the text, and whether that is all of it."""
    head, size = b"", 1 << 20
    for block in text.blocks():
        head += block
        while len(head) > size:
            if max(head.count(b"\n", 0, size), head.count(b"\r", 0, size)) > lines or size >> 24:
                return head[:size], False
            size *= 2
    return head + b"\n", True


def _first_rows(head: bytes, start: int, dialect: Dialect, final: bool) -> Iterator[Row]:
    """Yield rows, taking a line with broken quotes as one cell: it may be a title."""
    while True:
        base = start
        try:
            for row in split_rows(head[base:], dialect, final=final):
                start = base + row.end
                yield row._replace(start=base + row.start, end=start)
            return
        except BrokenQuoteError:
            if not (line := _LINE.match(head, start)):
                return
            yield Row([line[0].decode()], [False], start, line.end())
            start = line.end()


def _merit(layout: Layout, names: Names) -> tuple[int, bool, bool, float, int]:
    width = len(layout.header.cells)
    fitting = sum(len(row.cells) == width for row in layout.rows)
    fit_without_rows = 0.0 if layout.titled else 1.0
    fit = fitting / len(layout.rows) if layout.rows else fit_without_rows
    is_table = width > 1 and (fit > 0.5 or not layout.titled)
    known = names.count_known(filled(layout.header.cells)) if width > 1 else 0
    return known, is_table, is_table and not layout.titled, fit, width


def _is_padded(layout: Layout) -> bool:
    if len(layout.header.cells) < 2 or not layout.rows:
        return False
    return all(
        row.quoted[place] is False and (cell or " ").startswith(" ")
        for row in (layout.header, layout.rows[0])
        for place, cell in enumerate(row.cells)
        if place
    )
