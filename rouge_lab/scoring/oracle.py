"""Find each document's best extract, by greedy search against its references."""

import threading
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rouge_lab.arrays import starts_of
from rouge_lab.core import oracle
from rouge_lab.core.corpus import runs
from rouge_lab.errors import unknown
from rouge_lab.schema import MEASURES
from rouge_lab.scoring.batch.effort import Run, chunk_rows
from rouge_lab.scoring.batch.workers import run_chunks
from rouge_lab.scoring.settings import Settings
from rouge_lab.screen import progress_bar
from rouge_lab.text.scanning.encoded import Utf8Texts
from rouge_lab.text.scanning.encoder import Encoder

_TARGETS = {f"rouge{n}_{name}": (n, k) for n in (1, 2) for k, name in enumerate(MEASURES)}


class Document(NamedTuple):
    """The sentences or words to choose from, what each takes of the budget, and the references."""

    units: Sequence[str]
    costs: Sequence[int]
    references: Sequence[str]


def goal_of(score: str | Sequence[str], scorer: Settings, budget: int | None) -> oracle.Goal:
    """Return the goal that names one score column or several."""
    names = [score] if isinstance(score, str) or not score else list(score)
    for name in names:
        if not isinstance(name, str) or name not in _TARGETS:
            raise unknown("score for the oracle to maximize", name, _TARGETS)
    orders, measures = zip(*(_TARGETS[str(name)] for name in names), strict=True)
    return oracle.Goal(orders, measures, scorer.rules.alpha, budget or 2**62)


def best_extracts(
    documents: Sequence[Document], scorer: Settings, goal: oracle.Goal, run: Run
) -> list[list[int]]:
    """Return each document's chosen units. Of several references, the best served one decides."""
    seconds = np.array([_plain_seconds(document) for document in documents])
    run = run.for_job(float(seconds.sum()))
    if compiled := bool(run.compiled):
        from rouge_lab.core.kernels.oracle import greedy_extract
    encoder = Encoder([scorer.pipeline], sentences=False, compiled=compiled, lock=threading.Lock())
    extracts: list[list[int]] = [[] for _ in documents]

    def search(chunk: tuple[int, int]) -> None:
        texts = [[*d.units, *d.references] for d in documents[chunk[0] : chunk[1]]]
        ((tokens, starts, *_),) = encoder.encode(Utf8Texts.of(chain.from_iterable(texts)))
        firsts = starts_of(list(map(len, texts)))
        for number, first, last in zip(range(*chunk), firsts, firsts[1:], strict=False):
            costs = np.array(documents[number].costs, np.int64)
            bounds, best = starts[first : first + len(costs) + 1], 0.0
            for text in range(first + len(costs), last):
                reference = tokens[starts[text] : starts[text + 1]]
                if compiled:
                    chosen, value = greedy_extract(tokens, bounds, costs, reference, goal)
                else:
                    units = runs(tokens, bounds)
                    chosen, value = oracle.greedy_extract(
                        units, costs.tolist(), reference.tolist(), goal
                    )
                if value > best:
                    extracts[number], best = chosen, value

    with progress_bar("Oracle", len(documents)) as advance:
        chunks = chunk_rows(seconds, scale=10 if compiled else 1)
        run_chunks(search, chunks, run.workers(len(documents)), advance)
    return extracts


def _plain_seconds(document: Document) -> float:
    unit = sum(map(len, document.units)) / max(len(document.units), 1) + 1
    sizes = map(len, document.references)
    return sum(len(document.units) * (1 + size / unit) * (10 + size / 10) for size in sizes) * 1e-6
