"""The one reader: `read_table` joins the batches that the commands stream."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from unicodedata import normalize

import pandas as pd
import pyarrow as pa

from rouge_lab.errors import RougeError, RougeWarning, unknown, warn
from rouge_lab.schema import CATEGORICAL, TEXT_COLUMNS, TextNames
from rouge_lab.tables.aligned import AlignedFiles
from rouge_lab.tables.cells import (
    TEXT,
    Batch,
    as_list,
    is_text,
    row_count,
    stacked,
    to_frame,
)
from rouge_lab.tables.delimited import DelimitedFile
from rouge_lab.tables.excel import ExcelFile
from rouge_lab.tables.formats import Format
from rouge_lab.tables.json_rows import JsonFile, is_json
from rouge_lab.tables.kinds import Column
from rouge_lab.tables.names import Names, Role
from rouge_lab.tables.options import ReadOptions, option_fix
from rouge_lab.tables.parquet import ParquetFile
from rouge_lab.tables.source import Source, Text

BATCH_ROWS = 20_000
_JUDGED = (Role.RATING, Role.LABEL, Role.SCORE)


def read_table(
    path: str | os.PathLike[str],
    *,
    text: str | Iterable[str] = (),
    encoding: str | None = None,
    delimiter: str | None = None,
    quoting: bool = True,
    decimal: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    r"""Read CSV, TSV, JSON, JSON Lines, Parquet or Excel, as people and programs save them.

    The format, gzip, a byte-order mark, the delimiter and a title above the header are all
    recognized from the contents. Texts such as "NA" and "007" stay text, ratings become numbers
    and labels booleans. The options are for files that are ambiguous, and the error for such a
    file names the one to use.

    Parameters
    ----------
    path : str or path
        The file, or "-" for standard input.
    text : str or list of str, optional
        Columns to keep as text even if their cells look like numbers, labels or lists.
    encoding : str, optional
        For a file that has no byte-order mark and is not UTF-8, such as "cp1252".
    delimiter : str, optional
        The character between cells, or "tab".
    quoting : bool, default True
        False if quotation marks are ordinary characters in this file.
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,234.
    header_line : int, optional
        The line or sheet row of the header, counted from 1.
    sheet : str, optional
        The name of a workbook's sheet.

    Returns
    -------
    pandas.DataFrame
        One row for each row of the file that is not blank, numbered from 0.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import rouge_lab as rl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "ratings.csv")
    ...     _ = path.write_text("Round 2\n\nPrediction;Reference;Human;Good\n007;NA;3,5;yes\n")
    ...     rl.read_table(path)
      prediction reference  human  good
    0        007        NA    3.5  True
    """
    options = ReadOptions(
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        decimal=decimal,
        header_line=header_line,
        sheet=sheet,
    )
    kept = dict.fromkeys([text] if isinstance(text, str) else map(str, text), Role.TEXT)
    with open_table(path, options, kept) as table:
        frame = table.read()
    for name in kept:
        if name not in frame:
            raise unknown("text column", name, frame.columns)
    return frame


class Table:
    """An open table. `recorded` has the distinct cells of its column ``rouge_columns``."""

    def __init__(
        self,
        name: str,
        format: Format,
        names: Names,
        decimal: str | None,
        recorded: Sequence[str] = (),
    ) -> None:
        self.name, self.format, self.names, self.decimal = name, format, names, decimal
        self._recorded = recorded

    def text_names(self) -> list[TextNames]:
        """List the distinct text columns that ``rouge_columns`` records, or none if it is absent.

        An empty cell stands for the default names. A damaged one raises `RougeError`.
        """
        return list(dict.fromkeys(map(_text_names, self._recorded)))

    def batches(self) -> Iterator[Batch]:
        """Yield the cells as the file has them, from the top. A `TypeInference` gives them types.

        A table without rows has one empty batch, and no other table has any.
        """
        started = False
        for batch in self.format.batches():
            for start in range(0, row_count(batch), BATCH_ROWS):
                started = True
                yield {name: cells[start : start + BATCH_ROWS] for name, cells in batch.items()}
        if not started:
            yield batch

    def columns(self, expected: Iterable[str] = ()) -> list[str]:
        """Return the first batch's columns, and look further for any `expected` JSON keys."""
        found: dict[str, None] = {}
        for batch in self.batches():
            found |= dict.fromkeys(batch)
            if not isinstance(self.format, JsonFile) or found.keys() >= set(expected):
                break
        return list(found)

    def read(self) -> pd.DataFrame:
        return self.frame_of(list(self.batches()))

    def frame_of(self, batches: list[Batch]) -> pd.DataFrame:
        """Give types to some of this table's cells, and join them."""
        inference = TypeInference(self)
        for batch in batches:
            inference.add(batch)
        inference.warn()
        cells = stacked([inference.typed(batch) for batch in batches])
        texts = [name for name in cells if is_text(cells[name])]
        for name in texts:
            if name in ("system", "domain"):
                _warn_of_twins(as_list(cells[name].unique().drop_null()), name, self.name)
        return to_frame(cells).astype({name: "category" for name in CATEGORICAL if name in texts})


def _warn_of_twins(names: list[str], column: str, owner: str) -> None:
    """Point out names that look the same on screen and would still be two groups."""
    seen: dict[str, str] = {}
    for name in names:
        if (twin := seen.setdefault(normalize("NFC", name.strip()), name)) != name:
            warn(
                f"Column {column!r} of {owner} has both {twin!a} and {name!a}, which look "
                "alike but count as two values. Spell them the same."
            )
            return


