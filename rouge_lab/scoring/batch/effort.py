"""Estimate the work in a job, to choose between the paths and to cut even chunks."""

import sys
from bisect import bisect
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from rouge_lab.arrays import Floats
from rouge_lab.core.corpus import Corpus, Pairs
from rouge_lab.core.metrics import Metric
from rouge_lab.core.rules import Rules

N = TypeVar("N", float, Floats)

_BYTES_PER_TOKEN = 5
_SURELY_TINY = 200
_PER_SENTENCE_PAIR = 2e-6
_WORTH_THREADS = 0.003
_WORTH_LOADING = 1.5
_CHUNK = 0.4
"""All in seconds of plain Python. The compiled path is about a hundred times faster."""

_spent_plainly = 0.0


def plain_seconds(metrics: Iterable[Metric], prediction_bytes: N, reference_bytes: N) -> N:
    """Guess how long the plain definitions take for pairs of the given sizes."""
    ours, theirs = prediction_bytes / _BYTES_PER_TOKEN, reference_bytes / _BYTES_PER_TOKEN
    per_token, per_cell, per_square = 0.3, 0.0, 0.0  # microseconds
    for metric in metrics:
        per_token += 0.2 * (metric.order if metric.gap is None else metric.gap + 1)
        per_cell += {"L": 0.0003, "Lsum": 0.08, "W": 0.15}.get(metric.family, 0)
        per_square += 0.1 * (metric.family in ("S", "SU") and metric.gap is None)
    cost = 10 + per_token * (ours + theirs) + per_cell * ours * theirs
    return 1e-6 * (cost + per_square * (ours * ours + theirs * theirs) if per_square else cost)


def is_tiny(metrics: tuple[Metric, ...], prediction: str, reference: str) -> bool:
    """Tell whether a pair is done plainly before the batch path has got going."""
    size = max(len(prediction), len(reference))
    return size < _SURELY_TINY or size < _longest_tiny_text(metrics)


@lru_cache(maxsize=64)
def _longest_tiny_text(metrics: tuple[Metric, ...]) -> int:
    sizes = range(100_000)
    return bisect(sizes, _WORTH_THREADS, key=lambda n: plain_seconds(metrics, float(n), float(n)))


def should_compile(seconds: float) -> bool:
    """Choose the compiled path once this process's plain work outweighs loading Numba."""
    global _spent_plainly
    if seconds < 10 * _WORTH_THREADS:
        return False
    _spent_plainly += seconds
    return _spent_plainly > _WORTH_LOADING or "rouge_lab.core.kernels" in sys.modules


def proves_heavy(metric: Metric, corpus: Corpus, pairs: Pairs, rules: Rules) -> bool:
    """Tell whether a chunk needs a kernel after all: its tokens or sentences may be very short."""
    sizes = np.diff(corpus.starts) * float(_BYTES_PER_TOKEN)
    seconds = plain_seconds([metric], sizes[pairs.predictions], sizes[pairs.references]).sum()
    if corpus.sentences is not None and rules.needs_sentences(metric):
        counts = np.diff(corpus.sentences.firsts)
        seconds += _PER_SENTENCE_PAIR * (counts[pairs.predictions] @ counts[pairs.references])
    return bool(seconds > _WORTH_LOADING)


def chunk_rows(row_seconds: Floats, scale: float = 1.0) -> list[tuple[int, int]]:
    """Cut rows into runs of about equal work. A huge row ends its run."""
    elapsed = np.cumsum(row_seconds) // (_CHUNK * scale)
    cuts = np.flatnonzero(np.diff(elapsed, prepend=0)) + 1
    return list(pairwise(sorted({0, *cuts.tolist(), len(row_seconds)})))
