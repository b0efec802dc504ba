"""How well ROUGE agrees with people in the eight languages of Multi_SummEval.

Run as ``python -m tests.benchmarks.languages``. Prints the tables of docs/languages.md.
"""

import warnings

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

import rouge_lab as rl
from tests.shared_data import read_corpus

RESAMPLES = 5_000
STEPS = ("stem", "lemmatize", "stopwords", "compounds")
# Coverage asks how much of the reference is in the summary, and focus asks the converse.
QUESTIONS = {"coverage": "recall", "focus": "precision"}


def variants(language):
    """Return the pipelines that differ from the language's plain one by a single step."""
    offered = rl.languages().loc[language]
    found = {
        step: rl.Pipeline.for_language(language, **{step: True}) for step in STEPS if offered[step]
    }
    if language == "zh":
        found["ICU words"] = rl.Pipeline(tokenizer=rl.text.IcuWords())
    return found


def ours(rows, pipeline, part):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rl.RougeWarning)  # about markers and empty summaries
        scores = rows.rouge.score(pipeline=pipeline, metrics=["rouge1"])[f"rouge1_{part}"]
    assert scores.notna().all()
    return scores.to_numpy(float)


def rouge_score(rows, part):
    scorer = RougeScorer(["rouge1"])
    pairs = zip(rows["reference"], rows["prediction"], strict=True)
    return np.array([getattr(scorer.score(*pair)["rouge1"], part) for pair in pairs])


def row_weights(documents):
    """Return how often each row is drawn: once each at first, then by resampling documents."""
    codes, distinct = documents.factorize()
    count = len(distinct)
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), drawn])[:, codes]


def pearson(x, y, weights):
    weights = weights / weights.sum(axis=1, keepdims=True)
    x, y = (values - (weights @ values)[:, None] for values in (x, y))
    xy, xx, yy = ((weights * a * b).sum(axis=1) for a, b in ((x, y), (x, x), (y, y)))
    # A resample in which every score is 0, as with rouge-score on Russian, shows no agreement.
    return np.divide(xy, np.sqrt(xx * yy), out=np.zeros_like(xy), where=xx > 0)


def cell(values, form=".2f", *, is_change=False):
    low, high = np.percentile(values[1:], [2.5, 97.5])
    text = f"{values[0]:{form}} ({low:{form}}, {high:{form}})"
    return f"**{text}**" if is_change and low * high > 0 else text


def print_table(header, lines):
    for line in [header, ["---"] * len(header), *lines]:
        print(f"| {' | '.join(line)} |")
    print()


def main():
    levels, changes = {}, {}
    for language, rows in read_corpus("multi_summeval/rows.jsonl").groupby("language"):
        weights = row_weights(rows["doc_id"])
        zeros = np.count_nonzero(rouge_score(rows, "recall") == 0)
        documents = rows["doc_id"].nunique()
        print(f"{language}: {len(rows)} rows, {documents} documents, {zeros} zeros by rouge-score")
        for question, part in QUESTIONS.items():
            human = rows[question].to_numpy()
            plain = pearson(ours(rows, rl.Pipeline.for_language(language), part), human, weights)
            theirs = pearson(rouge_score(rows, part), human, weights)
            levels.setdefault(language, []).extend([cell(theirs), cell(plain)])
            for name, pipeline in variants(language).items():
                changed = pearson(ours(rows, pipeline, part), human, weights)
                changes.setdefault((language, name), []).extend(
                    [f"{changed[0]:.3f}", cell(changed - plain, "+.3f", is_change=True)]
                )
    sides = [f"{side}, {question}" for question in QUESTIONS for side in ("rouge-score", "ours")]
    print_table(["Language", *sides], [[language, *cells] for language, cells in levels.items()])
    header = ["Language", "Step", "Coverage", "Change", "Focus", "Change"]
    print_table(header, [[*key, *cells] for key, cells in changes.items()])


if __name__ == "__main__":
    main()
