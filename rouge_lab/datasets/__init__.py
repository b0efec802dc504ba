"""The bundled sample, the public corpora, and reading and writing tables."""

import pandas as pd

from rouge_lab.datasets.sample import read_sample
from rouge_lab.errors import unknown

__all__ = ["load"]


def load(name: str) -> pd.DataFrame:
    """Return a data set as a frame with the standard columns."""
    if name != "sample":
        raise unknown("data set", name, ["sample"])
    return read_sample()
