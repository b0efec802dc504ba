"""A fitted threshold for each group: what it shows of itself, and its use on new scores."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from rouge_lab.analysis.calibration import storage
from rouge_lab.analysis.results import Result, Section, View, listing, percent
from rouge_lab.analysis.sample.columns import at_least, chosen_scores, numbers
from rouge_lab.analysis.sample.groups import Groups, describe, spelling
from rouge_lab.analysis.sample.sample import Signatures, difference, languages_of, likeness
from rouge_lab.arrays import Floats
from rouge_lab.display import Axes
from rouge_lab.errors import RougeError, unknown, warn
from rouge_lab.schema import SIGNATURE
from rouge_lab.scoring.columns import has_column, row_namer
from rouge_lab.stats.resampling import TOLERANCE

_UNSEEN = ("raise", "pooled", "missing")
_CRITERIA = {
    "youden": "Youden's J",
    "f1": "F1",
    "cost_ratio": "the least cost, a false pass costing {target:g} false failures",
    "min_precision": "a precision of at least {target:g}",
    "min_recall": "a recall of at least {target:g}",
}
_FLOOR = (
    'This is a floor for "on topic", not a mark of quality: an output that passes merely has '
    "more in common with its reference than outputs for other documents do."
)
_FIT = ["score", "threshold", "low", "high", "usable"]
_SAMPLE = ["n", "documents", "left_out", "note"]
_ACCURACIES = {
    "balanced_accuracy": "in sample",
    "cv_balanced_accuracy": "out of fold",
    "cv_pooled_balanced_accuracy": "one pooled threshold, out of fold",
    "rule_balanced_accuracy": "rule 0.4 / 0.2 / 0.3",
    "trivial_balanced_accuracy": "trivial",
}
_BINS = 50
_ROC_POINTS = 500


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """A threshold for each group, from ``calibrate`` or ``calibrate_chance``.

    A score at or above its group's threshold passes.

    Attributes
    ----------
    table : DataFrame
        One row for each group: the `score` column, its `threshold` with `low` and `high`,
        whether it is `usable` and if not the `reason`, and the measures that the fitting
        method describes.
    pooled : DataFrame
        The same in one row for all groups together. Empty for a chance floor.
    by : tuple of str
        The grouping columns.
    fitted : dict
        How the thresholds were fitted.
    group_signatures : tuple
        For each row of `table`, the signatures of the scores it was fitted on.
    histogram, roc : DataFrame
        For plots, and not saved. Each group's `count` of scores from `left` to `right` by `outputs`
        ("good" and "bad", or "real" and "chance"); and with labels, the `true_positive_rate` and
        `false_positive_rate` at each `threshold`.

    Examples
    --------
    >>> import pandas as pd, rouge_lab
    >>> rated = pd.DataFrame({"rouge1_f": [n / 40 for n in range(40)]})
    >>> rated["good"] = rated["rouge1_f"] > 0.44
    >>> gate = rated.rouge.calibrate(score="rouge1_f", label="good")
    >>> gate.apply(pd.DataFrame({"rouge1_f": [0.3, 0.45, None]}))["passed"].tolist()
    [False, True, <NA>]
    """

    table: pd.DataFrame
    pooled: pd.DataFrame
    by: tuple[str, ...]
    fitted: Mapping[str, Any]
    group_signatures: tuple[tuple[str, ...], ...]
    histogram: pd.DataFrame = field(default_factory=pd.DataFrame)
    roc: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def signatures(self) -> tuple[str, ...]:
        """How the scores were made: one signature, one for each language, or none if unknown."""
        return tuple(sorted({one for group in self.group_signatures for one in group}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the calibration as readable JSON. The file is either whole or left as it was."""
        storage.write(path, storage.Saved(*(getattr(self, f) for f in storage.Saved._fields)))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, allow_newer: bool = False) -> "Calibration":
        """Read a saved calibration.

        A file in a later format than this release knows is refused, unless `allow_newer`.
        """
        return cls(**storage.read(path, allow_newer)._asdict())

    def apply(
        self,
        frame: pd.DataFrame,
        *,
        unseen: Literal["raise", "pooled", "missing"] = "raise",
        allow_other_settings: bool = False,
        allow_unusable: bool = False,
    ) -> pd.DataFrame:
        """Return a scored frame with the boolean column "passed", NA where there is no score.

        Parameters
        ----------
        unseen : {"raise", "pooled", "missing"}
            What a row gets if its group has no threshold: an error, the pooled threshold, or NA.
        allow_other_settings : bool
            Accept scores made with other settings, or in another language.
        allow_unusable : bool
            Use thresholds that are marked unusable. Where none could be fitted, rows get NA.
        """
        if unseen not in _UNSEEN:
            raise unknown("value of unseen", unseen, _UNSEEN)
        self._check_columns(frame)
        passed = pd.array([None] * len(frame), dtype="boolean")
        if not len(frame):
            return frame.assign(passed=passed)
        groups = Groups.of(frame, self.by)
        rules = self._rules(frame, groups, unseen, allow_unusable)
        columns = chosen_scores(frame, [rule.score for rule in rules if rule] or None)
        score_of = np.array([rule.score if rule else "" for rule in rules])[groups.codes]
        thresholds = np.array([rule.threshold if rule else np.nan for rule in rules])[groups.codes]
        scores, reached = np.full(len(frame), np.nan), np.zeros(len(frame), bool)
        for name in dict.fromkeys(columns):
            own = score_of == name
            scores[own] = numbers(frame, name, "score")[own]
            reached[own] = at_least(frame, name, thresholds)[own]
        if not allow_other_settings:
            _check_settings(Signatures.of(frame, groups, scores[:, None]), rules)
        undecided = np.isnan(scores) | np.isnan(thresholds)
        return frame.assign(passed=pd.arrays.BooleanArray(reached, undecided))

    def plot(self, kind: Literal["classes", "roc"] = "classes", *, ax: Axes | None = None) -> Axes:
        """Draw each group's threshold, and return the Axes.

        Parameters
        ----------
        kind : {"classes", "roc"}
            Between the scores of the two classes or, with labels, on the ROC curve.
        ax : Axes, optional
            Where to draw; by default on a new figure.

        Examples
        --------
        >>> import rouge_lab as rl
        >>> scored = rl.datasets.load("sample").rouge.score()
        >>> scored.rouge.calibrate(score="rouge1_f", label="human", cut=0.6).plot().get_xlabel()
        'ROUGE-1 F (n = 240)'
        """
        from rouge_lab.plot.calibration import draw_calibration

        return draw_calibration(self, kind, ax)

    def _check_columns(self, frame: pd.DataFrame) -> None:
        if absent := [name for name in self.by if not has_column(frame, name)]:
            raise RougeError(
                f"The thresholds are per {absent[0]}, but the frame has no column {absent[0]!r}. "
                f"Add it, with values such as {listing(map(repr, self.table[absent[0]].unique()))}."
            )

    def _rules(
        self, frame: pd.DataFrame, groups: Groups, unseen: str, allow_unusable: bool
    ) -> list["_Rule | None"]:
        own = zip(self.table.to_dict("records"), self.group_signatures, strict=True)
        known = {
            spelling(tuple(row[name] for name in self.by)): _Rule.of(row, signatures)
            for row, signatures in own
        }
        pooled = [_Rule.of(row, self.signatures) for row in self.pooled.to_dict("records")]
        rules = []
        for group, rows in groups:
            rule = known.get(spelling(groups.keys[group]))
            where = f"{groups.describe(group)} ({row_namer(frame)(rows[0])})"
            if rule is None and unseen == "pooled" and pooled:
                rule = pooled[0]
            elif rule is None and unseen != "missing":
                fitted = listing((" / ".join(map(str, key)) for key in known), 10)
                fallback = " unseen='pooled' for the pooled threshold, or" if pooled else ""
                raise RougeError(
                    f"There is no threshold for {where}, only for: {fitted}. Calibrate on such "
                    f"rows, or pass{fallback} unseen='missing' to leave them undecided."
                )
            if rule and not rule.usable and not allow_unusable:
                raise RougeError(
                    f"The threshold for {where if self.by else 'these rows'} is not usable: "
                    f"{rule.reason}. Calibrate again, or pass allow_unusable=True."
                )
            rules.append(rule)
        return rules

    def _view(self) -> View:
        return view_of(self.table, self.by, self.fitted, self.signatures)


