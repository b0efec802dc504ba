"""Mean scores of a stream of rows, in memory that grows only with the number of groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.errors import RougeError
from rouge_lab.schema import SIGNATURE, scores_among
from rouge_lab.tables.cells import Batch, as_list, compact
from rouge_lab.tables.reader import Table


class Totals:
    """Sums of scores for each combination of the `by` columns and the signature."""

    def __init__(self, by: Sequence[str]) -> None:
        self._by = list(by)
        self._names: list[str] = []
        self._signatures: list[str] = []
        self._sums: dict[tuple[Any, ...], Any] = {}  # Rows, rows with scores, then each score.
        self.rows = 0

    def add(self, batch: Batch, scored: pd.DataFrame) -> None:
        """Count a batch, given its cells and its scores."""
        self._names = scores_among(scored.columns)
        self._signatures = list(scored[SIGNATURE].cat.categories)
        self.rows += len(scored)
        values = scored[self._names].to_numpy().T
        counted = ~np.isnan(values).any(axis=0)
        numbers: dict[tuple[Any, ...], int] = {}
        keys = zip(
            scored[SIGNATURE].cat.codes.tolist(),
            *(as_list(batch[name]) for name in self._by),
            strict=True,
        )
        try:
            codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        except TypeError:
            raise RougeError("--by needs columns of single values, not of lists.") from None
        weights = [None, counted, *np.where(counted, values, 0)]
        sums = np.column_stack([np.bincount(codes, each) for each in weights])
        for (signature, *group), own in zip(numbers, sums, strict=True):
            key = (self._signatures[signature], *group)
            self._sums[key] = self._sums.get(key, 0) + own

    def result(self, table: Table) -> dict[str, Any]:
        """Return the means in the shape of the JSON output. Refuse to pool unlike scores."""
        sums = np.array(list(self._sums.values())).reshape(-1, 2 + len(self._names))
        signatures = sorted({key[0] for key in self._sums} or self._signatures)
        result = {"signature": "\n".join(signatures), **self._means(sums)}
        groups = []
        if self._sums:
            # Typed only now, so that the groups are those that `read_table` would give.
            columns = zip([SIGNATURE, *self._by], zip(*self._sums, strict=True), strict=True)
            keys = table.frame_of([{name: compact(list(cells)) for name, cells in columns}])
            keys[self._names[0]] = np.where(sums[:, 1] > 0, sums[:, 2], np.nan)
            grouped = Sample.of(keys, score=self._names[0], by=self._by, across=True).groups
            groups = [
                {"group": dict(zip(self._by, grouped.keys[group], strict=True))}
                | self._means(sums[rows])
                for group, rows in grouped
            ]
        return {**result, "groups": groups} if self._by else result

    def _means(self, sums: Any) -> dict[str, Any]:
        rows, counted, *totals = sums.sum(axis=0).tolist()
        means = [total / counted if counted else np.nan for total in totals]
        scores = dict(zip(self._names, means, strict=True))
        return {"rows": int(rows), "left_out": int(rows - counted), "scores": scores}
