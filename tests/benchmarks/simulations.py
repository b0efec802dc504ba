"""Count how often intervals cover the truth, and tests cry wolf, on made-up clustered scores.

Usage: python -m tests.benchmarks.simulations [TRIALS] [STUDY ...]
"""

import sys
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import kendalltau, norm, pearsonr, spearmanr
from sklearn.metrics import roc_auc_score, roc_curve

import rouge_lab  # noqa: F401
from rouge_lab.stats.correlation import (
    across_systems,
    correlation,
    correlation_interval,
    pooled,
    system_means,
)
from rouge_lab.stats.floors import Pairs, tail_interval, tail_threshold
from rouge_lab.stats.means import document_means
from rouge_lab.stats.paired import holm, sign_flip_p
from rouge_lab.stats.quantiles import pair_mean
from rouge_lab.stats.resampling import Resampler

SHAPES = {
    "bell": lambda quality: expit(-0.3 + 0.5 * quality),
    "skewed": lambda quality: expit(-2.5 + quality),
    "half zeros": lambda quality: np.clip(0.1 * quality, 0, 1),
}
POPULATION = 50_000
SYSTEMS = 8
CORRELATIONS = {"pearson": pearsonr, "spearman": spearmanr, "kendall": kendalltau}


def draw(trials, documents, shape="bell", *, systems=SYSTEMS, spread=0.4, seed=1):
    """Make scores in which documents differ more than systems do, and ratings that follow them."""
    random = np.random.default_rng([seed, documents])
    size = (trials, documents, systems)
    skill = np.linspace(spread, -spread, systems)
    quality = skill + 0.8 * random.normal(size=(*size[:2], 1)) + 0.6 * random.normal(size=size)
    taste = 0.2 * np.cos(2.0 * np.arange(systems)) + 0.5 * random.normal(size=(*size[:2], 1))
    human = quality + taste + 0.8 * random.normal(size=size)
    trial, document, system = np.indices(size).reshape(3, -1)
    return pd.DataFrame(
        {
            "trial": trial,
            "doc_id": trial * documents + document,
            "system": system,
            "rouge1_f": SHAPES[shape](quality).ravel(),
            "rouge2_f": SHAPES[shape](quality + 0.4 * random.normal(size=size)).ravel(),
            "human": human.ravel(),
        }
    )


@cache
def population(shape="bell", systems=SYSTEMS):
    return draw(1, POPULATION, shape, systems=systems, seed=2)


def covered(low, high, truth):
    """Return the share of intervals that hold the truth. A missing interval does not."""
    return float(np.mean((np.asarray(low) <= truth) & (truth <= np.asarray(high))))


def means(trials, documents):
    for shape in SHAPES:
        # Dropping rows at random gives documents of unequal size.
        sample = draw(trials, documents, shape).sample(frac=0.7, random_state=0)
        found = sample.rouge.summary(by="trial", score="rouge1_f")
        truth = population(shape)["rouge1_f"].mean()
        yield f"mean, {shape}", covered(found["low"], found["high"], truth)


def by_document(frame, trials, systems):
    """Return documents x trials x systems."""
    return frame["rouge1_f"].to_numpy().reshape(trials, -1, systems).transpose(1, 0, 2)


def differences(trials, documents):
    for shape in SHAPES:
        gaps = np.diff(by_document(draw(trials, documents, shape, systems=2), trials, 2))
        found = document_means(gaps[..., 0], Resampler())
        truth = np.diff(by_document(population(shape, 2), 1, 2)).mean()
        yield f"difference, {shape}", covered(found.low, found.high, truth)


