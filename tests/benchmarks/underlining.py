"""How often the labels derived from an extract agree with the spans that debaters underlined."""

import re

import numpy as np

import rouge_lab as rl
from tests.benchmarks.pairs import cards
from tests.shared_data import read_corpus


def agreement():
    """Return the share of tokens and of whole cards that agree, and token precision and recall."""
    truths, derived = [], []
    spans = read_corpus("debatesum/underlined_spans.jsonl").spans
    for (card, extract), underlined in zip(cards(), spans, strict=True):
        marked = np.zeros(len(card), bool)
        for start, end in underlined:
            marked[start:end] = True
        truths.append([marked[slice(*word.span())].any() for word in re.finditer(r"\S+", card)])
        derived.append(rl.benchmarks.gold_labels(card=card, extract=extract).labels)
    truth, labels = np.concatenate(truths), np.concatenate(derived)
    return {
        "tokens": (truth == labels).mean(),
        "cards": np.mean([a == b for a, b in zip(truths, derived, strict=True)]),
        "precision": truth[labels].mean(),
        "recall": labels[truth].mean(),
    }


if __name__ == "__main__":
    for name, share in agreement().items():
        print(f"{name:10}{share:.2%}")
