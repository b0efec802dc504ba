import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rouge_lab as rl


def long(**systems):
    wide = pd.DataFrame(systems).rename_axis("doc_id").reset_index()
    return wide.melt("doc_id", var_name="system", value_name="rouge1_f")


BASE = np.random.default_rng(0).uniform(0.2, 0.6, 40)
NOISE = np.random.default_rng(1).normal(0, 0.01, 40)


def test_pairing_finds_a_small_steady_lead():
    result = long(old=BASE, new=BASE + 0.02 + NOISE).rouge.compare_systems()
    pair = result.pairs.iloc[0]
    assert (pair["a"], pair["b"]) == ("new", "old")
    assert pair["low"] < pair["difference"] == pytest.approx(0.02 + NOISE.mean())
    assert 2 / 2**40 <= pair["p"] < 1e-10
    assert (pair["wins"], pair["losses"]) == ((NOISE > -0.02).sum(), (NOISE < -0.02).sum())
    assert pair["detectable"] == pytest.approx(2.87 * NOISE.std(ddof=1) / 40**0.5, rel=0.01)
    assert result.ranking[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 1], [2, 2]]
    assert result.ranking["low"][0] < result.ranking["high"][1]


def test_identical_systems_tie_despite_rounding():
    result = long(a=BASE, b=BASE * 3 / 3 + 1e-16, c=BASE - 0.1).rouge.compare_systems()
    pair = result.pairs.iloc[0]
    assert (pair["p"], pair["p_adjusted"], pair["ties"], pair["identical"]) == (1, 1, 40, True)
    assert result.ranking["rank"].tolist() == [1, 1, 3]
    assert result.ranking["rank_high"].tolist() == [2, 2, 3]
    assert "Identical scores on every shared document: 'a' and 'b'" in repr(result)


def test_unequal_documents_are_reported_and_pairs_use_the_shared_ones():
    easy_only = np.where(BASE > 0.4, BASE - 0.05, np.nan)
    with pytest.warns(rl.RougeWarning, match=f"of 40, 'picky' has {(BASE > 0.4).sum()}"):
        result = long(full=BASE, picky=easy_only).rouge.compare_systems()
    pair = result.pairs.iloc[0]
    assert (pair["a"], pair["difference"]) == ("full", pytest.approx(0.05))
    assert pair["documents"] == (BASE > 0.4).sum()
    assert result.ranking["mean"].tolist() == pytest.approx([BASE.mean(), BASE.mean() - 0.05])
    assert result.ranking["own_mean"].tolist() == pytest.approx(
        [BASE.mean(), np.nanmean(easy_only)]
    )
    assert result.plot(ax=Figure().add_subplot()).get_xlabel().startswith("Adjusted mean")


@pytest.mark.filterwarnings("ignore:The systems were not")
def test_a_test_overrules_the_adjusted_means():
    """a beats b where they meet, but b beats c by far more than a does, on other documents."""
    gap, noise = np.full(40, np.nan), NOISE / 5
    frame = long(
        a=np.concatenate([BASE + 0.02 + noise, BASE + noise, gap]),
        b=np.concatenate([BASE, gap, BASE + 0.3 + noise]),
        c=np.concatenate([gap, BASE, BASE]),
    )
    result = frame.rouge.compare_systems()
    assert result.ranking["system"].tolist() == ["a", "b", "c"]
    assert result.ranking["mean"][0] < result.ranking["mean"][1]
    assert (result.pairs.query("significant")["difference"] > 0).all()


@pytest.mark.filterwarnings("ignore:The systems were not")
def test_systems_that_beat_each_other_in_a_circle_tie():
    gap, ahead = np.full(40, np.nan), BASE + 0.1 + NOISE
    frame = long(
        a=np.concatenate([ahead, gap, BASE]),
        b=np.concatenate([BASE, ahead, gap]),
        c=np.concatenate([gap, BASE, ahead + 0.01]),
        d=np.tile(BASE - 0.1, 3),
    )
    assert frame.rouge.compare_systems().ranking["rank"].tolist() == [1, 1, 1, 4]


