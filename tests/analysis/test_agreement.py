import numpy as np
import pytest

import rouge_lab as rl
from tests.benchmarks.simulations import CORRELATIONS


@pytest.mark.parametrize("name", CORRELATIONS)
def test_each_level_agrees_with_scipy(made, name):
    def measure(rows):
        return CORRELATIONS[name](rows["rouge1_f"], rows["human"]).statistic

    made["human"] = made["human"].round(1).mask(made.index % 11 == 0)
    rated = made.dropna()
    expected = {
        "pooled": measure(rated),
        "system": measure(rated.groupby("system")[["rouge1_f", "human"]].mean()),
        "document": np.mean([measure(rows) for _, rows in rated.groupby(["domain", "doc_id"])]),
    }
    for level, value in expected.items():
        row = made.rouge.correlate(level=level, score="rouge1_f").iloc[0]
        assert row[name] == pytest.approx(value, abs=1e-9)
        assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"]
        assert row["left_out"] == len(made) - len(rated)


def test_documents_without_variation_are_left_out_and_counted(made):
    made.loc[made["doc_id"] == 0, "human"] = 0.1
    row = made.rouge.correlate(level="document").iloc[0]
    assert row["n"] == 58
    assert "2 documents left out" in row["note"]


def test_each_score_keeps_the_rows_that_it_has(made):
    made.loc[:9, "rouge2_f"] = np.nan
    assert made.rouge.correlate()["n"].tolist() == [240, 230]


def test_two_systems_do_not_correlate_perfectly(made):
    row = made[made["system"] < "c"].rouge.correlate(level="system").iloc[0]
    assert np.isnan(row["pearson"])
    assert "only 2 systems" in row["note"]


def test_an_unknown_level_is_refused(made):
    with pytest.raises(rl.RougeError, match="Did you mean 'system'"):
        made.rouge.correlate(level="systems")


def test_rows_that_name_no_system_are_not_one_more_system(made):
    holed = made.assign(system=made["system"].mask(made.index % 7 == 0))
    row = holed.rouge.correlate(level="system", score="rouge1_f").iloc[0]
    means = holed.groupby("system")[["rouge1_f", "human"]].mean()
    assert row["pearson"] == pytest.approx(means.corr().iloc[0, 1])
    assert (row["n"], row["left_out"]) == (4, 35)
    assert "over different documents" in row["note"]
    assert "different" not in made.rouge.correlate(level="system")["note"][0]


def test_a_pooled_interval_does_not_depend_on_how_documents_are_named(made):
    numbers = made["doc_id"] + 30 * (made["domain"] == "law")
    one, other = (made.assign(doc_id=ids).rouge.correlate() for ids in (numbers, numbers * 7 % 61))
    ends = [f"{name}_{end}" for name in CORRELATIONS for end in ("low", "high")]
    assert one[ends].to_numpy() == pytest.approx(other[ends].to_numpy())
