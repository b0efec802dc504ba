"""The batch path: rows of texts to arrays of scores, in chunks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rouge_lab.arrays import Bytes, Floats, Ints
from rouge_lab.core.formulas import combined_scores
from rouge_lab.errors import RougeError
from rouge_lab.scoring.batch.effort import Run, chunk_rows, plain_seconds
from rouge_lab.scoring.batch.tally import Counting, Tally
from rouge_lab.scoring.batch.workers import run_chunks
from rouge_lab.scoring.findings import Advice, Note
from rouge_lab.scoring.settings import Settings
from rouge_lab.scoring.texts import TextRows
from rouge_lab.screen import progress_bar
from rouge_lab.text.scanning.encoder import front_of


class Outcome(NamedTuple):
    """One scorer's results. `scores` is indexed by metric, by P, R or F, and by row."""

    scores: Floats
    prediction_tokens: Ints
    reference_tokens: Floats
    notes: Bytes
    advice: Advice

    @classmethod
    def joined(cls, parts: Sequence["Outcome"], places: Ints) -> "Outcome":
        """Join the outcomes of several runs of rows, and put the rows in the order of `places`."""
        arrays = zip(*(part[:-1] for part in parts), strict=True)
        joined: list[Any] = [np.concatenate(own, axis=-1)[..., places] for own in arrays]
        return cls._make([*joined, cls.advice_of(parts)])

    @staticmethod
    def advice_of(outcomes: Sequence["Outcome"]) -> Advice:
        """Return the first advice of each kind."""
        return {kind: text for one in reversed(outcomes) for kind, text in one.advice.items()}


def score_batch(
    jobs: Sequence[tuple[Settings, TextRows]], run: Run, assumed_english: bool = False
) -> list[Outcome]:
    """Score rows. Scorers of the same rows whose pipelines begin alike share that work."""
    for scorer, rows in jobs:
        _check_references(scorer, rows)
    tallies = [Tally(scorer, rows) for scorer, rows in jobs]
    costs = {tally: _row_seconds(tally.scorer, tally.rows) for tally in tallies}
    run = run.for_job(sum(float(cost.sum()) for cost in costs.values()))
    countings = [Counting(alike, run, assumed_english) for alike in _sharing_work(tallies)]
    for counting in countings:
        counting.refuse_long_texts()

    total = sum(len(counting.rows) for counting in countings)
    with progress_bar("Scoring", total, run.progress) as advance:
        for counting in countings:
            chunks = chunk_rows(np.max([costs[tally] for tally in counting.tallies], axis=0))
            run_chunks(counting.count, chunks, run.workers(total), advance)
    return list(map(_outcome, tallies))


def _sharing_work(tallies: list[Tally]) -> list[list[Tally]]:
    # Compared and not hashed, as a user's step may have no hash.
    keys = [(id(t.rows), front_of(t.scorer.pipeline), t.scorer.limit) for t in tallies]
    alike: dict[int, list[Tally]] = {}
    for key, tally in zip(keys, tallies, strict=True):
        alike.setdefault(keys.index(key), []).append(tally)
    return list(alike.values())


def _row_seconds(scorer: Settings, rows: TextRows) -> Floats:
    sizes = rows.predictions.sizes[rows.owners].astype(float), rows.references.sizes.astype(float)
    return _per_row(np.add, plain_seconds(scorer.parsed_metrics, *sizes), rows)  # type: ignore[no-any-return]


def _per_row(operation: np.ufunc, values: Any, rows: TextRows) -> Any:
    return values if len(values) == len(rows) else operation.reduceat(values, rows.starts[:-1])


def _check_references(scorer: Settings, rows: TextRows) -> None:
    if scorer.program is None or scorer.quirks.several_references:
        return
    counts = _per_row(np.add, (~rows.references.missing).astype(np.int64), rows)
    if len(several := np.flatnonzero(counts > 1)):
        raise RougeError(
            f"{scorer.program.name} takes one reference, and {rows.where(int(several[0]))} has "
            f"{counts[several[0]]}. Choose one, or use a profile such as 'perl'."
        )


def _outcome(tally: Tally) -> Outcome:
    scorer, rows = tally.scorer, tally.rows
    present, empty = ~rows.references.missing, tally.reference_tokens == 0
    usable = present if scorer.quirks.scores_empty else present & ~empty
    scores = np.empty((len(scorer.metrics), 3, len(rows)))
    for metric, counts, out in zip(scorer.parsed_metrics, tally.counts, scores, strict=True):
        out[:] = combined_scores(metric, counts, rows.starts, usable, scorer.rules)

    def some(values: Any) -> Any:
        return _per_row(np.logical_or, values, rows)

    notes = np.zeros(len(rows), np.uint8)
    for note, noted in {
        Note.MISSING_PREDICTION: rows.predictions.missing,
        Note.EMPTY_PREDICTION: ~rows.predictions.missing & (tally.prediction_tokens == 0),
        Note.MISSING_REFERENCE: ~some(present),
        Note.EMPTY_REFERENCE: some(present) & ~some(usable),
        Note.EMPTY_REFERENCE_SCORED: some(usable & empty),
        Note.SOME_REFERENCES_SKIPPED: some(usable) & some(~usable),
        Note.TRUNCATED: (tally.predictions_cut | some(tally.references_cut)),
    }.items():
        notes[noted] |= note.value
    references = np.maximum(_per_row(np.add, usable.astype(np.int64), rows), 1)
    reference_tokens = _per_row(np.add, tally.reference_tokens, rows) / references
    return Outcome(scores, tally.prediction_tokens, reference_tokens, notes, tally.advice())
