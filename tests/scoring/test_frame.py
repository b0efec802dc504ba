"""What `df.rouge.score` takes, gives and says."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import rouge_lab as rl

both_paths = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])


def pairs(predictions=("a b", "c d"), references=("a b", "c x"), **options):
    columns = {"prediction": list(predictions), "reference": list(references)}
    return pd.DataFrame(columns, dtype=object, **options)


def test_result_has_the_input_and_the_fixed_columns():
    frame = pairs(index=pd.Index(["x", "x"], name="id")).assign(extra=[1, 2])
    frame.attrs["mine"] = True
    before = frame.copy()
    scored = frame.rouge.score(metrics="rouge1")
    added = [
        "rouge1_precision",
        "rouge1_recall",
        "rouge1_f",
        "prediction_tokens",
        "reference_tokens",
    ]
    assert list(scored) == [*frame, *added, "rouge_note", "rouge_signature"]
    assert list(scored.select_dtypes("category")) == ["rouge_note", "rouge_signature"]
    assert scored["rouge_note"].isna().all()
    assert scored.attrs == {"mine": True}
    pd.testing.assert_frame_equal(scored[list(frame)], before)
    scored.iloc[0, [0, 2, 3]] = "changed", 9, 0.5
    pd.testing.assert_frame_equal(frame, before)


def test_multi_level_index_and_columns():
    frame = pairs(index=pd.MultiIndex.from_tuples([(1, "a"), (1, "a")]))
    assert frame.rouge.score().index.equals(frame.index)
    frame.columns = pd.MultiIndex.from_tuples([("text", "p"), ("text", "r")])
    columns = {"prediction": ("text", "p"), "reference": ("text", "r")}
    scored = frame.rouge.score(**columns).rouge.score(metrics="rouge1", stem=True, **columns)
    assert scored["rouge1_f"].tolist() == [1, 0.5]
    assert "rouge2_f" not in scored


@both_paths
def test_empty_frame(compiled):
    scored = pairs().iloc[:0].rouge.score(compiled=compiled)
    assert list(scored) == list(pairs().rouge.score())
    assert scored.empty
    assert scored["rouge1_f"].dtype == float
    assert list(scored.rouge.score()) == list(scored)


def chunked(values):
    array = pa.chunked_array([["unused", values[0]], [], [*values[1:], "unused"]], pa.string())
    return pd.arrays.ArrowExtensionArray(array)[1:-1]


@both_paths
@pytest.mark.parametrize(
    "make",
    [
        chunked,
        pd.Categorical,
        lambda values: np.array(values, object),
        lambda values: pd.array(values, "string[python]"),
        lambda values: pd.array(["unused", *values], "string[pyarrow]")[1:],
        lambda values: pd.array(values, pd.ArrowDtype(pa.large_string())),
        lambda values: pd.arrays.ArrowExtensionArray(pa.array(values, pa.string_view())),
        lambda values: pd.arrays.ArrowExtensionArray(pa.array(values).dictionary_encode()),
    ],
)
def test_kinds_of_text_column(make, compiled):
    frame = pd.DataFrame(
        {"prediction": make(["é b", None, "c\0d"]), "reference": make(["é", "x", "c d"])}
    )
    with pytest.warns(rl.RougeWarning, match="missing prediction"):
        assert frame.rouge.score(compiled=compiled)["rouge1_precision"].tolist() == [0.5, 0, 1]


@both_paths
@pytest.mark.parametrize("tokenizer", [rl.text.Words(), rl.text.Whitespace()])
def test_lone_surrogates_and_nul(tokenizer, compiled):
    frame = pairs(["a \ud800 b\0 \udfffc"], ["a \ud800 b\0 \udfffc"])
    scored = frame.rouge.score(pipeline=rl.Pipeline(tokenizer=tokenizer), compiled=compiled)
    assert scored["rouge2_f"].item() == 1


@pytest.mark.parametrize("make", [list, tuple, np.array, pd.Series, set])
def test_kinds_of_reference_cell(make):
    cells = np.empty(2, object)
    cells[:] = [None, "c d"]
    cells[0] = make(["x", "a b", "y z w"])
    scored = pairs().assign(reference=cells).rouge.score()
    assert scored["rouge1_f"].tolist() == [1, 1]
    assert scored["reference_tokens"].tolist() == [2, 2]


def test_arrow_lists_and_several_columns():
    lists = pd.array([["x"], ["c d", "y"]], pd.ArrowDtype(pa.list_(pa.string())))
    scored = (
        pairs(references=["a b", None])
        .assign(more=lists)
        .rouge.score(reference=["reference", "more"])
    )
    assert scored["rouge1_f"].tolist() == [1, 1]
    assert scored["rouge_note"].iloc[1] == "some references skipped"


@both_paths
def test_missing_text(compiled):
    frame = pairs(
        [None, "", "?!", "a", "a", np.nan, "a", "a"], ["a", "a", "a", pd.NA, " .", "", [], "a"]
    )
    with pytest.warns(rl.RougeWarning) as caught:
        scored = frame.rouge.score(compiled=compiled)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert "2 rows (first: row 3) have a missing reference" in str(caught[0].message)
    np.testing.assert_array_equal(scored["rouge1_f"], [0, 0, 0, *[np.nan] * 4, 1])
    assert scored["rouge_note"].tolist()[:-1] == [
        *["missing prediction", "empty prediction", "empty prediction"],
        *["missing reference", "empty reference", "missing prediction; empty reference"],
        "missing reference",
    ]


def test_columns_with_nothing_in_them():
    with pytest.warns(rl.RougeWarning):
        assert pairs().assign(prediction=np.nan).rouge.score()["rouge1_f"].tolist() == [0, 0]
    with pytest.warns(rl.RougeWarning, match="This pair has a missing reference"):
        scores = rl.score(prediction="a", reference=None)
    assert np.isnan(scores["rouge1"]).all()
    assert scores.note == "missing reference"


def test_scoring_again_replaces_scores_and_keeps_the_settings():
    scored = pairs(["cats"], ["cat"]).rouge.score(stem=True, metrics=["rouge1", "rougeSU4"])
    pd.testing.assert_frame_equal(scored.rouge.score(), scored)
    again = scored.rouge.score(metrics="rougeL")
    assert list(again.filter(regex="_f$")) == ["rougeL_f"]
    assert again["rougeL_f"].item() == 1
    assert scored.rouge.score(stem=False)["rouge1_f"].item() == 0


def test_a_users_column_of_the_same_name_is_not_replaced_in_silence():
    with pytest.warns(rl.RougeWarning, match="rename it"):
        pairs().assign(prediction_tokens=[17, 23]).rouge.score()


@both_paths
def test_language_column(compiled):
    frame = pairs(["Häuser", "houses", "IRMAK", "Katzen"], ["Haus", "house", "ırmak", "Katze"])
    frame["language"] = ["de", "english", "tr", "de-AT"]
    scored = frame.rouge.score(language_column="language", stem=True, compiled=compiled)
    assert scored["rouge1_f"].tolist() == [1, 1, 1, 1]
    assert scored["rouge_signature"].str.extract(r"language:(\w+)")[0].tolist() == [
        "de",
        "en",
        "tr",
        "de",
    ]
    pd.testing.assert_frame_equal(scored.rouge.score(), scored)


def test_language_column_never_falls_back():
    frame = pairs().assign(language=["en", "yo"])
    with pytest.raises(rl.RougeError, match=r"row 1.*skip_missing"):
        frame.rouge.score(language_column="language", stem=True)
    scored = frame.rouge.score(language_column="language", stem=True, skip_missing=True)
    assert scored["rouge_signature"].str.contains("skip_missing").all()
    with pytest.raises(rl.RougeError, match="'language' is empty in row 1"):
        frame.assign(language=["en", None]).rouge.score(language_column="language")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"prediction": "predictions"},
            "Did you mean 'prediction'.*columns are: 'prediction', 'ref",
        ),
        ({"reference": []}, "at least one"),
        ({"reference": pd.Series(["a"])}, "name of a column"),
        ({"metrics": ["rouge-l"]}, "Did you mean 'rougeL'"),
        ({"metrics": ["rougelsum"]}, "Did you mean 'rougeLsum'"),
        ({"metrics": ["rouge2_f"]}, "Did you mean 'rouge2'"),
        ({"metrics": ["rouge0"]}, "Unknown metric"),
        ({"metrics": []}, "at least one"),
        ({"stemm": True}, "Did you mean 'stem'"),
        ({"use_stemmer": True}, "Did you mean 'stem'"),
        ({"stem": "no"}, "True or False"),
        ({"scorer": "rouge_score"}, "Did you mean 'rouge-score'"),
        ({"scorer": "perl", "stem": True}, "contradict"),
        ({"scorer": "perl", "beta": 2}, "contradict"),
        ({"scorer": rl.Pipeline()}, "Pass it as pipeline="),
        ({"pipeline": rl.Pipeline(), "language": "de"}, "contradict"),
        ({"language": "de", "language_column": "reference"}, "contradict"),
        ({"compounds": True}, "needs a language"),
        ({"beta": -1}, "beta"),
        ({"weight": 0.5}, "weight"),
        ({"combine": "best"}, "best_f"),
        ({"threads": 0}, "threads"),
        ({"max_tokens": 1.5}, "max_tokens"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(rl.RougeError, match=message):
        pairs().rouge.score(**options)


@pytest.mark.parametrize("cell", [7, 1.5, True, b"x", {"a": "b"}, ["a", 7], [["a"]]])
@pytest.mark.parametrize("column", ["prediction", "reference"])
def test_a_cell_that_is_not_text_is_named(column, cell):
    frame = pairs(index=["first", "second"], **{f"{column}s": ["a", cell]})
    with pytest.raises(rl.RougeError, match=f"Column '{column}', row 'second'.*not text"):
        frame.rouge.score()
    with pytest.raises(rl.RougeError, match=f"The {column} holds"):
        rl.score(**{"prediction": "a", "reference": "a", column: cell})


def test_two_columns_of_one_name():
    with pytest.raises(rl.RougeError, match="2 columns are named"):
        pairs()[["prediction", "prediction", "reference"]].rouge.score()


def only_ascii(text):
    return text.encode("ascii", "ignore").decode()


def test_a_normalizer_that_removes_a_passage_draws_no_warning():
    first_word = rl.text.step(lambda text: text.split()[0], name="first-word")
    pipeline = rl.Pipeline(normalizers=[first_word])
    scored = pairs(["кошка спит", "cats déjà vu"], ["кошка", "cats"]).rouge.score(pipeline=pipeline)
    assert scored["rouge1_f"].tolist() == [1, 1]


ADVICE = [
    ("one <n> two", {"pipeline": rl.Pipeline(normalizers=[])}, "DropDebris"),
    (r"one.\nTwo", {}, "clean=True"),
    (r"one.\nTwo", {"scorer": "perl"}, r"str\.replace"),
    ("one two </t>", {"scorer": "rouge-score"}, r"str\.replace"),
    ("кошка спит 5", {"scorer": "rouge-score"}, "throws away 100%"),
    ("cats " * 500 + "кошка " * 500, {"scorer": "perl"}, "tokenizer .* throws away"),
    ("кошка cats", {"pipeline": rl.Pipeline(normalizers=[only_ascii])}, "only_ascii.* away 56%"),
    ("кошка спит", {"stem": True}, "language="),
    ("['one', 'two']", {}, "printed list"),
]


@both_paths
@pytest.mark.parametrize(("text", "options", "message"), ADVICE)
def test_one_odd_row_among_many_draws_one_warning(text, options, message, compiled):
    frame = pairs(["plain words"] * 302, [*["so “plain”, x < y"] * 300, text, text])
    with pytest.warns(rl.RougeWarning, match=f"In row 300.*{message}") as caught:
        frame.rouge.score(compiled=compiled, **options)
    assert len(caught) == 1


@pytest.mark.parametrize(("text", "options", "message"), ADVICE)
def test_a_single_pair_draws_the_same_warning(text, options, message):
    with pytest.warns(rl.RougeWarning, match=message) as caught:
        rl.score(prediction=text, reference=text, **options)
    assert len(caught) == 1


@pytest.mark.parametrize("step", [rl.text.DropDebris(), rl.text.SentenceMarkers()])
def test_the_suggested_fix_ends_the_marker_warning(step):
    pipeline = rl.Pipeline(normalizers=[step])
    assert pairs(["a <n> b"], ["a b"]).rouge.score(pipeline=pipeline)["rouge2_f"].item() == 1


@both_paths
def test_a_filter_runs_once_per_distinct_token(compiled):
    seen = []
    record = rl.text.step(lambda token: seen.append(token) or token, name="record")
    pipeline = rl.Pipeline(filters=[rl.text.CaseFold(), record])
    rl.datasets.load("sample").rouge.score(pipeline=pipeline, compiled=compiled)
    assert len(seen) == len(set(seen)) > 1000


@pytest.mark.parametrize(
    "call",
    [
        lambda frame: frame.rouge.score(),
        lambda frame: frame.rouge.support(),
        lambda frame: rl.Calibration.from_rules("rouge1_f >= 0.4").apply(frame),
    ],
)
def test_a_result_has_its_own_copy_of_nested_attrs(call):
    frame = rl.datasets.load("sample").head(4).rouge.score()
    frame.attrs = {"run": {"seeds": [1]}}
    call(frame).attrs["run"]["seeds"].append(2)
    assert frame.attrs == {"run": {"seeds": [1]}}
