"""``scored.rouge.explore``: drag a threshold, and see what it lets through."""

from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import (
    Names,
    at_least,
    chosen_scores,
    one_score,
    score_matrix,
)
from rouge_lab.analysis.sample.groups import Groups, group_name
from rouge_lab.analysis.sample.sample import likeness
from rouge_lab.arrays import Ints
from rouge_lab.checks import finite
from rouge_lab.display import Column, render, score_name
from rouge_lab.errors import RougeError, import_extra
from rouge_lab.plot import shapes
from rouge_lab.plot.canvas import Canvas, excerpt, image, offscreen
from rouge_lab.plot.split import Look, Split, score_limits
from rouge_lab.schema import ScoreName
from rouge_lab.scoring.columns import References, TextColumns, has_column

_NEAREST = 3
_EXCERPT = 300


def explore(
    frame: pd.DataFrame,
    score: str | None = None,
    *,
    by: Names | None = None,
    threshold: float | None = None,
    prediction: str | None = None,
    reference: References = None,
) -> Any:
    """Return a widget: choose a group and a score, drag a threshold, and see what passes.

    It shows the distribution, the pass rate, and the rows on either side of the line. It needs
    the extra "notebooks" and a running kernel.

    Parameters
    ----------
    score : str, optional
        The score to start with; the first F by default.
    by : str or list of str, optional
        The columns whose groups can be chosen; "domain" if the frame has it.
    threshold : float, optional
        Where the slider starts; at the median by default.
    prediction, reference : str, optional
        The columns of texts to show; by default those that were scored.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> widget = rl.datasets.load("sample").rouge.score().rouge.explore(threshold=0.4)
    >>> widget.close()
    """
    if not len(frame):
        raise RougeError("The frame has no rows, so there is nothing to explore.")
    by = "domain" if by is None and has_column(frame, "domain") else by
    texts = TextColumns.of(frame, prediction, reference).available
    start = None if threshold is None else finite(threshold, "threshold")
    return _Explorer(frame, one_score(frame, score), by, start, texts).box


class _Explorer:
    """The controls, and the views that follow them."""

    def __init__(
        self,
        frame: pd.DataFrame,
        score: str,
        by: Names | None,
        start: float | None,
        texts: list[pd.Series],
    ) -> None:
        widgets = import_extra("ipywidgets", "notebooks", "explore()")
        names = chosen_scores(frame, None) if ScoreName.parse(score) else [score]
        values = score_matrix(frame, names)
        self._scores = dict(zip(names, values.T, strict=True))
        split = Split(frame, by, names)
        self._groups = _choices(split, len(frame))
        self._frame, self._texts = frame, texts
        self._systems = Groups.of(frame, "system") if has_column(frame, "system") else None
        self._limits = score_limits(values if start is None else np.append(values, start))
        known = self._scores[score][~np.isnan(self._scores[score])]
        if start is None:
            start = round(float(np.median(known)), 2) if len(known) else 0.5

        self._group = widgets.Dropdown(
            options=list(self._groups), description="Domain" if by == "domain" else "Group"
        )
        self._score = widgets.Dropdown(
            options=[(score_name(name), name) for name in names], value=score, description="Score"
        )
        self._slider = widgets.FloatSlider(
            value=start,
            min=self._limits[0],
            max=self._limits[1],
            step=0.005,
            readout_format=".3f",
            description="Threshold",
            layout={"width": "640px", "max_width": "98%"},
        )
        self._rate, self._nearest = widgets.HTML(), widgets.HTML()
        self._picture = widgets.Image(format="png", layout={"width": "640px", "max_width": "98%"})
        menus = widgets.HBox([self._group, self._score] if split.title else [self._score])
        self.box = widgets.VBox([menus, self._slider, self._rate, self._picture, self._nearest])
        self.box.add_class("tex2jax_ignore").add_class("mathjax_ignore")
        self._group.observe(self._select, "value")
        self._score.observe(self._select, "value")
        self._slider.observe(self._move, "value")
        self._select()

    def _select(self, _: object = None) -> None:
        """Sort and draw the chosen scores once, so that a drag has little left to do."""
        rows, look = self._groups[self._group.value]
        scores = self._scores[self._score.value][rows]
        order = np.argsort(scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
        self._rows, self._sorted = rows[order], scores[order]
        self._unscored = len(rows) - len(order)
        canvas = Canvas(offscreen(), 5.6, 1.9)
        if len(order):
            edges = np.linspace(*self._limits, 26 if len(order) < 500 else 51)
            canvas.ax.stairs(shapes.shares(self._sorted, edges), edges, fill=True, fc=look.colour)
        else:
            canvas.say("No row has a score")
        self._veil = canvas.ax.axvspan(*self._limits, color=canvas.paper, alpha=0.6, linewidth=0)
        self._line = canvas.ax.axvline(0, color=canvas.ink, linestyle="--", linewidth=1.2)
        canvas.ax.set_xlim(*self._limits)
        x = f"{score_name(self._score.value)} (n = {len(order):,})"
        self._ax = canvas.finish(x, "Share of outputs")
        self._move()

    def _move(self, _: object = None) -> None:
        threshold, total = self._slider.value, len(self._sorted)
        passing = int(at_least(self._frame, self._score.value, threshold)[self._rows].sum())
        counts = {"passing": passing, "total": total, "unscored": self._unscored}
        self._rate.value = render("templates/pass_rate.html", threshold=threshold, **counts)
        self._nearest.value = self._around(total - passing) if total else ""
        self._line.set_xdata([threshold] * 2)
        self._veil.set_width(threshold - self._limits[0])
        self._picture.value = image(self._ax, "png")

    def _around(self, line: int) -> str:
        """List the lowest rows that pass and the highest that fail."""
        places = np.arange(max(line - _NEAREST, 0), min(line + _NEAREST, len(self._rows)))[::-1]
        rows = self._rows[places]
        columns = [
            Column("row", self._frame.index[rows].tolist()),
            Column("score", [f"{value:.4f}" for value in self._sorted[places]], numeric=True),
            Column("verdict", ["passes" if place >= line else "fails" for place in places]),
        ]
        if systems := self._systems:
            names = [group_name(systems.keys[code]) for code in systems.codes[rows]]
            columns.append(Column("system", names))
        for cells in self._texts:
            columns.append(
                Column(cells.name, [excerpt(cell, _EXCERPT) for cell in cells.iloc[rows]])
            )
        return render("templates/nearest_rows.html", columns=columns)


def _choices(split: Split, size: int) -> dict[str, tuple[Ints, Look]]:
    """Name the groups. All rows together are offered only if they were scored alike."""
    signed = {one for group in split.signatures.each for one in group} if split.signatures else ()
    alike = len({likeness(one).exact for one in signed}) <= 1
    choices = {"(all)": (np.arange(size), split.plain)} if alike and len(split.parts) > 1 else {}
    for part in split.parts:
        name = part.name
        while name in choices:
            name += "′"
        choices[name] = part.members, part.look
    return choices
