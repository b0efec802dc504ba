"""The batch path: rows of texts to arrays of scores, in chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from rouge_lab.arrays import Bytes, Floats, Ints
from rouge_lab.core.formulas import combined_scores
from rouge_lab.errors import RougeError
from rouge_lab.scoring.batch import effort
from rouge_lab.scoring.batch.tally import Counting, Tally
from rouge_lab.scoring.batch.workers import default_threads, run_chunks
from rouge_lab.scoring.findings import Note
from rouge_lab.scoring.settings import Settings, flag
from rouge_lab.scoring.texts import TextRows
from rouge_lab.screen import Progress
from rouge_lab.text.scanning.encoder import front_of


@dataclass(frozen=True)
class Run:
    """How to go about a job. Nothing here can change a score."""

    threads: int | None = None
    progress: bool | None = None
    compiled: bool | None = None
    assumed_english: bool = False

    def __post_init__(self) -> None:
        threads = self.threads
        if threads is not None and not (isinstance(threads, Integral) and threads > 0):
            raise RougeError(f"threads must be a positive whole number, not {threads!r}.")
        for name in ("progress", "compiled"):
            if getattr(self, name) is not None:
                flag(name, getattr(self, name))


class Outcome(NamedTuple):
    """One scorer's results. `scores` is indexed by metric, by P, R or F, and by row."""

    scores: Floats
    prediction_tokens: Ints
    reference_tokens: Floats
    notes: Bytes
    advice: dict[str, str]


def score_batch(jobs: Sequence[tuple[Settings, TextRows]], run: Run) -> list[Outcome]:
    """Score rows. Scorers of the same rows whose pipelines begin alike share that work."""
    groups: list[tuple[Any, TextRows, list[Tally]]] = []
    tallies = []
    for scorer, rows in jobs:
        _check_references(scorer, rows)
        tallies.append(Tally(scorer, rows))
        key = id(rows), front_of(scorer.pipeline), scorer.limit
        if all(key != known for known, _, _ in groups):
            groups.append((key, rows, []))
        next(members for known, _, members in groups if known == key).append(tallies[-1])

    costs = [[_row_seconds(tally.scorer, rows) for tally in members] for _, rows, members in groups]
    seconds = sum(float(cost.sum()) for group in costs for cost in group)
    compiled = run.compiled
    if compiled is None and effort.should_compile(seconds):
        compiled = True
    threads = (run.threads or default_threads()) if compiled else 0
    if run.threads == 1 and len(jobs[0][1]) > 1:
        threads = 0
    countings = [
        Counting(rows, members, compiled, run.assumed_english) for _, rows, members in groups
    ]
    for counting in countings:
        counting.refuse_long_texts()

    with Progress(sum(len(rows) for _, rows, _ in groups), show=run.progress) as progress:
        for counting, group in zip(countings, costs, strict=True):
            chunks = effort.chunk_rows(np.max(group, axis=0))
            for done in run_chunks(counting.count, chunks, threads):
                progress.advance(done[1] - done[0] if done else 0)
    return [_outcome(tally, rows) for tally, (_, rows) in zip(tallies, jobs, strict=True)]


def _row_seconds(scorer: Settings, rows: TextRows) -> Floats:
    sizes = rows.predictions.sizes[rows.owners].astype(float), rows.references.sizes.astype(float)
    return _per_row(np.add, effort.plain_seconds(scorer.parsed_metrics, *sizes), rows)  # type: ignore[no-any-return]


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


def _outcome(tally: Tally, rows: TextRows) -> Outcome:
    scorer = tally.scorer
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