@pytest.mark.filterwarnings("ignore::rouge_lab.RougeWarning")
def test_the_easiest_bills_do_not_put_the_worse_system_first(bills):
    worse, better = "gpt-4o-mini/Faithful", "gpt-4o-mini/Objective"
    both = bills[bills["system"].isin([worse, better])].rouge.score()
    easiest = both.groupby("doc_id")["rouge1_f"].mean().nlargest(120).index
    uneven = both[(both["system"] == better) | both["doc_id"].isin(easiest)]
    result = uneven.rouge.compare_systems()
    assert result.ranking["system"].tolist() == [better, worse]
    assert result.ranking["own_mean"].idxmax() == 1
    assert result.pairs["significant"].item()
    truth = both.loc[both["system"] == worse, "rouge1_f"].mean()
    assert result.ranking["low"][1] < truth < result.ranking["high"][1]
    best = uneven.rouge.compare_pipelines(grid=["stem"], score="rouge1_f").ranking["best"]
    assert set(best) == {better}


def test_significance_does_not_depend_on_the_seed(news):
    found = [news.rouge.compare_systems(seed=seed, resamples=200).pairs for seed in range(3)]
    assert 0 < found[0]["significant"].sum() < len(found[0])
    assert all(pairs["p"].equals(found[0]["p"]) for pairs in found)


def test_systems_with_no_shared_document_are_not_tested():
    frame = long(a=[0.1, 0.2, None, None], b=[None, None, 0.5, 0.6])
    with pytest.warns(rl.RougeWarning, match="same documents"):
        pair = frame.rouge.compare_systems().pairs.iloc[0]
    assert pair[["difference", "p", "p_adjusted"]].isna().all()
    assert (pair["note"], pair["significant"]) == ("no shared document", False)


def test_several_rows_for_a_system_and_document_are_averaged():
    runs = pd.concat([long(a=BASE + shift, b=BASE + NOISE) for shift in (0, 0.02)])
    result = runs.rouge.compare_systems()
    expected = long(a=BASE + 0.01, b=BASE + NOISE).rouge.compare_systems()
    pd.testing.assert_frame_equal(result.pairs, expected.pairs)
    assert "averaged first" in repr(result)


def test_a_lead_on_one_metric_only_is_marked():
    frame = long(a=BASE + 0.1, b=BASE)
    for other, holds in ((frame["rouge1_f"], True), (1 - frame["rouge1_f"], False)):
        assert (
            frame.assign(rouge2_f=other).rouge.compare_systems().pairs["on_every_metric"][0]
            == holds
        )


def test_it_says_when_nothing_could_be_significant():
    assert "needs more documents" in repr(
        long(a=BASE[:4] + 0.3, b=BASE[:4]).rouge.compare_systems()
    )
    many = long(**{f"s{n}": BASE + n / 50 for n in range(5)})
    assert many.rouge.compare_systems(resamples=100).pairs["significant"].all()
    assert "needs more" not in repr(many.rouge.compare_systems())


def test_comparing_needs_two_systems_and_documents_to_pair():
    with pytest.raises(rl.RougeError, match="two or more systems"):
        long(a=BASE).rouge.compare_systems()
    with pytest.raises(rl.RougeError, match="Pass doc_id="):
        long(a=BASE, b=BASE).drop(columns="doc_id").rouge.compare_systems()
    with pytest.raises(rl.RougeError, match="Give one score"):
        long(a=BASE, b=BASE).assign(rouge2_f=0).rouge.compare_systems(
            score=["rouge1_f", "rouge2_f"]
        )


@pytest.mark.parametrize(
    ("a", "b", "note"),
    [
        ([0.9, 0.1], [0.2, 0.3], "no difference could be detected"),
        (BASE[:5] + NOISE[:5], BASE[:5], "no difference could be detected"),
        ([1, 0] * 3, [0, 1] * 3, "no difference could be detected"),
        (BASE, BASE, "identical"),
        (BASE + 0.1, BASE, "the same difference"),
    ],
)
def test_no_detectable_difference_is_claimed_without_grounds(a, b, note):
    result = long(a=a, b=b).rouge.compare_systems()
    assert np.isnan(result.pairs["detectable"].item())
    assert note in result.pairs["note"].item()
    assert "typically" not in repr(result)


def test_a_missing_domain_does_not_part_a_document(made):
    made["doc_id"] += 100 * (made["domain"] == "law")
    holed = made.assign(domain=made["domain"].mask(made.index % 7 == 0))
    pd.testing.assert_frame_equal(
        holed.rouge.compare_systems().pairs, made.rouge.compare_systems().pairs
    )
