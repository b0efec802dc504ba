"""One group's threshold: fit it, measure it, and decide whether it can be used."""

from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.calibration import curves
from rouge_lab.analysis.sample.columns import bounds
from rouge_lab.analysis.sample.groups import join_notes
from rouge_lab.errors import plural
from rouge_lab.stats.auc import auc_interval
from rouge_lab.stats.cutpoints import Criterion, Labelled, performance
from rouge_lab.stats.levels import passes
from rouge_lab.stats.means import row_means
from rouge_lab.stats.resampling import Bools, Floats, Ints, Resampler, renumber

RULE_OF_THUMB = {"rouge1_f": 0.4, "rouge2_f": 0.2, "rougeL_f": 0.3}

_NO_RULE = f"the rule of thumb needs {', '.join(RULE_OF_THUMB)} as fractions in every row"
_MIN_ROWS = 20
_MIN_DOCUMENTS_PER_CLASS = 5
_MIN_PASSING = 10
_SHORTFALL = 0.05
# Fixed, so that asking for narrower intervals does not make more thresholds usable.
_CHANCE_TAIL = 0.025

_IN_SAMPLE = ("balanced_accuracy", "precision", "recall", "pass_rate")
_OUT_OF_FOLD = ("balanced_accuracy", "accuracy", "precision", "recall", "f1")
_MEASURES = (
    *("threshold", "low", "high", "usable", "reason", "auc", "auc_low", "auc_high"),
    *_IN_SAMPLE,
    *(f"cv_{name}" for name in _OUT_OF_FOLD),
    *("trivial_balanced_accuracy", "trivial_accuracy", "rule_balanced_accuracy", "rule_pass_rate"),
    *("gain", "gain_low", "gain_high"),
)


