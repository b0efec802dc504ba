"""The options that say which files to read, and how."""

import os
import shlex
import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rouge_lab.errors import RougeError, did_you_mean
from rouge_lab.schema import TEXT_COLUMNS
from rouge_lab.tables.formats import ReadOptions
from rouge_lab.tables.names import Role, likely_columns
from rouge_lab.tables.reader import Table, open_aligned, open_table


def column_option(help: str) -> object:
    """Declare an option that names a column."""
    return Option(metavar="COLUMN", help=help)


ByOption = Annotated[list[str] | None, column_option("Group the rows. Repeat for several.")]
SourceOption = Annotated[
    str | None, column_option("The texts that were summarized.  [default: source]")
]


@dataclass(frozen=True)
class Input:
    """A table, or line-aligned text files, and the columns that hold the texts."""

    file: Annotated[
        str | None,
        Argument(
            metavar="FILE",
            help="A table: CSV, TSV, JSON, JSON Lines, Parquet or Excel, or - for standard input.",
        ),
    ] = None
    prediction: Annotated[
        str | None, column_option("The texts to score.  [default: prediction]")
    ] = None
    reference: Annotated[
        list[str] | None, column_option("The references. Repeat for several.  [default: reference]")
    ] = None
    predictions: Annotated[
        list[str] | None,
        Option(metavar="TEXT_FILE", help="Instead of FILE: one prediction a line."),
    ] = None
    references: Annotated[
        list[str] | None,
        Option(metavar="TEXT_FILE", help="One reference a line. Repeat for several."),
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="For text that is not UTF-8, such as cp1252.")
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="CHARACTER", help="What separates cells, or the word tab.")
    ] = None
    no_quoting: Annotated[
        bool, Option("--no-quoting", help="Quotation marks are ordinary characters in FILE.")
    ] = False
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="The decimal mark, for numbers such as 1,234.")
    ] = None
    header_line: Annotated[
        int | None, Option(metavar="N", help="The line of the header, counted from 1.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None

    def __post_init__(self) -> None:
        aligned = self.predictions or self.references
        if self.file is not None and aligned:
            raise RougeError(
                "Give a table as FILE, or text files as --predictions and --references, not both. "
                "Repeat --references for each file. Columns are named with --prediction and "
                "--reference."
            )
        if self.file is None and not (self.predictions and self.references):
            raise RougeError(
                "Name a table as FILE (- for standard input), or line-aligned text files with "
                "both --predictions and --references."
            )
        if "" in (self.prediction, *(self.reference or ())):  # As an unset shell variable gives.
            raise RougeError("--prediction and --reference need a column's name, not ''.")
        if aligned and (self.prediction or self.reference):
            raise RougeError("--prediction and --reference name columns, which text files lack.")
        if len(self.predictions or ()) > 1:
            raise RougeError("Give --predictions once. For several systems, use a table.")
        if self.paths.count("-") > 1:
            raise RougeError("Only one of the files can be standard input.")

    @property
    def paths(self) -> list[str]:
        if self.file is not None:
            return [self.file]
        return [*(self.predictions or ()), *(self.references or ())]

    @property
    def name(self) -> str:
        return " and ".join("standard input" if path == "-" else path for path in self.paths)

    @property
    def prediction_column(self) -> str:
        return self.prediction or "prediction"

    @property
    def reference_columns(self) -> list[str]:
        if self.references and len(self.references) > 1:
            return [f"reference_{number + 1}" for number in range(len(self.references))]
        return self.reference or ["reference"]

    @property
    def text_options(self) -> dict[str, Any]:
        """The text columns that were named, as the scoring functions take them."""
        several = self.reference_columns if len(self.reference_columns) > 1 else None
        return {"prediction": self.prediction, "reference": self.reference or several}

    def open(self, asked: Mapping[str, Role | None]) -> AbstractContextManager[Table]:
        """Open the input. `asked` has the other columns that the command will look for."""
        options = ReadOptions(
            encoding=self.encoding,
            delimiter=self.delimiter,
            quoting=not self.no_quoting,
            decimal=self.decimal,
            header_line=self.header_line,
            sheet=self.sheet,
        )
        roles = {self.prediction_column: Role.TEXT}
        roles |= dict.fromkeys(self.reference_columns, Role.TEXTS)
        if self.file is not None:
            return open_table(self.file, options, {**asked, **roles})
        columns = [self.prediction_column, *self.reference_columns]
        return open_aligned(dict(zip(columns, self.paths, strict=True)), options)

    def require_texts(self, columns: Collection[str]) -> None:
        """Refuse a table that lacks the text columns, and suggest the likely ones."""
        if not columns:
            raise RougeError(f"{self.name} is empty.")
        wanted = {"prediction": [self.prediction_column], "reference": self.reference_columns}
        if TEXT_COLUMNS in columns:  # The table says where its texts are.
            wanted = {use: names for use, names in wanted.items() if self.text_options[use]}
        absent = [(use, name) for use in wanted for name in wanted[use] if name not in columns]
        if not absent:
            return
        free = [name for name in columns if not any(name in names for names in wanted.values())]
        guesses = {}
        for use, name in absent:
            near = likely_columns(use, free) if name == use else []
            if near := near or get_close_matches(name, free):
                free.remove(near[0])
            guesses[use] = shlex.quote(near[0]) if near else "COLUMN"
        fix = " Try " + " ".join(f"--{use} {name}" for use, name in guesses.items())
        if len(columns) == 1:
            fix += ", or for files with one text a line, --predictions and --references."
        raise RougeError(_no_column(self.name, [name for _, name in absent], columns) + fix)

    def protect(self, output: str | None, *other_inputs: str) -> None:
        """Refuse an output that is an input, by any name or link."""
        if output is None:
            return
        for path in (*self.paths, *other_inputs):
            if _same_file(path, output):
                raise RougeError(f"--output {output} would overwrite the input. Name another file.")


def _same_file(read: str, written: str) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if read == "-" else _status(read)
        return os.path.samestat(status, _status(written))
    except (OSError, ValueError, AttributeError):  # No such file, or no real standard input.
        return False


def _status(path: str) -> os.stat_result:
    return Path(os.path.realpath(Path(path).expanduser())).stat()


def require_columns(owner: str, columns: Collection[str], flag: str, names: Iterable[str]) -> None:
    """Refuse a table that lacks the columns that an option names."""
    for name in names:
        if name not in columns:
            hint = f"{did_you_mean(name, columns)} It is needed for {flag}."
            raise RougeError(_no_column(owner, [name], columns) + hint)


def _no_column(owner: str, names: list[str], columns: Collection[str]) -> str:
    listed = ", ".join(f"{name[:40]!r}" for name in list(columns)[:40])
    return f"{owner} has no column {' or '.join(map(repr, names))}. It has: {listed}."
