import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau

import rouge_lab as rl


@pytest.fixture(scope="module")
def english(sample):
    return sample[sample["language"] == "en"]


def test_the_changes_are_those_of_scoring_each_way(english):
    ways = {"plain": rl.Pipeline(), "stop": {"stopwords": True}, "google": "rouge-score-stem"}
    result = english.rouge.compare_pipelines(ways, score="rouge2_recall", by="domain")
    news = english[english["domain"] == "news"]
    options = [{}, {"stopwords": True}, {"scorer": "rouge-score-stem"}]
    scores = [news.rouge.score(**each)["rouge2_recall"] for each in options]
    table, ranking, agreement = (
        frame[frame["domain"] == "news"]
        for frame in (result.table, result.ranking, result.agreement)
    )
    assert table["pipeline"].tolist() == list(ways)
    assert table["mean"].tolist() == pytest.approx([own.mean() for own in scores])
    assert table["difference"].tolist() == pytest.approx(
        [(own - scores[0]).mean() for own in scores]
    )
    paired = news.assign(change=scores[1] - scores[0]).rouge.summary(score="change")
    assert table.iloc[1][["low", "high"]].tolist() == pytest.approx(
        paired.loc[0, ["low", "high"]].tolist()
    )
    means = [own.groupby(news["system"]).mean() for own in scores]
    assert ranking["kendall"].tolist() == pytest.approx(
        [kendalltau(m, means[0]).statistic for m in means]
    )
    assert ranking["best"].tolist() == [own.idxmax() for own in means]
    pearson = np.array([own.corr(news["human"]) for own in scores])
    assert agreement["difference"].tolist() == pytest.approx(pearson - pearson[0])
    assert (agreement["low"] <= agreement["difference"]).all()


def test_a_grid_names_every_combination(sample):
    german = sample[sample["language"] == "de"]
    result = german.rouge.compare_pipelines(
        grid={"stem": [False, True], "beta": [1, 2]}, language="de"
    )
    assert list(result.signatures) == ["beta=1", "beta=2", "stem+beta=1", "stem+beta=2"]
    assert len(result.table) == 4 * 9


def test_each_row_can_have_its_own_language(sample):
    options = {"language_column": "language", "by": "language", "score": "rouge1_f"}
    result = sample.rouge.compare_pipelines(grid=["stem"], **options)
    expected = sample.query("language == 'de'").rouge.score(language="de", stem=True)
    assert result.table["mean"][1] == pytest.approx(expected["rouge1_f"].mean())
    assert len(result.moved) == 10


def test_the_rows_that_moved_most_name_their_words():
    frame = pd.DataFrame(
        {
            "prediction": ["red hens", "the dogs of war", "foxes running", "same"],
            "reference": ["red hen pecks grain", "the cat", "running fox", "same"],
        },
        index=list("wxyz"),
    )
    moved = frame.rouge.compare_pipelines(grid=["stem"], top=1).moved
    assert moved[["row", "before", "after", "gained"]].to_numpy().tolist() == [
        ["y", 0.5, 1, "foxes, fox"]
    ]
    moved = frame[:3].rouge.compare_pipelines(grid=["stopwords"]).moved
    assert moved[["row", "lost", "removed"]].to_numpy().tolist() == [["x", "the", "of"]]


def test_splitting_and_joining_name_their_words():
    frame = pd.DataFrame(
        {"prediction": ["Die Bundesregierung tagt im Rathaus"], "reference": ["Die Regierung tagt"]}
    )
    ways = {"plain": {}, "split": {"compounds": True}}
    (row,) = frame.rouge.compare_pipelines(ways, language="de").moved.itertuples()
    assert row.gained == "bundesregierung, regierung"
    assert row.split.startswith("bundesregierung (bund + regierung)")
    backwards = dict(reversed(ways.items()))
    (row,) = frame.rouge.compare_pipelines(backwards, language="de").moved.itertuples()
    assert row.lost == "bundesregierung, regierung"
    assert row.joined.startswith("bundesregierung (bund + regierung)")


@pytest.mark.parametrize("score", ["rouge1_f", "rouge2_f", "rougeL_f"])
@pytest.mark.parametrize("option", ["compounds", "stem", "stopwords", "numbers"])
def test_every_row_that_moves_names_a_word(sample, option, score):
    german = sample.query("language == 'de'").head(30)
    options = {"grid": [option], "score": score, "language": "de", "top": 30}
    result = german.rouge.compare_pipelines(**options)
    assert len(result.moved) == round(30 * result.table["changed"].iloc[1])
    words = result.moved[["gained", "lost", "removed", "added", "split", "joined"]]
    assert words.ne("").any(axis=1).all()


def test_no_list_of_words_is_cut_and_a_change_without_words_says_so():
    nouns = "cat dog hen pig cow owl ant bee rat bat eel elk".split()
    frame = pd.DataFrame({"prediction": ["s ".join(nouns) + "s"], "reference": [" ".join(nouns)]})
    (gained,) = frame.rouge.compare_pipelines(grid=["stem"]).moved["gained"]
    assert set(gained.split(", ")) == {*nouns, *(f"{noun}s" for noun in nouns)}
    frame = pd.DataFrame({"prediction": ["red fox"], "reference": ["a red fox"]})
    (note,) = frame.rouge.compare_pipelines(grid={"beta": [1, 2]}).moved["note"]
    assert "counted in another way" in note


def test_a_row_that_one_pipeline_cannot_score_is_left_out_of_all():
    frame = pd.DataFrame({"prediction": ["the", "red fox"], "reference": ["the", "red hen"]})
    with pytest.warns(rl.RougeWarning):
        result = frame.rouge.compare_pipelines(grid=["stopwords"], score="rouge1_f")
    assert result.table[["mean", "difference", "left_out"]].to_numpy().tolist() == [[0.5, 0, 1]] * 2
    assert result.ranking.empty
    assert result.agreement.empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give either"),
        ({"pipelines": [rl.Pipeline()] * 2}, "dict of names"),
        ({"pipelines": {"one": {}}}, "two or more"),
        ({"pipelines": {"one": {}, "two": 2}}, "'two' must be"),
        ({"grid": ["stem"], "stem": True}, "set both"),
        ({"grid": {"stem": True}}, "list of values"),
        ({"grid": ["stems"]}, "Did you mean 'stem'"),
        ({"grid": ["stem"], "human": "stars"}, "no column 'stars'"),
    ],
)
def test_bad_options(english, options, message):
    with pytest.raises(rl.RougeError, match=message):
        english.rouge.compare_pipelines(**options)
