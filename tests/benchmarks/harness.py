"""Time several sides of one job in one run, so that their ratios mean something."""

import gc
import statistics
import time


def median_seconds(sides, *, repeats=5, before=lambda: None):
    """Run the sides in turn, `repeats` times over, and return each one's median time.

    `sides` maps a name to a function of no arguments. `before` runs ahead of each timing.
    """
    times = {name: [] for name in sides}
    for _ in range(repeats):
        for name, run in sides.items():
            before()
            gc.collect()
            start = time.perf_counter()
            result = run()
            times[name].append(time.perf_counter() - start)
            del result
    return {name: statistics.median(seconds) for name, seconds in times.items()}