@dataclass(frozen=True)
class _Rule:
    score: str
    threshold: float
    usable: bool
    reason: str
    signatures: tuple[str, ...]

    @classmethod
    def of(cls, row: Mapping[Any, Any], signatures: tuple[str, ...]) -> "_Rule":
        return cls(row["score"], row["threshold"], row["usable"], row["reason"], signatures)


def _check_settings(found: Signatures, rules: list[_Rule | None]) -> None:
    warnings = {}
    for group, (rule, signatures) in enumerate(zip(rules, found.each, strict=True)):
        if rule is None or not rule.signatures:
            continue
        fitted = {likeness(one).exact: one for one in rule.signatures}
        for signature in signatures:
            if signature is None:
                warnings["unsigned"] = (
                    f"Some scores have no {SIGNATURE}, so they may not have been made "
                    f"as the threshold's were: {rule.signatures[0]}"
                )
            elif (match := fitted.get(likeness(signature).exact)) is None:
                raise _other_settings(found.groups.describe(group), signature, rule.signatures)
            elif signature not in rule.signatures:
                warnings["engine"] = (
                    "The scores come from another engine version than the threshold's "
                    f"({difference(match, signature)}), so a few may differ. Calibrate again."
                )
    for message in warnings.values():
        warn(message)


def _other_settings(where: str, signature: str, fitted: tuple[str, ...]) -> RougeError:
    found = likeness(signature)
    if found.family == likeness(fitted[0]).family and found.language and languages_of(fitted):
        languages = ", ".join(languages_of(fitted))
        cause = f"is in the language {found.language!r}, and the threshold is for: {languages}"
        fix = "Calibrate on that language"
    else:
        cause = f"has other settings than the threshold ({difference(fitted[0], signature)})"
        fix = f"Score it with scorer={fitted[0]!r}"
    return RougeError(
        f"Column {SIGNATURE!r} shows that {where} {cause}. {fix}, or pass "
        "allow_other_settings=True."
    )


