"""Tests on paired differences, and the correction for making many."""

import numpy as np

from rouge_lab.arrays import Floats, Ints
from rouge_lab.stats.resampling import (
    MANY_DOCUMENTS,
    TOLERANCE,
    Resampler,
    batches,
    student_quantile,
)

_POWER = 0.8
_ALWAYS_EXACT = 14


def sign_flip_p(differences: Floats, resampler: Resampler) -> Floats:
    """Return the two-sided permutation p of each column of documents x pairs. It is never 0.

    NaN differences are left out; a column with nothing else gets NaN.
    """
    moved = np.where(np.abs(differences) > TOLERANCE, differences, 0.0)
    untied = np.count_nonzero(moved, axis=0)
    p = np.ones(moved.shape[1])
    large = untied > MANY_DOCUMENTS
    exact = untied <= _most_enumerated(resampler)
    if large.any():
        p[large] = _normal_p(moved[:, large])
    for count in np.unique(untied[exact & (untied > 0)]):
        columns = untied == count
        signs = 1.0 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
        p[columns] = _as_extreme(signs, _without_ties(moved[:, columns])) / 2**count
    if (sampled := ~large & ~exact).any():
        kept = _without_ties(moved[:, sampled])
        # Drawn document by document, so a pair's p does not depend on the other pairs.
        flips = resampler.generator(1).random((len(kept), resampler.resamples)).T < 0.5
        p[sampled] = (_as_extreme(1.0 - 2 * flips, kept) + 1) / (resampler.resamples + 1)
    p[np.isnan(differences).all(axis=0)] = np.nan
    return p


def smallest_p(documents: int, resampler: Resampler) -> float:
    """Return the least p that `sign_flip_p` can give for so many documents."""
    if documents > MANY_DOCUMENTS:
        return 0.0
    exact = documents <= _most_enumerated(resampler)
    return 2.0 ** (1 - documents) if exact else 1 / (resampler.resamples + 1)


def holm(p: Floats) -> Floats:
    """Adjust p values so that the chance of any false positive stays at the level. NaN stays."""
    tested = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:tested]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(tested, 0, -1)), 1)
    return adjusted


def detectable_difference(standard_error: Floats, documents: Ints, resampler: Resampler) -> Floats:
    """Return the true difference that one test at this level would find 80% of the time.

    It is NaN where the test can find none, or there is no spread to estimate it from.
    """
    reach = {
        count: resampler.student(count) + student_quantile(_POWER, count)
        if smallest_p(count, resampler) <= 1 - resampler.confidence
        else np.nan
        for count in set(documents.tolist())
    }
    least: Floats = standard_error * [reach[count] for count in documents.tolist()]
    return np.where(least > 0, least, np.nan)


def rank_bounds(
    first: Ints, second: Ints, difference: Floats, p: Floats, systems: int, level: float
) -> tuple[Ints, Ints]:
    """Return the best and worst rank that each system's own comparisons leave open."""
    best, worst = np.ones(systems, dtype=np.intp), np.full(systems, systems, dtype=np.intp)
    for system in range(systems):
        own = (first == system) | (second == system)
        lead = np.where(first[own] == system, difference[own], -difference[own])
        settled = lead[holm(p[own]) <= level]
        best[system] += np.count_nonzero(settled < 0)
        worst[system] -= np.count_nonzero(settled > 0)
    return best, worst


def _most_enumerated(resampler: Resampler) -> int:
    """Return the number of documents up to which every permutation is tried."""
    return max(_ALWAYS_EXACT, int(resampler.resamples).bit_length() - 1)


def _without_ties(moved: Floats) -> Floats:
    """Keep each column's sizes of change, largest first. Zeros change no permutation's total."""
    order = np.argsort(-np.abs(moved), axis=0)[: np.count_nonzero(moved, axis=0).max()]
    return np.take_along_axis(moved, order, axis=0)


def _as_extreme(signs: Floats, moved: Floats) -> Ints:
    observed = np.abs(moved.sum(axis=0)) - TOLERANCE
    sizes = np.abs(moved)
    counts = np.zeros(moved.shape[1], dtype=np.intp)
    for batch in batches(len(signs), moved.shape[1]):
        counts += np.count_nonzero(np.abs(signs[batch] @ sizes) >= observed, axis=0)
    return counts


def _normal_p(moved: Floats) -> Floats:
    from scipy.special import ndtr

    z = np.abs(moved.sum(axis=0)) / np.sqrt((moved**2).sum(axis=0))
    p: Floats = np.maximum(2 * ndtr(-z), 1e-300)
    return p
