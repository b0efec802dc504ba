"""How well and how fast German compounds are split.

python -m tests.benchmarks.compounds accuracy
python -m tests.benchmarks.compounds speed
"""

import argparse
import hashlib
import random
import resource
import time
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from rouge_lab.text import DropInvisible, Pipeline, SplitCompounds, UnicodeForm, Words
from tests.benchmarks.harness import median_seconds
from tests.benchmarks.pairs import multilingual
from tests.shared_data import CORPORA, read_corpus

LABELS = Path(__file__).with_name("compounds.toml")
SAMPLE_SIZE = 800
PAIRS = 50_000


def digest(word):
    return hashlib.sha256(word.encode()).hexdigest()[:8]


def is_held_out(word):
    """The splitter was developed on the words for which this is false."""
    return int(digest(word)[:2], 16) % 2 == 1


def word_list(name, *, held_out):
    table = pd.read_csv(CORPORA / "german" / f"{name}.tsv", sep="\t", keep_default_na=False)
    return table[table["word"].map(is_held_out) == held_out]


def running_text():
    """Return the case-folded tokens of each distinct German text in the corpora."""
    summaries = read_corpus("multi_summeval/rows.jsonl").query("language == 'de'")
    articles = read_corpus("udhr/rows.jsonl").query("language == 'de'")
    texts = {*summaries["prediction"], *summaries["reference"], *articles["text"]}
    # Not the default normalizers: one word more or less would change the sample that is labelled.
    tokenize = Pipeline(normalizers=[UnicodeForm(), DropInvisible()]).tokenize
    return [token for text in sorted(texts) for token in tokenize(text)]


def labelled_sample():
    words = sorted({word for word in running_text() if word.isalpha() and is_held_out(word)})
    return random.Random(0).sample(words, SAMPLE_SIZE)


def parts(text):
    return Pipeline.for_language("de", compounds=True).tokenize(text)


def is_split(word):
    return len(parts(word)) > 1


def finds_head(word, offset):
    """Tell whether the word's last parts are those of its head, with something before them."""
    found, head = parts(word), parts(word[offset:])
    return len(found) > len(head) and found[-len(head) :] == head


def list_outcomes(*, held_out):
    compounds = word_list("compounds", held_out=held_out)
    words = compounds["word"]
    return {
        "head boundary found": list(map(finds_head, words, compounds["head_offset"])),
        "all parts equal the listed lemmas": [
            parts(word) == parts(lemmas.replace("+", " "))
            for word, lemmas in zip(words, compounds["lemmas"], strict=True)
        ],
        "non-compounds split": list(
            map(is_split, word_list("noncompounds", held_out=held_out)["word"])
        ),
    }


def everyday_outcomes():
    groups = tomllib.loads(LABELS.read_text(encoding="utf-8"))["whole"]
    outcomes = {
        f"{name} split": list(map(is_split, words.split())) for name, words in groups.items()
    }
    return outcomes | {"all split": [split for group in outcomes.values() for split in group]}


def running_text_outcomes():
    compounds = set(tomllib.loads(LABELS.read_text(encoding="utf-8"))["compounds"].split())
    sample = labelled_sample()
    simple = [word for word in sample if digest(word) not in compounds]
    return {
        "other words split": list(map(is_split, simple)),
        "other words of 8 letters or more split": [is_split(w) for w in simple if len(w) >= 8],
        "compounds split": [is_split(word) for word in sample if digest(word) in compounds],
    }


def accuracy():
    studies = {
        "Word lists, held-out half": list_outcomes(held_out=True),
        "Word lists, development half": list_outcomes(held_out=False),
        "Model-written everyday words": everyday_outcomes(),
        "Running text, model-labelled sample of distinct words": running_text_outcomes(),
    }
    for title, outcomes in studies.items():
        print(title)
        for name, hits in outcomes.items():
            low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
            share = f"{np.mean(hits):6.1%} ({low:.1%} to {high:.1%})"
            print(f"  {name:40} {sum(hits):5} of {len(hits):5} {share}")


def pairs_of_all_words():
    """Draw distinct pairs in which every German word of the corpora occurs."""
    listed = [
        word
        for name in ("compounds", "noncompounds")
        for held_out in (False, True)
        for word in word_list(name, held_out=held_out)["word"]
    ]
    tokens = np.array(running_text() + listed, dtype=object)
    rng = np.random.default_rng(0)
    length = 30
    references, others = rng.choice(tokens, (2, PAIRS, length))
    predictions = np.where(rng.random((PAIRS, length)) < 0.4, references, others)
    frame = pd.DataFrame(
        {"prediction": map(" ".join, predictions), "reference": map(" ".join, references)}
    )
    assert not frame.duplicated().any()
    return frame


def speed():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.perf_counter()
    SplitCompounds()("Schulhof")
    seconds = time.perf_counter() - start
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak) / 1024
    print(f"Loading the lexicon: {seconds:.1f} s, and {grown:.0f} MB more peak memory")

    compare("News sentences", multilingual("de", PAIRS))
    compare("Words of the running text and both lists", pairs_of_all_words())


def compare(title, frame):
    texts = [*frame["prediction"], *frame["reference"]]
    words = sorted(set(Words()(" ".join({piece for text in texts for piece in text.split()}))))
    # The splitter remembers no word from one call to the next, so there is no cache to empty.
    sides = {
        "default": frame.rouge.score,
        "stems": lambda: frame.rouge.score(language="de", stem=True),
        "compounds and stems": lambda: frame.rouge.score(language="de", stem=True, compounds=True),
        "the splitter alone": lambda: SplitCompounds().many(words),
    }
    for run in sides.values():  # compiles the kernels
        run()
    times = median_seconds(sides, repeats=9)
    print(f"{title}: {len(frame):,} pairs, {len(words):,} distinct words")
    for name, seconds in times.items():
        print(f"  {name:20} {seconds * 1000:6.0f} ms {seconds / times['default']:5.2f} x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["accuracy", "speed"])
    {"accuracy": accuracy, "speed": speed}[parser.parse_args().study]()
