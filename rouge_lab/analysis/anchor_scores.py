"""Make and score the texts that serve as anchors, once for each document."""

from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd

from rouge_lab.analysis.rescoring import Texts, score_chance
from rouge_lab.analysis.sample.columns import as_names, column, score_matrix
from rouge_lab.analysis.sample.documents import text_codes
from rouge_lab.analysis.sample.groups import Groups
from rouge_lab.analysis.summary import mean_note
from rouge_lab.scoring.baselines import baseline
from rouge_lab.stats.quantiles import pair_mean
from rouge_lab.stats.resampling import Bools, Floats, Ints, Resampler, divide, sum_by

_CHANCE_PAIRS = 5_000


class AnchorScores:
    """Anchors as rows x scores, with NaN where a row has none.

    Rows of one group, document, reference and source are of a kind, and share their anchors.
    """

    def __init__(
        self,
        texts: Texts,
        names: list[str],
        source: str | None,
        groups: Groups,
        documents: Ints,
        usable: Bools,
        resampler: Resampler,
    ) -> None:
        self._texts, self._names, self._source = texts, names, source
        self._documents, self._usable, self._resampler = documents, usable, resampler
        rows = np.arange(len(documents))
        sources = [] if source is None else [column(texts.frame, source, "source")]
        self._sourced = (source_codes := text_codes(sources, rows)) >= 0
        keys = [groups.codes, documents, texts.plan[1], text_codes(texts.references, rows)]
        kinds = np.column_stack([*keys, source_codes])
        _, firsts, kind_of = np.unique(kinds, axis=0, return_index=True, return_inverse=True)
        self._first = firsts[kind_of.ravel()]
        self.first_of_its_kind: Bools = (self._first == rows) & usable

    def baselines(self, sentences: int, unit: Literal["sentence", "word"]) -> dict[str, Floats]:
        """Score the whole source, its lead and the oracle."""
        if self._source is None:
            return {}
        rows = np.flatnonzero(self.first_of_its_kind & self._sourced)
        if not len(rows):
            return dict.fromkeys(("source", "lead", "oracle"), self._score(rows, []))
        frame, source = self._texts.frame.iloc[rows], self._source
        found = {
            "source": self._score(rows, baseline(frame, "source", source=source)),
            "lead": self._score(rows, baseline(frame, "lead", source=source, sentences=sentences)),
        }
        references: list[Hashable] = [*as_names(self._texts.reference)]
        options = {"source": source, "reference": references, "unit": unit, **self._texts.options}
        goals = list(map(_goal, self._names))
        oracles = {
            goal: self._score(rows, baseline(frame, "oracle", score=goal, **options))
            for goal in set(goals)
        }
        found["oracle"] = np.column_stack([oracles[g][:, place] for place, g in enumerate(goals)])
        return found

    def between_references(self) -> dict[str, Floats]:
        """Score each reference against the row's others, if any row has several."""
        distinct = np.flatnonzero(self.first_of_its_kind)
        held_out = [
            (row, text, own[:place] + own[place + 1 :])
            for row, given in zip(distinct, self._texts.references_of(distinct), strict=True)
            if len(own := list(dict.fromkeys(given))) > 1
            for place, text in enumerate(own)
        ]
        if not held_out:
            return {}
        rows, outputs, others = map(list, zip(*held_out, strict=True))
        return {"reference": self._score(np.array(rows), outputs, others)}

    def chance(self, rows: Ints, stand_ins: pd.Series | None) -> list[dict[str, Any]]:
        """Return the mean of each score over a group's mismatched pairs."""
        texts = self._texts
        outputs = (
            column(texts.frame, texts.prediction, "prediction") if stand_ins is None else stand_ins
        )
        own = rows[self._usable[rows]]
        scores, first, second = score_chance(
            texts, self._names, outputs, own, self._documents, _CHANCE_PAIRS, self._resampler
        )
        count = len(np.union1d(first, second))
        note = mean_note(count) if count else "no output can be paired with another document"
        note = "two documents, so no interval" if count == 2 else note
        found = []
        for values in scores.T:
            ends = pair_mean(values, first, second, self._resampler) if count else [np.nan] * 3
            means = dict(zip(("mean", "low", "high"), ends, strict=True))
            found.append({**means, "n": len(values), "documents": count, "note": note})
        return found

    def _score(self, rows: Ints, outputs: Any, references: Any = None) -> Floats:
        """Score outputs for some rows, average each row's, and give that to all of its kind."""
        count = len(self._first)
        if not len(rows):
            return np.full((count, len(self._names)), np.nan)
        values = score_matrix(self._texts.score_made_up(rows, outputs, references), self._names)
        sums = sum_by(rows, np.nan_to_num(values), count)
        return divide(sums, sum_by(rows, (~np.isnan(values)).astype(float), count))[self._first]


def _goal(score: str) -> tuple[str, ...]:
    metric, _, measure = score.rpartition("_")
    return (
        (score,) if metric in ("rouge1", "rouge2") else (f"rouge1_{measure}", f"rouge2_{measure}")
    )
