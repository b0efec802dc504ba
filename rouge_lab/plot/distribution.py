"""``scored.rouge.plot.distribution``, and the thresholds and anchors that are drawn over it."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rouge_lab.analysis.anchors import Anchors
from rouge_lab.analysis.calibration.gate import Calibration
from rouge_lab.analysis.results import listing
from rouge_lab.analysis.sample.columns import Names, numbers, one_score
from rouge_lab.analysis.sample.groups import Groups, spelling
from rouge_lab.analysis.sample.sample import difference, likeness
from rouge_lab.arrays import Floats
from rouge_lab.checks import check_whole, finite
from rouge_lab.display import Axes
from rouge_lab.errors import RougeError, warn
from rouge_lab.plot import shapes
from rouge_lab.plot.canvas import Canvas, check_kind, fitted, group_name, score_name
from rouge_lab.plot.split import MOST_OVERLAID, Look, Part, Split, score_limits
from rouge_lab.scoring.columns import has_column

Threshold: TypeAlias = float | Mapping[Hashable, float] | Calibration | pd.DataFrame
Span: TypeAlias = tuple[float, float]

ANCHORS = {
    "chance": ("chance", "x"),
    "source": ("whole source", "s"),
    "lead": ("lead", "^"),
    "oracle": ("oracle", "*"),
    "reference": ("other references", "D"),
}


class Cut(NamedTuple):
    """A threshold and its interval."""

    value: float
    low: float = np.nan
    high: float = np.nan


def implied_score(threshold: Threshold | None, anchors: Anchors | None) -> str | None:
    """Return the score that the overlays are for, if they say."""
    for overlay in (threshold, anchors):
        table = overlay.table if isinstance(overlay, Calibration) else overlay
        if isinstance(table, pd.DataFrame) and "score" in table.columns and len(table):
            return str(table["score"].iloc[0])
    return None


def cuts_for(
    frame: pd.DataFrame, split: Split, score: str, threshold: Threshold | None
) -> list[Cut | None]:
    """Return each group's threshold, if it has one."""
    if threshold is None or split.signatures is None:
        return [None] * len(split.parts)
    by: Sequence[str] = split.signatures.groups.names
    if isinstance(threshold, Calibration):
        _check_settings(split, threshold.signatures, "thresholds")
        table, by = threshold.table, threshold.by
    elif isinstance(threshold, pd.DataFrame) and {"score", "threshold"} <= set(threshold.columns):
        table, by = threshold, list(threshold.columns[: list(threshold.columns).index("score")])
    elif isinstance(threshold, Mapping):
        keys = [key if isinstance(key, tuple) else (key,) for key in threshold]
        if any(len(key) != len(keys[0]) or len(key) > len(by) for key in keys):
            raise RougeError("A dict of thresholds is keyed by group. Pass by= their column.")
        by = by[: len(keys[0])] if keys else by
        values = [finite(value, "Each threshold") for value in threshold.values()]
        table = pd.DataFrame(keys, columns=list(by)).assign(score=score, threshold=values)
    else:
        return [Cut(finite(threshold, "threshold"))] * len(split.parts)

    cuts: list[Cut | None] = []
    for rows in _match(frame, split, score, table, by, "thresholds"):
        usable = [row for row in rows if row.get("usable", True) and pd.notna(row["threshold"])]
        found = (Cut(*(r.get(n, np.nan) for n in ("threshold", "low", "high"))) for r in usable)
        cuts.append(next(found, None))
    if bare := [p.name or "these rows" for p, c in zip(split.parts, cuts, strict=True) if not c]:
        warn(f"There is no usable threshold to draw for: {listing(bare)}.")
    return cuts


def anchors_for(
    frame: pd.DataFrame, split: Split, score: str, anchors: Anchors | None
) -> list[dict[str, float]]:
    """Return the mean of each anchor in each group."""
    if anchors is None:
        return [{} for _ in split.parts]
    if not isinstance(anchors, Anchors):
        raise RougeError("anchors takes the result of df.rouge.anchors(), unchanged.")
    if not split.parts:
        return []
    _check_settings(split, anchors.signatures, "anchors")
    matched = _match(frame, split, score, anchors.table, anchors.by, "anchors")
    if bare := [part.name for part, rows in zip(split.parts, matched, strict=True) if not rows]:
        warn(f"There are no anchors to draw for: {listing(bare)}.")
    return [{r["anchor"]: r["mean"] for r in rows if pd.notna(r["mean"])} for rows in matched]


