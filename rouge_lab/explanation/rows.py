"""Account for one row of a frame."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd

from rouge_lab.errors import RougeError, plural
from rouge_lab.explanation.account import Account, account_for
from rouge_lab.schema import SIGNATURE, score_names
from rouge_lab.scoring.columns import References, row_namer
from rouge_lab.scoring.options import Options
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.stored import stale_rows


def find_row(frame: pd.DataFrame, row: Hashable, position: int | None) -> int:
    """Return the position of a row that is given by its index label or by its position."""
    if (row is None) == (position is None):
        raise RougeError("Give one row: its index label, as in explain(7), or position=7.")
    size = len(frame)
    if position is not None:
        whole = isinstance(position, Integral) and not isinstance(position, bool)
        if not (whole and -size <= position < size):
            raise RougeError(
                f"There is no position {position!r:.60} in a frame of {plural(size, 'row')}. "
                "Positions are whole numbers that count from 0."
            )
        return int(position) % size
    if not pd.api.types.is_hashable(row) or isinstance(row, slice):
        hint = (
            " For a row taken from the frame, pass its .name." if isinstance(row, pd.Series) else ""
        )
        raise RougeError(f"Give one row's index label, not a {type(row).__name__}.{hint}")
    try:
        found = np.atleast_1d(np.arange(size)[frame.index.get_loc(row)])
    except (KeyError, TypeError, pd.errors.InvalidIndexError):
        found = np.arange(0)
    if not len(found):
        firsts = ", ".join(f"{label!r:.40}" for label in frame.index[:3].tolist()) or "nothing"
        raise RougeError(
            f"No row has the index label {row!r:.60}. The index begins with {firsts}. To count "
            "rows from 0 instead, pass position=."
        )
    if len(found) > 1:
        places = ", ".join(map(str, found[:5])) + (", ..." if len(found) > 5 else "")
        raise RougeError(
            f"{len(found):,} rows have the index label {row!r:.60}, at the positions {places}. "
            f"Choose one, as in position={found[0]}."
        )
    return int(found[0])


def account_for_row(
    frame: pd.DataFrame,
    position: int,
    prediction: Hashable,
    reference: References,
    options: Options,
) -> Account:
    """Score a row as `df.rouge.score` would, and account for the scores."""
    row, name = frame.iloc[position : position + 1], row_namer(frame)(position)
    plan = ScoringPlan.of(row, options, prediction, reference, lambda _: name)
    texts = plan.texts.rows
    (text,), references = texts.predictions.strings(), texts.references.strings()
    account = account_for(plan.scorer_at(0), text, references, plan.assumed_english)
    return replace(account, notes=(*_stale_note(row, account), *account.notes))


def _stale_note(row: pd.DataFrame, account: Account) -> list[str]:
    """Speak up if the row holds other scores than those explained."""
    values = np.ravel(list(account.scores.values()))
    for name, value in zip(score_names(account.scores), values, strict=True):
        if len(stale_rows(row, pd.DataFrame({name: [value]}))):
            cause = "It was scored with other settings than these."
            if SIGNATURE in row and str(row[SIGNATURE].iloc[0]) == account.scores.signature:
                cause = (
                    "The texts have changed since scoring, or other columns were scored: name "
                    "them with prediction= and reference=."
                )
            stored = pd.to_numeric(row[name], errors="coerce").astype(float).iloc[0]
            return [f"The row's {name} is {stored:.4f}, not {value:.4f}. {cause}"]
    return []
