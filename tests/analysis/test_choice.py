import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rouge_lab as rl


@pytest.fixture(scope="module")
def english(sample):
    return sample[sample["language"] == "en"]


@pytest.mark.parametrize("level", ["pooled", "document", "system"])
@pytest.mark.parametrize("method", ["pearson", "kendall"])
def test_the_candidates_have_the_correlations_of_correlate(english, level, method):
    found = english.rouge.choose_score(grid=["stem"], level=level, method=method, resamples=200)
    scored = english.rouge.score(stem=True)
    expected = scored.rouge.correlate(level=level, resamples=200).set_index("score")
    own = found.table.query("pipeline == 'stem'").set_index("score").loc[expected.index]
    assert own["correlation"].tolist() == pytest.approx(expected[method].tolist())
    assert own["low"].tolist() == pytest.approx(expected[f"{method}_low"].tolist())
    best = found.best.iloc[0]
    assert best["correlation"] == found.table["correlation"].max()
    length = scored.rouge.correlate(score="prediction_tokens", level=level, resamples=200)
    assert best["length_alone"] == pytest.approx(length[method].item())
    assert np.isnan(best["rater_agreement"])


def test_another_column_can_win_and_its_twin_is_tied(english):
    noise = np.random.default_rng(0).normal(0, 0.05, (2, len(english)))
    frame = english.assign(judge=english["human"] + noise[0], twin=english["human"] + noise[1])
    found = frame.rouge.choose_score(also=["judge", "twin"])
    assert set(found.table.query("tied")["score"]) == {"judge", "twin"}
    assert found.best["held_out"].item() == pytest.approx(
        found.best["correlation"].item(), abs=0.01
    )
    labels = found.plot(top=3, ax=Figure().add_subplot()).get_yticklabels()
    assert "length alone" in [label.get_text() for label in labels]
    with pytest.raises(rl.RougeError, match="is a rating"):
        frame.rouge.choose_score(also="human")


def test_choosing_among_many_finds_nothing_in_shuffled_ratings(realsumm):
    rows, random = realsumm[realsumm["doc_id"] < 30], np.random.default_rng(0)
    shuffled = {f"shuffled {n}": random.permutation(rows["human"]) for n in range(20)}
    noise = {f"noise {n}": random.random(len(rows)) for n in range(60)}
    options = {"human": list(shuffled), "grid": ["stem", "stopwords"], "also": list(noise)}
    found = rows.assign(**shuffled, **noise).rouge.choose_score(**options)
    assert found.best["correlation"].mean() > 0.07
    assert abs(found.best["held_out"].mean()) < 0.02
    assert found.table["tied"].mean() > 0.9


@pytest.mark.parametrize("form", ["lists", "csv", "parquet"])
def test_a_cell_may_list_each_raters_rating(english, tmp_path, form):
    each = english["human"].to_numpy()[:, None] + np.random.default_rng(0).normal(
        0, 0.2, (len(english), 3)
    )
    cells = [*each[:-2].tolist(), [each[-2, 0], None], []]
    frame = english.rouge.score().assign(human=cells)
    if form != "lists":
        rl.write_table(frame, path := tmp_path / f"t.{form}")
        frame = rl.read_table(path)
    means = frame.assign(human=[*each[:-2].mean(axis=1), each[-2, 0], np.nan])
    pd.testing.assert_frame_equal(
        frame.rouge.correlate(resamples=100), means.rouge.correlate(resamples=100)
    )
    gates = (one.rouge.calibrate(label="human", cut=0.6, resamples=100) for one in (frame, means))
    pd.testing.assert_frame_equal(*(gate.table for gate in gates))
    best = frame.rouge.choose_score().best.iloc[0]
    others = [
        np.corrcoef(each[:-2, n], np.delete(each[:-2], n, 1).mean(axis=1))[0, 1] for n in range(3)
    ]
    assert (best["rater_agreement"], best["left_out"]) == (pytest.approx(np.mean(others)), 1)


def test_a_constant_rating_chooses_nothing(english):
    best = english.assign(human=1).rouge.choose_score(by="domain").best
    assert best["score"].isna().all()
    assert best["note"].str.contains("constant").all()