def draw_cut(
    canvas: Canvas, cut: Cut, span: Span, look: Look | None = None, band: Span | None = None
) -> None:
    """Draw a threshold between two heights, in a group's look or else in ink.

    Its interval is shaded between the same heights, or between those of `band`.
    """
    colour = look.colour if look else canvas.ink
    dash = look.dash if look and look.variant else "--"
    canvas.ax.plot([cut.value] * 2, span, color=colour, linestyle=dash, linewidth=1.1, zorder=4)
    if cut.high > cut.low:
        shade = 0.4 if band else 0.13
        canvas.ax.fill_betweenx(band or span, cut.low, cut.high, color=colour, alpha=shade, lw=0)


def draw_anchors(canvas: Canvas, means: Mapping[str, float], height: float, colour: Any) -> None:
    """Mark anchors along a line, hollow so that two at one place both show."""
    for anchor, mean in means.items():
        name, marker = ANCHORS[anchor]
        size = 9 if marker == "*" else 6
        shape = {"marker": marker, "markersize": size, "fillstyle": "none", "linestyle": "none"}
        canvas.ax.plot(mean, height, color=colour, clip_on=False, zorder=5, **shape)  # type: ignore[arg-type]
        canvas.key(f"{name} (mean)", color=canvas.ink, **shape)


def _match(
    frame: pd.DataFrame, split: Split, score: str, table: pd.DataFrame, by: Sequence[str], what: str
) -> list[list[dict[Any, Any]]]:
    """Find the rows of `table` that hold for all the rows of each group."""
    if absent := [name for name in by if not has_column(frame, name)]:
        raise RougeError(f"The {what} are per {absent[0]}, but the frame has no such column.")
    known: dict[tuple[str | None, ...], list[dict[Any, Any]]] = {}
    for row in table.to_dict("records"):
        known.setdefault(spelling(tuple(row[name] for name in by)), []).append(row)
    groups, matched = Groups.of(frame, by), []
    for part in split.parts:
        codes = np.unique(groups.codes[part.members])
        if len(codes) > 1:
            raise RougeError(
                f"The {what} are per {' and '.join(map(str, by))}, which this plot pools. "
                f"Add that to by=, or select the rows of one, such as "
                f"{group_name(groups.keys[codes[0]])!r}."
            )
        rows = known.get(spelling(groups.keys[codes[0]]), [])
        matched.append([row for row in rows if row["score"] == score])
        if rows and not matched[-1]:
            raise RougeError(
                f"The {what} for {part.name or 'these rows'} are for {rows[0]['score']}, but the "
                f"plot is of {score}. Pass the same score= to both."
            )
    return matched


def _check_settings(split: Split, signatures: Sequence[str], what: str) -> None:
    settings = {likeness(one).exact for one in signatures}
    for own in split.signatures.known if split.signatures and signatures else ():
        if likeness(own).exact not in settings:
            raise RougeError(
                f"The {what} were made with other settings than these scores "
                f"({difference(signatures[0], own)}). Make them from this scored frame."
            )