def false_positives(trials, documents):
    """Use ten times the trials, each tenth with its own seed: 5% and 6% are hard to tell apart."""
    first, second = np.triu_indices(5, 1)
    found = []
    for seed in range(1, 11):
        sample = draw(trials, documents, "skewed", systems=5, spread=0, seed=seed)
        scores = by_document(sample, trials, 5)
        gaps = (scores[..., first] - scores[..., second]).reshape(documents, -1)
        found.append(sign_flip_p(gaps).reshape(trials, -1))
    p = np.concatenate(found)
    yield "false positives, one pair", np.mean(p <= 0.05)
    yield "false positives, any of 10 pairs", np.mean([holm(own).min() <= 0.05 for own in p])


def ranks(trials, documents):
    found = draw(trials, documents).rouge.compare_systems(by="trial", resamples=1_000).ranking
    yield "rank", covered(found["rank_low"], found["rank_high"], found["system"].to_numpy() + 1)


def correlations(trials, documents):
    everyone = population()
    for level in ("pooled", "document", "system"):
        options = {"level": level, "score": "rouge1_f", "resamples": 300}
        found = draw(trials, documents).rouge.correlate(by="trial", **options)
        points = everyone.groupby("system").mean() if level == "system" else everyone
        within = everyone.rouge.correlate(**options) if level == "document" else None
        for name, measure in CORRELATIONS.items():
            if within is not None:
                truth = within[name].item()
            else:
                truth = round(measure(points["rouge1_f"], points["human"]).statistic, 12)
            low, high = found[f"{name}_low"] - 1e-9, found[f"{name}_high"] + 1e-9
            yield f"{name}, {level}", covered(low, high, truth)


def changes_in_agreement(trials, documents):
    everyone, scores = population(), ["rouge1_f", "rouge2_f"]
    by = Resampler(resamples=500)
    for level, points in (("pooled", everyone), ("system", everyone.groupby("system").mean())):
        ends = []
        for _, rows in draw(trials, documents).groupby("trial"):
            data = [rows[name].to_numpy() for name in (scores, "human", "doc_id", "system")]
            compute, data = (pooled, data[:3]) if level == "pooled" else (across_systems, data)
            ends.append(np.array(compute(*data, "pearson", by).change)[1:, 1])
        truth = points[scores].corrwith(points["human"]).diff().iloc[1]
        yield f"change in agreement, {level}", covered(*np.transpose(ends), truth)


def orders(trials, documents):
    """The second score favours some systems, so the true orders differ."""

    def scores(frame):
        favour = 0.04 * np.cos(2.0 * frame["system"])
        return np.column_stack([frame["rouge1_f"], frame["rouge2_f"] + favour])

    everyone, by, ends = population(), Resampler(resamples=500), []
    truth = kendalltau(*pd.DataFrame(scores(everyone)).groupby(everyone["system"]).mean().T.values)
    for _, rows in draw(trials, documents).groupby("trial"):
        means, draws, units = system_means(scores(rows), *rows[["doc_id", "system"]].T.values, by)
        tau, drawn = (correlation(m[..., 1:, :], m[..., :1, :], "kendall") for m in (means, draws))
        _, low, high = correlation_interval(tau, drawn, units, by)
        ends.append((low.item() - 1e-9, high.item() + 1e-9))
    yield "order of systems", covered(*np.transpose(ends), truth.statistic)


def gains(trials, documents):
    """The truth is what each trial's own threshold gains on all documents."""
    everyone = population()
    scores = everyone["rouge1_f"].to_numpy()
    rule = (scores >= 0.4) & (everyone["rouge2_f"].to_numpy() >= 0.2)
    samples = draw(trials, documents).assign(rougeL_f=1.0).groupby("trial")
    for name, cut in (("the rule is right", -0.3), ("the rule is too lax", 1)):
        good = everyone["human"].to_numpy() >= cut
        options = {"score": "rouge1_f", "label": "human", "cut": cut, "resamples": 300}
        found = pd.concat(rows.rouge.calibrate(**options).table for _, rows in samples)
        found = found[found["usable"]]
        false_accept, recall, levels = roc_curve(good, scores)
        own = np.interp(-found["threshold"], -levels[1:], (recall - false_accept)[1:])
        truth = (own - rule[good].mean() + rule[~good].mean()) / 2
        yield f"gain, where {name}", covered(found["gain_low"], found["gain_high"], truth)


