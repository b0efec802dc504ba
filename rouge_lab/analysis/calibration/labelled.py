"""Fit thresholds to labels."""

from typing import Literal

import numpy as np
import pandas as pd

from rouge_lab.analysis.calibration.fit import RULE_OF_THUMB, ThresholdFit
from rouge_lab.analysis.calibration.gate import Calibration
from rouge_lab.analysis.sample.columns import (
    Names,
    at_least,
    chosen_scores,
    finite,
    labels,
    score_matrix,
)
from rouge_lab.analysis.sample.groups import join_notes
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.errors import RougeError, plural, unknown
from rouge_lab.scoring.columns import References
from rouge_lab.stats.cutpoints import Criterion, deal_folds, performance
from rouge_lab.stats.resampling import Bools, Resampler, check_whole, renumber

# One split into folds is itself noisy, so the measures are averaged over several.
_REPEATS = 10


def calibrate(
    frame: pd.DataFrame,
    *,
    label: str,
    cut: float | None = None,
    score: Names | None = None,
    by: Names | None = None,
    criterion: Literal["youden", "f1"] | None = None,
    cost_ratio: float | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    folds: int = 5,
    doc_id: str | None = None,
    reference: References = None,
    confidence: float = 0.95,
    resamples: int = 1_000,
    seed: int = 0,
) -> Calibration:
    """Find the score at which outputs should pass, and test it on documents it has not seen.

    Parameters
    ----------
    label : str
        A column of True for good outputs and False for bad ones, or of ratings.
    cut : float, optional
        For ratings: the lowest that counts as good.
    score : str or list of str, optional
        The score column. Of several (by default all), each group takes the one that best meets
        the criterion, and that choice is made anew inside each fold.
    by : str or list of str, optional
        Fit one threshold for each group.
    criterion : {"youden", "f1"}, optional
        What to maximize. The default, Youden's J, gives the best balanced accuracy.
    cost_ratio : float, optional
        Instead, minimize cost, where passing a bad output costs this many times as much as
        failing a good one.
    min_precision, min_recall : float, optional
        Instead, pass as many good outputs as this precision allows, or fail as many bad ones as
        this recall allows.
    folds : int
        How many parts the documents are split into, for the ``cv_`` measures.
    doc_id, reference, confidence, resamples, seed
        As in `summary`.

    Returns
    -------
    Calibration
        Its `table` adds `auc` with `auc_low` and `auc_high`; `balanced_accuracy`, `precision`,
        `recall` and `pass_rate` in sample; the out-of-fold `cv_balanced_accuracy`,
        `cv_accuracy`, `cv_precision`, `cv_recall` and `cv_f1`; the same verdict for everything
        (`trivial_balanced_accuracy`, `trivial_accuracy`); one threshold for all groups
        (`pooled_score`, `pooled_threshold`, `cv_pooled_balanced_accuracy`); the rule F >= 0.4 /
        0.2 / 0.3 (`rule_balanced_accuracy`, `rule_pass_rate`) and the out-of-fold `gain` over it
        with `gain_low` and `gain_high`; `n` rows, how many are `good`, `documents`, rows
        `left_out` for having no label or score, and a `note`.

    Examples
    --------
    >>> import pandas as pd, rouge_lab
    >>> rated = pd.DataFrame({"rouge1_f": [n / 50 for n in range(50)]})
    >>> rated["stars"] = [1, 2] * 10 + [4, 5] * 15
    >>> gate = rated.rouge.calibrate(score="rouge1_f", label="stars", cut=4)
    >>> gate.table[["threshold", "auc", "usable"]]
       threshold  auc  usable
    0        0.4  1.0    True
    """
    resampler = Resampler(confidence, resamples, seed)
    check_whole(folds, "folds", 2)
    goal = _criterion(criterion, cost_ratio, min_precision, min_recall)
    chosen_scores(frame, score)
    truth = labels(frame, label, cut)
    sample = Sample.of(
        frame, score=score, by=by, doc_id=doc_id, reference=reference, ratings=truth, across=True
    )
    names, values, groups = sample.names, sample.scores, sample.groups
    documents, signatures = sample.documents, sample.signatures
    used = ~np.isnan(truth) & ~np.isnan(values).any(axis=1)
    rule = _rule_of_thumb(frame, used)

    # One split for all groups, since a document may have rows in several of them.
    codes = np.zeros(len(frame), dtype=np.intp)
    codes[used], count = renumber(documents.codes[used])
    strata = np.zeros(count, dtype=np.intp)
    np.maximum.at(strata, codes[used], 2 * groups.codes[used] + (truth[used] == 1))
    dealt = deal_folds(strata, folds, _REPEATS, resampler)

    def fit(rows: np.ndarray) -> ThresholdFit:
        own = rows[used[rows]]
        by_rule = None if rule is None else rule[own]
        return ThresholdFit(
            names, values[own], truth[own] == 1, codes[own], dealt, by_rule, goal, resampler
        )

    whole = fit(np.arange(len(frame)))
    place = np.cumsum(used) - 1
    rows_of, histograms, curves = [], {}, {}
    for group, rows in groups:
        own = fit(rows) if len(groups) > 1 else whole
        pooled = np.nan
        if own.verdicts is not None and whole.verdicts is not None:
            verdicts = whole.verdicts[:, place[rows[used[rows]]]]
            pooled = performance(verdicts, own.labels).balanced_accuracy
        missing = len(rows) - len(own.labels)
        note = f"{plural(missing, 'row')} without a label or score left out" if missing > 0 else ""
        rows_of.append(
            {
                **own.measures,
                "pooled_score": whole.measures["score"],
                "pooled_threshold": whole.measures["threshold"],
                "cv_pooled_balanced_accuracy": pooled,
                "left_out": missing,
                "note": join_notes(own.note, note, sample.note(group)),
            }
        )
        histograms[group], curves[group] = own.histogram(), own.roc()
    fitted = {
        "method": "labels",
        "label": label,
        "cut": cut,
        "scores": names,
        "criterion": goal.name,
        "target": None if np.isnan(goal.target) else goal.target,
        "folds": folds,
        "repeats": _REPEATS,
        **resampler.settings,
    }
    return Calibration(
        groups.table(range(len(groups)), pd.DataFrame(rows_of)),
        pd.DataFrame([whole.measures]),
        groups.names,
        fitted,
        tuple(tuple(filter(None, each)) for each in signatures.each),
        groups.stack(histograms),
        groups.stack(curves),
    )


