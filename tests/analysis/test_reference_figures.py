"""Figures that were measured on the real corpora with rouge-score, SciPy and scikit-learn."""

import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab.analysis import reference_ranges
from tests.benchmarks.reference_ranges import measure, three_domains
from tests.shared_data import read_corpus

pytestmark = pytest.mark.usefixtures("corpora")


@pytest.fixture(scope="module")
def domains():
    with pytest.warns(rl.RougeWarning, match="<n>"):
        return three_domains().rouge.score(scorer="rouge-score-stem", metrics="rouge1")


@pytest.mark.parametrize("without", [[], ["doc_id"]])
def test_the_mean_has_the_interval_of_documents_not_of_rows(news, without):
    row = news.drop(columns=without).rouge.summary(score="rouge1_f").iloc[0]
    assert row["mean"] == pytest.approx(0.434623, abs=1e-6)
    assert (row["low"], row["high"]) == pytest.approx((0.4175, 0.4525), abs=0.0015)


def test_bart_against_matchsumm_and_against_itself(news):
    result = news.rouge.compare_systems(score="rouge2_f")
    pairs = result.pairs.set_index(["a", "b"])
    row = pairs.loc["abs_bart", "ext_matchsumm"]
    assert len(pairs) == 300
    assert row["difference"] == pytest.approx(0.012165, abs=1e-6)
    assert (row["low"], row["high"]) == pytest.approx((-0.009, 0.034), abs=0.0015)
    assert row["p"] == pytest.approx(0.275, abs=0.015)
    assert pairs.index[pairs["identical"]].tolist() == [("abs_bart", "ext_bart")]


def test_system_level_correlation(news):
    found = news.rouge.correlate(level="system", score=["rouge2_recall", "rouge2_f"])
    assert found["pearson"].tolist() == pytest.approx([0.9661, 0.6491], abs=5e-5)


def test_youden_threshold_and_the_rule_of_thumb(news):
    row = news.rouge.calibrate(score="rouge1_recall", label="good").table.iloc[0]
    assert row["threshold"] == pytest.approx(0.4722, abs=5e-5)
    assert (row["low"], row["high"]) == pytest.approx((0.43, 0.54), abs=0.01)
    assert row["auc"] == pytest.approx(0.722485, abs=1e-6)
    assert row["balanced_accuracy"] == pytest.approx(0.663, abs=5e-4)
    assert 0.636 <= row["cv_balanced_accuracy"] <= 0.652
    assert (row["rule_pass_rate"], row["rule_balanced_accuracy"]) == pytest.approx(
        (0.34, 0.62), abs=5e-3
    )
    assert row["usable"]


def test_calibrating_f_does_not_claim_to_beat_the_rule(news):
    assert "not clearly better" in repr(news.rouge.calibrate(score="rouge1_f", label="good"))


@pytest.mark.filterwarnings("ignore:.*<n>")
def test_chance_floors(domains):
    table = domains.rouge.calibrate_chance(score="rouge1_f", by="domain", guarantee=None).table
    expected = {"news": 0.212, "legislation": 0.309, "debate": 0.313}
    assert table.set_index("domain")["threshold"].to_dict() == pytest.approx(expected, abs=0.006)


def test_equated_thresholds(domains):
    table = domains.rouge.equate(0.4, score="rouge1_f", by="domain", base="news")
    expected = {"news": 0.4, "legislation": 0.430, "debate": 0.562}
    assert table.set_index("domain")["threshold"].to_dict() == pytest.approx(expected, abs=0.001)


def test_german_agreement_is_the_same_plain_or_stemmed():
    german = read_corpus("multi_summeval/rows.jsonl").query("language == 'de'")
    result = german.rouge.compare_pipelines(
        grid=["stem"], language="de", human="coverage", score="rouge1_recall"
    )
    assert result.agreement["pearson"].tolist() == pytest.approx([0.89, 0.89], abs=0.01)


def test_the_shipped_ranges_are_what_the_script_measures():
    shipped = reference_ranges().query("settings == 'stem=True'").reset_index(drop=True)
    measured = measure("stem=True")
    # The signatures name library versions.
    pd.testing.assert_frame_equal(shipped.iloc[:, :-1], measured.iloc[:, :-1], atol=2e-3)
