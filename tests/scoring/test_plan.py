"""A frame remembers how it was scored, and follows its language column. Texts are model-written."""

import inspect
import json
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

import rouge_lab as rl
import rouge_lab.dask
from rouge_lab.cli.app import app

SAMPLE = rl.datasets.load("sample")
ENGLISH = SAMPLE[SAMPLE["domain"] == "news"].drop(columns=["doc_id", "language"])
OWN = ENGLISH.rename(columns={"prediction": "summary", "reference": "gold"})
NAMES = {"prediction": "summary", "reference": "gold"}
GERMAN = pd.DataFrame({"prediction": ["alte Häuser"], "reference": ["altes Haus"]})
F = ["rouge1_f", "rouge2_f", "rougeL_f"]


def shell(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--format", "json"])
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def signatures(scored):
    return scored["rouge_signature"].astype(str).tolist()


LATER_CALLS = {
    "score": lambda scored: scored.rouge.score(metrics="rougeLsum")[["rougeLsum_f"]],
    "summary": lambda scored: scored.rouge.summary(),
    "systems": lambda scored: scored.rouge.compare_systems().pairs,
    "correlate": lambda scored: scored.rouge.correlate(score="rouge1_f", level="document"),
    "bias": lambda scored: scored.rouge.bias(score="rouge1_f").table,
    "pipelines": lambda scored: scored.rouge.compare_pipelines(grid=["stopwords"]).moved,
    "scorers": lambda scored: scored.rouge.compare_scorers(["perl"]),
    "calibrate": lambda scored: scored.rouge.calibrate(label="human", cut=0.6).table,
    "chance": lambda scored: scored.rouge.calibrate_chance().table,
    "anchors": lambda scored: scored.rouge.anchors().table,
    "equate": lambda scored: scored.rouge.equate(0.4, by="system", base=scored["system"].iloc[0]),
    "oracle": lambda scored: scored.rouge.baseline("oracle").to_frame(),
    "explain": lambda scored: pd.DataFrame([repr(scored.rouge.explain(position=3))]),
}


@pytest.mark.filterwarnings("ignore:Nothing can be equated")
@pytest.mark.parametrize("call", LATER_CALLS.values(), ids=LATER_CALLS)
def test_own_column_names_and_view_types_change_no_later_result(call):
    expected = call(ENGLISH.rouge.score(stem=True))
    decoy = OWN.assign(prediction="other words", reference="more of them")
    assert_frame_equal(call(decoy.rouge.score(**NAMES, stem=True)), expected)
    views = {
        name: pd.arrays.ArrowExtensionArray(pa.array(ENGLISH[name].tolist(), pa.string_view()))
        for name in ("prediction", "reference", "source", "system", "domain")
    }
    found = call(ENGLISH.assign(**views).rouge.score(stem=True))
    assert_frame_equal(found, expected, check_dtype=False)


def test_the_usual_names_need_no_record():
    assert "rouge_columns" not in ENGLISH.rouge.score()
    scored = ENGLISH.rouge.score(reference="source")
    assert scored["rouge_columns"].dtype == "category"
    assert signatures(scored) == signatures(ENGLISH.rouge.score())
    assert scored.rouge.score(metrics="rouge1")["rouge1_f"].equals(scored["rouge1_f"])
    again = scored.rouge.score(prediction="prediction", reference="reference")
    assert_frame_equal(again, ENGLISH.rouge.score())


def test_a_lost_column_is_named_and_not_replaced():
    scored = ENGLISH.rouge.score(reference="source").drop(columns="source")
    with pytest.raises(rl.RougeError, match=r"no column 'source'.*reference="):
        scored.rouge.score()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "csv.gz"])
def test_the_names_survive_files(suffix, tmp_path):
    frame = OWN.rename(columns={"gold": "Gold Standard", "source": "Source"})
    scored = frame.rouge.score(prediction="summary", reference=["Gold Standard", "Source"])
    rl.write_table(scored, path := tmp_path / f"scored.{suffix}")
    np.testing.assert_array_equal(rl.read_table(path).rouge.score()[F], scored[F])
    assert shell("score", path)["scores"]["rouge1_f"] == pytest.approx(scored["rouge1_f"].mean())
    assert {row["documents"] for row in shell("compare", path, "--stem")["ranking"]} == {12}


