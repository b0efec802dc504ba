import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl

pytestmark = pytest.mark.usefixtures("pyplot")


def rows(ax):
    """Return each named row's markers and interval, from the top down."""
    assert ax.yaxis_inverted()
    found = []
    for place, label in zip(ax.get_yticks(), ax.get_yticklabels(), strict=True):
        here = [line for line in ax.lines if line.get_zorder() and set(line.get_ydata()) == {place}]
        marks = [x for line in here if line.get_marker() != "None" for x in line.get_xdata()]
        ends = [x for line in here if line.get_marker() == "None" for x in line.get_xdata()]
        if marks:
            found.append([label.get_text(), *marks, *ends])
    return found


def cells(ax, marker):
    return {(y, x) for one in ax.lines if one.get_marker() == marker for x, y in one.get_xydata()}


def test_the_ranking_shows_each_mean_and_interval(made_up, pyplot):
    result = made_up(["_a", r"$\bad{$", "<i>"], "system").rouge.compare_systems(resamples=200)
    _, ax = pyplot.subplots()
    assert result.plot(ax=ax) is ax
    ax.figure.canvas.draw()
    assert rows(ax) == result.ranking[["system", "mean", "low", "high"]].to_numpy().tolist()
    assert ax.get_xlabel() == "Mean ROUGE-1 F with 95% interval (n = 30 documents)"


def test_the_matrix_marks_the_significant_pairs_of_the_chosen_group(scored_sample):
    result = scored_sample.rouge.compare_systems(by="domain", resamples=2_000)
    order = result.ranking.query("domain == 'news-de'")["system"].tolist()
    pairs = result.pairs.query("domain == 'news-de' and significant")
    better = {(order.index(a), order.index(b)) for a, b in pairs[["a", "b"]].to_numpy()}
    ax = result.plot("significance", group="news-de")
    assert better
    assert cells(ax, "^") == better
    assert cells(ax, "v") == {(b, a) for a, b in better}
    with pytest.raises(rl.RougeError, match="group='debate'"):
        result.plot("significance")
    with pytest.raises(rl.RougeError, match="Did you mean 'news'"):
        result.plot(group="new")


def test_the_matrix_follows_the_shared_documents():
    lucky = pd.DataFrame({"system": "lucky", "doc_id": range(40), "rouge1_f": [0.1, 0.9] * 20})
    steady = pd.DataFrame({"system": "steady", "doc_id": range(0, 40, 2), "rouge1_f": 0.2})
    apart = pd.DataFrame({"system": "apart", "doc_id": [98, 99], "rouge1_f": np.nan})
    with pytest.warns(rl.RougeWarning, match="same documents"):
        result = pd.concat([lucky, steady, apart]).rouge.compare_systems()
    ax = result.plot("significance")
    assert result.ranking["system"][0] == "steady"
    assert cells(ax, "^") == {(0, 1)}
    assert cells(ax, "x") == {(0, 2), (1, 2), (2, 0), (2, 1)}
    assert [text.get_text() for text in result.plot().texts] == ["no value"]


@pytest.mark.parametrize(("kind", "table"), [("scores", "table"), ("agreement", "agreement")])
def test_pipelines_show_their_change(scored_sample, kind, table):
    result = rl.datasets.load("sample").head(60).rouge.compare_pipelines(grid=["stem"])
    wanted = getattr(result, table).query("pipeline == 'stem' and score == 'rouge2_recall'")
    shown = rows(result.plot(kind, score="rouge2_recall"))
    assert shown == wanted[["pipeline", "difference", "low", "high"]].to_numpy().tolist()
    assert len(rows(result.plot(kind))) == 3


def test_bias_shows_scores_beside_ratings(made_up):
    result = made_up(["a"]).rouge.bias(human="human")
    shown = rows(result.plot())
    assert [row[0] for row in shown] == [
        "ROUGE-1 precision",
        "ROUGE-1 recall",
        "ROUGE-1 F",
        "human",
    ]
    assert [row[1] for row in shown] == result.table["spearman"].tolist()


def test_anchors_show_the_systems_among_them(scored_sample):
    found = scored_sample.query("domain == 'news'").rouge.anchors()
    *anchors, systems = rows(found.plot())
    assert [row[1:] for row in anchors] == found[["mean", "low", "high"]].to_numpy().tolist()
    assert systems == ["5 systems", *found.systems["mean"]]
    means = [row[1] for row in rows(found.plot("systems"))]
    assert means == sorted([*found["mean"], *found.systems["mean"]], reverse=True)


def test_a_calibration_shows_both_classes_its_band_and_its_point_on_the_curve(made_up, tmp_path):
    frame = made_up(["a"], rows=500)
    gate = frame.rouge.calibrate(score="rouge1_f", label="human", cut=0.4, resamples=100)
    threshold, low, high = gate.table.loc[0, ["threshold", "low", "high"]]
    ax = gate.plot()
    band = ax.collections[0].get_paths()[0].vertices[:, 0]
    assert (band.min(), band.max()) == (low, high)
    good = frame["human"] >= 0.4
    drawn = [patch.get_data() for patch in ax.patches if patch.get_fill()]
    for (heights, edges, base), members in zip(drawn, (good, ~good), strict=True):
        centre = np.average((edges[1:] + edges[:-1]) / 2, weights=heights - base)
        assert centre == pytest.approx(frame.loc[members, "rouge1_f"].mean(), abs=0.005)
    passed = frame["rouge1_f"] >= threshold
    assert cells(gate.plot("roc"), "o") == {(passed[good].mean(), passed[~good].mean())}

    gate.save(tmp_path / "gate.json")
    loaded = rl.Calibration.load(tmp_path / "gate.json")
    assert [text.get_text() for text in loaded.plot().texts] == [f"{threshold:.3f}"]
    with pytest.raises(rl.RougeError, match="no ROC curve"):
        loaded.plot("roc")


def test_a_group_that_could_not_be_calibrated_says_so(made_up):
    frame = made_up(["fine", "unrated"])
    frame.loc[frame["domain"] == "unrated", "human"] = np.nan
    gate = frame.rouge.calibrate(label="human", cut=0.4, by="domain", resamples=100)
    assert "no threshold" in gate.plot().get_yticklabels()[1].get_text()
    assert "no curve" in gate.plot("roc").get_legend().get_texts()[1].get_text()


def test_a_warning_from_a_plot_points_at_the_caller(made_up):
    result = made_up(["a", "\U0010fffd"], "system").rouge.compare_systems()
    with pytest.warns(rl.RougeWarning, match="No installed font") as caught:
        result.plot()
    assert {warning.filename for warning in caught} == {__file__}
