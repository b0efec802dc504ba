"""Score a table batch by batch, and copy it out with its scores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from rouge_lab.cli.inputs import Input, require_columns
from rouge_lab.cli.totals import Totals
from rouge_lab.errors import warn
from rouge_lab.schema import CATEGORICAL, NOTE, SIGNATURE, TOKEN_COLUMNS
from rouge_lab.scoring.columns import SCORE_COLUMN
from rouge_lab.scoring.findings import Findings
from rouge_lab.scoring.frame import score_rows
from rouge_lab.screen import LONG_JOB_SECONDS, is_watched
from rouge_lab.tables import reader
from rouge_lab.tables.cells import Batch, from_frame, row_count, stacked, to_frame
from rouge_lab.tables.names import Role
from rouge_lab.tables.parquet import StoredTypes
from rouge_lab.tables.reader import Survey, Table
from rouge_lab.tables.source import BLOCK_BYTES
from rouge_lab.tables.writer import DELIMITERS, open_writer, output_suffix

_GATHERED_BYTES = 3 * BLOCK_BYTES


def score_stream(
    source: Input, options: Mapping[str, Any], by: Sequence[str], output: str | None
) -> dict[str, Any]:
    """Return the mean scores of an input, and write its scored rows to `output` if given."""
    language = [options["language_column"]] if "language_column" in options else []
    needed = [source.prediction_column, *source.reference_columns, *language]
    totals, findings = Totals(by), Findings()
    asked = dict.fromkeys(by) | dict.fromkeys(language, Role.TEXT)
    with source.open(asked) as table, ExitStack() as stack:
        columns = table.columns(expected={*needed, *by} - {NOTE, SIGNATURE})
        source.require_texts(columns)
        require_columns(table.name, columns, "--language-column", language)
        require_columns(table.name, columns, "--by", [n for n in by if n not in CATEGORICAL])
        copy = stack.enter_context(_copying(table, columns, output)) if output else None
        progress = stack.enter_context(_progress("Scoring"))
        for batch in _gathered(table, columns):
            frame = to_frame({n: batch[n] for n in batch if n in needed or _is_result(n)})
            scored, found = score_rows(
                frame, **source.text_options, **options, first_row=totals.rows + 1, progress=False
            )
            findings += found
            results = _results(scored)
            totals.add(batch | results, scored)
            if copy:
                copy(batch, results)
            progress.update(len(scored))
        progress.close()
        result = totals.result(table)
    findings.warn()
    if not totals.rows:
        warn(f"{table.name} has no rows, so there are no means.")
    return result


def _gathered(table: Table, columns: Sequence[str]) -> Iterator[Batch]:
    """Join small batches, as each call to score learns its vocabulary afresh."""
    held: list[Batch] = []
    rows = size = 0
    for batch in table.batches():
        held.append(batch)
        rows += row_count(batch)
        # Python values have no size to hand, but they came from one block at most.
        size += sum(getattr(cells, "nbytes", BLOCK_BYTES) for cells in batch.values())
        if rows >= reader.BATCH_ROWS or size >= _GATHERED_BYTES:
            yield stacked(held, columns)
            held, rows, size = [], 0, 0
    if held:
        yield stacked(held, columns)


def _is_result(name: str) -> bool:
    return bool(SCORE_COLUMN.fullmatch(name)) or name in (*TOKEN_COLUMNS, NOTE, SIGNATURE)


def _results(scored: pd.DataFrame) -> Batch:
    results = from_frame(scored[[name for name in scored.columns if _is_result(name)]])
    # pandas picks the width of the codes batch by batch, and Parquet needs one type.
    kind = pa.dictionary(pa.int32(), pa.string())
    return results | {name: results[name].cast(kind) for name in CATEGORICAL if name in results}


@contextmanager
def _copying(
    table: Table, columns: Sequence[str], output: str
) -> Iterator[Callable[[Batch, Batch], None]]:
    """Yield a function that writes a batch with its results in the place of any earlier ones.

    The input is read through once first: its last row may add a column or change one's type.
    """
    suffix = output_suffix(output)
    # Cells are copied as they are, unless they had no types and now need some, or the reverse.
    as_they_are = suffix != ".parquet" and table.format.untyped == (suffix in DELIMITERS)
    survey, types = Survey(table), StoredTypes()
    as_typed = set(columns if as_they_are and table.format.untyped else ())
    as_typed -= table.format.text_columns
    with open_writer(output, types, as_typed, first_row=1) as write:
        with _progress("Reading") as progress:
            for batch in table.batches():
                survey.add(batch)
                if suffix == ".parquet":
                    types.add(batch)
                progress.update(row_count(batch))
        if not as_they_are:
            survey.warn()

        def copy(batch: Batch, results: Batch) -> None:
            cells = survey.complete(batch) if as_they_are else survey.typed(batch)
            write({name: cells[name] for name in cells if not _is_result(name)} | results)

        yield copy


def _progress(label: str) -> Any:
    return tqdm(
        desc=label, unit=" rows", delay=LONG_JOB_SECONDS, leave=False, disable=not is_watched()
    )
