"""Read text files whose lines belong together: line 7 of each file is row 7."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, zip_longest

import pyarrow as pa

from rouge_lab.errors import RougeError, plural, warn
from rouge_lab.tables import source as sources
from rouge_lab.tables.cells import TEXT, Batch
from rouge_lab.tables.formats import Format

_TABLES = (".csv", ".tsv", ".json", ".jsonl")


class AlignedFiles(Format):
    """One file for each column. An empty line is an empty text, except at the end of all files."""

    has_schema = True

    def __init__(self, texts: Mapping[str, sources.Text]) -> None:
        self._texts = texts
        for text in texts.values():
            if re.match(r'\s*(\[\s*)?\{\s*"', text.head) or text.source.suffix in _TABLES:
                warn(
                    f"{text.name} looks like a table, but each whole line is scored as a text, "
                    "header and keys included. Give a table as FILE instead."
                )

    def batches(self) -> Iterator[Batch]:
        rows: list[tuple[bytes, ...]] = []
        size = blank_rows = 0
        blank = (b"",) * len(self._texts)
        for row in zip_longest(*map(_lines, self._texts.values())):
            if not any(line and not line.isspace() for line in row):
                blank_rows += 1
                continue
            if None in row:
                raise self._unequal()
            rows += [blank] * blank_rows + [row]
            size, blank_rows = size + sum(map(len, row)), 0
            if size >= sources.BLOCK_BYTES:
                yield self._batch(rows)
                rows, size = [], 0
        yield self._batch(rows)

    def _batch(self, rows: list[tuple[bytes, ...]]) -> Batch:
        return {
            name: pa.array([row[place] for row in rows], TEXT)
            for place, name in enumerate(self._texts)
        }

    def _unequal(self) -> RougeError:
        counts = ", ".join(
            f"{text.name} has {plural(sum(1 for _ in _lines(text)), 'line')}"
            for text in self._texts.values()
        )
        return RougeError(
            f"The files differ in length: {counts}. Each needs one line for every text, so "
            "look for a missing text or for one with a line break in it."
        )


def _lines(text: sources.Text) -> Iterator[bytes]:
    # A stray carriage return in a file that has line feeds must not shift the lines after it.
    ending = b"\r" if re.fullmatch(r"[^\n]*\r[^\n]+\n?", text.head) else b"\n"
    begun: list[bytes] = []
    for block in chain(text.blocks(), [b""]):
        *lines, rest = block.split(ending)
        if lines:
            lines[0], begun = b"".join([*begun, lines[0]]), []
        begun.append(rest)
        yield from (line.strip(b"\r\n") for line in lines)
    if last := b"".join(begun).strip(b"\r\n"):
        yield last
