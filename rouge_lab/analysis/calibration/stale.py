"""Scores that are no longer those of the texts beside them, on which no verdict may rest."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import scaled_like
from rouge_lab.errors import RougeError, plural
from rouge_lab.schema import SIGNATURE, metrics_among
from rouge_lab.scoring.columns import column, column_names, distinct_cells, row_namer
from rouge_lab.scoring.frame import score_plan
from rouge_lab.scoring.plan import ScoringPlan, stale_rows
from rouge_lab.scoring.signature import Signature


def refuse_stale(frame: pd.DataFrame, judged: Sequence[str]) -> None:
    """Score the texts again by the `judged` columns' metrics, or else by one, and compare."""
    metrics = metrics_among(judged) or metrics_among(column_names(frame))[:1]
    if SIGNATURE not in frame.columns or not metrics:
        return
    stale = np.zeros(len(frame), bool)
    codes, signatures = distinct_cells(column(frame, SIGNATURE, "signature"))
    for code, signature in enumerate(signatures):
        # Nothing can be compared if the texts were dropped, or a step of the user's is not at hand.
        with suppress(RougeError):
            if Signature.parse(signature).is_current:
                rows = np.flatnonzero(codes == code)
                stored, options = frame.iloc[rows], {"scorer": signature, "metrics": metrics}
                fresh, _ = score_plan(ScoringPlan.of(stored, options))
                stale[rows[stale_rows(stored, scaled_like(stored, fresh))]] = True
    if stale.any():
        raise RougeError(
            f"The scores are not those of the texts, in {plural(int(stale.sum()), 'row')} (first: "
            f"{row_namer(frame)(int(stale.argmax()))}). Score the frame again with rouge.score(). "
            "To judge the scores as they are, pass allow_other_settings=True."
        )
