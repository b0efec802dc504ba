"""How well ROUGE agrees with people in Multi_SummEval's eight languages and BASSE's two.

Run as ``python -m tests.benchmarks.languages``. Prints the tables of docs/evidence.md.
"""

import warnings

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

import rouge_lab as rl
from tests.shared_data import read_corpus

RESAMPLES = 5_000
STEPS = ("stem", "lemmatize", "stopwords", "compounds", "spelling", "segment")
ALWAYS_OFFERED = {"numbers": True, "clean": True, "casefold": False}
# Coverage asks how much of the reference is in the summary, and focus asks the converse.
QUESTIONS = {"coverage": "recall", "focus": "precision"}
# 5W1H asks whether a summary says who, what, when, where, why and how.
BASSE_QUESTIONS = {"5w1h": "recall", "relevance": "precision"}


def variants(language):
    """Return the options that differ from the language's plain ones by a single step, by name."""
    offered = rl.languages().loc[language]
    changes = {step: True for step in STEPS if offered[step]} | ALWAYS_OFFERED
    found = {
        name if on else f"{name} off": {"language": language, name: on}
        for name, on in changes.items()
    }
    if language == "zh":
        found["ICU words"] = {"pipeline": rl.Pipeline(tokenizer=rl.text.IcuWords())}
    return found


def ours(rows, options, part):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rl.RougeWarning)  # about empty summaries
        scores = rows.rouge.score(metrics=["rouge1"], **options)[f"rouge1_{part}"]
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


def changes(rows, language, questions):
    """Return a line for each variant that changes any score: how many, and what that does."""
    weights, lines, idle = row_weights(rows["doc_id"]), [], []
    plain = {part: ours(rows, {"language": language}, part) for part in questions.values()}
    for name, options in variants(language).items():
        scores = {part: ours(rows, options, part) for part in plain}
        changed = np.any([scores[part] != plain[part] for part in plain], axis=0).sum()
        if not changed:
            idle.append(name)
            continue
        lines.append([language, name, str(changed)])
        for question, part in questions.items():
            human = rows[question].map(np.mean).to_numpy()
            before, after = (pearson(side[part], human, weights) for side in (plain, scores))
            lines[-1] += [f"{after[0]:.3f}", cell(after - before, "+.3f", is_change=True)]
    print(f"{language}: no score changes with {', '.join(idle) or '-'}")
    return lines


def print_changes(corpus, questions):
    languages = corpus.groupby("language")
    lines = [line for language, rows in languages for line in changes(rows, language, questions)]
    names = [name for question in questions for name in (question.capitalize(), "Change")]
    print_table(["Language", "Option", "Rows changed", *names], lines)


def main():
    multi, lines = read_corpus("multi_summeval/rows.jsonl"), []
    for language, rows in multi.groupby("language"):
        weights = row_weights(rows["doc_id"])
        zeros = np.count_nonzero(rouge_score(rows, "recall") == 0)
        documents = rows["doc_id"].nunique()
        print(f"{language}: {len(rows)} rows, {documents} documents, {zeros} zeros by rouge-score")
        lines.append([language])
        for question, part in QUESTIONS.items():
            for scores in (rouge_score(rows, part), ours(rows, {"language": language}, part)):
                lines[-1].append(cell(pearson(scores, rows[question].to_numpy(), weights)))
    sides = [f"{side}, {question}" for question in QUESTIONS for side in ("rouge-score", "ours")]
    print_table(["Language", *sides], lines)
    print_changes(multi, QUESTIONS)
    print_changes(read_corpus("basse/rows.jsonl"), BASSE_QUESTIONS)


if __name__ == "__main__":
    main()
