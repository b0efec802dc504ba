"""Take lists that belong together item by item, without ever dropping one as `zip` would."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from rouge_lab.errors import RougeError


def parallel_frame(**sequences: Iterable[Any]) -> pd.DataFrame:
    """Return a frame with a column of objects per sequence."""
    indexed = [(name, s.index) for name, s in sequences.items() if isinstance(s, pd.Series)]
    for name, index in indexed[1:]:
        first, other = indexed[0]
        if not index.equals(other) and index.isin(other).all() and other.isin(index).all():
            raise RougeError(
                f"{first} and {name} have the same index in another order, and are paired by "
                "position. Align them first, or pass lists."
            )
    columns = {name: items(name, sequence) for name, sequence in sequences.items()}
    require_equal_lengths({name: len(column) for name, column in columns.items()})
    return pd.DataFrame({name: pd.Series(column, dtype=object) for name, column in columns.items()})


def items(name: str, sequence: Any) -> list[Any]:
    """Return the items of a sequence that has an order, and is no single text."""
    unfit = (str, bytes, Mapping, set, frozenset, pd.DataFrame)
    if isinstance(sequence, unfit) or not isinstance(sequence, Iterable):
        raise RougeError(
            f"{name} must be a list, not a {type(sequence).__name__}: {sequence!r:.60}."
        )
    return sequence.to_pylist() if hasattr(sequence, "to_pylist") else list(sequence)


def require_equal_lengths(lengths: Mapping[str, int], place: str = "") -> None:
    """Refuse sequences of unequal length, saying where the shorter one ends."""
    if len(set(lengths.values())) > 1:
        counts = " and ".join(f"{length:,} {name}" for name, length in lengths.items())
        shortest = min(lengths, key=lengths.__getitem__)
        raise RougeError(
            f"There are {counts}{place}: position {lengths[shortest]} has nothing in {shortest}. "
            "Give one of each for every position."
        )
