"""A report's sections, put on one page under every warning that was given on the way."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.anchors import anchors
from rouge_lab.analysis.calibration.batch import Verdicts
from rouge_lab.analysis.calibration.chance import calibrate_chance
from rouge_lab.analysis.calibration.gate import Calibration
from rouge_lab.analysis.results import percent
from rouge_lab.analysis.sample.groups import Groups, group_name
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.analysis.stress.result import with_undamaged
from rouge_lab.analysis.stress.stress import stress
from rouge_lab.analysis.summary import summary
from rouge_lab.analysis.systems import SystemComparison, compare_systems, is_adjusted
from rouge_lab.arrays import Ints
from rouge_lab.display import Column, render, score_name
from rouge_lab.errors import RougeError, RougeWarning, plural, warn
from rouge_lab.explanation.explain import explain_row
from rouge_lab.plot.canvas import excerpt, image, offscreen
from rouge_lab.plot.distribution import distribution
from rouge_lab.plot.overlays import ANCHORS
from rouge_lab.report.methods import methods
from rouge_lab.schema import NOTE, SIGNATURE, ScoreName, metrics_among, scores_among
from rouge_lab.scoring.frame import score_plan
from rouge_lab.scoring.plan import ScoringPlan, stale_rows
from rouge_lab.stats.resampling import Resampler

_MOST_GROUPS = 12
_MOST_SYSTEMS = 100
_MATRIX_SYSTEMS = range(3, 41)
_ANCHOR_DOCUMENTS = 300
_STRESS_DOCUMENTS, _STRESS_ROWS, _FEWEST_DOCUMENTS = 100, 500, 20
_NUMBER_RULE = "unsupported_numbers <= 0"
_EXTREMES = 3
_EXCERPT = 1_500
_MOST_ROWS = 300


@dataclass(frozen=True, eq=False)
class Sections:
    """A scored frame and what to show of it.

    Each public method returns one section's data for ``templates/page.html``, or why it has none.
    `reproducible` says whether the scores follow from the texts. `resampling` has the options
    that the analyses share. `found` has the verdicts of any gate or baseline.
    """

    frame: pd.DataFrame
    score: str
    by: list[str]
    system: str | None
    source: str | None
    reproducible: bool
    resampling: Mapping[str, Any]
    found: Verdicts | None = None

    @cached_property
    def _sample(self) -> Sample:
        doc_id = self.resampling.get("doc_id")
        return Sample.of(self.frame, score=self._scores, by=self.by, doc_id=doc_id)

    @cached_property
    def _scores(self) -> list[str]:
        """The main score, then the other metrics' scores of its kind."""
        name = ScoreName.parse(self.score)
        alike = scores_among(self.frame, name.measure) if name else []
        return list(dict.fromkeys([self.score, *alike]))

    @cached_property
    def _level(self) -> str:
        return percent(self.resampling.get("confidence", Resampler().confidence))

    @cached_property
    def _comparison(self) -> SystemComparison | str:
        """The comparison of systems, or why there is none."""
        if self.system is None:
            return "There is no system column, so there is no ranking."
        count = len(Groups.of(self.frame, self.system, "system"))
        if not 1 < count <= _MOST_SYSTEMS:
            return f"Found {plural(count, 'system')}; a ranking needs 2 to {_MOST_SYSTEMS}."
        by = [name for name in self.by if name != self.system]
        try:
            return compare_systems(
                self.frame, score=self.score, by=by, system=self.system, **self.resampling
            )
        except RougeError as error:
            return f"There is no ranking. {error}"

    def verdicts(self) -> dict[str, Any] | None:
        """Say whether the outputs pass their gate, and keep up with their baseline."""
        if self.found is None:
            return None
        batch, changes = self.found.batch, []
        for change in self.found.changes:
            table, fell = change.table, change.fell
            columns = {
                **{name: counts(table[name]) for name in ("paired", "lost", "added")},
                "change": estimates(table.assign(mean=table["difference"])),
                "verdict": table["verdict"].tolist(),
            }
            changes.append(
                {
                    "score": score_name(change.score),
                    "table": _table(table[list(change.by)], columns, table["note"]),
                    "figure": figure(change.plot),
                    "fell": _whole_table(fell) if len(fell) else None,
                }
            )
        return {
            "ok": self.found.ok,
            "sentences": self.found.sentences(),
            "gate": batch.judgement.gate._repr_html_() if batch else None,
            "tables": list(map(_whole_table, batch.tables())) if batch else [],
            "changes": changes,
        }

    def scores(self) -> dict[str, Any]:
        """Give the means, and draw the distributions."""
        found = summary(self.frame, by=self.by, score=self._scores, **self.resampling)
        main = found[found["score"] == self.score]
        means = {
            score_name(name): estimates(found[found["score"] == name]) for name in self._scores
        }
        sizes = {"outputs": counts(main["n"]), "documents": counts(main["documents"])}
        if main["left_out"].any():
            sizes["without a score"] = counts(main["left_out"])
        kind = "violin" if self.by else "hist"
        return {
            "level": self._level,
            "table": _table(main[self.by], {**sizes, **means}, main["note"]),
            "distributions": {
                score_name(name): figure(distribution, self.frame, name, by=self.by, kind=kind)
                for name in self._scores
            },
        }

    def systems(self) -> dict[str, Any] | str:
        """Rank the systems in each group, and show which differences are significant."""
        result = self._comparison
        if isinstance(result, str):
            return result
        groups, shown = Groups.of(result.ranking, result.by), []
        for group, rows in list(groups)[:_MOST_GROUPS]:
            own, key = result.ranking.iloc[rows], groups.keys[group] or None
            ranks = zip(own["rank_low"], own["rank_high"], strict=True)
            columns = {
                "rank": counts(own["rank"]),
                "possible ranks": [f"{a} to {b}" if a < b else str(a) for a, b in ranks],
                "documents": counts(own["documents"]),
                score_name(self.score): estimates(own),
            }
            if is_adjusted(own):
                columns["unadjusted"] = [f"{mean:.4f}" for mean in own["own_mean"]]
            table = _table(own[["system"]], columns, own["note"])
            part = {"name": group_name(key) if key else None, "table": table}
            if len(own) > 1:
                part["ranking"] = figure(result.plot, group=key)
            if len(own) in _MATRIX_SYSTEMS:
                part["matrix"] = figure(result.plot, "significance", group=key)
            shown.append(part)
        return {
            "significant": result.pairs["significant"].sum(),
            "pairs": len(result.pairs),
            "groups": shown,
            "notes": [_first_only(groups), *result.notes],
        }

    def anchors(self) -> dict[str, Any] | str:
        """Set the scores beside chance, simple baselines and an oracle."""
        if self.source is None:
            return "There is no source column, so there are no anchors."
        if not self.reproducible:
            return "Anchors need scores that can be made again from the texts."
        rows, documents = self._sampled_rows(_ANCHOR_DOCUMENTS)
        sample, metrics = self.frame.iloc[rows], metrics_among([self.score])
        options = {**self.resampling, "source": self.source, "system": self.system}
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                by = [name for name in self.by if name != self.system]
                found = anchors(sample, by=by, score=self.score, **options)
        except RougeError as error:
            return f"There are no anchors. {error}"
        # What scoring says of these rows has been said already, of all rows.
        repeated = set(
            map(str, score_plan(ScoringPlan.of(sample, {"metrics": metrics}))[1].messages())
        )
        for message in (str(each.message) for each in caught):
            if message not in repeated:
                warn(message)
        table = found.table
        names = table[by].assign(anchor=[ANCHORS[anchor][0] for anchor in table["anchor"]])
        columns = {
            "documents": counts(table["documents"]),
            score_name(self.score): estimates(table),
        }
        return {
            "figure": figure(found.plot),
            "table": _table(names, columns, table["note"]),
            "sampled": documents,
            "notes": [_first_only(self._sample.groups), *found.notes],
        }

    def stress(self) -> dict[str, Any] | str:
        """Show how much damage the gate lets through, or else a chance floor."""
        if self.source is None:
            return "There is no source column, so there is no stress test."
        if not self.reproducible:
            return "A stress test needs scores that can be made again from the texts."
        rows, documents = self._sampled_rows(_STRESS_DOCUMENTS, _STRESS_ROWS)
        sample, by = self.frame.iloc[rows], [name for name in self.by if name != self.system]
        options = {name: value for name, value in self.resampling.items() if name != "resamples"}
        batch = self.found and self.found.batch
        try:
            # What scoring says of these rows has been said already, of all rows.
            with warnings.catch_warnings(action="ignore", category=RougeWarning):
                gate = batch.judgement.gate if batch else self._floor(sample, by)
                plain, stricter = (
                    stress(sample, own, by=by, source=self.source, examples=0, **options)
                    for own in (gate, gate & _NUMBER_RULE)
                )
        except RougeError as error:
            return f"There is no stress test. {error}"
        first, second = (with_undamaged(found) for found in (plain, stricter))
        columns = {
            "outputs": counts(first["n"]),
            "pass": estimates(first.assign(mean=first["passed"])),
            "pass with the number rule": estimates(second.assign(mean=second["passed"])),
        }
        return {
            "own_gate": bool(batch),
            "rule": _NUMBER_RULE,
            "figure": figure(plain.plot, beside=stricter),
            "table": _table(first[[*by, "damage"]], columns, first["note"]),
            "sampled": documents,
            "notes": [_first_only(self._sample.groups), *plain.notes],
        }

    def _floor(self, sample: pd.DataFrame, by: list[str]) -> Calibration:
        options = {**self.resampling, "resamples": 100, "system": self.system}
        return calibrate_chance(sample, score=self.score, by=by, pairs=10_000, **options)

    def _sampled_rows(self, documents: int, most_rows: float = np.inf) -> tuple[Ints, int]:
        """Choose rows for slow work. Return them, and the documents kept if not all."""
        codes = self._sample.documents.codes
        random = np.random.default_rng(self.resampling.get("seed", 0))
        turn = random.permutation(codes.max() + 1)[codes]
        kept, cut = [], 0
        for _, rows in list(self._sample.groups)[:_MOST_GROUPS]:
            turns = np.unique(turn[rows])
            most = int(np.clip(most_rows * len(turns) / len(rows), _FEWEST_DOCUMENTS, documents))
            cut = max(cut, most) if len(turns) > most else cut
            kept.append(rows[turn[rows] <= turns[:most][-1]])
        return np.sort(np.concatenate(kept)), cut

    def extremes(self) -> dict[str, Any]:
        """Show each group's best and worst rows, with their matches."""
        values = self._sample.scores[:, 0]
        lists = []
        for group, rows in list(self._sample.groups)[:_MOST_GROUPS]:
            scored = rows[~np.isnan(values[rows])]
            ordered = scored[np.argsort(-values[scored], kind="stable")]
            best = ordered[: min(_EXTREMES, (len(ordered) + 1) // 2)]
            worst = ordered[len(best) :][::-1][:_EXTREMES]
            name = group_name(self._sample.groups.keys[group])
            for word, chosen in (("Best", best), ("Worst", worst)):
                if examples := [self._row(int(row), values[row]) for row in chosen]:
                    lists.append((f"{word} in {name}" if name else word, examples))
        return {"lists": lists, "notes": [_first_only(self._sample.groups)]}

    def _row(self, position: int, value: float) -> dict[str, Any]:
        """Explain a row, or else give its bare texts."""
        name = f"Row {self.frame.index[position]}"
        if self.system:
            name += f", {group_name([self.frame[self.system].iloc[position]])}"
        shown = {"name": name, "score": value, "failure": ""}
        if self.reproducible:
            (metric,) = metrics_among([self.score])
            try:
                found = explain_row(self.frame, position=position, metrics=metric)
                return shown | {"explanation": found.to_html(metric, max_characters=_EXCERPT)}
            except RougeError as error:
                shown["failure"] = str(error)
        texts = self._sample.texts.available
        return shown | {"texts": {one.name: excerpt(one.iloc[position], _EXCERPT) for one in texts}}

    def methods(self) -> str:
        """Say how the numbers were made, in words that can go into a paper."""
        values = self._sample.scores
        sentences, unscored = [methods(self.frame)], int(np.isnan(values[:, 0]).sum())
        if len(self.frame) - unscored > 1:
            unit = "document" if self._sample.documents.known else "output"
            sentences.append(
                f"Intervals are at {self._level}, with the {unit} as the sampling unit."
            )
        if not isinstance(self._comparison, str) and self._comparison.pairs["p"].count():
            sentences.append(
                "Systems were compared by paired permutation tests, with Holm's correction."
            )
        return " ".join(sentences)

    def _several_references(self) -> bool:
        if not self.reproducible:
            return True
        references = self._sample.texts.references_of(np.arange(len(self.frame)))
        return any(len(own) > 1 for own in references)


def _first_only(groups: Groups) -> str:
    if len(groups) <= _MOST_GROUPS:
        return ""
    return f"Only the first {_MOST_GROUPS} of {len(groups):,} groups are shown here."


def figure(draw: Callable[..., Any], *args: Any, **options: Any) -> dict[str, str]:
    """Return what a plot function draws as a picture to embed, or why it cannot be drawn."""
    try:
        svg = image(draw(*args, **options, ax=offscreen()), "svg")
    except RougeError as error:
        return {"failure": str(error)}
    return {"base64": b64encode(svg).decode()}


def _table(
    names: pd.DataFrame, figures: Mapping[str, Sequence[str]], notes: pd.Series
) -> dict[str, Any]:
    """Return a table of columns that name each row, then columns of figures, then any notes."""
    shown = names.head(_MOST_ROWS)
    columns = [Column(name, [group_name([value]) for value in shown[name]]) for name in shown]
    columns += [Column(name, cells[:_MOST_ROWS], numeric=True) for name, cells in figures.items()]
    if any(notes):
        columns.append(Column("note", notes.head(_MOST_ROWS)))
    return {"columns": columns, "shown": len(shown), "rows": len(names)}


def _whole_table(frame: pd.DataFrame) -> dict[str, Any]:
    return _table(frame.round(4), {}, pd.Series())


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


@contextmanager
def collecting() -> Iterator[dict[str, Warning | str]]:
    """Yield a dict that gains each `RougeWarning` of the block, by its text.

    They are still shown as usual.
    """
    heard: dict[str, Warning | str] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("always", RougeWarning)
        show = warnings.showwarning

        def keep(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
            if issubclass(category, RougeWarning):
                heard.setdefault(str(message), message)
            show(message, category, *rest, **more)

        warnings.showwarning = keep
        yield heard


def reproducible(frame: pd.DataFrame) -> bool:
    """Tell whether the scores that a file came with follow from its texts and its signature.

    Scoring again also brings back the warnings that the first scoring gave.
    """
    if SIGNATURE not in frame.columns:
        warn(f"The file's scores have no {SIGNATURE}, so how they were made is not known.")
        return False
    try:
        again, findings = score_plan(ScoringPlan.of(frame, {}))
    except RougeError as error:
        warn(f"The file's scores are shown unchecked, as they cannot be made again. {error}")
        return False
    if len(stale := stale_rows(frame, again)):
        warn(
            f"The file's scores differ from what its texts score now, in "
            f"{plural(len(stale), 'row')} (first: row {stale[0] + 1}). The report shows the "
            "file's. To score anew, name the texts with prediction= and reference=."
        )
        return False
    findings.warn()
    return True


def page(
    sections: Sections, title: str, heard: Mapping[str, object], reword: Callable[[object], str]
) -> str:
    """Return the whole page. `heard` comes from `collecting`, and may grow meanwhile."""
    return render(
        "report/templates/page.html",
        title=title,
        rows=len(sections.frame),
        score=score_name(sections.score),
        verdicts=sections.verdicts(),
        scores=sections.scores(),
        systems=sections.systems(),
        anchors=sections.anchors(),
        stress=sections.stress(),
        extremes=sections.extremes(),
        methods=sections.methods(),
        # Last, as the sections may warn.
        warnings=[*map(reword, heard.values()), *_row_notes(sections.frame)],
    )


def _row_notes(frame: pd.DataFrame) -> list[str]:
    if NOTE not in frame.columns:
        return []
    counted = frame[NOTE].value_counts()
    notes = [f"{note} ({plural(n, 'row')})" for note, n in counted.items() if n and note != ""]
    return [f"In {NOTE}: {', '.join(notes)}."] if notes else []
