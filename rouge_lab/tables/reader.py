"""The one reader. A column's type is decided from all of its cells, so no two batches disagree."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rouge_lab.errors import RougeError, RougeWarning, unknown, warn
from rouge_lab.schema import CATEGORICAL, TEXT_COLUMNS, TextNames, folded
from rouge_lab.tables.aligned import AlignedFiles
from rouge_lab.tables.cells import (
    TEXT,
    Batch,
    Cells,
    as_list,
    is_text,
    row_count,
    stacked,
    to_frame,
)
from rouge_lab.tables.delimited import DelimitedFile
from rouge_lab.tables.excel import ExcelFile
from rouge_lab.tables.formats import Format, ReadOptions, option_fix
from rouge_lab.tables.json_rows import JsonFile, is_json
from rouge_lab.tables.names import Names, Role
from rouge_lab.tables.parquet import ParquetFile
from rouge_lab.tables.source import Source, Text

BATCH_ROWS = 20_000
_JUDGED = (Role.RATING, Role.LABEL, Role.SCORE)
_TRUE = ("true", "yes", "y", "wahr", "ja", "vrai", "oui")
_FALSE = ("false", "no", "n", "falsch", "nein", "faux", "non")
_GAPS = pa.array(["", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "-"], TEXT)

# Leading zeros, or more digits than a number holds, belong to an identifier.
_WHOLE = "(0|[1-9][0-9]{0,17})"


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
    """An open table."""

    def __init__(self, name: str, format: Format, names: Names, decimal: str | None) -> None:
        self.name, self.format, self.names, self.decimal = name, format, names, decimal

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
        scored = {folded(name) for name in _recorded_texts(batch)}
        for name, column in self._columns.items():
            if column and folded(name) in scored:
                column.keep_as_text()

    def _new_column(self, name: str) -> "Column | None":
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


def _recorded_texts(batch: Batch) -> Iterator[Hashable]:
    """Yield the columns that ``rouge_columns`` names, whatever their own names suggest."""
    for cell in set(map(str, filter(None, as_list(batch.get(TEXT_COLUMNS, []))))):
        with suppress(RougeError):  # A damaged record must not keep the table from being read.
            names = TextNames.parse(cell)
            yield from (names.prediction, *names.references)


@contextmanager
def open_table(
    path: str | os.PathLike[str], options: ReadOptions, asked: Mapping[str, Role | None]
) -> Iterator[Table]:
    """Open a table. `asked` has the columns that the caller will look for, and what they hold."""
    names = Names(asked)
    with ExitStack() as stack:
        source = Source(path, stack)
        yield Table(source.name, _recognize(source, options, names), names, options.decimal)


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


def _number(mark: str) -> str:
    fraction = f"{_WHOLE}?{mark}[0-9]+(e[+-]?[0-9]{{1,3}})?"
    return f"[+-]?(0|[1-9][0-9]{{0,14}}|{fraction}|{_WHOLE}e[+-][0-9]{{1,3}}|inf)"


_FORMS = {
    "integer": "0|-?[1-9][0-9]{0,17}",
    "point": _number(r"\."),
    "comma": _number(","),
    "mixed": _number("[.,]"),
    "grouped by commas": r"[+-]?(0|[1-9][0-9]{0,2}(,[0-9]{3})*)(\.[0-9]+)?",
    "grouped by points": r"[+-]?(0|[1-9][0-9]{0,2}(\.[0-9]{3})*)(,[0-9]+)?",
    "bit": r"[01](\.0)?",  # pandas writes 1.0 in a column with a gap.
    "boolean": "|".join((*_TRUE, *_FALSE, "0", "1")),
}
_FORMS = {name: f"^({pattern})$" for name, pattern in _FORMS.items()}


class Column:
    """What has been seen of one column. Feed it every batch, then let it convert each.

    Parameters
    ----------
    role
        What the column's name, or the caller, says about it.
    interpret
        Whether text in this column may stand for numbers and booleans.
    decimal, usual_decimal
        The decimal mark that the user gave, and the one that the file's dialect suggests.
    """

    def __init__(
        self, role: Role, *, interpret: bool, decimal: str | None, usual_decimal: str | None
    ) -> None:
        self._role, self._decimal, self._usual_decimal = role, decimal, usual_decimal
        self._interpret = interpret and role not in (Role.TEXT, Role.TEXTS)
        self._forms = set(_FORMS) if self._interpret else set()
        if role is Role.NAME:
            self._forms &= {"integer"}
        self._types: set[type] = set()
        self._largest = 0
        self._has_value = self._has_surrogate = False

    def add(self, cells: Cells) -> None:
        if isinstance(cells, list):
            types = set(map(type, cells)) - {type(None)}
            self._types |= types
            if types == {str}:  # Nothing else keeps text out of Arrow.
                self._has_surrogate = True
            if int in types:
                self._largest = max(self._largest, *(abs(v) for v in cells if type(v) is int))
        elif cells.null_count < len(cells):
            self._types.add(str)
        if self._forms:
            values = pc.unique(self._tidy(cells)).drop_null()
            if len(values):
                self._has_value = True
            # The first few values rule most forms out, and cheaply.
            for sample in filter(len, (values[:8], values[8:])):
                self._forms = {form for form in self._forms if _all_match(sample, _FORMS[form])}

    def keep_as_text(self) -> None:
        self._interpret, self._forms = False, set()

    @property
    def is_empty(self) -> bool:
        return not self._types

    @property
    def is_ambiguous(self) -> bool:
        """Whether it holds numbers such as 1,234, which two conventions read differently."""
        return self._form is None and self._has_value and "mixed" in self._forms

    def convert(self, cells: Cells) -> Cells:
        """Return one batch's cells in the type of the whole column."""
        return self._converter(cells)

    def _tidy(self, cells: Cells) -> Cells:
        if isinstance(cells, list):
            cells = pa.array([v if v is None else ascii(v).strip("'") for v in cells], TEXT)
        cells = pc.utf8_trim_whitespace(cells.cast(TEXT))
        gaps = _GAPS if self._role in (Role.RATING, Role.LABEL, Role.SCORE) else _GAPS[:1]
        cells = pc.replace_substring(pc.ascii_lower(cells), "\N{MINUS SIGN}", "-")
        return pc.if_else(pc.is_in(cells, gaps), None, cells)

    @cached_property
    def _form(self) -> str | None:
        forms = self._forms
        if self._role is Role.SCORE or not self._has_value:
            forms = forms - {"integer", "bit", "boolean"}
        if not self._has_value and self._role not in (Role.SCORE, Role.RATING, Role.LABEL):
            return None
        if "bit" in forms and self._role is Role.LABEL:
            return "boolean"
        order = ["integer", "boolean"]
        if self._decimal == ",":
            order += ["comma", "grouped by points", "point"]
        elif self._decimal == ".":
            order += ["point", "grouped by commas"]
        elif "grouped by commas" in forms and self._usual_decimal != ",":
            order += ["point"]
        else:
            order += ["point", "comma"] + ([] if "grouped by points" in forms else ["mixed"])
        return next((form for form in order if form in forms), None)

    @cached_property
    def _converter(self) -> Callable[[Cells], Cells]:
        types = self._types
        if self._form and types <= {str, int, float, bool} and (str in types or not types):
            return self._from_text
        if types <= {str} and not self._has_surrogate:
            trim = self._interpret and self._role is Role.NAME
            return pc.utf8_trim_whitespace if trim else lambda cells: cells
        kind = None
        if self._form == "boolean" and types <= {int, float, bool}:
            return self._from_text
        if types == {bool}:
            kind = pa.bool_()
        elif types == {int} and self._largest < 2**63 and self._role is not Role.SCORE:
            kind = pa.int64()
        elif types <= {int, float} and self._largest <= 2**53:
            kind = pa.float64()
        return as_list if kind is None else lambda cells: pa.array(as_list(cells), kind)

    def _from_text(self, cells: Cells) -> Cells:
        texts = self._tidy(cells)
        if self._form == "integer":
            return texts.cast(pa.int64())
        if self._form == "boolean":
            return pc.match_substring_regex(texts, f"^({'|'.join(_TRUE)}|1|1[.]0)$")
        if separator := {"grouped by commas": ",", "grouped by points": "."}.get(self._form or ""):
            texts = pc.replace_substring(texts, separator, "")
        return pc.replace_substring(pc.ascii_ltrim(texts, "+"), ",", ".").cast(pa.float64())


def _all_match(values: Cells, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(values, pattern), min_count=0).as_py())
