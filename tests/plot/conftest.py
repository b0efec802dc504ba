import matplotlib
import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl


@pytest.fixture(scope="session")
def scored_sample():
    return rl.datasets.load("sample").rouge.score()


@pytest.fixture
def made_up():
    """Return a function that makes scores for some named groups."""

    def made_up(names, column="domain", rows=30):
        random = np.random.default_rng(0)
        frame = pd.DataFrame({column: np.repeat(np.array(names, dtype=object), rows)})
        frame["doc_id"] = np.tile(np.arange(rows), len(names))
        for measure in ("precision", "recall", "f"):
            frame[f"rouge1_{measure}"] = random.beta(4, 6, len(frame))
        frame["prediction_tokens"] = random.integers(0, 90, len(frame))
        frame["human"] = frame["rouge1_f"] + random.normal(0, 0.1, len(frame))
        return frame

    return made_up


@pytest.fixture
def pyplot(monkeypatch):
    """Draw without a screen, and check that nothing is shown and no setting changed."""
    matplotlib.use("agg")
    from matplotlib import pyplot

    monkeypatch.setattr(pyplot, "show", lambda *_, **__: pytest.fail("show() was called"))
    before = dict(matplotlib.rcParams)
    yield pyplot
    pyplot.close("all")
    assert dict(matplotlib.rcParams) == before