def test_the_names_survive_pandas_own_files_and_a_merge(tmp_path):
    scored = OWN.set_axis([*range(OWN.shape[1])], axis=1).rouge.score(
        prediction=OWN.columns.get_loc("summary"), reference=OWN.columns.get_loc("gold")
    )
    scored.to_csv(tmp_path / "scored.csv")
    merged = pd.read_csv(tmp_path / "scored.csv").merge(pd.DataFrame({"run": ["a"]}), how="cross")
    np.testing.assert_allclose(merged.rouge.score()[F], scored[F])
    assert merged.iloc[:0].rouge.score().shape == (0, merged.shape[1])


def test_joined_runs_keep_each_its_own_columns():
    wide = OWN.assign(other=OWN["source"].str[:200])
    runs = [
        wide.rouge.score(**NAMES),
        wide.rouge.score(prediction="other", reference=["gold", "summary"]),
        ENGLISH.rouge.score(),
    ]
    joined = pd.concat(runs, ignore_index=True)
    again = joined.rouge.score()
    assert_frame_equal(again[F], joined[F])
    assert again["rouge_note"].isna().all()
    assert again["rouge_columns"].astype(str).equals(joined["rouge_columns"].astype(str))
    assert joined.rouge.explain(61).scores["rouge1"].f == joined.loc[61, "rouge1_f"]


def test_dask_remembers_too():
    scored = dd.from_pandas(OWN, npartitions=3).rouge.score(**NAMES, stem=True)
    expected = ENGLISH.rouge.score(stem=True, beta=2)
    again = scored.rouge.score(beta=2)
    assert_frame_equal(again.compute()[F], expected[F])
    assert_frame_equal(again.rouge.summary(), expected.rouge.summary())


