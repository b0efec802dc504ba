"""The data of a report's tables and figures, which ``templates/parts.html`` shows."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from rouge_lab.display import Column
from rouge_lab.errors import RougeError
from rouge_lab.plot.canvas import image, offscreen
from rouge_lab.plot.labels import group_name

_MOST_ROWS = 300


def figure(draw: Callable[..., Any], *args: Any, **options: Any) -> dict[str, str]:
    """Return what a plot function draws as a picture to embed, or why it cannot be drawn."""
    try:
        svg = image(draw(*args, **options, ax=offscreen()), "svg")
    except RougeError as error:
        return {"failure": str(error)}
    return {"base64": b64encode(svg).decode()}


def table(
    names: pd.DataFrame, figures: Mapping[str, Sequence[str]], notes: pd.Series
) -> dict[str, Any]:
    """Return a table of columns that name each row, then columns of figures, then any notes."""
    shown = names.head(_MOST_ROWS)
    columns = [Column(name, [group_name([value]) for value in shown[name]]) for name in shown]
    columns += [Column(name, cells[:_MOST_ROWS], numeric=True) for name, cells in figures.items()]
    if any(notes):
        columns.append(Column("note", notes.head(_MOST_ROWS)))
    return {"columns": columns, "shown": len(shown), "rows": len(names)}


def estimates(rows: pd.DataFrame) -> list[str]:
    """Word each row's mean, with its interval if it has one."""
    return [_estimate(*row) for row in rows[["mean", "low", "high"]].to_numpy(dtype=float)]


def _estimate(mean: float, low: float, high: float) -> str:
    if pd.isna(mean):
        return "–"
    return f"{mean:.4f} ({low:.4f} to {high:.4f})" if high >= low else f"{mean:.4f}"


def counts(values: Iterable[int]) -> list[str]:
    """Word whole numbers."""
    return [f"{value:,}" for value in values]