class ThresholdFit:
    """Labelled rows x candidate scores, and all that is measured on them.

    `folds` is repeats x documents. `rule` holds the rule of thumb's verdicts, if it has any.
    """

    def __init__(
        self,
        names: list[str],
        scores: Floats,
        labels: Bools,
        documents: Ints,
        folds: Ints,
        rule: Bools | None,
        goal: Criterion,
        resampler: Resampler,
    ) -> None:
        self.labels, self._scores, self._goal, self._resampler = labels, scores, goal, resampler
        self._documents, count = renumber(documents)
        self._column, self._refit_spread = 0, 0.0
        self._data: Labelled | None = None
        self.verdicts: Bools | None = None
        self.measures: dict[str, Any] = {"score": None, **dict.fromkeys(_MEASURES, np.nan)}
        self.measures.update(n=len(labels), good=int(labels.sum()), documents=count)
        if 0 < labels.sum() < len(labels):
            self._data = Labelled(scores, labels, self._documents)
            self.verdicts = self._data.out_of_fold(goal, folds[:, np.unique(documents)])
            self._fit(self._data)
            self._compare(self.verdicts, rule)
        reason = self._too_few() or self._chance() or self._out_of_reach() or self._fails_unseen()
        self.measures.update(score=names[self._column], usable=not reason, reason=reason)
        self.note = join_notes(
            f"chosen among {len(names)} scores" if len(names) > 1 else "",
            "" if reason else self._shortfall(),
            _NO_RULE if rule is None else "",
        )

    def histogram(self) -> pd.DataFrame:
        """Count the chosen score of the good rows and of the bad."""
        scores = self._scores[:, self._column]
        return curves.histogram({"good": scores[self.labels], "bad": scores[~self.labels]})

    def roc(self) -> pd.DataFrame:
        """Return the chosen score's ROC curve, which is empty without both classes."""
        if self._data is None:
            return curves.roc(np.zeros(1), np.zeros(1), np.zeros(1), np.nan)[:0]
        return curves.roc(*self._data.roc(self._column), self.measures["threshold"])

    def _fit(self, data: Labelled) -> None:
        self._column, threshold = data.fit(self._goal)
        scores = self._scores[:, self._column]
        area = auc_interval(scores, self.labels, self._documents, self._resampler.tail)
        self.measures.update(zip(("auc", "auc_low", "auc_high"), area, strict=True))
        if np.isinf(threshold):
            return
        draws = data.drawn_thresholds(self._goal, self._column, self._resampler)
        self._refit_spread = data.accuracy_spread(self._column, draws)
        low, high = self._resampler.percentiles(draws, self.measures["documents"])
        # Every value down to the next score splits the sample alike, so none can be ruled out.
        below = scores[~passes(scores, low)]
        low = np.minimum(below.max() if len(below) else low, threshold)
        high = np.clip(high, threshold, bounds(scores)[1])
        self.measures.update(threshold=threshold, low=float(low), high=float(high))
        own = performance(passes(scores, threshold), self.labels)
        self.measures.update({name: getattr(own, name) for name in _IN_SAMPLE})

    def _compare(self, verdicts: Bools, rule: Bools | None) -> None:
        unseen, share = performance(verdicts, self.labels), float(self.labels.mean())
        self.measures.update({f"cv_{name}": getattr(unseen, name) for name in _OUT_OF_FOLD})
        self.measures.update(trivial_balanced_accuracy=0.5, trivial_accuracy=max(share, 1 - share))
        if rule is None:
            return
        by_rule = performance(rule, self.labels)
        weights = np.where(self.labels, 0.5 / share, 0.5 / (1 - share))
        gains = weights * ((verdicts == self.labels).mean(axis=0) - (rule == self.labels))
        gain = row_means(gains[:, None], self._documents, self._resampler)
        # Other documents would also have given another threshold, which the verdicts do not show.
        refit = self._resampler.student(self.measures["documents"]) * self._refit_spread
        down, up = np.hypot(np.concatenate([gain.low, gain.high]) - gain.mean, refit)
        self.measures.update(
            rule_balanced_accuracy=by_rule.balanced_accuracy,
            rule_pass_rate=by_rule.pass_rate,
            gain=gain.mean.item(),
            gain_low=gain.mean.item() - down,
            gain_high=gain.mean.item() + up,
        )

    def _too_few(self) -> str:
        if not len(self.labels):
            return "no row has both a label and a score"
        if self._data is None:
            return f"one class only: every label is {'good' if self.labels[0] else 'bad'}"
        good, bad = (len(np.unique(self._documents[side])) for side in (self.labels, ~self.labels))
        if len(self.labels) >= _MIN_ROWS and min(good, bad) >= _MIN_DOCUMENTS_PER_CLASS:
            return ""
        return (
            f"too few labels: {plural(len(self.labels), 'row')}, with good ones in "
            f"{plural(good, 'document')} and bad ones in {bad:,}; it takes {_MIN_ROWS} rows, and "
            f"{_MIN_DOCUMENTS_PER_CLASS} documents of each"
        )

    def _chance(self) -> str:
        scores = self._scores[:, self._column]
        if passes(scores, scores.max()).all():
            return "the score is constant, so it does not beat chance"
        # The best of several scores has had several chances to look good.
        tail = _CHANCE_TAIL / self._scores.shape[1]
        area, low, _ = auc_interval(scores, self.labels, self._documents, tail)
        if low > 0.5:
            return ""
        return f"the score does not beat chance: its AUC of {area:.2f} could be {low:.2f}"

    def _out_of_reach(self) -> str:
        name, target, found = self._goal.name, self._goal.target, self.measures
        if name == "cost_ratio":
            return self._too_costly()
        if name not in ("min_precision", "min_recall"):
            return ""
        measure = name.removeprefix("min_")
        start = f"a {measure} of {target:g} is out of reach"
        if np.isnan(found["threshold"]):
            return f"{start}: no threshold has it"
        passing = round(found["pass_rate"] * found["n"])
        if measure == "precision" and passing < min(_MIN_PASSING, found["good"]):
            return f"{start}: it holds only for the top {plural(passing, 'row')}"
        if np.isnan(reached := found[f"cv_{measure}"]):
            return f"{start}: on unseen documents nothing passes"
        if reached < target - _SHORTFALL:
            return f"{start}: on unseen documents it is {reached:.2f}"
        return ""

    def _shortfall(self) -> str:
        """Own up to a target that is met in sample, and narrowly missed out of fold."""
        measure = self._goal.name.removeprefix("min_")
        reached = self.measures.get(f"cv_{measure}", np.nan)
        short = round(reached, 2) < round(self._goal.target, 2)
        return f"the {measure} on unseen documents is {reached:.2f}" if short else ""

    def _too_costly(self) -> str:
        start, ratio = "the target is out of reach", self._goal.target
        if np.isnan(self.measures["threshold"]) or self.verdicts is None:
            return f"{start}: no threshold costs less than failing every output"
        good, bad = self.labels, ~self.labels
        cost = np.mean(good & ~self.verdicts) + ratio * np.mean(bad & self.verdicts)
        trivial, verdict = min((good.mean(), "failing"), (ratio * bad.mean(), "passing"))
        if cost < trivial:
            return ""
        return f"{start}: on unseen documents it costs no less than {verdict} every output"

    def _fails_unseen(self) -> str:
        if self.measures["pass_rate"] == 1:
            return "the best threshold passes every output"
        if (accuracy := self.measures["cv_balanced_accuracy"]) > 0.5:
            return ""
        return f"it does not beat chance on unseen documents (balanced accuracy {accuracy:.2f})"