def distribution(
    frame: pd.DataFrame,
    score: str | None = None,
    *,
    by: Names | None = None,
    kind: Literal["ecdf", "histogram", "hist", "violin", "ridge"] | None = None,
    bins: int | None = None,
    threshold: Threshold | None = None,
    anchors: Anchors | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how a score is distributed in each group, and return the Axes.

    Parameters
    ----------
    score : str, optional
        The score column; by default that of the thresholds or anchors, or else the first F.
    by : str or list of str, optional
        The columns to group by, such as "domain" or ``["domain", "system"]``.
    kind : {"ecdf", "histogram", "violin", "ridge"}, optional
        By default an ECDF for up to eight groups, and violins for more. "hist" is "histogram".
    bins : int, optional
        The number of a histogram's bins, which all groups share.
    threshold : float, dict, Calibration or DataFrame, optional
        A line to draw: one number, one for each group, or the result of ``calibrate``,
        ``calibrate_chance`` or ``equate`` with its interval.
    anchors : Anchors, optional
        The result of ``df.rouge.anchors``, to mark on each group.
    ax : Axes, optional
        Where to draw; by default on a new figure.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> scored = rl.datasets.load("sample").rouge.score()
    >>> scored.rouge.plot.distribution(score="rouge1_f", by="domain", threshold=0.4).get_xlabel()
    'ROUGE-1 F (n = 240)'
    """
    name = one_score(frame, implied_score(threshold, anchors) if score is None else score)
    values = numbers(frame, name, "score")
    split = Split(frame, by, [name])
    if kind is None:
        kind = "violin" if len(split.parts) > MOST_OVERLAID else "ecdf"
        if bins is not None:
            kind = "histogram"
    kind = "histogram" if kind == "hist" else kind
    check_kind(kind, ("ecdf", "histogram", "violin", "ridge"))
    if bins is not None:
        check_whole(bins, "bins", 1)
        if kind != "histogram":
            raise RougeError(f"kind={kind!r} has no bins. Leave out bins=, or draw a histogram.")
    cuts = cuts_for(frame, split, name, threshold)
    marks = anchors_for(frame, split, name, anchors)
    limits = score_limits(np.append(values, [cut.value for cut in cuts if cut]))

    if kind in ("violin", "ridge"):
        y, title = split.title, ""
        canvas = _in_rows(ax, split, values, limits, cuts, marks, ridge=kind == "ridge")
    else:
        canvas, title = Canvas(ax), split.title
        if kind == "ecdf":
            y, top = "Share of outputs at or below", _ecdf(canvas, split, values, limits)
        else:
            y, top = "Share of outputs in each bin", _histogram(canvas, split, values, limits, bins)
        _overlay(canvas, split.parts, top, cuts, marks)
    _key_cuts(canvas, cuts)
    canvas.ax.set_xlim(*limits)
    if not split.n:
        canvas.say("No row has a score")
    return canvas.finish(f"{score_name(name)} ({split.size()})", y, legend=title)


def _ecdf(canvas: Canvas, split: Split, values: Floats, limits: tuple[float, float]) -> float:
    for part in split.parts:
        if len(part.rows):
            corners = shapes.cumulative(values[part.rows], limits)
            canvas.ax.step(*corners, where="post", clip_on=False, zorder=3, **part.look.line)
        if split.title:
            canvas.key(part.label, **part.look.line)
    canvas.grid("both")
    return 1


def _histogram(
    canvas: Canvas, split: Split, values: Floats, limits: tuple[float, float], bins: int | None
) -> float:
    typical = split.n / max(len(split.parts), 1)
    edges = np.linspace(*limits, (bins or (20 if typical < 500 else 50)) + 1)
    top = 0.0
    for part in split.parts:
        if len(part.rows):
            heights = shapes.shares(values[part.rows], edges)
            shade = 0.35 / len(split.parts) ** 0.7
            canvas.ax.stairs(heights, edges, fill=True, color=part.look.colour, alpha=shade)
            canvas.ax.stairs(heights, edges, **part.look.line).set_linewidth(1.3)
            top = max(top, heights.max())
        if split.title:
            canvas.key(part.label, **part.look.line)
    canvas.grid("y")
    return min(1.05 * top, 1) or 1


def _overlay(
    canvas: Canvas,
    parts: list[Part],
    top: float,
    cuts: list[Cut | None],
    marks: list[dict[str, float]],
) -> None:
    """Draw thresholds through the curves, and anchors in lanes above them."""
    distinct = list(dict.fromkeys(filter(None, cuts)))
    for place, cut in enumerate(distinct):
        look = parts[cuts.index(cut)].look if cuts.count(cut) == 1 < len(parts) else None
        # Several full-height bands would blend into one, so each gets a strip of its own.
        step = top * min(0.035, 0.5 / len(distinct))
        strip = (0.97 * top - step * place, 0.97 * top - step * (place + 0.8))
        draw_cut(canvas, cut, (0, top), look, strip if distinct[1:] else None)
    lanes = [means for place, means in enumerate(marks) if means and means not in marks[:place]]
    for lane, means in enumerate(lanes):
        part = parts[marks.index(means)]
        shared = len(lanes) == 1 and marks.count(means) > 1
        line = part.look.line | {"linewidth": 0.7} | ({"color": canvas.ink} if shared else {})
        height = top * (1.01 + 0.06 * (len(lanes) - lane))
        canvas.ax.axhline(height, alpha=0.4, **line)
        draw_anchors(canvas, means, height, line["color"])
    canvas.ax.set_ylim(0, top)
    if lanes:
        canvas.ax.set_yticks([tick for tick in canvas.ax.get_yticks() if tick <= top * 1.001])
        canvas.ax.spines["left"].set_bounds(0, top)
        canvas.ax.set_ylim(0, top * (1.05 + 0.06 * len(lanes)))


def _in_rows(
    ax: Axes | None,
    split: Split,
    values: Floats,
    limits: tuple[float, float],
    cuts: list[Cut | None],
    marks: list[dict[str, float]],
    *,
    ridge: bool,
) -> Canvas:
    """Give each group a row, running down the page. Systems are sorted by their medians."""
    count, marked = max(len(split.parts), 1), any(marks)
    names = fitted([part.name for part in split.parts])
    tall = marked or any("\n" in name for name in names)
    crowded = 0.4 if tall else 0.27
    canvas = Canvas(ax, height=count * (0.6 if count <= MOST_OVERLAID else crowded))
    rise = 0.6 if marked else 0.88
    order = list(range(len(split.parts)))
    if systems := split.title == "system":
        medians = [np.median(values[p.rows]) if len(p.rows) else -np.inf for p in split.parts]
        order.sort(key=lambda group: -medians[group])
    for row, group in enumerate(order):
        part = split.parts[group]
        look = split.plain if systems else part.look
        base = row - 0.44 + (rise if ridge else rise / 2)
        own, colour = values[part.rows], look.colour
        if len(own) and (outline := shapes.density(own, limits)):
            above = outline[1] * (rise if ridge else rise / 2)
            sides = base - above, base + (0 if ridge else above)
            face = {"facecolor": (colour, 0.45), "edgecolor": colour, "linestyle": look.dash}
            canvas.ax.fill_between(outline[0], *sides, linewidth=0.9, **face)
        elif len(own):
            distinct = np.unique(own)
            ticks = {"marker": "|", "markersize": 12, "markeredgewidth": 1.6, "linestyle": "none"}
            canvas.ax.plot(distinct, [base] * len(distinct), c=colour, clip_on=False, **ticks)  # type: ignore[arg-type]
        if len(own):
            _quartiles(canvas, own, base)
        if cut := cuts[group]:
            draw_cut(canvas, cut, (row - 0.5, row + 0.5))
        draw_anchors(canvas, marks[group], row + 0.33, canvas.ink)
    sizes = [f" (n = {len(part.rows):,})" if split.title else "" for part in split.parts]
    canvas.rows(range(len(names)), [names[group] + sizes[group] for group in order])
    canvas.ax.set_ylim(count - 0.4, -0.6)
    canvas.grid("x")
    return canvas


def _quartiles(canvas: Canvas, values: Floats, height: float) -> None:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    dot = {"color": canvas.ink, "marker": "o", "markersize": 4, "markerfacecolor": canvas.paper}
    canvas.ax.plot([low, high], [height] * 2, color=canvas.ink, linewidth=1.6)
    canvas.ax.plot(median, height, clip_on=False, zorder=3, **dot)
    canvas.key("median and quartiles", linewidth=1.6, **dot)


def _key_cuts(canvas: Canvas, cuts: list[Cut | None]) -> None:
    if drawn := {cut for cut in cuts if cut}:
        value = f" {next(iter(drawn)).value:.3g}" if len(drawn) == 1 else ""
        canvas.key(f"threshold{value}", color=canvas.ink, linestyle="--", linewidth=1.1)
        if any(cut.high > cut.low for cut in drawn):
            canvas.swatch("its interval", canvas.ink, 0.13)
