"""Scores that a table came with: whether they will do, and still follow from its texts."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from rouge_lab.arrays import Floats, Ints
from rouge_lab.errors import RougeError, plural
from rouge_lab.schema import SIGNATURE, ScoreName, scores_among
from rouge_lab.scoring.columns import References, column, column_names
from rouge_lab.scoring.options import Options, metrics_of
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.texts import Where

_FLOAT32_ERROR = 1e-6


def has_scores(frame: pd.DataFrame, wanted: Sequence[str], where: Where) -> bool:
    """Tell whether a table has the `wanted` columns or, if none is named, any scores."""
    own = scores_among(column_names(frame))
    if not (set(wanted) <= set(frame.columns) and (wanted or own)):
        return False
    _refuse_unscored_rows(frame, own, where)
    return True


def plan_for_scores(
    frame: pd.DataFrame,
    wanted: Sequence[str],
    options: Options,
    prediction: Hashable,
    reference: References,
    where: Where,
) -> ScoringPlan:
    """Plan to score a table with the usual metrics, and those of the `wanted` columns."""
    plan = ScoringPlan.of(frame, options, prediction, reference, where)
    needed = metrics_of(name for name in wanted if name not in frame or ScoreName.parse(name))
    if "metrics" in options or set(needed) <= set(plan.metrics):
        return plan
    options = {**options, "metrics": [*plan.metrics, *needed]}
    return ScoringPlan.of(frame, options, prediction, reference, where)


def _refuse_unscored_rows(frame: pd.DataFrame, scores: list[str], where: Where) -> None:
    """Rows added to a scored file would be left out, and a gate would pass without them."""
    if SIGNATURE not in frame or not scores:
        return
    if len(rows := np.flatnonzero(frame[[SIGNATURE, *scores]].isna().all(axis=1))):
        raise RougeError(
            f"The table is only partly scored: {plural(len(rows), 'row')} (first: "
            f"{where(int(rows[0]))}) never had scores. Pass scorer= the others' {SIGNATURE}, or "
            "any scoring options, to score all rows anew."
        )


def stale_rows(stored: pd.DataFrame, fresh: pd.DataFrame) -> Ints:
    """Return the rows whose stored scores differ from fresh ones by more than a file rounds."""
    stale = np.zeros(len(stored), bool)
    for name in scores_among(column_names(fresh)):
        if name in stored.columns:
            cells = column(stored, name, "score")
            old = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
            stale |= ~np.isclose(old, fresh[name], rtol=0, atol=_rounding(old), equal_nan=True)
    return np.flatnonzero(stale)


def _rounding(values: Floats) -> float:
    """Return how far off a column may be, going by the decimals that it kept: two or more."""
    for decimals in range(2, 6):
        if np.allclose(values, values.round(decimals), rtol=0, atol=1e-7, equal_nan=True):
            return 0.5 * 0.1**decimals + _FLOAT32_ERROR
    return _FLOAT32_ERROR
