"""Account for one row of a frame."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.errors import RougeError, plural
from rouge_lab.explanation.account import Account, account_for
from rouge_lab.schema import MEASURES, SIGNATURE
from rouge_lab.scoring.columns import read_rows, reference_names, row_namer
from rouge_lab.scoring.options import assumes_english, plan_scoring
from rouge_lab.scoring.texts import reference_list

_ROUNDING = 6e-5  # a saved file may keep only four decimals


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
        hint = " For a row taken from the frame, pass its .name." * isinstance(row, pd.Series)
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
        places = ", ".join(map(str, found[:5])) + ", ..." * (len(found) > 5)
        raise RougeError(
            f"{len(found):,} rows have the index label {row!r:.60}, at the positions {places}. "
            f"Choose one, as in position={found[0]}."
        )
    return int(found[0])


def account_for_row(
    frame: pd.DataFrame,
    position: int,
    prediction: Hashable,
    reference: Hashable | Sequence[Hashable],
    options: Mapping[str, Any],
) -> Account:
    """Score a row as `df.rouge.score` would, and account for the scores."""
    row, name = frame.iloc[[position]], row_namer(frame)(position)
    (scorer,), _ = plan_scoring(row, options, lambda _: name)
    read_rows(row, prediction, reference, lambda _: name)  # for errors that name column and row
    cells = [row[column].iloc[0] for column in reference_names(frame, reference)]
    references = [text for cell in cells for text in reference_list(cell)]
    account = account_for(scorer, row[prediction].iloc[0], references, assumes_english(options))
    return replace(account, notes=(*_stale_note(row, account), *account.notes))


def _stale_note(row: pd.DataFrame, account: Account) -> list[str]:
    """Speak up if the row holds other scores than those explained."""
    stored = dict(zip(row.columns, row.iloc[0], strict=True))
    for metric, score in account.scores.items():
        for measure, value in zip(MEASURES, score, strict=True):
            old: Any = stored.get(column := f"{metric}_{measure}")
            if not isinstance(old, Real) or (math.isnan(old) and math.isnan(value)):
                continue
            if not abs(float(old) - value) <= _ROUNDING:
                cause = (
                    "The texts have changed since scoring, or other columns were scored: name "
                    "them with prediction= and reference=."
                    if str(stored.get(SIGNATURE)) == account.scorer.signature
                    else "It was scored with other settings than these."
                )
                return [f"The row's {column} is {float(old):.4f}, not {value:.4f}. {cause}"]
    return []
