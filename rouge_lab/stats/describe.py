"""Count, mean, spread and quantiles for many groups at once."""

import numpy as np

from rouge_lab.stats.resampling import Floats, Ints, batches, divide

QUANTILES = {"min": 0, "q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95, "max": 1}


def describe_groups(values: Floats, order: Ints, sizes: Ints) -> dict[str, Floats]:
    """Return groups x columns of each statistic, leaving out NaN.

    `order` lists the rows group after group, and `sizes` says how many each group has.
    """
    names = ("n", "mean", "std", "zeros", *QUANTILES)
    found = np.empty((len(names), values.shape[1], len(sizes)))
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        rows = order[starts[alike, None] + np.arange(size)]
        for batch in batches(values.shape[1], rows.size):
            found[:, batch, alike] = _describe(np.sort(values.T[batch][:, rows], axis=-1))
    return {name: statistic.T for name, statistic in zip(names, found, strict=True)}


def _describe(ordered: Floats) -> Floats:
    count = np.count_nonzero(~np.isnan(ordered), axis=-1)
    mean = divide(np.nansum(ordered, axis=-1), count)
    last = np.maximum(count - 1, 0)
    spread = np.sqrt(divide(np.nansum((ordered - mean[..., None]) ** 2, axis=-1), last))
    zeros = divide(np.count_nonzero(ordered == 0, axis=-1), count)
    places = last[..., None] * np.array(list(QUANTILES.values()))
    below = np.take_along_axis(ordered, np.floor(places).astype(np.intp), axis=-1)
    above = np.take_along_axis(ordered, np.ceil(places).astype(np.intp), axis=-1)
    quantiles = below + (above - below) * (places % 1)
    return np.stack([count, mean, spread, zeros, *np.moveaxis(quantiles, -1, 0)])
