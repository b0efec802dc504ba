"""Scores as sorted distinct levels, so that a weighted count above each is one running sum."""

import numpy as np

from rouge_lab.stats.resampling import TOLERANCE, Bools, Floats, Ints


def passes(scores: Floats, threshold: Floats | float) -> Bools:
    """Tell which scores reach a threshold, allowing for floating-point error. NaN never does."""
    reached: Bools = scores >= np.subtract(threshold, TOLERANCE)
    return reached


class Levels:
    """The distinct scores from the highest down. Scores within the tolerance are one level."""

    def __init__(self, scores: Floats) -> None:
        self.order: Ints = np.argsort(-scores, kind="stable")
        ordered = scores[self.order]
        self._ends = np.flatnonzero(np.append(-np.diff(ordered) > TOLERANCE, True))
        self.values: Floats = ordered[self._ends]

    def reaching(self, weights: Floats) -> Floats:
        """Sum the weights of the rows at or above each level. Give them in `order`."""
        totals: Floats = np.cumsum(weights, axis=-1)[..., self._ends]
        return totals
