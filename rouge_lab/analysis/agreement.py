"""How well scores agree with people's ratings."""

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import Names, chosen_scores, numbers
from rouge_lab.analysis.sample.groups import Groups, join_notes
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.analysis.summary import mean_note
from rouge_lab.errors import plural, unknown
from rouge_lab.scoring.columns import References
from rouge_lab.stats.correlation import (
    METHODS,
    Agreement,
    Estimate,
    Method,
    across_systems,
    pooled,
    within_documents,
)
from rouge_lab.stats.resampling import Floats, Ints, Resampler, renumber

Level: TypeAlias = Literal["system", "document", "pooled"]

_MIN_POINTS = 3
_FEW_SYSTEMS = 8


def correlate(
    frame: pd.DataFrame,
    *,
    human: str = "human",
    level: Level = "pooled",
    score: Names | None = None,
    by: Names | None = None,
    system: str = "system",
    doc_id: str | None = None,
    reference: References = None,
    confidence: float = 0.95,
    resamples: int = 2_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Correlate each score with a column of people's ratings.

    Parameters
    ----------
    human : str
        The column of ratings. Rows without one are left out and counted.
    level : {"pooled", "system", "document"}
        "pooled" correlates over all rows. "system" correlates the systems' means: can the score
        rank systems? "document" correlates within each document and averages: can the score
        pick the better of one document's outputs?
    system : str
        The column that names the system, for ``level="system"``, which leaves out rows with none.
    score, by, doc_id, reference, confidence, resamples, seed
        As in `summary`.

    Returns
    -------
    DataFrame
        One row for each group and `score`: `pearson`, `spearman` and `kendall` (tau-b), each
        with its `_low` and `_high`; the `level`; `n`, the rows, systems or documents correlated;
        `documents`; rows `left_out`; and a `note`.

    Examples
    --------
    >>> import pandas as pd, rouge_lab
    >>> scored = pd.DataFrame({"rouge1_f": [0.1, 0.2, 0.3, 0.4], "human": [1, 3, 2, 5]})
    >>> scored.rouge.correlate()[["score", "pearson", "spearman", "kendall"]].round(2)
          score  pearson  spearman  kendall
    0  rouge1_f     0.83       0.8     0.67
    """
    resampler = Resampler(confidence, resamples, seed)
    chosen_scores(frame, score)
    ratings = numbers(frame, human, "human")
    sample = Sample.of(
        frame, score=score, by=by, doc_id=doc_id, reference=reference, ratings=ratings
    )
    systems = systems_for(frame, level, system)

    def measure(group: int, rows: Ints) -> pd.DataFrame:
        found = {}
        rated = rows[~np.isnan(ratings[rows]) & (systems[rows] >= 0)]
        for columns, used in complete_rows(sample.scores, rated):
            documents = sample.documents.codes[used]
            study = Study(level, ratings[used], documents, systems[used], resampler)
            scores = sample.scores[used][:, columns]
            results = {method: study.agreement(scores, method) for method in METHODS}
            for place, position in enumerate(columns):
                row: dict[str, Any] = {"score": sample.names[position]}
                row |= {method: one.correlation.value[place] for method, one in results.items()}
                for method, one in results.items():
                    row[f"{method}_low"] = one.correlation.low[place]
                    row[f"{method}_high"] = one.correlation.high[place]
                found[position] = row | {
                    "level": level,
                    "n": int(results["pearson"].units[place]),
                    "documents": study.document_count,
                    "left_out": len(rows) - len(used),
                    "note": join_notes(study.note(results["pearson"], place), sample.note(group)),
                }
        return pd.DataFrame([found[position] for position in sorted(found)])

    return sample.per_group(measure)


def systems_for(frame: pd.DataFrame, level: str, system: str) -> Ints:
    """Check the level, and return each row's system if that level needs it, or -1 for none."""
    if level not in (levels := ("pooled", "system", "document")):
        raise unknown("level", level, levels)
    return named_codes(Groups.of(frame, system if level == "system" else None, "system"))


def named_codes(systems: Groups) -> Ints:
    """Return each row's system, or -1: rows that name none are not one more system."""
    named = np.array([key != (None,) for key in systems.keys])
    return np.where(named[systems.codes], systems.codes, -1)


def complete_rows(values: Floats, rows: Ints) -> list[tuple[list[int], Ints]]:
    """Gather the columns that are missing in the same rows, each with the rows that are left."""
    alike: dict[bytes, tuple[list[int], Ints]] = {}
    for position, column in enumerate(values.T):
        present = ~np.isnan(column[rows])
        alike.setdefault(present.tobytes(), ([], rows[present]))[0].append(position)
    return list(alike.values())


class Study:
    """The ratings of some rows, to be correlated with their scores at one level."""

    def __init__(
        self,
        level: Level,
        ratings: Floats,
        documents: Ints,
        systems: Ints,
        resampler: Resampler,
        noun: str = "rating",
    ) -> None:
        self._noun = noun
        self._level, self._ratings, self._resampler = level, ratings, resampler
        self._documents, self.document_count = renumber(documents)
        self._systems, system_count = renumber(systems)
        self._points = system_count if level == "system" else len(ratings)
        self._unequal = level == "system" and (
            len(np.unique(self._documents * system_count + self._systems))
            < self.document_count * system_count
        )

    def agreement(self, scores: Floats, method: Method) -> Agreement:
        """Correlate each column of rows x scores."""
        data = scores, self._ratings, self._documents
        if self._points < _MIN_POINTS:
            nothing = Estimate(*np.full((3, scores.shape[1]), np.nan))
            return Agreement(nothing, nothing, np.full(scores.shape[1], self._points))
        if self._level == "system":
            return across_systems(*data, self._systems, method, self._resampler)
        compute = pooled if self._level == "pooled" else within_documents
        return compute(*data, method, self._resampler)

    def note(self, result: Agreement, column: int) -> str:
        """Say why a column's correlation or interval is missing, or not to be trusted."""
        if self._points < _MIN_POINTS:
            unit = "system" if self._level == "system" else "row"
            found = f"{plural(self._points, unit)} with a score and a {self._noun}"
            return f"only {found}; a correlation needs {_MIN_POINTS}"
        units, undefined = int(result.units[column]), np.isnan(result.correlation.value[column])
        if self._level == "document":
            if undefined:
                return "no document has outputs that differ in both score and rating"
            flat = self.document_count - units
            skipped = f"{plural(flat, 'document')} left out for a constant score or rating"
            return join_notes(mean_note(units), skipped if flat > 0 else "")
        if undefined:
            return f"the score or the {self._noun} is constant"
        few = self._level == "system" and units < _FEW_SYSTEMS
        endless = self.document_count > 1 and np.isnan(result.correlation.low[column])
        return join_notes(
            "too little variation for an interval" if endless else mean_note(self.document_count),
            f"only {units} systems, which says little about others" if few else "",
            "the systems' means are over different documents" if self._unequal else "",
        )
