"""The quick version of tests/benchmarks/simulations.py, at the hardest size: 12 documents."""

import pytest

from tests.benchmarks import simulations as studies


@pytest.mark.parametrize(
    ("study", "trials", "least", "most"),
    [
        (studies.means, 600, 0.92, 0.98),
        (studies.differences, 2_000, 0.92, 0.98),
        (studies.false_positives, 300, 0.02, 0.06),
        (studies.ranks, 30, 0.9, 1),
        (studies.correlations, 300, 0.9, 1),
        (studies.changes_in_agreement, 100, 0.9, 1),
        (studies.orders, 100, 0.9, 1),
        (studies.thresholds, 60, 0.9, 1),
        (studies.shuffled_labels, 60, 0.95, 1),
        (studies.equated, 100, 0.9, 1),
        (studies.chance_floors, 100, 0.9, 1),
    ],
)
def test_error_rates(study, trials, least, most):
    shares = dict(study(trials, 12))
    assert shares
    assert {name: share for name, share in shares.items() if not least <= share <= most} == {}


def test_the_gain_over_the_rule_allows_for_refitting_which_matters_with_more_documents():
    assert min(dict(studies.gains(100, 60)).values()) >= 0.9
