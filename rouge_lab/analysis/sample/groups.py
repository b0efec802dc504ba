"""Split rows by the values of some columns, in a fixed order, keeping missing values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import Names, as_names
from rouge_lab.errors import RougeError
from rouge_lab.scoring.columns import column
from rouge_lab.stats.resampling import Ints, renumber

Key = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row's group, and each group's values of the columns `names`."""

    names: tuple[str, ...]
    codes: Ints
    keys: list[Key]

    @classmethod
    def of(cls, frame: pd.DataFrame, by: Names | None, option: str = "by") -> "Groups":
        """Group a frame that has rows. Without `by`, all of them are one group."""
        if not len(frame):
            raise RougeError("The frame has no rows, so there is nothing to analyse.")
        names = as_names(by)
        codes = np.zeros(len(frame), dtype=np.intp)
        columns = [_sorted_codes(column(frame, name, option), option) for name in names]
        for own, values in columns:
            codes = renumber(codes * len(values) + own)[0]
        member = np.empty(codes.max() + 1, dtype=np.intp)
        member[codes] = np.arange(len(codes))
        keys = [tuple(values[own[row]] for own, values in columns) for row in member]
        return cls(tuple(names), codes, keys)

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[tuple[int, Ints]]:
        """Yield each group's number and the positions of its rows."""
        return enumerate(np.split(self.order, np.cumsum(self.sizes)[:-1]))

    @cached_property
    def order(self) -> Ints:
        """The rows' positions, group after group."""
        return np.argsort(self.codes, kind="stable")

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows in each group."""
        return np.bincount(self.codes, minlength=len(self))

    def describe(self, group: int) -> str:
        """Name a group for a message."""
        return describe(self.names, self.keys[group])

    def prefix(self, group: int) -> str:
        """Return what starts a sentence about a group: nothing if it is the whole frame."""
        return f"In {self.describe(group)}: " if self.names else ""

    def note(self, group: int) -> str:
        """Point out a group whose rows have no value to be grouped by."""
        values = zip(self.names, self.keys[group], strict=True)
        absent = [str(name) for name, value in values if value is None]
        return f"these rows have no {' or '.join(absent)}" if absent else ""

    def table(self, groups: Sequence[int] | Ints, body: pd.DataFrame) -> pd.DataFrame:
        """Put the values of each row's group in front of a table."""
        if clash := [name for name in self.names if name in body.columns]:
            raise RougeError(
                f"The result has a column {clash[0]!r} of its own, so it cannot also be grouped "
                "by one. Leave it out of by=, or rename it in your frame."
            )
        front = keys_frame(self.names, self.keys).iloc[np.asarray(groups, dtype=np.intp)]
        return pd.concat([front.reset_index(drop=True), body.reset_index(drop=True)], axis=1)

    def stack(self, parts: Mapping[int, pd.DataFrame]) -> pd.DataFrame:
        """Join each group's table into one."""
        filled = [part for part in parts.values() if len(part)] or list(parts.values())[:1]
        body = pd.concat(filled) if filled else pd.DataFrame()
        return self.table(np.repeat(list(parts), [len(part) for part in parts.values()]), body)


def keys_frame(names: Sequence[str], keys: Sequence[Key]) -> pd.DataFrame:
    """Return one row for each key, with NaN for a missing value."""
    rows = [[np.nan if value is None else value for value in key] for key in keys]
    return pd.DataFrame(rows, columns=list(names))


def describe(names: Sequence[str], key: Key) -> str:
    """Return words such as "domain 'news'"."""
    values = ("(missing)" if value is None else repr(value) for value in key)
    return ", ".join(map("{} {}".format, names, values)) or "the frame"


def spelling(key: Key) -> tuple[str | None, ...]:
    """Spell a key so that it still matches after CSV or JSON, where 7, 7.0 and "7" get mixed."""
    whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in key)
    return tuple(None if pd.isna(value) else str(value) for value in whole)


def join_notes(*notes: str) -> str:
    """Join the notes that say something."""
    return "; ".join(filter(None, notes))


def _sorted_codes(series: pd.Series, option: str) -> tuple[Ints, list[Any]]:
    """Return codes into the sorted distinct values, which end with None for the missing."""
    try:
        codes, distinct = pd.factorize(series)
    except (TypeError, NotImplementedError) as error:
        raise RougeError(
            f"Column {series.name!r} holds lists, so it cannot be used for {option}=. "
            "Use a column of single values."
        ) from error
    values = [v.item() if isinstance(v, np.generic) else v for v in distinct.tolist()]
    if isinstance(distinct, pd.CategoricalIndex) and distinct.ordered:
        order = np.argsort(distinct.codes).tolist()
    else:
        try:
            order = sorted(range(len(values)), key=values.__getitem__)
        except TypeError:
            order = sorted(range(len(values)), key=lambda place: _mixed_order(values[place]))
    # Joined runs may have 7 where the other has "7".
    spellings = spelling(tuple(values))
    first_spelt: dict[str | None, int] = {}
    for position in order:
        first_spelt.setdefault(spellings[position], position)
    place_of = {spelt: place for place, spelt in enumerate(first_spelt)}
    places = np.array([*map(place_of.__getitem__, spellings), len(place_of)], np.intp)
    return places[codes], [*(values[position] for position in first_spelt.values()), None]


def _mixed_order(value: object) -> tuple[bool, float, str]:
    """Put numbers first, in their order."""
    return (False, value, "") if isinstance(value, int | float) else (True, 0, repr(value))
