"""Distinct pairs of any number, made from the real corpora with their full vocabulary."""

import random
import re
from itertools import cycle

import pandas as pd

from tests.shared_data import CORPORA, read_corpus

SIDES = ["prediction", "reference"]


def sentences(text):
    return [s for s in re.split(r"(?<=[.?!;]) |(?<=[。，；])", " ".join(text.split())) if s]


def distinct_pairs(count, documents, make_pair):
    rng = random.Random(0)
    pairs = {}
    for document in cycle(documents):
        pairs[make_pair(rng, *document)] = None
        if len(pairs) == count:
            break
    return pd.DataFrame(list(pairs), columns=SIDES)


def excerpt(rng, pool, length, size):
    """Draw sentences until the text has about the given length, one sentence a line."""
    chosen = []
    for sentence in rng.sample(pool, len(pool)):
        chosen.append(sentence)
        length -= size(sentence)
        if length <= 0:
            break
    return "\n".join(chosen)


def summary_pairs(count, documents, size=lambda sentence: sentence.count(" ") + 1):
    """Pair excerpts of each document's two texts, at about the lengths of REALSumm."""
    pools = [tuple(list(dict.fromkeys(sentences(text))) for text in pair) for pair in documents]
    return distinct_pairs(
        count,
        pools,
        lambda rng, source, summary: (
            excerpt(rng, source, 55, size),
            excerpt(rng, summary, 42, size),
        ),
    )


def cards():
    return pd.read_csv(CORPORA / "debatesum/cards.csv")[["Full-Document", "Extract"]].values


def news(count=50_000):
    """News-length pairs. Bills and cards join the articles, to bring in all of the vocabulary."""
    articles = (CORPORA / "realsumm/src.txt").read_text(encoding="utf-8").split("\n")
    references = read_corpus("realsumm/rows.jsonl").groupby("doc_id").reference.first()
    summeval = read_corpus("summeval/docs.jsonl")
    bills = pd.read_parquet(CORPORA / "billsum/test-00000-of-00001.parquet")
    documents = [(articles[doc], reference) for doc, reference in references.items()]
    documents += zip(summeval.source, summeval.references.map(" ".join), strict=True)
    return summary_pairs(count, [*documents * 6, *bills[["text", "summary"]].values, *cards()])


def debate(count=18_738):
    """Whole cards against their extracts, each card less one sentence and one word."""

    def make_pair(rng, card, extract):
        left_out = rng.randrange(len(card)) if len(card) > 1 else None
        words = "\n".join(s for i, s in enumerate(card) if i != left_out).split(" ")
        del words[rng.randrange(len(words))]
        return " ".join(words), extract

    documents = [(sentences(card), "\n".join(sentences(extract))) for card, extract in cards()]
    return distinct_pairs(count, documents, make_pair)


def multilingual(language, count=50_000):
    """News-length pairs from the rated summaries of one language."""
    rows = read_corpus("multi_summeval/rows.jsonl").query("language == @language").astype(object)
    if language == "zh":  # stored with spaces that Chinese text does not have
        rows = rows.assign(**{c: rows[c].str.replace(" ", "") + "。" for c in SIDES}).astype(object)
    # Tokenizers disagree on "3.5" and the like, and the benchmark compares equal scores only.
    rows = rows.replace({side: {r"(?<=\w)[.,:;'’·](?=\w)|_": " "} for side in SIDES}, regex=True)
    texts = rows.groupby("doc_id").agg({"prediction": " ".join, "reference": "first"}).values
    rng = random.Random(0)
    # A document has too few sentences to vary, so each is joined by a few others.
    groups = [[own, *rng.sample(list(texts), 3)] for own in texts for _ in range(4)]
    documents = [tuple(" ".join(side) for side in zip(*group, strict=True)) for group in groups]
    if language == "zh":
        return summary_pairs(count, documents, size=lambda sentence: len(sentence) / 1.6)
    return summary_pairs(count, documents)


def long_pair(tokens=100_000):
    """One pair of long texts: cards run together, against their extracts run together."""
    sides = [re.findall(r"[A-Za-z0-9]+", " ".join(side))[:tokens] for side in cards().T]
    return pd.DataFrame([[" ".join(side) for side in sides]], columns=SIDES)
