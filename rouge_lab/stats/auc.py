"""The chance that a good output outscores a bad one, with an interval for clustered rows."""

import numpy as np

from rouge_lab.stats.resampling import Bools, Floats, Ints, renumber, student_quantile


def auc_interval(
    scores: Floats, labels: Bools, documents: Ints, tail: float
) -> tuple[float, float, float]:
    """Return the area under the ROC curve, and its bounds. Both classes must be present.

    The bounds are the areas from which the observed one is not too far, by Hanley and McNeil's
    variance, widened as far as the documents' own spread demands. Unlike a bootstrap, that
    stays honest when a small sample happens to separate perfectly.
    """
    codes, count = renumber(documents)
    good, bad = scores[labels], scores[~labels]
    beats, beaten = _share_below(good, bad), 1 - _share_below(bad, good)
    area = float(beats.mean())
    if count < 2:
        return area, np.nan, np.nan
    influence = np.bincount(codes[labels], beats - area, count) / len(good)
    influence += np.bincount(codes[~labels], beaten - area, count) / len(bad)
    sizes, inflation = (len(good), len(bad)), 1.0
    if 0 < area < 1:
        observed = (influence**2).sum() * count / (count - 1)
        inflation = max(1.0, observed / _variance(area, *sizes))
    else:
        sizes = (len(np.unique(codes[labels])), len(np.unique(codes[~labels])))
    reach = student_quantile(1 - tail, count) ** 2 * inflation

    def bound(outside: float) -> float:
        inside = area
        for _ in range(40):
            middle = (inside + outside) / 2
            if (middle - area) ** 2 <= reach * _variance(middle, *sizes):
                inside = middle
            else:
                outside = middle
        return inside

    return area, bound(0.0), bound(1.0)


def _share_below(scores: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    below = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
    return below / (2 * len(others))


def _variance(area: float, good: int, bad: int) -> float:
    shape = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + ((good + bad) / 2 - 1) * shape) / (good * bad)
