"""The quick version of tests/benchmarks/simulations.py, at the hardest size: 12 documents."""

import numpy as np
import pytest

from tests.benchmarks import simulations as studies

# An interval that spans everything always covers, and few trials cannot tell 95% from 100%. So the
# mean width is bounded too, at about 1.15 times what these seeds give.
WIDEST = {
    "rank": 6.6,  # of at most 7
    "pearson, pooled": 0.37,
    "spearman, pooled": 0.42,
    "kendall, pooled": 0.36,
    "pearson, document": 0.45,
    "spearman, document": 0.47,
    "kendall, document": 0.38,
    "pearson, system": 0.84,
    "spearman, system": 0.99,
    "kendall, system": 1.0,
    "change in agreement, pooled": 0.16,
    "change in agreement, system": 0.62,
    "order of systems": 0.82,
    "threshold": 0.16,
    "AUC": 0.24,
    "equated threshold": 0.12,
    "chance floor": 0.135,
    "chance anchor": 0.046,
    "gain, where the rule is right": 0.06,
    "gain, where the rule is too lax": 0.113,
}


@pytest.mark.parametrize(
    ("study", "trials", "least", "most"),
    [
        (studies.means, 600, 0.92, 0.98),
        (studies.differences, 2_000, 0.92, 0.98),
        (studies.false_positives, 300, 0.02, 0.06),
    ],
)
def test_error_rates(study, trials, least, most):
    shares = dict(study(trials, 12))
    assert shares
    assert {name: share for name, share in shares.items() if not least <= share <= most} == {}


@pytest.mark.parametrize(
    ("study", "trials", "documents"),
    [
        (studies.ranks, 30, 12),
        (studies.correlations, 300, 12),
        (studies.changes_in_agreement, 100, 12),
        (studies.orders, 100, 12),
        (studies.thresholds, 60, 12),
        (studies.equated, 100, 12),
        (studies.chance_floors, 100, 12),
        (studies.gains, 100, 60),  # it allows for refitting, which matters with more documents
    ],
)
def test_intervals_cover_the_truth_and_are_not_too_wide(monkeypatch, study, trials, documents):
    covered = studies.covered
    monkeypatch.setattr(studies, "covered", lambda low, high, truth: (low, high, truth))
    intervals = dict(study(trials, documents))
    assert intervals
    for name, (low, high, truth) in intervals.items():
        assert covered(low, high, truth) >= 0.9, name
        assert np.nanmean(np.subtract(high, low)) <= WIDEST[name], name


def test_shuffled_labels_are_unusable_but_true_ones_are_not():
    assert min(dict(studies.shuffled_labels(60, 12)).values()) >= 0.95
    samples = studies.draw(60, 12).groupby("trial")
    gates = [rows.rouge.calibrate(label="human", cut=0, resamples=100) for _, rows in samples]
    assert np.mean([gate.table["usable"].item() for gate in gates]) >= 0.8
