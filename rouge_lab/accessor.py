"""``df.rouge``: each method hands the frame to the function that does the work."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import pandas as pd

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
