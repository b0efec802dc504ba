"""From counts to precision, recall and F, against one reference or several.

The formulas take single numbers and arrays alike, so that no quirk is written twice.
"""

from typing import Any, TypeVar

import numpy as np

from rouge_lab.arrays import Flags, Floats, Ints
from rouge_lab.core.metrics import Metric
from rouge_lab.core.rules import Rules

N = TypeVar("N", float, Floats)


def scores(
    metric: Metric, hits: float, prediction_size: float, reference_size: float, rules: Rules
) -> tuple[float, float, float]:
    """Return precision, recall and F of one pair."""
    if rules.exact_f and metric.family != "W":  # the usual case, without the detours
        if not hits:
            return 0.0, 0.0, 0.0
        precision, recall, alpha = hits / prediction_size, hits / reference_size, rules.alpha
        return precision, recall, precision * recall / ((1 - alpha) * precision + alpha * recall)
    return _finish(metric, hits, prediction_size, _weighted(metric, reference_size, rules), rules)


def combined_scores(
    metric: Metric, counts: Floats, row_starts: Ints, usable: Flags, rules: Rules
) -> Floats:
    """Return precision, recall and F per row, from the counts of each row's references.

    `counts` has the three rows of `Counts` and a column per reference. A row with no usable
    reference gets NaN.
    """
    hits, prediction_size, unweighted_size = counts
    reference_size = _weighted(metric, unweighted_size, rules)
    firsts = row_starts[:-1]
    single = len(firsts) == len(usable)

    def total(values: Any) -> Any:
        return values if single else np.add.reduceat(np.where(usable, values, 0), firsts, axis=-1)

    references = total(usable)
    if single or rules.combine == "pooled":
        sums = total(hits), total(prediction_size), total(reference_size)
        result = np.array(_finish(metric, *sums, rules))
    else:
        each = np.array(_finish(metric, hits, prediction_size, reference_size, rules))
        if rules.combine == "mean":
            result = total(each) / np.maximum(references, 1)
        else:
            merit = each[2] if rules.combine == "best_f" else each[1]
            if rules.combine == "best_recall" and rules.needs_sentences(metric):
                merit = _sentence_recall(metric, hits, unweighted_size, rules)
            result = each[:, _first_best(np.where(usable, merit, -np.inf), row_starts)]
    undefined = references == 0
    if metric.family == "W" and rules.weighted_union:
        undefined |= total(reference_size == 0) > 0
    result[:, undefined] = np.nan
    return result


def _finish(
    metric: Metric, hits: N, prediction_size: N, reference_size: N, rules: Rules
) -> tuple[N, N, N]:
    precision, recall = _ratio(hits, prediction_size), _ratio(hits, reference_size)
    if metric.family == "W":
        precision, recall = _unweighted(precision, rules), _unweighted(recall, rules)
    if rules.decimals is not None:
        precision, recall = _rounded(precision, rules.decimals), _rounded(recall, rules.decimals)
    if rules.adaptive_beta and metric.family == "Lsum":
        beta = precision / (recall + 1e-12)
        f = (1 + beta * beta) * recall * precision / (recall + beta * beta * precision + 1e-12)
    else:
        blend = (1 - rules.alpha) * precision + rules.alpha * recall
        f = _ratio(precision * recall, blend + rules.f_smoothing / 2)
    return precision, recall, f if rules.decimals is None else _rounded(f, rules.decimals)


def _ratio(part: N, whole: N) -> N:
    """Divide, with 0 for a whole of 0. Adding 0.0 turns -0.0 into 0.0."""
    ratio: N = part / (whole + (whole == 0)) * (whole != 0) + 0.0
    return ratio


def _weighted(metric: Metric, reference_size: N, rules: Rules) -> N:
    twice = metric.family == "W" and rules.weighted_union
    weighted: N = reference_size**rules.weight if twice else reference_size
    return weighted


def _unweighted(ratio: N, rules: Rules) -> N:
    root: Any = ratio ** (1 / rules.weight)
    if rules.weighted_union:
        return root  # type: ignore[no-any-return]
    # The table sums differences of powers, which for identical texts may miss 1 by rounding.
    return root + (1 - root) * (root > 1 - 1e-12)  # type: ignore[no-any-return]


def _rounded(value: N, decimals: int) -> N:
    """Round as C's printf does: by the exact binary value, which `np.round` does not."""
    if not isinstance(value, np.ndarray):
        return round(value, decimals)
    result = np.round(value, decimals)
    near_half = np.flatnonzero(np.abs(value * 10**decimals % 1 - 0.5) < 1e-6)
    result[near_half] = [round(number, decimals) for number in value[near_half].tolist()]
    return result


def _sentence_recall(metric: Metric, hits: Floats, reference_size: Floats, rules: Rules) -> Floats:
    """Return the recall by which Perl picks a reference: neither rounded nor weighted twice."""
    recall = _ratio(hits, reference_size)
    if metric.family != "W":
        return recall
    # The root's last bit makes and breaks ties, so it is the C library's and not NumPy's.
    return np.array([value ** (1 / rules.weight) for value in recall.tolist()])


def _first_best(merit: Floats, row_starts: Ints) -> Ints:
    best = np.repeat(np.maximum.reduceat(merit, row_starts[:-1]), np.diff(row_starts))
    winners = np.flatnonzero(merit == best)
    return winners[np.searchsorted(winners, row_starts[:-1])]
