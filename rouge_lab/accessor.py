"""``df.rouge``: each method hands the frame to the function that does the work."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import pandas as pd

from rouge_lab.analysis.agreement import correlate
from rouge_lab.analysis.anchors import anchors
from rouge_lab.analysis.bias import bias
from rouge_lab.analysis.calibration.chance import calibrate_chance
from rouge_lab.analysis.calibration.labelled import calibrate
from rouge_lab.analysis.equating import equate
from rouge_lab.analysis.pipelines import compare_pipelines
from rouge_lab.analysis.ranges import compare_to_ranges
from rouge_lab.analysis.summary import summary
from rouge_lab.analysis.systems import compare_systems
from rouge_lab.scoring.baselines import baseline
from rouge_lab.scoring.comparison import compare_scorers
from rouge_lab.scoring.frame import score_frame

P = ParamSpec("P")
R = TypeVar("R")


def _method(
    function: Callable[Concatenate[pd.DataFrame, P], R],
) -> Callable[Concatenate["RougeAccessor", P], R]:
    @wraps(function)
    def method(self: "RougeAccessor", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return function(self._frame, *args, **kwargs)

    return method


@pd.api.extensions.register_dataframe_accessor("rouge")
class RougeAccessor:
    """Score a frame of summaries, and analyse the scores."""

    # Nothing but the frame may be kept here: pandas 2 caches accessors and pandas 3 does not.
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    score = _method(score_frame)
    baseline = _method(baseline)
    compare_scorers = _method(compare_scorers)
    summary = _method(summary)
    compare_systems = _method(compare_systems)
    correlate = _method(correlate)
    compare_pipelines = _method(compare_pipelines)
    bias = _method(bias)
    compare_to_ranges = _method(compare_to_ranges)
    calibrate = _method(calibrate)
    calibrate_chance = _method(calibrate_chance)
    anchors = _method(anchors)
    equate = _method(equate)
