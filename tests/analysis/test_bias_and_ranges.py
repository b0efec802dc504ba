import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import rouge_lab as rl
from rouge_lab.analysis import reference_ranges


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a b c d e", [5, 1, 5, 0, 0]),
        ("a b x a b c x e", [5, 4 / 5, (9 + 1) / 5, 1 / 5, 2 / 4]),
        (["a b", "c d e"], [5, 1, (4 + 9) / 5, 0, 1 / 4]),
        ("x", [5, 0, 0, 1, 1]),
        (None, [5, *[np.nan] * 4]),
    ],
)
def test_copying_is_measured_by_the_longest_runs(source, expected):
    frame = pd.DataFrame({"prediction": "A b c d e", "reference": "a", "context": [source]})
    features = frame.rouge.score().rouge.bias(source="context").features
    assert features.iloc[0].tolist() == pytest.approx(expected, nan_ok=True)


def test_copying_is_judged_on_the_tokens_that_were_scored():
    frame = pd.DataFrame({"prediction": ["dogs"], "reference": "dog", "source": "dog"})
    found = [
        frame.rouge.score(stem=on).rouge.bias().features["coverage"][0] for on in (False, True)
    ]
    assert found == [0, 1]


def test_bias_measures_the_ratings_unasked_if_there_are_any(sample):
    scored = sample.rouge.score()
    frames = scored, scored.drop(columns="human"), scored.assign(human="a person's summary")
    measured = [set(frame.rouge.bias(score="rouge1_f").table["score"]) for frame in frames]
    assert measured == [{"rouge1_f", "human"}, {"rouge1_f"}, {"rouge1_f"}]


def test_bias_is_the_rank_correlation_with_each_feature(sample):
    scored = sample.rouge.score()
    result = scored.rouge.bias(score="rouge1_recall", human="human")
    assert len(result.table) == 10
    for row in result.table.itertuples():
        expected = spearmanr(scored[row.score], result.features[row.feature]).statistic
        assert row.low < row.spearman == pytest.approx(expected)
    assert result.features["length"].tolist() == scored["prediction_tokens"].tolist()
    assert scored.drop(columns="source").rouge.bias().table["feature"].unique() == ["length"]


@pytest.mark.parametrize(
    ("options", "settings"),
    [({}, "default"), ({"language": "en"}, "default"), ({"stem": True}, "stem=True")],
)
def test_a_score_is_placed_in_the_range_measured_with_its_settings(sample, options, settings):
    ranges = reference_ranges().set_index(["settings", "domain", "score"])
    theirs = ranges.loc[settings, "legislation", "rouge1_f"]
    scored = sample[:3].rouge.score(**options).assign(rouge1_f=[0, theirs["p25"], 1])
    row = scored.rouge.compare_to_ranges(against="legislation", score="rouge1_f").iloc[0]
    assert (row["percentile"], row["their_median"]) == (0.25, theirs["p50"])


def test_scores_that_have_no_range_are_refused(sample):
    for scoring, options, message in [
        ({"stopwords": True}, {}, "No range was measured"),
        ({"metrics": "rouge3"}, {}, "rouge3_precision"),
        ({}, {"against": "law"}, "'legislation'"),
    ]:
        with pytest.raises(rl.RougeError, match=message):
            sample[:3].rouge.score(**scoring).rouge.compare_to_ranges(**options)


def test_scores_in_percent_are_not_placed_among_fractions():
    with pytest.raises(rl.RougeError, match="Divide by 100"):
        pd.DataFrame({"rouge1_f": [41.2, 38.0]}).rouge.compare_to_ranges()
