"""``scored.rouge.plot``."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import pandas as pd

from rouge_lab.plot import scatter
from rouge_lab.plot.distribution import distribution

P = ParamSpec("P")
R = TypeVar("R")


class OnFrame:
    """The base of the accessors, whose methods are functions of a frame."""

    # Nothing but the frame may be kept here: pandas 2 caches accessors and pandas 3 does not.
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame


def method(
    function: Callable[Concatenate[pd.DataFrame, P], R],
) -> Callable[Concatenate[OnFrame, P], R]:
    """Make a method that hands the accessor's frame to a function."""

    @wraps(function)
    def bound(self: OnFrame, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return function(self._frame, *args, **kwargs)

    return bound


class Plots(OnFrame):
    """The plots of a scored frame. Calling it draws the distribution."""

    __call__ = distribution = method(distribution)
    precision_recall = method(scatter.precision_recall)
    length = method(scatter.length)
    human = method(scatter.human)
