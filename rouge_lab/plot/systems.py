"""The plots of a comparison of systems: the ranking, and which differences are significant."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rouge_lab.analysis.results import percent
from rouge_lab.analysis.sample.groups import Key, spelling
from rouge_lab.analysis.systems import SystemComparison
from rouge_lab.errors import RougeError, unknown
from rouge_lab.plot.canvas import Canvas, check_kind
from rouge_lab.plot.forest import Row, forest
from rouge_lab.plot.labels import fitted, group_name, sample_size, score_name
from rouge_lab.plot.looks import BLUE, GREY, ORANGE
from rouge_lab.plot.split import Block, blocks, check_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_VERDICTS = (
    (1, "row is better", (BLUE, 0.75), "^"),
    (-1, "row is worse", (ORANGE, 0.75), "v"),
    (0, "no clear difference", (GREY, 0.2), ""),
    (2, "not tested", (GREY, 0), "x"),
)


def draw_systems(result: SystemComparison, kind: str, group: Hashable, ax: "Axes | None") -> "Axes":
    """Draw the means with their intervals, or every pair's verdict, in all groups or in one."""
    check_kind(kind, ("ranking", "significance"))
    parts = blocks(result.ranking, result.by)
    if group is not None:
        wanted = spelling(group if isinstance(group, tuple) else (group,))
        if wanted not in (keys := [spelling(part.key) for part in parts]):
            raise unknown("group", group, [_as_argument(key) for key in keys if key])
        parts = [parts[keys.index(wanted)]]
    if kind == "ranking":
        return _ranking(result, parts, ax)
    if len(parts) > 1:
        example = _as_argument(parts[0].key)
        raise RougeError(f"A matrix shows one group. Choose it, such as group={example!r}.")
    return _matrix(result, parts[0], ax)


def _as_argument(key: Key) -> Hashable:
    return key if len(key) > 1 else key[0]


def _ranking(result: SystemComparison, parts: list[Block], ax: "Axes | None") -> "Axes":
    sections = []
    for part in parts:
        table = part.table
        names = [group_name([system]) for system in table["system"]]
        if table["documents"].nunique() > 1:
            names = list(map("{} (n = {:,})".format, names, table["documents"]))
        rows = zip(names, table["mean"], table["low"], table["high"], strict=True)
        sections.append((part.name, [Row(*row, part.look.point) for row in rows]))
    canvas = forest(ax, sections)
    shown = pd.concat(part.table for part in parts)
    low, high = canvas.ax.get_xlim()
    if not shown["mean"].count():
        canvas.ax.set_xlim(0, 1)
    elif shown["mean"].dropna().between(0, 1).all():
        canvas.ax.set_xlim(max(low, 0), min(high, 1))
    return canvas.finish(
        f"Mean {score_name(result.score)} with {percent(result.confidence)} interval "
        f"({sample_size(shown['documents'], 'document', each=len(parts) > 1)})"
    )


def _matrix(result: SystemComparison, part: Block, ax: "Axes | None") -> "Axes":
    from matplotlib.colors import to_rgba

    count = len(part.table)
    check_count(count, "systems")
    pairs = {block.key: block.table for block in blocks(result.pairs, result.by)}.get(part.key)
    verdicts = np.full((count, count), np.nan)
    if pairs is not None:
        first, second = np.triu_indices(count, 1)
        # The sign comes from the pair: on shared documents, the lower-ranked system may lead.
        signs = np.where(pairs["significant"], np.sign(pairs["difference"]), 0)
        verdicts[first, second] = np.where(pairs["p"].isna(), 2, signs)
        verdicts[second, first] = np.where(pairs["p"].isna(), 2, -signs)
    names = fitted([group_name([system]) for system in part.table["system"]])
    cell = 0.33 if any("\n" in name for name in names) else 0.21
    side = max(cell * count, 2.2)
    canvas = Canvas(ax, side, side)
    colours = np.zeros((count, count, 4))
    for verdict, label, colour, marker in _VERDICTS:
        rows, columns = np.nonzero(verdicts == verdict)
        colours[rows, columns] = to_rgba(*colour)
        sign = {"marker": marker, "markersize": 3.5, "markerfacecolor": canvas.ink}
        sign["markeredgecolor"] = canvas.ink
        if len(rows):
            canvas.ax.plot(columns, rows, linestyle="none", **sign)
            canvas.key(label, color=colour, linewidth=9, solid_capstyle="butt", **sign)
    edges = np.arange(count + 1) - 0.5
    canvas.ax.pcolormesh(edges, edges, colours, edgecolors=canvas.paper, linewidth=0.8)
    canvas.rows(range(count), [f"{name}  {place + 1}" for place, name in enumerate(names)])
    canvas.ax.set_xticks(range(count), [str(n + 1) for n in range(count)], fontsize="x-small")
    canvas.ax.tick_params(axis="x", length=0, labelrotation=90 if count > 99 else 0)
    canvas.ax.spines["bottom"].set_visible(False)
    canvas.ax.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
    size = sample_size([] if pairs is None else pairs["documents"], "document")
    return canvas.finish(
        f"Against system number, by {score_name(result.score)} ({size})\n"
        f"Paired tests at the {percent(1 - result.confidence)} level, Holm-corrected",
        legend=part.name,
    )
