import os

import pytest
from hypothesis import HealthCheck, settings

from tests.shared_data import CORPORA, SHARED, read_corpus

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Return a function that skips the test when something is absent, or fails it in CI."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("ROUGE_LAB_NO_SKIPS") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(require):
    require(CORPORA.is_dir(), "needs the real corpora in ../shared, or in $ROUGE_LAB_SHARED")
    return SHARED


@pytest.fixture(scope="session")
def corpora(shared):
    return CORPORA


@pytest.fixture(scope="session")
def realsumm(corpora):
    return read_corpus("realsumm/rows.jsonl")
