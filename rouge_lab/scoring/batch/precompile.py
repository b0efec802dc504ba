"""A program that runs every kernel once, so that all of them are on disk. The usual come first."""

import os

import pandas as pd

from rouge_lab.core.kernels.underlining import underlined_tokens
from rouge_lab.scoring.baselines import baseline
from rouge_lab.scoring.frame import score_frame

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    text = "The cat sat. A dog barked at it."
    frame = pd.DataFrame({"prediction": [text], "reference": [text], "source": [text]})
    for metrics in (None, ["rouge3", "rougeLsum"], ["rougeW", "rougeS", "rougeSU4"]):
        score_frame(frame, metrics=metrics, compiled=True)
    score_frame(frame, metrics=["rougeLsum", "rougeW"], scorer="perl", compiled=True)
    baseline(frame, "oracle", compiled=True)
    underlined_tokens(text.split(), text.split())