@pytest.mark.parametrize(
    ("first", "then", "whole"),
    [
        ({"language": "de"}, {"stem": True}, {"language": "de", "stem": True}),
        ({"stem": True}, {"language": "de"}, {"language": "de", "stem": True}),
        ({"stem": True, "beta": 2}, {"stopwords": True}, {"stem": 1, "beta": 2, "stopwords": 1}),
        ({"stem": True}, {"stem": False}, {}),
        ({"language": "de", "stem": True}, {"stem": False}, {"language": "de"}),
        ({"metrics": "rougeW"}, {"distinct": True}, {"metrics": "rougeW", "distinct": True}),
        ({"stem": True, "beta": 2}, {"pipeline": rl.Pipeline()}, {"beta": 2}),
        ({"stem": True, "beta": 2}, {"scorer": rl.Scorer()}, {}),
        ({"scorer": "rouge-score-stem"}, {"stopwords": True}, {"stopwords": True}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*throws away")
def test_settings_hold_unless_overridden(first, then, whole):
    assert_frame_equal(GERMAN.rouge.score(**first).rouge.score(**then), GERMAN.rouge.score(**whole))


def test_own_steps_stay_when_an_option_is_added():
    own = rl.Pipeline(tokenizer=rl.text.Whitespace()).add(rl.text.StopWords("de", add=["alte"]))
    scored = GERMAN.rouge.score(pipeline=own).rouge.score(stem=True)
    expected = GERMAN.rouge.score(pipeline=own.add(rl.text.Snowball("de")))
    assert signatures(scored) == signatures(expected)
    assert signatures(scored.rouge.score(stem=False)) == [rl.Scorer(own).signature]


def test_a_grid_starts_from_the_frames_settings():
    result = GERMAN.rouge.score(language="de").rouge.compare_pipelines(grid=["stem"])
    assert result.table.query("score == 'rouge1_f'")["mean"].tolist() == [0, 1]


def test_the_shell_keeps_settings_and_can_turn_them_off(tmp_path):
    rl.write_table(GERMAN.rouge.score(language="de", stem=True), path := tmp_path / "scored.csv")
    assert shell("score", path, "--beta", 2)["scores"]["rouge1_f"] == 1
    assert shell("score", path, "--no-stem")["scores"]["rouge1_f"] == 0


MIXED = pd.DataFrame(
    {
        "language": ["es", "en-GB", "Turkish"],
        "prediction": ["los gatos de la casa", "the cats", "IRMAK"],
        "reference": ["gatos casa", "cats", "ırmak"],
    }
)


@pytest.mark.parametrize("option", ["stem", "stopwords", "lemmatize"])
def test_the_language_column_is_followed(option, tmp_path):
    expected = MIXED.rouge.score(language_column="language", **{option: True})
    assert_frame_equal(MIXED.rouge.score(**{option: True}), expected)
    assert_frame_equal(MIXED.rouge.score().rouge.score(**{option: True}), expected)
    rl.write_table(MIXED, path := tmp_path / "mixed.csv")
    printed = shell("score", path, f"--{option}", "--by", "language")
    assert printed["signature"].split("\n") == sorted(signatures(expected))
    assert printed["scores"]["rouge1_f"] == pytest.approx(expected["rouge1_f"].mean())


def test_a_language_that_changes_no_step_leaves_the_signature_alone():
    scored = MIXED.rouge.score()
    turkish = rl.Scorer(rl.Pipeline.for_language("tr")).signature
    assert signatures(scored) == [rl.Scorer().signature, rl.Scorer().signature, turkish]
    assert scored["rouge1_f"].iloc[2] == 1
    assert scored.rouge.summary(by="language")["n"].sum() == 27
    with pytest.warns(rl.RougeWarning, match=r"different languages \(tr, others\)"):
        scored.rouge.summary()


def test_a_named_language_or_pipeline_overrules_the_column():
    assert MIXED.rouge.score(language="en")["rouge1_f"].iloc[2] == 0
    assert MIXED.rouge.score(pipeline=rl.Pipeline())["rouge1_f"].iloc[2] == 0


@pytest.mark.parametrize("cells", [["python", "java", "c++"], [None] * 3, [1, 2, 3], [["en"]] * 3])
def test_a_column_of_no_languages_is_not_that_column(cells):
    expected = MIXED.drop(columns="language").rouge.score(stem=True)
    assert signatures(MIXED.assign(language=cells).rouge.score(stem=True)) == signatures(expected)


@pytest.mark.parametrize(
    ("cell", "cause"), [(None, "missing"), ("elvish", "Unknown language"), ("yo", "no stemmer")]
)
def test_a_row_whose_language_has_no_step_is_refused_not_taken_for_english(cell, cause):
    frame = MIXED.assign(language=["es", cell, "tr"])
    assert len(frame.rouge.score()) == 3
    with pytest.raises(rl.RougeError, match=f"'language', row 1: .*{cause}"):
        frame.rouge.score(stem=True)


def test_a_stream_does_not_take_a_batch_without_languages_for_english(tmp_path, monkeypatch):
    monkeypatch.setattr("rouge_lab.tables.reader.BATCH_ROWS", 1)
    rl.write_table(MIXED.assign(language=[None, "es", "es"]), path := tmp_path / "mixed.csv")
    done = CliRunner().invoke(app, ["score", str(path), "--stem"])
    assert (done.exit_code, "only some rows" in done.output) == (2, True)


@pytest.mark.parametrize(
    "respell",
    [
        lambda ids: None,
        lambda ids: ids.astype(str),
        lambda ids: ids.astype(float),
        lambda ids: ids.astype(float).astype(str),
        lambda ids: ids.map("{:03}".format),
        lambda ids: ids.map(" {}".format).where(ids % 2 == 0, ""),
    ],
)
def test_joined_runs_share_their_documents_however_the_ids_are_written(respell):
    scored = ENGLISH.assign(doc_id=pd.factorize(ENGLISH["reference"])[0]).rouge.score()
    first = scored["system"] < sorted(scored["system"].unique())[2]
    other = scored[~first].assign(doc_id=respell(scored.loc[~first, "doc_id"]))
    joined = pd.concat([scored[first], other])
    assert set(joined.rouge.summary()["documents"]) == {12}
    assert_frame_equal(joined.rouge.compare_systems().pairs, scored.rouge.compare_systems().pairs)


def test_without_ids_and_references_the_source_is_the_document():
    sample = rl.datasets.load("sample")
    backed = sample[["prediction", "source"]].rouge.support()
    assert backed.rouge.summary(score="support")["documents"].item() == sample["source"].nunique()


def test_ids_that_only_look_alike_stay_apart():
    frame = pd.DataFrame(
        {"doc_id": ["1.1", "1.10", "01", "1"], "rouge1_f": 0.5, "reference": "yes"}
    )
    assert frame.rouge.summary()["documents"].item() == 4


def test_a_group_written_as_number_and_as_text_is_one():
    frame = pd.DataFrame({"run": [7, "7", 10, "a"], "rouge1_f": 0.5})
    assert frame.rouge.summary(by="run")[["run", "n"]].to_numpy().tolist() == [
        [7, 2],
        [10, 1],
        ["a", 1],
    ]


@pytest.mark.parametrize(
    "store",
    [
        lambda ratings: ratings.astype("category"),
        lambda ratings: ratings.map(lambda rating: Decimal(str(rating))),
        lambda ratings: ratings.astype(str),
        lambda ratings: ratings.astype(str).astype("category"),
        lambda ratings: ratings.map(lambda r: Decimal(f"{r:.4f}")).astype(
            pd.ArrowDtype(pa.decimal128(6, 4))
        ),
    ],
)
def test_ratings_count_however_they_are_stored(store):
    scored = ENGLISH.assign(human=ENGLISH["human"].round(4)).rouge.score(metrics="rouge1")
    stored = scored.assign(human=store(scored["human"]))
    assert_frame_equal(stored.rouge.bias().table, scored.rouge.bias().table)
    found, expected = (one.rouge.compare_pipelines(grid=["stem"]) for one in (stored, scored))
    assert len(found.agreement) == 6
    assert_frame_equal(found.agreement, expected.agreement)


def test_ratings_with_a_slip_are_refused_and_texts_are_no_ratings():
    scored = ENGLISH.rouge.score(metrics="rouge1")
    assert "human" not in set(scored.assign(human="A text.").rouge.bias().table["score"])
    with pytest.raises(rl.RougeError, match="'good' is not a number"):
        scored.assign(human=["good", *["3"] * 59]).rouge.bias()


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("beta", [1, 2, 0.5])
def test_f_is_the_float_nearest_to_its_fraction(beta, compiled):
    sizes = [(h, p, r) for p in range(1, 14) for r in range(1, 14) for h in range(min(p, r) + 1)]
    frame = pd.DataFrame(
        {"prediction": "a " * h + "b " * (p - h), "reference": "a " * h + "c " * (r - h)}
        for h, p, r in sizes
    )
    square = Fraction(beta) ** 2
    exact = [float((1 + square) * h / (p + square * r)) for h, p, r in sizes]
    assert frame.rouge.score(beta=beta, compiled=compiled)["rougeL_f"].tolist() == exact
    pairs = frame.to_dict("records")
    assert [rl.score(**pair, beta=beta)["rouge1"].f for pair in pairs] == exact


@pytest.mark.parametrize("combine", ["best_f", "best_recall", "mean", "pooled"])
def test_the_order_of_references_changes_nothing(combine):
    references = ["a b", "a b c d x x x x", "a", "a b c y y"]
    found = {
        rl.score(prediction="a b c d", reference=order, combine=combine)["rouge1"]
        for order in permutations(references)
    }
    assert len(found) == 1
    if combine == "best_f":
        assert found == {(0.5, 1, 2 / 3)}


def test_pandas_and_the_gate_count_the_same_rows(realsumm):
    scores = realsumm.rouge.score(stem=True)["rouge1_f"]
    assert (scores == 0.4).sum() > 10
    assert (scores >= 0.4).sum() == (scores >= 0.4 - 1e-9).sum()


def test_a_float32_passes_its_own_threshold_everywhere(tmp_path):
    frame = pd.DataFrame({"rouge1_f": np.float32([0.7, 0.7]), "domain": ["a", "b"]})
    rl.write_table(frame, path := tmp_path / "scores.parquet")
    assert shell("check", path, "--score", "rouge1_f", "--threshold", 0.7)["passed"] == 2
    assert frame.rouge.equate(0.7, base="a")["pass_rate"].tolist() == [1, 1]


CALLS = "score explain baseline anchors calibrate_chance compare_pipelines".split()


@pytest.mark.parametrize(
    "function",
    [
        rl.score,
        rl.explain,
        rouge_lab.dask.DaskRougeAccessor.score,
        *(getattr(GERMAN.rouge, name) for name in CALLS),
    ],
)
def test_the_options_are_real_keywords(function):
    parameters = inspect.signature(function).parameters
    assert {"stem", "language", "metrics", "scorer", "max_tokens"} <= parameters.keys()
    assert all(one.kind is not one.VAR_KEYWORD for one in parameters.values())


@pytest.mark.parametrize("call", ["rl.score", "df.rouge.score", "df.rouge.calibrate_chance"])
def test_jupyter_completes_them(call, tmp_path):
    kernel = InteractiveShell(user_ns={"rl": rl, "df": GERMAN}, ipython_dir=str(tmp_path))
    with provisionalcompleter():
        offered = {one.text for one in kernel.Completer.completions(f"{call}(s", len(call) + 2)}
    assert {"stem=", "scorer="} <= offered
