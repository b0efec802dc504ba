import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl

pytestmark = pytest.mark.usefixtures("pyplot")

PLOTS = ["distribution", "precision_recall", "length", "human"]
KINDS = ["ecdf", "histogram", "violin", "ridge"]
ODD_NAMES = ["_hidden", r"$x^2$ and $\bad{$", "<b>bold</b> {{x}}", "новости"]


def legend(ax):
    found = ax.get_legend()
    return dict(zip((t.get_text() for t in found.get_texts()), found.legend_handles, strict=True))


def colours(ax):
    return {label.split(" (")[0]: line.get_color() for label, line in legend(ax).items()}


def curves(ax):
    return [line for line in ax.lines if len(line.get_xdata()) > 2]


def verticals(ax):
    pairs = (line.get_xdata() for line in ax.lines if line.get_linestyle() == "--")
    return [x[0] for x in pairs if len(x) == 2 and x[0] == x[1]]


def test_ecdf_has_the_exact_steps():
    ax = pd.DataFrame({"rouge1_f": [0.5, 0.2, None, 0.2, 0.9]}).rouge.plot.distribution()
    assert curves(ax)[0].get_xydata().tolist() == [
        [0, 0],
        [0.2, 0.5],
        [0.5, 0.75],
        [0.9, 1],
        [1, 1],
    ]
    assert ax.get_xlabel() == "ROUGE-1 F (n = 4; 1 without a score)"


def test_histograms_share_bins_and_count_scores_on_an_edge():
    frame = pd.DataFrame({"domain": list("aaaab"), "rouge1_f": [0, 0.3, 0.3, 1, 0.55]})
    ax = frame.rouge.plot.distribution(by="domain", bins=10)
    first, second = (patch.get_data() for patch in ax.patches if patch.get_fill())
    assert first.values.tolist() == [0.25, 0, 0, 0.5, 0, 0, 0, 0, 0, 0.25]
    assert second.values[5] == 1
    assert first.edges.tolist() == second.edges.tolist()


@pytest.mark.parametrize("kind", ["violin", "ridge"])
def test_outlines_end_where_the_scores_do(kind):
    scores = [0, 0, 0, 0.01, 0.02, 0.05, 0.1, 0.6]
    ax = pd.DataFrame({"rouge2_f": scores}).rouge.plot.distribution(kind=kind)
    x = ax.collections[0].get_paths()[0].vertices[:, 0]
    assert (x.min(), x.max(), ax.get_xlim()) == (0, 0.6, (0, 1))


@pytest.mark.parametrize("plot", PLOTS)
def test_the_callers_axes_are_used_and_not_resized(scored_sample, pyplot, plot):
    figure, ax = pyplot.subplots(figsize=(5, 4))
    assert getattr(scored_sample.rouge.plot, plot)(by="domain", ax=ax) is ax
    assert figure.get_size_inches().tolist() == [5, 4]
    assert pyplot.get_fignums() == [figure.number]
    assert "n = 240" in ax.get_xlabel()


def test_a_domain_keeps_its_colour_across_plots_and_subsets_and_on_a_rerun(made_up):
    frame = made_up(["news", "medical", "patents", "chat"])
    whole = colours(frame.rouge.plot.distribution(by="domain"))
    subset = frame[frame["domain"] == "patents"]
    for plot in PLOTS:
        assert colours(getattr(subset.rouge.plot, plot)(by="domain"))["patents"] == whole["patents"]
    assert curves(subset.rouge.plot.distribution())[0].get_color() == whole["patents"]
    code = (
        "import sys, pandas, rouge_lab\n"
        "assert not {'matplotlib', 'ipywidgets'} & set(sys.modules)\n"
        "domains = ['patents', 'chat', 'news', 'medical']\n"
        "frame = pandas.DataFrame({'domain': domains, 'rouge1_f': 0.5})\n"
        "frame.rouge.plot.distribution(by='domain')\n"
        "print(frame[:1].rouge.plot.distribution(by='domain').lines[0].get_color())"
    )
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert other.stdout.strip() == whole["patents"]


