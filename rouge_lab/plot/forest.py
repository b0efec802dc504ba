"""Estimates with their intervals, one to a row, in sections."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rouge_lab.plot.canvas import ROW_INCHES, Canvas
from rouge_lab.plot.labels import fitted
from rouge_lab.plot.split import check_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 400


class Row(NamedTuple):
    """A name, one or more values, and an interval. `point` says how the values are drawn."""

    name: str
    value: Any
    low: float
    high: float
    point: dict[str, Any]


def forest(ax: "Axes | None", sections: Sequence[tuple[str, Sequence[Row]]]) -> Canvas:
    """Draw each section's rows under its heading, from the top down."""
    lines: list[str | Row] = []
    for heading, rows in sections:
        lines += [heading, *rows] if heading else rows
    check_count(len(lines), "rows", MOST_ROWS)
    names = fitted([line if isinstance(line, str) else line.name for line in lines])
    heights = np.array([1 + 0.6 * name.count("\n") for name in names])
    gaps = np.array([0.5 if isinstance(line, str) and n > 0 else 0 for n, line in enumerate(lines)])
    places = np.cumsum(heights + gaps) - heights / 2
    total = max(float((heights + gaps).sum()), 1)
    canvas = Canvas(ax, height=max(ROW_INCHES * total, 0.8))
    canvas.rows(places.tolist(), names)
    for line, place, text in zip(lines, places, canvas.ax.get_yticklabels(), strict=True):
        if isinstance(line, str):
            # Only where one font draws it all: a fallback font may have no bold.
            text.set_fontweight("bold" if len(text.get_fontfamily()) == 1 else "normal")
        else:
            _draw_row(canvas, line, place)
    canvas.ax.set_ylim(total + 0.2, -0.2)
    canvas.grid("x")
    return canvas


def _draw_row(canvas: Canvas, row: Row, place: float) -> None:
    ax, values = canvas.ax, np.atleast_1d(row.value).astype(float)
    ax.axhline(place, color=canvas.ink, alpha=0.06, linewidth=0.6, zorder=0)
    if np.isnan(values).all():
        where = {"transform": ax.get_yaxis_transform(), "va": "center"}
        ax.text(0.01, place, "no value", fontsize="small", style="italic", **where)  # type: ignore[arg-type]
        return
    if row.high >= row.low:
        ax.plot([row.low, row.high], [place] * 2, color=row.point["color"], linewidth=1.5)
    ax.plot(values, [place] * len(values), clip_on=False, zorder=3, **row.point)
