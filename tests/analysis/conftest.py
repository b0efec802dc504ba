import numpy as np
import pytest

import rouge_lab as rl
from tests.benchmarks.simulations import draw


@pytest.fixture
def made():
    """Hand-made scores, unsigned: 2 domains x 30 documents x 4 systems, with ids that repeat."""
    frame = draw(2, 30, systems=4)
    return frame.assign(
        domain=np.array(["law", "news"])[frame["trial"]],
        doc_id=frame["doc_id"] % 30,
        system=np.array(list("abcd"))[frame["system"]],
        good=frame["human"] >= 0,
    ).drop(columns="trial")


@pytest.fixture(scope="session")
def sample():
    return rl.datasets.load("sample")


@pytest.fixture(scope="session")
def bills(corpora):
    return rl.datasets.load("billsum", path=corpora / "billsum", outputs=True)


@pytest.fixture(scope="session")
def news(realsumm):
    scored = realsumm.rouge.score(scorer="rouge-score-stem")
    return scored.assign(good=scored["human"] >= 0.5)
