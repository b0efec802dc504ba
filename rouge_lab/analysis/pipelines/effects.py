"""What scoring the same rows in other ways does to means, rankings and agreement."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.agreement import Level, Study, named_codes
from rouge_lab.analysis.pipelines.moved import responsible_words
from rouge_lab.analysis.pipelines.variants import Variant
from rouge_lab.analysis.rescoring import Texts
from rouge_lab.analysis.sample.columns import chosen_scores, column, numbers
from rouge_lab.analysis.sample.documents import text_codes, texts_in
from rouge_lab.analysis.sample.groups import Groups, join_notes
from rouge_lab.analysis.sample.signatures import Signatures
from rouge_lab.analysis.summary import mean_note
from rouge_lab.stats.correlation import correlation, correlation_interval, system_means
from rouge_lab.stats.means import pooled_means
from rouge_lab.stats.resampling import TOLERANCE, Bools, Floats, Ints, Resampler, renumber

_MOVED = ["pipeline", "row", "position", "score", "before", "after", "difference"]
_WORDS = ["gained", "lost", "removed"]


@dataclass(frozen=True, eq=False)
class Effects:
    """Frames scored by each pipeline, the baseline first, and what is known of their rows."""

    variants: Mapping[str, Variant]
    scores: list[str]
    texts: Texts
    groups: Groups
    documents: Ints
    systems: Groups | None
    ratings: tuple[Level, Floats, Ints] | None
    top: int
    resampler: Resampler

    @cached_property
    def _values(self) -> dict[str, list[Floats]]:
        """For each score, its column under each pipeline."""
        frames = [variant.scored for variant in self.variants.values()]
        for frame in frames:
            chosen_scores(frame, self.scores)
        return {name: [numbers(frame, name, "score") for frame in frames] for name in self.scores}

    @cached_property
    def _complete(self) -> Bools:
        missing = np.zeros(len(self.documents), dtype=bool)
        for columns in self._values.values():
            for values in columns:
                missing |= np.isnan(values)
        return ~missing

    def signatures(self) -> dict[str, tuple[str, ...]]:
        """Return each pipeline's signatures, warning once if languages are pooled."""
        known = {
            name: tuple(dict.fromkeys(scorer.signature for scorer in variant.scorers))
            for name, variant in self.variants.items()
        }
        if mixed := [name for name, signatures in known.items() if signatures[1:]]:
            scores = self._values[self.scores[0]][0][:, None]
            Signatures.of(self.variants[mixed[0]].scored, self.groups, scores).check()
        return known

    def shifts(self) -> pd.DataFrame:
        """Return the change in each mean."""

        def measure(rows: Ints, values: Floats, group: int) -> dict[str, Any]:
            codes, count = renumber(self.documents[rows])
            sums = np.stack([np.bincount(codes, own, count) for own in values], 1, dtype=float)
            sizes = np.broadcast_to(np.bincount(codes, minlength=count)[:, None], sums.shape)
            shift = pooled_means(sums - sums[:, :1], sizes.astype(float), self.resampler)
            changed = [np.count_nonzero(np.abs(own - values[0]) > TOLERANCE) for own in values]
            total = len(rows) or np.nan
            return {
                "mean": sums.sum(axis=0) / total,
                "difference": shift.mean,
                "low": np.maximum(shift.low, -1),
                "high": np.minimum(shift.high, 1),
                "changed": np.array(changed) / total,
                "n": len(rows),
                "documents": count,
                "left_out": self.groups.sizes[group] - len(rows),
                "note": join_notes(mean_note(count), self.groups.note(group)),
            }

        return self._table(measure, self._complete)

    def ranking(self) -> pd.DataFrame:
        """Return how far the systems keep the baseline's order."""
        if (systems := self.systems) is None:
            return pd.DataFrame()

        def measure(rows: Ints, values: Floats, group: int) -> dict[str, Any]:
            present = np.unique(systems.codes[rows])
            found = {"kendall": np.nan, "low": np.nan, "high": np.nan, "systems": len(present)}
            if len(present) < 2:
                return {**found, "moved": 0, "best": None, "note": "a ranking needs two systems"}
            data = values.T, self.documents[rows], systems.codes[rows]
            means, draws, units = system_means(*data, self.resampler)
            drawn = correlation(draws, draws[:, :1], "kendall")
            tau = correlation(means, means[0], "kendall")
            ranks = (means[:, None, :] > means[:, :, None]).sum(axis=2)
            _, low, high = correlation_interval(tau, drawn, units, self.resampler)
            return {
                **found,
                "kendall": tau,
                "low": low,
                "high": high,
                "moved": (ranks != ranks[0]).sum(axis=1),
                "best": [systems.keys[code][0] for code in present[means.argmax(axis=1)]],
                "note": np.where(np.isnan(tau), "the systems all tie", mean_note(units)).tolist(),
            }

        return self._table(measure, self._complete & (named_codes(systems) >= 0))

    def agreement(self) -> pd.DataFrame:
        """Return the change in correlation with the ratings."""
        if self.ratings is None:
            return pd.DataFrame()
        level, ratings, systems = self.ratings

        def measure(rows: Ints, values: Floats, group: int) -> dict[str, Any]:
            study = Study(level, ratings[rows], self.documents[rows], systems[rows], self.resampler)
            found = study.agreement(values.T, "pearson")
            return {
                "pearson": found.correlation.value,
                **dict(zip(("difference", "low", "high"), found.change, strict=True)),
                "level": level,
                "n": found.units,
                "note": [study.note(found, place) for place in range(len(values))],
            }

        return self._table(measure, self._complete & ~np.isnan(ratings) & (systems >= 0))

    def moved(self) -> pd.DataFrame:
        """Return the rows that moved most."""
        name = next((one for one in self.scores if one.endswith("_f")), self.scores[0])
        before, *afters = self._values[name]
        base, *_ = self.variants.values()
        outputs = column(self.texts.frame, self.texts.prediction, "prediction")
        parts = {}
        for group, rows in self.groups:
            found = []
            for (pipeline, variant), after in zip(
                [*self.variants.items()][1:], afters, strict=True
            ):
                for row in self._most_moved(np.abs(after - before), rows, outputs):
                    words = responsible_words(
                        base.pipeline_of(row),
                        variant.pipeline_of(row),
                        " ".join(texts_in(outputs.iloc[row])),
                        self.texts.references_of(np.array([row]))[0],
                    )
                    label, change = outputs.index[row], after[row] - before[row]
                    cells = [pipeline, label, row, name, before[row], after[row], change]
                    found.append([*cells, *(words[kind] for kind in _WORDS)])
            parts[group] = pd.DataFrame(found, columns=[*_MOVED, *_WORDS])
        return self.groups.stack(parts)

    def _most_moved(self, change: Floats, rows: Ints, outputs: pd.Series) -> Ints:
        rows = rows[change[rows] > TOLERANCE]
        if 0 < self.top < len(rows):
            rows = rows[change[rows] >= np.partition(change[rows], -self.top)[-self.top]]
        order = np.lexsort((text_codes([outputs], rows), self.documents[rows], -change[rows]))
        return rows[order[: self.top]]

    def _table(
        self, measure: Callable[[Ints, Floats, int], dict[str, Any]], usable: Bools
    ) -> pd.DataFrame:
        """Measure pipelines x rows for each group and score, and list it pipeline by pipeline."""
        count = len(self.variants)
        parts = {}
        for group, members in self.groups:
            rows = members[usable[members]]
            kept = slice(None) if len(rows) == len(usable) else rows
            found = [
                {"score": name, **measure(rows, np.stack([own[kept] for own in columns]), group)}
                for name, columns in self._values.items()
            ]
            cells = {
                key: [
                    each[key][place] if isinstance(each[key], list | np.ndarray) else each[key]
                    for place in range(count)
                    for each in found
                ]
                for key in found[0]
            }
            names = [name for name in self.variants for _ in found]
            parts[group] = pd.DataFrame({"pipeline": names, **cells})
        return self.groups.stack(parts)
