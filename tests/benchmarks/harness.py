"""Time several sides of one job in one run, so that their ratios mean something."""

import ctypes
import gc
import re
import statistics
import time
from pathlib import Path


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


def result_and_peak_megabytes(run):
    """Run once, and return the result and how far resident memory rose. Needs Linux and glibc."""

    def status(field):
        return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    result = run()
    return result, status("VmHWM") - before