class TypeInference:
    """The columns and types of a whole table, learnt from one pass over its batches."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns: dict[str, Column | None] = {}
        self.rows = 0

    def add(self, batch: Batch) -> None:
        self.rows += row_count(batch)
        for name, cells in batch.items():
            if name not in self._columns:
                self._columns[name] = self._new_column(name)
            if column := self._columns[name]:
                column.add(cells)

    def _new_column(self, name: str) -> Column | None:
        table, role = self._table, self._table.names.role(name)
        if table.format.has_schema:
            return None
        untyped = table.format.untyped and name not in table.format.text_columns
        return Column(
            role,
            interpret=untyped or role in _JUDGED,
            decimal=table.decimal,
            usual_decimal=table.format.usual_decimal,
        )

    @property
    def columns(self) -> list[str]:
        """Every column but those with neither a name nor a value, which spreadsheets leave."""
        return [
            name
            for name, column in self._columns.items()
            if not (column and column.is_empty and re.fullmatch(r"Unnamed: \d+", name))
        ]

    def complete(self, batch: Batch) -> Batch:
        """Give a batch all the table's columns: in JSON a key may first appear in any row."""
        absent = pa.nulls(row_count(batch), TEXT)
        return {name: batch.get(name, absent) for name in self.columns}

    def typed(self, batch: Batch) -> Batch:
        return {
            name: column.convert(cells) if (column := self._columns[name]) else cells
            for name, cells in self.complete(batch).items()
        }

    def warn(self) -> None:
        for name, column in self._columns.items():
            if column and column.is_ambiguous and self._table.names.role(name) in _JUDGED:
                cause = (
                    f"Column {name!r} of {self._table.name} is left as text: a number such as "
                    "1,234 has two readings."
                )
                warn(RougeWarning(cause, option_fix("Name the decimal mark: {}.", "decimal", ",")))


@contextmanager
def open_table(
    path: str | os.PathLike[str], options: ReadOptions, asked: Mapping[str, Role | None]
) -> Iterator[Table]:
    """Open a table. `asked` has the columns that the caller will look for, and what they hold."""
    names = Names(asked)
    with ExitStack() as stack:
        source = Source(path, stack)
        format = _recognize(source, options, names)
        records = _records_of_text_columns(format)
        if roles := _recorded_roles(records):
            # Opened again, as the roles decide how names are spelled and which cells are lists.
            roles |= {name: role for name, role in asked.items() if role}
            names = Names({**asked, **roles})
            format = _recognize(source, options, names)
        yield Table(source.name, format, names, options.decimal, records)


def _records_of_text_columns(format: Format) -> list[str]:
    """Return the distinct cells of ``rouge_columns``, with "" for a row that has none."""
    if not format.may_have(TEXT_COLUMNS):
        return []
    records: dict[str, None] = {}
    has_column = False
    for batch in format.batches():
        if TEXT_COLUMNS in batch:
            has_column = True
            cells = as_list(batch[TEXT_COLUMNS])
            records |= dict.fromkeys("" if cell is None else str(cell) for cell in cells)
        else:
            records[""] = None
    return list(records) if has_column else []


def _text_names(record: str) -> TextNames:
    names = TextNames.parse(record) if record else TextNames()
    # A frame's columns may be numbers or tuples, but a file's are text.
    return TextNames(str(names.prediction), tuple(map(str, names.references)))


def _recorded_roles(records: Iterable[str]) -> dict[str, Role]:
    """Return the roles of the columns that were scored. One that served as both may hold lists."""
    roles: dict[str, Role] = {}
    for record in filter(None, records):
        with suppress(RougeError):  # A damaged record must not keep the table from being read.
            names = _text_names(record)
            roles.setdefault(str(names.prediction), Role.TEXT)
            roles |= dict.fromkeys(map(str, names.references), Role.TEXTS)
    return roles


@contextmanager
def open_aligned(
    paths: Mapping[str, str | os.PathLike[str]], options: ReadOptions
) -> Iterator[Table]:
    """Open line-aligned text files as one table. `paths` has the file of each column."""
    options.allow_only("encoding", because="line-aligned files have no cells or header")
    with ExitStack() as stack:
        texts = {name: Text(Source(path, stack), options.encoding) for name, path in paths.items()}
        name = " and ".join(text.name for text in texts.values())
        yield Table(name, AlignedFiles(texts), Names({}), None)


def _recognize(source: Source, options: ReadOptions, names: Names) -> Format:
    if re.match(b"PAR1[\0-\x08\x15-\x1f]", source.head):
        options.allow_only(because=f"{source.name} is a Parquet file")
        return ParquetFile(source, names)
    if source.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        options.allow_only(
            "decimal", "header_line", "sheet", because=f"{source.name} is a workbook"
        )
        return ExcelFile(source, options, names)
    text = Text(source, options.encoding)
    if is_json(text):
        options.allow_only("encoding", "decimal", because=f"{source.name} is JSON")
        return JsonFile(text, names)
    usable = ("encoding", "delimiter", "quoting", "decimal", "header_line")
    options.allow_only(*usable, because=f"{source.name} is not a workbook")
    return DelimitedFile(text, options, names)
