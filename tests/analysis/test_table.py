"""The results table and the methods paragraph."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import rouge_lab as rl

AWKWARD = ["a_b 5% & $x$ #1", r"[1] \bad{} ~^ | <b>*x*</b> --"]
PAIRS = pd.DataFrame({"prediction": ["a cat", "a dog", "red"], "reference": "a red cat"})


@pytest.fixture
def scores():
    """Two domains, in each of which one system is close to the best and one far below."""
    random, parts = np.random.default_rng(0), []
    for area, means in (("news", (0.5, 0.499, 0.3)), ("law", (0.2, 0.4, 0.399))):
        difficulty = random.normal(0, 0.05, 30)
        for model, mean in zip("abc", means, strict=True):
            values = mean + difficulty + random.normal(0, 0.02, 30)
            items = [f"{area}{number}" for number in range(30)]
            parts.append(pd.DataFrame({"item": items, "rouge1_f": values, "rouge2_f": values / 2}))
            parts[-1] = parts[-1].assign(area=area, model=model)
    return pd.concat(parts, ignore_index=True)


def table_of(frame, **options):
    own = {"rows": "model", "columns": "area", "doc_id": "item", "resamples": 200}
    return frame.rouge.table(**own | options)


def bold(table):
    shown = table.cells.query("bold and score == 'rouge1_f'")
    return shown.groupby("area")["model"].agg("".join).to_dict()


def test_the_means_are_pandas_and_the_bold_follows_the_tests(scores):
    table = table_of(scores.sample(frac=1, random_state=0))
    means = scores.groupby(["model", "area"])["rouge2_f"].mean()
    for (model, area), mean in means.items():
        assert table.frame.loc[model, (area, "rouge2_f")] == pytest.approx(100 * mean)
    assert bold(table) == {"law": "bc", "news": "ab"}
    first = table.cells.query("area == 'news' and model == 'a'").iloc[0]
    assert f"**{first['mean']:.1f}** [{first.low:.1f}, {first.high:.1f}]" in table.to_markdown()
    assert table.to_latex().count(r"\textbf") == table._repr_html_().count("<b>") == 8


def test_a_small_steady_gap_is_not_bold_though_the_intervals_overlap(scores):
    best = scores.query("model == 'a' and area == 'news'")
    table = table_of(pd.concat([best, best.assign(model="b", rouge1_f=best["rouge1_f"] - 0.002)]))
    a, b = table.cells.query("score == 'rouge1_f'").itertuples()
    assert b.high > a.low
    assert bold(table) == {"news": "a"}


def test_skipping_hard_documents_wins_nothing(scores):
    best = scores.query("model == 'a' and area == 'news'")
    easy = best.nlargest(12, "rouge1_f").assign(model="b", rouge1_f=lambda f: f.rouge1_f - 0.01)
    assert easy["rouge1_f"].mean() > best["rouge1_f"].mean()
    with pytest.warns(rl.RougeWarning, match="same documents"):
        table = table_of(pd.concat([best, easy]), score="rouge1_f")
    assert bold(table) == {"news": "a"}
    assert table.cells["adjusted"].tolist() == [False, True]
    assert table.to_markdown().count("†") == 2


def test_what_cannot_be_tested_is_not_bold(scores):
    apart = table_of(scores, rows="area", columns="model")
    assert not apart.cells["bold"].any()
    assert "Bold" not in apart.caption
    stranger = scores.query("model == 'c'").assign(model="d", item=lambda f: "x" + f["item"])
    with pytest.warns(rl.RougeWarning, match="same documents"):
        table = table_of(pd.concat([scores, stranger]).query("area == 'news'"))
    assert bold(table) == {"news": "ab"}
    assert "Not tested, for want of shared documents: news · d." in table.caption
    assert "too few documents" in table_of(scores.groupby(["area", "model"]).head(4)).caption


def test_units_gaps_and_rows_without_a_score(scores):
    fractions = table_of(scores, percent=False, intervals=False, decimals=4)
    assert f"{fractions.frame.iloc[0, 0]:.4f}" in repr(fractions)
    assert "[" not in repr(fractions)
    scaled = scores.assign(rouge1_f=100 * scores["rouge1_f"], stars=3.0)
    mixed = table_of(scaled, score=["rouge1_f", "stars"]).frame["law"]
    assert mixed["rouge1_f"].to_numpy() == pytest.approx(100 * fractions.frame.iloc[:, 0])
    assert mixed["stars"].tolist() == [3, 3, 3]
    gaps = scores.query("model != 'c' or area == 'news'").copy()
    gaps.loc[gaps["item"] == "law0", ["rouge1_f", "rouge2_f"]] = np.nan
    table = table_of(gaps)
    assert table.frame.loc["c", "law"].isna().all()
    assert "29 to 30 documents" in table.caption
    assert "no score: 2 rows" in table.caption


def test_names_stay_text(scores):
    table = table_of(scores.replace({"a": AWKWARD[0], "b": AWKWARD[1], "law": AWKWARD[0]}))
    rendered = MarkdownIt().enable("table").render(table.to_markdown())
    for markup in (rendered, table._repr_html_()):
        cells = [html.unescape(cell) for cell in re.findall("<td[^>]*>([^<]*)</td>", markup)]
        assert set(AWKWARD) <= set(cells)
    latex = table.to_latex()
    assert latex.count(r"a\_b 5\% \& \$x\$ \#1") == 2
    assert r"{[}1{]} \textbackslash{}bad\{\} \textasciitilde{}\textasciicircum{}" in latex


def test_unlike_scores_and_wrong_options_are_refused(scores):
    unlike = [PAIRS.rouge.score(beta=beta).assign(system=f"s{beta}") for beta in (1, 2)]
    with pytest.warns(rl.RougeWarning), pytest.raises(rl.RougeError, match="different settings"):
        pd.concat(unlike).rouge.table()
    with pytest.raises(rl.RougeError, match="with rows="):
        scores.rouge.table(rows="modle")
    with pytest.raises(rl.RougeError, match="both rows= and columns="):
        table_of(scores, columns="model")


@pytest.mark.parametrize(
    ("scorer", "said", "unsaid"),
    [
        (rl.Scorer(), ["case folding and no stemming"], ["β", "reproducing", "sentences"]),
        (rl.Scorer(beta=2, distinct=True), ["β = 2", "distinct n-gram"], []),
        (rl.Scorer(metrics="rougeW", weight=2), ["ROUGE-W was", "weight of 2"], []),
        (rl.profiles.rouge_score(use_stemmer=True), ["rouge-score", "Porter"], ["no stemming"]),
        (rl.profiles.perl("-s -l 100 -p 0.3"), ["1.5.5", "SMART", "100", "α = 0.3"], ["Porter"]),
        (
            rl.Scorer(rl.Pipeline.for_language("de", lemmatize=True, compounds=True)),
            ["language de", "compound splitting", "lemmatization (de)"],
            ["stemming"],
        ),
        (rl.Scorer(rl.Pipeline().add(rl.text.Cistem())), ["Cistem()"], ["no stemming"]),
    ],
)
def test_the_methods_are_true_to_the_signature(scorer, said, unsaid):
    words, _, rest = PAIRS.rouge.score(scorer=scorer).rouge.methods().partition(" (signature: ")
    assert rest.startswith(f"{scorer.signature}).")
    assert f"rouge-lab {rl.__version__}" in words
    assert [phrase for phrase in said + unsaid if phrase in words] == said


def test_the_methods_count_the_references_that_were_scored():
    frame = PAIRS.assign(gold=[["a", "b"], ["a", "b", "c"], ["a", "c"]])
    assert "had one reference." in frame.rouge.score().rouge.methods()
    scored = frame.rouge.score(reference="gold", combine="mean", metrics="rougeSU4")
    assert "2 to 3 distinct references; their scores were averaged." in scored.rouge.methods()
    assert "a gap of up to 4" in scored.rouge.methods()
    assert "If an output had more" in scored.drop(columns="gold").rouge.methods()


def test_the_methods_count_what_was_left_out_and_each_way_of_scoring():
    frame = pd.DataFrame({"prediction": ["a", "", "a"], "reference": ["a", "a", None]})
    with pytest.warns(rl.RougeWarning):
        said = frame.rouge.score().rouge.methods(score="rouge2_recall")
    assert said.startswith("ROUGE-2 recall was computed")
    assert "cover 2 outputs. Left out for having no score: 1 row (missing reference: 1)." in said
    assert "score of 0: 1 empty output." in said
    both = pd.concat([PAIRS.rouge.score(), PAIRS[:2].rouge.score(stem=True)]).rouge.methods()
    assert re.findall(r"2 ways|For \d|no stemming|Snowball stemming", both) == [
        *("2 ways", "For 3", "no stemming", "For 2", "Snowball stemming")
    ]
