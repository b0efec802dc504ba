"""Draw the pictures in docs/images from the real corpora. They hold figures only."""

from io import BytesIO

import matplotlib
from PIL import Image

from tests.benchmarks.reference_ranges import three_domains
from tests.shared_data import ROOT, read_corpus

ORDER = ["news", "legislation", "debate"]


def domains():
    frame = three_domains()
    # PEGASUS marks sentences with <n>, which would count as the word "n".
    frame["prediction"] = frame["prediction"].str.replace("<n>", "\n")
    frame["domain"] = frame["domain"].astype("category").cat.reorder_categories(ORDER, ordered=True)
    scored = frame.rouge.score(stem=True)
    ax = scored.rouge.plot.distribution("rouge1_f", by="domain", kind="ridge", threshold=0.4)
    rates = (scored["rouge1_f"] >= 0.4).groupby(scored["domain"], observed=True).mean()
    for row, (domain, rate) in enumerate(rates.items()):
        count = frame.loc[frame["domain"] == domain, "system"].nunique()
        outputs = "whole cards, copied" if domain == "debate" else f"{count} systems"
        ax.text(0.01, row - 0.25, outputs, fontsize="small", style="italic")
        ax.text(0.99, row - 0.25, f"{rate:.0%} pass", ha="right", fontsize="small")
    ax.set_ylabel("")
    print(rates.round(3).to_string())
    return ax


def save(ax, name):
    drawn = BytesIO()
    ax.figure.savefig(drawn, dpi=150)
    # A palette of 256 colours makes the file a third of the size.
    Image.open(drawn).convert("RGB").quantize().save(
        ROOT / f"docs/images/{name}.png", optimize=True
    )


if __name__ == "__main__":
    matplotlib.use("agg")
    save(domains(), "domains")
    news = read_corpus("realsumm/rows.jsonl").rouge.score(stem=True)
    save(news.rouge.compare_systems(score="rouge2_f").plot("significance"), "significance")
