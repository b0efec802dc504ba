"""How many outputs in the wrong language the audit finds, and what else it says of real corpora.

Run as ``python -m tests.benchmarks.audit``. Prints the tables of docs/evidence.md.
"""

import re

import pandas as pd
from scipy.stats import binomtest

import rouge_lab as rl
from tests.benchmarks.languages import print_table
from tests.shared_data import read_corpus

FUNCTION_WORDS = {
    "en": "the and of to is that with for was are this",
    "es": "de la el que en los las del por con para una se",
    "eu": "eta da du dira ditu dute ere bat ez izan zen baina dela duen",
}


def in_wrong_language(basse):
    """Label each output by its function words, which owes nothing to the audit's identifier.

    An output is wrong if it has five or more, and fewer than half are of its own language.
    """
    labels = []
    for text, language in zip(basse["prediction"], basse["language"], strict=True):
        words = re.findall(r"\w+", text.lower())
        counts = {
            code: sum(map(set(listed.split()).__contains__, words))
            for code, listed in FUNCTION_WORDS.items()
        }
        labels.append(sum(counts.values()) >= 5 and 2 * counts[language] < sum(counts.values()))
    return pd.Series(labels, index=basse.index)


def share(hits):
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{hits.sum()} of {len(hits):,}, {hits.mean():.1%} ({low:.1%} to {high:.1%})"


def corpora():
    articles = read_corpus("summeval/docs.jsonl").rename(columns={"references": "reference"})
    return {
        "BASSE": read_corpus("basse/rows.jsonl"),
        "Multi_SummEval": read_corpus("multi_summeval/rows.jsonl"),
        "REALSumm": read_corpus("realsumm/rows.jsonl"),
        "SummEval": read_corpus("summeval/ratings.jsonl").merge(articles, on="doc_id"),
        "BillSum": read_corpus("billsum/outputs.jsonl"),
    }


def main():
    frames = corpora()
    basse = frames["BASSE"]
    wrong = in_wrong_language(basse)
    lines = []
    for name, frame in {"column": basse, "references": basse.drop(columns="language")}.items():
        found = frame.rouge.audit().rows["wrong_language"]
        lines.append([f"The {name}", share(found[wrong]), share(found[~wrong])])
    print_table(["Language from", "Found", "False alarms"], lines)

    lines = []
    for name, frame in frames.items():
        counts = frame.rouge.audit(scorer=rl.Scorer()).rows.sum()
        counts = counts.sort_values(ascending=False, kind="stable")
        listed = ", ".join(f"`{kind}` {count:,}" for kind, count in counts.items() if count)
        lines.append([name, f"{len(frame):,}", listed])
    print_table(["Corpus", "Rows", "Findings"], lines)


if __name__ == "__main__":
    main()