def test_a_few_domains_get_colours_that_are_far_apart(made_up):
    from matplotlib.colors import to_rgb

    sets = [["as written", "backwards", "denied"], *([f"{n}x", f"y{n * n}"] for n in range(12))]
    for names in sets:
        drawn = colours(made_up(names).rouge.plot.distribution(by="domain")).values()
        for one, other in combinations(map(to_rgb, drawn), 2):
            assert np.linalg.norm(np.subtract(one, other)) > 0.29


def test_no_two_domains_share_a_look(made_up):
    frame = made_up([f"domain {n}" for n in range(40)])
    lines = legend(frame.rouge.plot.length(by="domain")).values()
    assert len({(line.get_color(), line.get_marker()) for line in lines}) == 40
    lines = curves(frame.rouge.plot.distribution(by="domain", kind="ecdf"))
    assert len({(line.get_color(), str(line._unscaled_dash_pattern)) for line in lines}) == 40


@pytest.mark.parametrize("kind", ["ecdf", "ridge"])
def test_names_appear_literally(made_up, kind):
    frame = made_up(ODD_NAMES, "$a$").rename(columns={"rouge1_f": r"$\bad{$"})
    ax = frame.rouge.plot.distribution(r"$\bad{$", by="$a$", kind=kind)
    ax.figure.canvas.draw()
    texts = ax.get_legend().get_texts() if kind == "ecdf" else ax.get_yticklabels()
    assert {text.get_text() for text in texts} == {f"{name} (n = 30)" for name in ODD_NAMES}
    assert not any(text.get_parse_math() for text in [*texts, ax.xaxis.label, ax.yaxis.label])


def test_a_character_that_no_font_has_is_spelled_out(made_up):
    with pytest.warns(rl.RougeWarning, match="No installed font"):
        ax = made_up(["a\U0010ffff"]).rouge.plot.distribution(by="domain", kind="violin")
    ax.figure.canvas.draw()
    assert ax.get_yticklabels()[0].get_text() == "a[U+10FFFF] (n = 30)"


def test_many_long_names_stay_apart_distinct_and_inside_the_figure(made_up):
    names = [f"{'long/' * 15}{n}{'-name' * 15}" for n in range(25)]
    ax = made_up(names, "system").rouge.plot.distribution(by="system")
    ax.figure.canvas.draw()
    labels = ax.get_yticklabels()
    assert len({label.get_text() for label in labels}) == 25
    boxes = [label.get_window_extent() for label in labels]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert min(box.x0 for box in boxes) >= 0
    assert ax.get_window_extent().width > 4 * ax.figure.dpi


@pytest.mark.parametrize("rows", [0, 1, 60])
@pytest.mark.parametrize(
    ("plot", "options"),
    [*((plot, {}) for plot in PLOTS[1:]), *(("distribution", {"kind": kind}) for kind in KINDS)],
)
def test_no_score_or_one_is_drawn_and_counted(made_up, plot, options, rows):
    frame = made_up(["a", "b"]).head(rows)
    if rows > 1:
        frame = frame.assign(rouge1_f=np.nan, rouge1_recall=np.nan)
    ax = getattr(frame.rouge.plot, plot)(by="domain", **options)
    assert f"n = {int(rows == 1)}" in ax.get_xlabel()
    assert any("No row" in text.get_text() for text in ax.texts) == (rows != 1)


def test_an_empty_group_and_a_missing_name_are_listed(made_up):
    frame = made_up(["full", "empty", None])
    frame.loc[frame["domain"] == "empty", "rouge1_f"] = np.nan
    labels = list(legend(frame.rouge.plot.distribution(by="domain")))
    assert labels == ["empty (n = 0)", "full (n = 30)", "(missing) (n = 30)"]


def test_a_million_rows_make_a_small_true_figure():
    scores = np.random.default_rng(0).random(1_000_000)
    frame = pd.DataFrame({"rouge1_f": scores, "human": scores})
    x, y = curves(frame.rouge.plot.distribution())[0].get_xydata().T
    assert len(x) < 2_100
    assert np.abs(x - y).max() < 0.003
    ax = frame.rouge.plot.human()
    assert len(ax.collections[0].get_offsets()) == 6_000
    assert "random 6,000" in ax.get_xlabel()


