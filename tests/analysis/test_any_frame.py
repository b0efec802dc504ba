"""What holds for every analysis, however the frame is laid out."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rouge_lab as rl

OF_SCORES = {
    "summary": lambda df, **kw: df.rouge.summary(**kw),
    "ranking": lambda df, **kw: df.rouge.compare_systems(resamples=500, **kw).ranking,
    "pairs": lambda df, **kw: df.rouge.compare_systems(resamples=500, **kw).pairs,
    "pooled": lambda df, **kw: df.rouge.correlate(score="rouge1_f", **kw),
    "system": lambda df, **kw: df.rouge.correlate(level="system", resamples=200, **kw),
    "document": lambda df, **kw: df.rouge.correlate(level="document", resamples=200, **kw),
    "calibrate": lambda df, **kw: df.rouge.calibrate(label="good", resamples=200, **kw).table,
    "equate": lambda df, **kw: df.rouge.equate(0.4, base="news", resamples=200, **kw),
}
OF_TEXTS = {
    "chance": lambda df: df.rouge.calibrate_chance(by="domain", pairs=150, resamples=100).table,
    "anchors": lambda df: pd.concat([(one := df.rouge.anchors(resamples=100)), one.systems]),
    "pipelines": lambda df: df.rouge.compare_pipelines(grid=["stem"], by="domain").table,
    "agreement": lambda df: df.rouge.compare_pipelines(grid=["stem"], score="rouge1_f").agreement,
    "moved": lambda df: df.rouge.compare_pipelines(grid=["stem"]).moved.drop(
        columns=["row", "position"]
    ),
    "bias": lambda df: df.rouge.score(metrics="rouge1").rouge.bias(by="domain").table,
}
LAYOUTS = {
    "shuffled": lambda df: df.sample(frac=1, random_state=0),
    "duplicate index": lambda df: df.set_axis([0] * len(df)),
    "keys in the index": lambda df: df.set_index(["domain", "system", "doc_id"]),
    "nullable": lambda df: df.convert_dtypes(),
    "arrow": lambda df: df.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda df: df.astype(object),
    "categorical": lambda df: df.astype(
        {"doc_id": "category", "system": "category"}
        | {"domain": pd.CategoricalDtype(["unused", *df["domain"].unique()[::-1]])}
    ),
    "from CSV": lambda df: pd.read_csv(io.StringIO(df.to_csv(index=False))),
}
each_analysis = pytest.mark.parametrize("analyse", OF_SCORES.values(), ids=OF_SCORES)


@each_analysis
def test_the_layout_changes_nothing(made, analyse):
    expected, before = analyse(made, by="domain"), made.copy()
    assert_frame_equal(made, before)
    for name, layout in LAYOUTS.items():
        assert_frame_equal(analyse(layout(made), by="domain"), expected, obj=name)


@pytest.mark.parametrize("analyse", OF_TEXTS.values(), ids=OF_TEXTS)
def test_the_layout_changes_nothing_where_texts_are_scored(sample, analyse):
    texts = sample[sample["domain"] == "news"]
    expected = analyse(texts)
    for name, layout in LAYOUTS.items():
        assert_frame_equal(analyse(layout(texts)), expected, obj=name)


@pytest.mark.parametrize("name", ["summary", "pooled", "calibrate", "equate"])
def test_rows_that_stand_alone_do_not_depend_on_their_order(made, name):
    rows = made.drop(columns="doc_id")
    found = OF_SCORES[name](rows, by="domain")
    assert_frame_equal(OF_SCORES[name](rows[::-1], by="domain"), found)
    assert found["note"].str.contains("each row counts as a document").all()


@each_analysis
def test_a_missing_domain_is_a_marked_group(made, analyse):
    found = analyse(made.assign(domain=made["domain"].where(lambda d: d == "news")), by="domain")
    assert set(found["domain"].fillna("none")) == {"news", "none"}
    if "a" not in found:
        assert found.loc[found["domain"].isna(), "note"].str.contains("no domain").all()


@each_analysis
@pytest.mark.parametrize("flaw", ["one row", "one document", "no scores", "constant"])
def test_a_group_that_cannot_be_analysed_says_why(made, analyse, flaw):
    odd = made[made["domain"] == "law"].assign(domain="odd")
    odd = {
        "one row": odd[:1],
        "one document": odd[:4],
        "no scores": odd.assign(rouge1_f=np.nan, rouge2_f=np.nan),
        "constant": odd.assign(rouge1_f=0.3, rouge2_f=0.3),
    }[flaw]
    found = analyse(pd.concat([made, odd]), by="domain")
    rows = found[found["domain"] == "odd"]
    assert len(rows) or (flaw == "one row" and "a" in found)
    assert (rows["reason" if "reason" in rows else "note"] != "").all()
    assert (
        found.loc[found["domain"] == "news"]
        .filter(regex="(?<!gain_)(low|high)")
        .notna()
        .all(axis=None)
    )


@each_analysis
def test_the_seed_decides_the_draws(made, analyse):
    # Up to 200 documents a jackknife leaves each out in turn, and draws nothing.
    many = pd.concat(
        made.assign(doc_id=made["doc_id"] + 30 * n, human=made["human"] * (1 + n)) for n in range(7)
    )
    first, again, other = (analyse(many, by="domain", seed=seed) for seed in (1, 1, 2))
    assert_frame_equal(first, again)
    assert not first.equals(other)


@each_analysis
def test_scores_made_with_other_settings_are_not_pooled(made, analyse):
    signatures = [rl.Scorer().signature, rl.Scorer(beta=2).signature]
    with pytest.raises(rl.RougeError, match=r"beta . against ."):
        analyse(made.assign(rouge_signature=signatures * 120), by="domain")
    with pytest.raises(rl.RougeError, match="no rouge_signature"):
        analyse(made.assign(rouge_signature=[signatures[0], None] * 120), by="domain")


@each_analysis
def test_languages_are_pooled_with_one_warning(made, analyse):
    pipelines = [rl.Pipeline.for_language(code, stem=True) for code in ("de", "en")]
    mixed = made.assign(rouge_signature=[rl.Scorer(one).signature for one in pipelines] * 120)
    with pytest.warns(rl.RougeWarning, match="de, en") as caught:
        found = analyse(mixed, by="domain")
    assert len(caught) == 1
    assert_frame_equal(found, analyse(made, by="domain"))


@each_analysis
def test_bad_input_names_the_cause(made, analyse):
    for frame, options, message in [
        (made[:0], {}, "no rows"),
        (made, {"by": "domian"}, "Did you mean 'domain'"),
        (made, {"doc_id": "article"}, "no column 'article'"),
        (made, {"confidence": 95}, "between 0 and 1"),
        (made, {"seed": None}, "whole number"),
        (made.drop(columns=["rouge1_f", "rouge2_f"]), {}, "Score it first"),
        (made.assign(rouge1_f="high"), {}, "'rouge1_f', row 0: 'high'"),
        (made.assign(rouge1_f=np.inf), {}, "finite"),
    ]:
        with pytest.raises(rl.RougeError, match=message):
            analyse(frame, **options)


def test_results_show_names_literally_and_survive_pickling(sample):
    name = "<script>$x$ & {{y}}</script>"
    texts = sample.query("domain == 'news'").replace({"system": {"picker": name}})
    texts = texts.assign(**{name: name})
    scored = texts.rouge.score()
    for result in (
        scored.rouge.compare_systems(by=name),
        scored.rouge.calibrate(label="human", cut=0.99, by=name),
        scored.rouge.bias(by=name),
        texts.rouge.calibrate_chance(by=name),
        texts.rouge.anchors(by=name),
        texts.rouge.compare_pipelines({name: {}, "stem": {"stem": True}}),
    ):
        assert name in repr(result)
        assert "<script>" not in result._repr_html_()
        assert "&lt;script&gt;$x$ &amp; {{y}}" in result._repr_html_()
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
