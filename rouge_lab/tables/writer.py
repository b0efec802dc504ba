"""The one writer: `write_table` hands it a frame, and the commands a stream of batches."""

import gzip
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, cast

import pandas as pd
import pyarrow as pa

from rouge_lab.atomic import atomic_path
from rouge_lab.errors import RougeError
from rouge_lab.tables.cells import Batch, Cells, as_list, from_frame, row_count
from rouge_lab.tables.delimited import DelimitedWriter
from rouge_lab.tables.json_rows import JsonWriter
from rouge_lab.tables.parquet import ParquetWriter, StoredTypes
from rouge_lab.tables.reader import BATCH_ROWS

DELIMITERS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = (*DELIMITERS, ".json", ".jsonl", ".ndjson", ".parquet")


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table so that `read_table` gives it back: texts, lists and scores alike.

    The file appears whole or not at all. In CSV and TSV, a text that a spreadsheet would run as
    a formula gets an apostrophe in front, which `read_table` takes off again.

    Parameters
    ----------
    frame : pandas.DataFrame
        The table. Its index is written as columns if it has a name.
    path : str or path
        Ends in .csv, .tsv, .json or .jsonl, each with or without .gz, or in .parquet.

    Examples
    --------
    >>> import tempfile
    >>> import pandas as pd
    >>> import rouge_lab as rl
    >>> frame = pd.DataFrame({"prediction": ["=1+1"], "reference": [["two", "2"]]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rl.write_table(frame, f"{folder}/rows.csv")
    ...     rl.read_table(f"{folder}/rows.csv")
      prediction reference
    0       =1+1  [two, 2]
    """
    if not isinstance(frame, pd.DataFrame):
        raise RougeError(f"write_table takes a DataFrame and a path, not {type(frame).__name__}.")
    suffix = output_suffix(path)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table = from_frame(frame.reset_index(named) if named else frame)
    if not table:
        raise RougeError(f"Cannot write {path}: the table has no columns.")
    types = StoredTypes()
    if suffix == ".parquet":
        types.add(table)
    with open_writer(path, types) as write:
        for start in range(0, len(frame) or 1, BATCH_ROWS):
            write({name: cells[start : start + BATCH_ROWS] for name, cells in table.items()})


def output_suffix(path: str | os.PathLike[str]) -> str:
    """Return the suffix that decides a file's format, or say which ones can be written."""
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES or name.endswith(".parquet.gz"):
        raise RougeError(
            f"Cannot write {path}: the name must end in .csv (which spreadsheets open), .tsv, "
            ".json or .jsonl, each with or without .gz, or in .parquet."
        )
    return suffix


@contextmanager
def open_writer(
    path: str | os.PathLike[str],
    types: StoredTypes,
    as_typed: Collection[str] = (),
    first_row: int = 0,
) -> Iterator[Callable[[Batch], None]]:
    """Yield a function that writes the next batch. The file appears when the block ends well.

    For Parquet, `types` must have seen every batch. For `as_typed`, see `DelimitedWriter`.
    Messages count the rows from `first_row`.
    """
    suffix = output_suffix(path)
    with atomic_path(path) as temporary, ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(temporary.open("wb"))
        if os.fspath(path).lower().endswith(".gz"):
            packed = gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0)
            stream = cast("IO[bytes]", stack.enter_context(packed))
        writer: ParquetWriter | DelimitedWriter | JsonWriter
        if suffix == ".parquet":
            writer = ParquetWriter(stream, types)
        elif suffix in DELIMITERS:
            writer = DelimitedWriter(stream, DELIMITERS[suffix], as_typed)
        else:
            writer = JsonWriter(stream, array=suffix == ".json")
        written = first_row

        def write(batch: Batch) -> None:
            nonlocal written
            if suffix != ".parquet":
                batch = {name: _flat(cells) for name, cells in batch.items()}
            try:
                writer.write(batch)
            except UnicodeError:
                raise _unencodable(path, batch, written) from None
            written += row_count(batch)

        try:
            yield write
        except BaseException:
            with suppress(Exception):  # Left open, Parquet would write to the closed stream.
                writer.finish()
            raise
        writer.finish()


def _flat(cells: Cells) -> Cells:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    return cells.dictionary_decode() if isinstance(cells, pa.DictionaryArray) else cells


def _unencodable(path: str | os.PathLike[str], batch: Batch, first_row: int) -> RougeError:
    places = (
        f"column {name!r}, row {row}"
        for name, cells in batch.items()
        for row, value in enumerate(as_list(cells), first_row)
        if re.search("[\ud800-\udfff]", "".join(map(str, _items(value))))
    )
    return RougeError(
        f"Cannot write {path}: {next(places, 'a name or a cell')} holds a lone surrogate (half of "
        "a character), which UTF-8 cannot encode. Write .jsonl, which keeps it."
    )


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