@pytest.mark.parametrize("plot", PLOTS)
def test_mixed_signatures_are_refused(scored_sample, pyplot, plot):
    mixed = pd.concat([scored_sample, scored_sample.rouge.score(beta=2)])
    with pytest.raises(rl.RougeError, match="different settings"):
        getattr(mixed.rouge.plot, plot)(by="domain")
    assert not pyplot.get_fignums()


def test_thresholds_are_drawn_where_they_are(scored_sample):
    draw = scored_sample.rouge.plot.distribution
    assert verticals(draw(by="domain", threshold=0.4)) == [0.4]
    floor = scored_sample.rouge.calibrate_chance(score="rouge2_recall", by="domain", pairs=300)
    ax = draw(by="domain", threshold=floor, kind="violin")
    assert verticals(ax) == floor.table["threshold"].tolist()
    assert ax.get_xlabel().startswith("ROUGE-2 recall")
    equated = scored_sample.rouge.equate(0.4, base="news")
    assert verticals(draw(by="domain", threshold=equated)) == equated["threshold"].tolist()
    with pytest.warns(rl.RougeWarning, match="no usable threshold.*legislation, news-de"):
        assert verticals(draw(by="domain", threshold={"news": 0.3, "debate": 0.6})) == [0.6, 0.3]


@pytest.mark.parametrize("kind", ["ecdf", "violin"])
def test_anchors_are_marked_and_must_fit_the_scores(scored_sample, kind):
    found = scored_sample.rouge.anchors(by="domain")
    draw = scored_sample.rouge.plot.distribution
    ax = draw(by="domain", anchors=found, kind=kind)
    stars = [x for line in ax.lines if line.get_marker() == "*" for x in line.get_xdata()]
    assert stars == found.loc[found["anchor"] == "oracle", "mean"].tolist()
    with pytest.raises(rl.RougeError, match="are for rouge1_f"):
        draw("rouge2_f", by="domain", anchors=found)
    with pytest.raises(rl.RougeError, match="per domain, which this plot pools"):
        draw(anchors=found)
    with pytest.raises(rl.RougeError, match="other settings"):
        scored_sample.rouge.score(beta=2).rouge.plot.distribution(by="domain", anchors=found)


def test_precision_is_drawn_against_recall():
    frame = pd.DataFrame({"rouge2_precision": [0.2, 0.4], "rouge2_recall": [0.7, 0.9]})
    ax = frame.rouge.plot.precision_recall()
    assert ax.collections[0].get_offsets().tolist() == [[0.7, 0.2], [0.9, 0.4]]
    (mean,) = (line for line in ax.lines if len(line.get_xdata()) == 1)
    assert mean.get_xydata()[0] == pytest.approx([0.8, 0.3])


@pytest.mark.parametrize("level", ["pooled", "system"])
def test_the_correlation_shown_is_that_of_correlate(scored_sample, level):
    found = scored_sample.rouge.correlate(score="rouge1_f", by="domain", level=level, resamples=100)
    labels = legend(scored_sample.rouge.plot.human("rouge1_f", by="domain", level=level))
    for label, r in zip(labels, found["pearson"], strict=True):
        assert f"r = {r:.2f}" in label


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "violins"}, "Did you mean 'violin'"),
        ({"kind": "ecdf", "bins": 5}, "has no bins"),
        ({"score": "rouge1"}, "no score column"),
        ({"by": "prediction"}, "cannot show"),
        ({"threshold": "high"}, "must be a number"),
        ({"threshold": {"news": 0.4}}, "Pass by="),
        ({"ax": [1, 2]}, "one Matplotlib Axes"),
    ],
)
def test_bad_options_are_named(scored_sample, options, message):
    with pytest.raises(rl.RougeError, match=message):
        scored_sample.rouge.plot.distribution(**options)
