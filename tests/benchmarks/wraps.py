"""What hard wraps do to default ROUGE-Lsum, and how many real texts are taken for wrapped."""

import textwrap

import pandas as pd

import rouge_lab  # noqa: F401
from rouge_lab.text.wraps import unwrapped
from tests.shared_data import CORPORA, read_corpus

WIDTHS = (30, 40, 50, 60, 70, 80, 100, 120, 160)


def mean_lsum(frame):
    return frame.rouge.score(metrics="rougeLsum")["rougeLsum_f"].mean()


def texts_of(name):
    return {*read_corpus(name)[["prediction", "reference"]].to_numpy().ravel()}


if __name__ == "__main__":
    bills = read_corpus("billsum/outputs.jsonl")
    plain = mean_lsum(bills)
    print(f"BillSum, {len(bills):,} outputs: {plain:.4f}")
    for width in WIDTHS:
        wrapped = [textwrap.fill(text, width) for text in bills["reference"]]
        print(f"  wrapped at {width:3}: {mean_lsum(bills.assign(reference=wrapped)) - plain:+.5f}")
    for name, texts in {
        "REALSumm": texts_of("realsumm/rows.jsonl"),
        "BillSum summaries": texts_of("billsum/outputs.jsonl"),
        "Multi_SummEval": texts_of("multi_summeval/rows.jsonl"),
        "Bills": {*pd.read_parquet(CORPORA / "billsum/test-00000-of-00001.parquet")["text"]},
        "Debate cards": {*pd.read_csv(CORPORA / "debatesum/cards.csv")["Full-Document"]},
    }.items():
        print(
            f"{name}: {sum(unwrapped(text) != text for text in texts):,} of {len(texts):,} joined"
        )