def thresholds(trials, documents):
    everyone = population()
    good, scores = everyone["human"] >= 0, everyone["rouge1_f"]
    false_accept, recall, levels = roc_curve(good, scores)
    options = {"score": "rouge1_f", "label": "human", "cut": 0, "resamples": 500}
    samples = draw(trials, documents).groupby("trial")
    found = pd.concat(rows.rouge.calibrate(**options).table for _, rows in samples)
    yield (
        "threshold",
        covered(found["low"], found["high"], levels[np.argmax(recall - false_accept)]),
    )
    yield "AUC", covered(found["auc_low"], found["auc_high"], roc_auc_score(good, scores))


def shuffled_labels(trials, documents):
    sample = draw(trials, documents)
    random = np.random.default_rng(3)
    labels = (sample["human"] >= 0).to_numpy().reshape(trials, documents, SYSTEMS)
    shuffles = {
        "rows": random.permuted(labels.reshape(trials, -1), axis=1),
        "documents": np.stack([random.permutation(trial) for trial in labels]),
    }
    # Systems of equal skill, or labels that keep their system would still tell something.
    sample = draw(trials, documents, spread=0, seed=4)
    for name, shuffled in shuffles.items():
        samples = sample.assign(good=shuffled.ravel()).groupby("trial")
        found = pd.concat(r.rouge.calibrate(label="good", resamples=100).table for _, r in samples)
        yield f"unusable, labels shuffled by {name}", 1 - found["usable"].mean()


def equated(trials, documents):
    share = (population()["rouge1_f"] < 0.4).mean()
    truth = population("skewed")["rouge1_f"].quantile(share)
    base, other = draw(trials, documents), draw(trials, documents, "skewed", seed=5)
    both = pd.concat([base.assign(domain="base"), other.assign(domain="other")])
    found = pd.DataFrame(
        rows.rouge.equate(0.4, base="base", resamples=500).iloc[1]
        for _, rows in both.groupby("trial")
    )
    yield "equated threshold", covered(found["low"], found["high"], truth)


def chance_floors(trials, documents):
    """A mismatched pair's score has a part from each of its documents, and one of its own."""
    random = np.random.default_rng(6)
    first, second = np.nonzero(~np.eye(documents, dtype=bool))
    truth = expit(-2 + 0.4 * 1.644854)
    mean = expit(-2 + 0.4 * norm.ppf(np.arange(0.5, 1e5) / 1e5)).mean()
    ends, means, by = [], [], Resampler(resamples=200)
    for _ in range(trials):
        output, reference = 0.5 * random.normal(size=(2, documents))
        own = np.sqrt(0.5) * random.normal(size=len(first))
        scores = expit(-2 + 0.4 * (output[first] + reference[second] + own))
        floor, lengths = tail_threshold(scores, 0.05), np.ones(len(scores))
        low, high = tail_interval(Pairs(scores, first, second, lengths, lengths), 0.05, by)
        ends.append((min(low, floor), max(high, floor)))
        means.append(pair_mean(scores, first, second, by)[1:])
    yield "chance floor", covered(*np.transpose(ends), truth)
    yield "chance anchor", covered(*np.transpose(means), mean)


STUDIES = [
    *(means, differences, false_positives, ranks, correlations, changes_in_agreement),
    *(orders, gains, thresholds, shuffled_labels, equated, chance_floors),
]

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1_000
    print(f"Percent of {trials:,} trials, with 12, 30 and 100 documents")
    for study in STUDIES:
        if study.__name__ in (sys.argv[2:] or [study.__name__]):
            table = pd.DataFrame({count: dict(study(trials, count)) for count in (12, 30, 100)})
            for name, shares in table.iterrows():
                print(f"| {name} |", " | ".join(f"{100 * s:.1f}" for s in shares), "|", flush=True)
