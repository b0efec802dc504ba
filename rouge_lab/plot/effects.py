"""The plots of what moves a score: preprocessing, and an output's length and copying."""

from typing import TYPE_CHECKING

import pandas as pd

from rouge_lab.analysis.bias import Bias
from rouge_lab.analysis.pipelines.comparison import PipelineComparison, main_scores
from rouge_lab.analysis.results import percent
from rouge_lab.analysis.sample.columns import Names, as_names
from rouge_lab.errors import RougeError, unknown
from rouge_lab.plot.canvas import check_kind
from rouge_lab.plot.forest import Row, forest
from rouge_lab.plot.labels import fitted, sample_size, score_name
from rouge_lab.plot.split import blocks
from rouge_lab.schema import ScoreName

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEATURES = {
    "length": "Length",
    "coverage": "Share of tokens copied",
    "density": "Length of copied runs",
    "novel_unigrams": "Share of new words",
    "novel_bigrams": "Share of new bigrams",
}


def draw_pipelines(
    result: PipelineComparison, kind: str, score: Names | None, ax: "Axes | None"
) -> "Axes":
    """Draw how each pipeline changes the mean scores, or their agreement with people."""
    check_kind(kind, ("scores", "agreement"))
    table = result.table if kind == "scores" else result.agreement
    if not len(table):
        raise RougeError("There are no ratings to agree with. Compare again with human=.")
    names = _chosen(table, score) or main_scores(table)
    sections = []
    for part in blocks(table, result.by):
        for name in names:
            own = part.table[part.table["score"] == name]
            changed = own[own["pipeline"] != result.baseline] if len(own) > 1 else own
            found = changed[["pipeline", "difference", "low", "high"]].to_numpy()
            rows = [Row(str(each), value, *ends, part.look.point) for each, value, *ends in found]  # type: ignore[call-arg]
            start = own["mean" if kind == "scores" else "pearson"].iloc[0]
            heading = " · ".join(filter(None, [part.name, score_name(name)]))
            if pd.notna(start):
                heading += f", from {start:.3f}"
            sections.append((heading, rows))
    canvas = forest(ax, sections)
    canvas.ax.axvline(0, color=canvas.ink, linewidth=0.8)
    canvas.ax.locator_params(axis="x", nbins=6)
    level = "" if kind == "scores" else table["level"].iloc[0]
    what = "the mean score" if kind == "scores" else f"Pearson's r with ratings ({level})"
    unit = level if level in ("system", "document") else "output"
    size = sample_size(table["n"], unit, each=bool(result.by))
    return canvas.finish(
        f"Change in {what} from “{fitted([str(result.baseline)])[0]}”\n"
        f"with {percent(result.confidence)} interval ({size})"
    )


def draw_bias(result: Bias, score: Names | None, ax: "Axes | None") -> "Axes":
    """Draw how closely scores follow each feature: by default the first metric's, and ratings."""
    every = list(result.table["score"].unique())
    ratings = [name for name in every if ScoreName.parse(name) is None]
    first = [name for name in every if name not in ratings][:3]
    names = _chosen(result.table, score) or first + ratings
    table = result.table[result.table["score"].isin(names)]
    sections = []
    for part in blocks(table, result.by):
        for feature, own in part.table.groupby("feature", sort=False):
            rows = []
            for name, value, low, high in own[["score", "spearman", "low", "high"]].to_numpy():
                point = part.look.point | {"fillstyle": "none" if name in ratings else "full"}
                rows.append(Row(score_name(name), value, low, high, point))
            sections.append((" · ".join(filter(None, [part.name, _FEATURES[str(feature)]])), rows))
    canvas = forest(ax, sections)
    canvas.ax.axvline(0, color=canvas.ink, linewidth=0.8)
    canvas.ax.set(xlim=(-1, 1), xticks=[-1, -0.5, 0, 0.5, 1])
    return canvas.finish(
        f"Spearman's correlation with {percent(result.confidence)} interval "
        f"({sample_size(table['n'], 'output', each=bool(result.by))})"
    )


def _chosen(table: pd.DataFrame, score: Names | None) -> list[str]:
    available = list(table["score"].unique())
    if absent := [name for name in as_names(score) if name not in available]:
        raise unknown("score", absent[0], available)
    return as_names(score)
