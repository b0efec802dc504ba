"""A scored frame as a plot needs it: checked, and split into named groups with their looks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import Names
from rouge_lab.analysis.sample.groups import Groups, Key
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.errors import RougeError
from rouge_lab.plot.labels import group_name
from rouge_lab.plot.looks import NEUTRAL, Look, looks_for
from rouge_lab.scoring.columns import has_column
from rouge_lab.stats.resampling import Floats, Ints

MOST_GROUPS = 200
MOST_OVERLAID = 8


class Part(NamedTuple):
    """One group: the positions of all its rows, and of those that have every value drawn."""

    name: str
    look: Look
    members: Ints
    rows: Ints

    @property
    def label(self) -> str:
        return f"{self.name} (n = {len(self.rows):,})"


class Split:
    """The groups of a frame's sample. A row is drawn if it has every score and `ratings` value.

    `plain` is the look of the frame as a whole: its domain's, if it has only one.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        by: Names | None,
        scores: list[str],
        ratings: Floats | None = None,
    ) -> None:
        self.parts: list[Part] = []
        self.title, self.signatures = "", None
        self.plain, self.n, self.left_out = Look(NEUTRAL), 0, 0
        if not len(frame):
            return
        sample = Sample.of(frame, score=scores, by=by)
        groups, self.signatures = sample.groups, sample.signatures
        self.title = " · ".join(map(str, groups.names))
        check_count(len(groups), f"groups of {self.title!r}")
        values = sample.scores if ratings is None else np.column_stack([sample.scores, ratings])
        complete = np.asarray(~np.isnan(values).any(axis=1))
        self.n, self.left_out = int(complete.sum()), int((~complete).sum())
        if has_column(frame, "domain") and len(domains := Groups.of(frame, "domain")) == 1:
            self.plain = looks_for(["domain"], domains.keys)[0]
        looks = looks_for(groups.names, groups.keys) if groups.names else [self.plain]
        self.parts = [
            Part(group_name(groups.keys[group]), looks[group], rows, rows[complete[rows]])
            for group, rows in groups
        ]

    def size(self, lacking: str = "a score") -> str:
        """Say how many rows are drawn, and how many could not be."""
        size = f"n = {self.n:,}"
        return f"{size}; {self.left_out:,} without {lacking}" if self.left_out else size


class Block(NamedTuple):
    """One group's rows of a result's table."""

    key: Key
    name: str
    look: Look
    table: pd.DataFrame


def blocks(table: pd.DataFrame, by: Sequence[str]) -> list[Block]:
    """Split a result's table into its groups, in the table's order."""
    if not len(table):
        return []
    groups = Groups.of(table, by)
    check_count(len(groups), "groups")
    looks = looks_for(groups.names, groups.keys)
    return [
        Block(groups.keys[group], group_name(groups.keys[group]), looks[group], table.iloc[rows])
        for group, rows in sorted(groups, key=lambda each: each[1][0])
    ]


def check_count(count: int, what: str, most: int = MOST_GROUPS) -> None:
    """Refuse more things than a figure can name."""
    if count > most:
        raise RougeError(
            f"A figure cannot show {count:,} {what}; the most is {most}. Select some rows first, "
            "or group by a column with fewer values."
        )


def score_limits(values: Floats) -> tuple[float, float]:
    """Return 0 and 1, widened for a column that goes beyond them."""
    known = values[np.isfinite(values)]
    return float(known.min(initial=0)), float(known.max(initial=1))
