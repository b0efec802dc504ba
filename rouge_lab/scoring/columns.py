"""Find a frame's columns, and name its rows in messages."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rouge_lab.arrays import starts_of
from rouge_lab.errors import RougeError, did_you_mean
from rouge_lab.schema import MEASURES, METRIC_PATTERN
from rouge_lab.scoring.texts import TextRows, Texts, Where, read_references

SCORE_COLUMN = re.compile(rf"({METRIC_PATTERN})_({'|'.join(MEASURES)})")


def score_columns(frame: pd.DataFrame) -> list[str]:
    """List the frame's score columns, in order."""
    names = frame.columns.get_level_values(0)
    return [name for name in names if isinstance(name, str) and SCORE_COLUMN.fullmatch(name)]


def scored_metrics(frame: pd.DataFrame) -> list[str]:
    """List the metrics that the frame has scores for."""
    return list(dict.fromkeys(name.rpartition("_")[0] for name in score_columns(frame)))


def require_column(frame: pd.DataFrame, name: Hashable, option: str) -> "pd.Series[Any]":
    """Return a column, or raise the error that lists the columns and the option to set."""
    if not isinstance(name, Hashable) or isinstance(name, pd.Series):
        raise RougeError(f"{option}= takes the name of a column, not a {type(name).__name__}.")
    if name not in frame.columns:
        listed = ", ".join(map(repr, frame.columns[:40])) or "none"
        raise RougeError(
            f"There is no column {name!r:.80}.{did_you_mean(name, frame.columns)} The columns are: "
            f"{listed}{', ...' * (len(frame.columns) > 40)}. Name the right one with {option}=."
        )
    column: Any = frame[name]
    if isinstance(column, pd.DataFrame):
        raise RougeError(f"{column.shape[1]} columns are named {name!r}. Rename all but one.")
    return column  # type: ignore[no-any-return]


def row_namer(frame: pd.DataFrame, first_row: int | None = None) -> Where:
    """Name rows by their index label, or by counting from `first_row`."""
    index = frame.index

    def name(position: int) -> str:
        if first_row is not None:
            return f"row {first_row + position}"
        label = index[position : position + 1].tolist()[0]
        plain = isinstance(label, int) and label == position
        return f"row {label!r}" if plain else f"row {label!r} (position {position})"

    return name


def cell_namer(column: Hashable, where: Where) -> Where:
    """Name the cells of a column."""
    return lambda position: f"Column {column!r}, {where(position)},"


def reference_names(frame: pd.DataFrame, reference: Hashable | Sequence[Hashable]) -> list[Any]:
    """Return the reference columns, given one name or several."""
    several = isinstance(reference, list | pd.Index | np.ndarray) or (
        isinstance(reference, tuple) and reference not in frame.columns
    )
    names = list(reference) if several else [reference]  # type: ignore[arg-type]
    if not names:
        raise RougeError("reference is an empty list. Name at least one column.")
    return names


def read_rows(
    frame: pd.DataFrame,
    prediction: Hashable,
    reference: Hashable | Sequence[Hashable],
    where: Where,
) -> TextRows:
    """Read the predictions and references of a frame."""
    predicted = require_column(frame, prediction, "prediction")
    columns = [
        (n, require_column(frame, n, "reference")) for n in reference_names(frame, reference)
    ]
    predictions = Texts.of(predicted, cell_namer(prediction, where))
    read = [read_references(column, cell_namer(name, where)) for name, column in columns]
    references, counts = read[0]
    if len(read) > 1:
        chunks = [chunk for texts, _ in read for chunk in texts.array.chunks]
        owners = np.concatenate([np.repeat(np.arange(len(frame)), own) for _, own in read])
        order = np.argsort(owners, kind="stable")
        references = Texts(pa.chunked_array(chunks, pa.large_binary())).take(order)
        counts = np.sum([own for _, own in read], axis=0)
    return TextRows(predictions, references, starts_of(counts), where)
