"""Read a table in batches that are worth scoring, and copy it out with their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rouge_lab.schema import is_result
from rouge_lab.screen import progress_bar
from rouge_lab.tables import reader
from rouge_lab.tables.cells import Batch, row_count, stacked
from rouge_lab.tables.parquet import StoredTypes
from rouge_lab.tables.reader import Table, TypeInference
from rouge_lab.tables.source import BLOCK_BYTES
from rouge_lab.tables.writer import DELIMITERS, open_writer, output_suffix

_GATHERED_BYTES = 3 * BLOCK_BYTES


def gathered_batches(table: Table, columns: Sequence[str]) -> Iterator[Batch]:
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


@contextmanager
def open_copy(
    table: Table, columns: Sequence[str], output: str
) -> Iterator[Callable[[Batch, Batch], None]]:
    """Yield a function that writes a batch with its results in the place of any earlier ones.

    The input is read through once first: its last row may add a column or change one's type.
    """
    suffix = output_suffix(output)
    # Cells are copied as they are, unless they had no types and now need some, or the reverse.
    as_they_are = suffix != ".parquet" and table.format.untyped == (suffix in DELIMITERS)
    inference, types = TypeInference(table), StoredTypes()
    as_typed = set(columns if as_they_are and table.format.untyped else ())
    as_typed -= table.format.text_columns
    with open_writer(output, types, as_typed, first_row=1) as write:
        with progress_bar("Reading") as advance:
            for batch in table.batches():
                inference.add(batch)
                if suffix == ".parquet":
                    types.add(batch)
                advance(row_count(batch))
        if not as_they_are:
            inference.warn()

        def copy(batch: Batch, results: Batch) -> None:
            cells = inference.complete(batch) if as_they_are else inference.typed(batch)
            write({name: cells[name] for name in cells if not is_result(name)} | results)

        yield copy
