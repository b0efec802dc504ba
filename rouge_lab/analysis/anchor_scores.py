"""Make and score the texts that serve as anchors, once for each document."""

from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.mismatched import score_chance, score_made_up
from rouge_lab.analysis.sample.documents import text_codes
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.analysis.summary import mean_note
from rouge_lab.schema import ScoreName, score_names
from rouge_lab.scoring.baselines import Budget, extracts, oracle_extracts
from rouge_lab.scoring.batch.effort import Run
from rouge_lab.scoring.columns import cell_namer
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.texts import Texts
from rouge_lab.stats.quantiles import pair_mean
from rouge_lab.stats.resampling import Bools, Floats, Ints, Resampler, divide, sum_by

_CHANCE_PAIRS = 5_000


class AnchorScores:
    """Anchors as rows x scores, with NaN where a row has none.

    Rows of one group, document, reference and source are of a kind, and share their anchors.
    """

    def __init__(
        self, plan: ScoringPlan, sample: Sample, sources: pd.Series | None, resampler: Resampler
    ) -> None:
        self._plan, self._sample, self._sources, self._resampler = plan, sample, sources, resampler
        self.usable: Bools = np.asarray(~np.isnan(sample.scores).any(axis=1))
        rows = np.arange(len(sample.frame))
        source_codes = text_codes([] if sources is None else [sources], rows)
        self._sourced = source_codes >= 0
        keys = [sample.groups.codes, sample.documents.codes, plan.scorer_of]
        kinds = np.column_stack([*keys, text_codes(plan.texts.references, rows), source_codes])
        _, firsts, kind_of = np.unique(kinds, axis=0, return_index=True, return_inverse=True)
        self._first = firsts[kind_of.ravel()]
        self.first_of_its_kind: Bools = (self._first == rows) & self.usable

    def baselines(self, lead: Budget, oracle: Budget) -> dict[str, Floats]:
        """Score the whole source, its lead and the oracle."""
        if self._sources is None:
            return {}
        rows = np.flatnonzero(self.first_of_its_kind & self._sourced)
        plan = self._plan.for_texts(rows, self._sources.iloc[rows])
        where = cell_namer(self._sources.name, plan.texts.where)
        sources = Texts.of(plan.texts.predictions, where).strings()
        goals = list(map(_goal, self._sample.names))
        oracles = {
            goal: self._score(rows, oracle_extracts(plan, oracle, goal, Run()))
            for goal in set(goals)
        }
        return {
            "source": self._score(rows, extracts(sources, Budget())),
            "lead": self._score(rows, extracts(sources, lead)),
            "oracle": np.column_stack([oracles[goal][:, n] for n, goal in enumerate(goals)]),
        }

    def between_references(self) -> dict[str, Floats]:
        """Score each reference against the row's others, if any row has several."""
        distinct = np.flatnonzero(self.first_of_its_kind)
        held_out = [
            (row, text, own[:place] + own[place + 1 :])
            for row, given in zip(distinct, self._plan.texts.references_of(distinct), strict=True)
            if len(own := list(dict.fromkeys(given))) > 1
            for place, text in enumerate(own)
        ]
        if not held_out:
            return {}
        rows, outputs, others = map(list, zip(*held_out, strict=True))
        return {"reference": self._score(np.array(rows), outputs, others)}

    def chance(self, rows: Ints, outputs: pd.Series) -> list[dict[str, Any]]:
        """Return the mean of each score over a group's mismatched pairs."""
        own, sample = rows[self.usable[rows]], self._sample
        scores, *sides = score_chance(
            self._plan, sample, outputs, own, _CHANCE_PAIRS, self._resampler
        )
        first, second = sample.documents.codes[sides]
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
        values = score_made_up(self._plan, self._sample.names, rows, outputs, references)
        sums = sum_by(rows, np.nan_to_num(values), count)
        return divide(sums, sum_by(rows, (~np.isnan(values)).astype(float), count))[self._first]


def _goal(score: str) -> tuple[str, ...]:
    """Return what the oracle maximizes: it knows only ROUGE-1 and ROUGE-2."""
    name = ScoreName.parse(score)
    assert name is not None
    metrics = ["rouge1", "rouge2"]
    return (score,) if name.metric in metrics else tuple(score_names(metrics, [name.measure]))