def view_of(
    table: pd.DataFrame, by: tuple[str, ...], fitted: Mapping[str, Any], signatures: tuple[str, ...]
) -> View:
    """Choose the title, the tables and the remarks. A loaded file may lack any measure."""

    def columns(*names: str) -> pd.DataFrame:
        return table[[name for name in (*by, *names) if name in table.columns]]

    remarks = list(_remarks(table, by, fitted.get("criterion") == "youden"))
    if fitted.get("method") == "chance":
        rate = percent(fitted["false_accept"])
        title = f"Thresholds that at most {rate} of outputs for another document reach"
        shown = columns(*_FIT, "false_accept", "pass_rate", *_SAMPLE)
        return View(title, [Section("", shown)], [*remarks, _FLOOR], signatures)

    title = "Thresholds"
    if (criterion := fitted.get("criterion")) in _CRITERIA:
        cut = "" if fitted.get("cut") is None else f" >= {fitted['cut']:g}"
        title += f" for {fitted['label']}{cut}, by {_CRITERIA[criterion].format(**fitted)}"
    # Without groups, the pooled threshold is the threshold.
    compared = [name for name in _ACCURACIES if by or name != "cv_pooled_balanced_accuracy"]
    accuracies = columns(*compared).rename(columns=_ACCURACIES)
    sections = [
        Section("", columns(*_FIT, "auc", "cv_precision", "cv_recall", *_SAMPLE)),
        Section("Balanced accuracy", accuracies),
    ]
    return View(title, sections, remarks, signatures)


def _remarks(table: pd.DataFrame, by: tuple[str, ...], balanced: bool) -> Iterator[str]:
    for row in table.sort_values("usable", kind="stable").to_dict("records"):
        key = tuple(None if pd.isna(row[name]) else row[name] for name in by)
        subject = f"The threshold for {describe(by, key)}" if by else "The threshold"
        if not row["usable"]:
            yield f"{subject} is not usable: {row['reason']}."
        # A threshold fitted for another end gives up balanced accuracy on purpose.
        elif balanced and pd.notna(row.get("gain_low")):
            low, high = row["gain_low"], row["gain_high"]
            verdict = "better" if low > 0 else "worse" if high < 0 else "not clearly better"
            yield (
                f"{subject} is {verdict} than the rule of thumb: {row['gain']:+.3f} in "
                f"balanced accuracy ({low:+.3f} to {high:+.3f})."
            )


def histogram(kinds: Mapping[str, Floats]) -> pd.DataFrame:
    """Count each kind's scores in shared bins, which span 0 to 1 and any score beyond."""
    scores = np.concatenate([*kinds.values(), [0.0, 1.0]])
    edges = np.linspace(scores.min(), scores.max(), _BINS + 1)
    bins = {"left": edges[:-1], "right": edges[1:]}
    counts = {
        kind: np.histogram(np.minimum(values + TOLERANCE, edges[-1]), edges)[0]
        for kind, values in kinds.items()
    }
    return pd.concat(
        pd.DataFrame({"outputs": kind, **bins, "count": counts[kind]}) for kind in kinds
    )


def roc(levels: Floats, recall: Floats, false_accept: Floats, chosen: float) -> pd.DataFrame:
    """Thin out a ROC curve, keeping its ends and the chosen threshold."""
    kept = levels == chosen
    kept[np.linspace(0, len(levels) - 1, _ROC_POINTS).round().astype(int)] = True
    return pd.DataFrame(
        {
            "threshold": np.append(np.inf, levels[kept]),
            "true_positive_rate": np.append(0, recall[kept]),
            "false_positive_rate": np.append(0, false_accept[kept]),
        }
    )
