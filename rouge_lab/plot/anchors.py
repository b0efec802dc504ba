"""The plot of anchors: chance, baselines and the oracle, with the systems among them."""

from typing import TYPE_CHECKING

import numpy as np

from rouge_lab.analysis.anchors import Anchors
from rouge_lab.analysis.results import percent
from rouge_lab.errors import plural, unknown
from rouge_lab.plot.canvas import check_kind
from rouge_lab.plot.forest import Row, forest
from rouge_lab.plot.labels import group_name, sample_size, score_name
from rouge_lab.plot.overlays import ANCHORS
from rouge_lab.plot.split import blocks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_anchors(result: Anchors, kind: str, score: str | None, ax: "Axes | None") -> "Axes":
    """Draw each group's anchors, with its systems in one row, or each named in its own."""
    check_kind(kind, ("anchors", "systems"))
    table, systems = result.table, result.systems
    available = list(table["score"].unique())
    if score is not None and score not in available:
        raise unknown("score", score, available)
    name = score or available[0]
    table = table[table["score"] == name]
    placed = blocks(systems[systems["score"] == name], result.by) if len(systems) else []
    systems_of = {block.key: block.table for block in placed}
    sections = []
    for part in blocks(table, result.by):
        rows = []
        for anchor, mean, low, high in part.table[["anchor", "mean", "low", "high"]].to_numpy():
            label, marker = ANCHORS[anchor]
            shape = {"marker": marker, "markersize": 9 if marker == "*" else 6, "fillstyle": "none"}
            rows.append(Row(label, mean, low, high, part.look.point | shape))
        own = systems_of.get(part.key)
        dot = part.look.point | {"marker": "o"}
        if own is not None and (kind == "systems" or len(own) == 1):
            for system, mean, low, high in own[["system", "mean", "low", "high"]].to_numpy():
                label = "outputs" if len(own) == 1 and system == "all" else group_name([system])
                rows.append(Row(label, mean, low, high, dot))
        elif own is not None:
            means = own["mean"].dropna().to_numpy()
            rows.append(
                Row(plural(len(own), "system"), means, np.nan, np.nan, dot | {"alpha": 0.5})
            )
        if kind == "systems":
            rows.sort(key=lambda row: -np.nan_to_num(row.value, nan=-1))
        sections.append((part.name, rows))
    canvas = forest(ax, sections)
    canvas.ax.set_xlim(0, 1)
    return canvas.finish(
        f"Mean {score_name(name)} with {percent(result.confidence)} interval "
        f"({sample_size(table['documents'], 'document', each=len(sections) > 1)})"
    )