def _rule_of_thumb(frame: pd.DataFrame, used: Bools) -> Bools | None:
    """Return the rule's verdicts, if each row in use has its three scores as fractions."""
    if not set(RULE_OF_THUMB) <= set(frame.columns):
        return None
    if not (score_matrix(frame, list(RULE_OF_THUMB))[used].round(2) <= 1).all():
        return None
    reached = [at_least(frame, name, least) for name, least in RULE_OF_THUMB.items()]
    return np.asarray(np.all(reached, axis=0))


def _criterion(
    criterion: Literal["youden", "f1"] | None,
    cost_ratio: float | None,
    min_precision: float | None,
    min_recall: float | None,
) -> Criterion:
    if sum(one is not None for one in (criterion, cost_ratio, min_precision, min_recall)) > 1:
        raise RougeError(
            "Give only one of criterion, cost_ratio, min_precision and min_recall: each picks "
            "the threshold in its own way."
        )
    if cost_ratio is not None:
        if finite(cost_ratio, "cost_ratio") <= 0:
            raise RougeError(f"cost_ratio must be above 0; got {cost_ratio!r}.")
        return Criterion("cost_ratio", float(cost_ratio))
    if min_precision is not None:
        return Criterion("min_precision", _share(min_precision, "min_precision"))
    if min_recall is not None:
        return Criterion("min_recall", _share(min_recall, "min_recall"))
    if criterion not in (None, "youden", "f1"):
        raise unknown("criterion", criterion, ("youden", "f1"))
    return Criterion(criterion or "youden")


def _share(value: float, option: str) -> float:
    if not 0 < finite(value, option) <= 1:
        raise RougeError(f"{option} must be above 0 and at most 1, such as 0.9; got {value!r}.")
    return float(value)
