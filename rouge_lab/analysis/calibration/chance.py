"""Fit thresholds without labels, from what an output for the wrong document scores."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.calibration.gate import Calibration, histogram
from rouge_lab.analysis.mismatched import rescore, score_chance, with_metrics
from rouge_lab.analysis.results import percent
from rouge_lab.analysis.sample.columns import Names, bounds, one_score
from rouge_lab.analysis.sample.groups import join_notes
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.arrays import Floats, Ints
from rouge_lab.checks import check_fraction, check_whole
from rouge_lab.core.rules import Combine
from rouge_lab.errors import plural
from rouge_lab.scoring.columns import References
from rouge_lab.scoring.options import options_among
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.stats.quantiles import passes, tail_threshold
from rouge_lab.stats.resampling import Resampler
from rouge_lab.text import Pipeline

_MIN_DOCUMENTS = 5
_MIN_IN_TAIL = 2
_FEW_DOCUMENTS = 20


def calibrate_chance(
    frame: pd.DataFrame,
    *,
    score: str | None = None,
    by: Names | None = None,
    false_accept: float = 0.05,
    pairs: int = 10_000,
    prediction: Hashable = None,
    reference: References = None,
    doc_id: str | None = None,
    confidence: float = 0.95,
    resamples: int = 1_000,
    seed: int = 0,
    metrics: str | Iterable[str] | None = None,
    language: str | None = None,
    language_column: Hashable = None,
    stem: bool | None = None,
    lemmatize: bool | None = None,
    compounds: bool | None = None,
    stopwords: bool | None = None,
    spelling: bool | None = None,
    numbers: bool | None = None,
    segment: bool | None = None,
    clean: bool | None = None,
    casefold: bool | None = None,
    skip_missing: bool | None = None,
    pipeline: Pipeline | None = None,
    scorer: Scorer | str | None = None,
    beta: float | None = None,
    weight: float | None = None,
    distinct: bool | None = None,
    combine: Combine | None = None,
    max_tokens: int | None = None,
) -> Calibration:
    """Find the score that an output for a different document of the same group seldom reaches.

    This needs no labels. It is a floor for "on topic", not a mark of quality.

    Parameters
    ----------
    score : str, optional
        The score to compute and calibrate; the first metric's F by default.
    by : str or list of str, optional
        Fit one threshold for each group, pairing only within it.
    false_accept : float
        The largest share of mismatched pairs that may pass.
    pairs : int
        The most mismatched pairs to score in each group. Empty outputs are not paired, nor are
        rows that share a document, a reference or a source, or that differ in language or in
        "domain".
    prediction, reference, metrics, language, stem, ...
        As in `df.rouge.score`, so a scored frame keeps its columns and settings.
    doc_id, confidence, resamples, seed
        As in `summary`.

    Returns
    -------
    Calibration
        Its `table` adds the share of mismatched `pairs` that pass (`false_accept`), their
        `chance_mean`, the `pass_rate` of the `n` real rows, `documents`, `left_out` and a `note`.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> floor = rl.datasets.load("sample").rouge.calibrate_chance(score="rouge1_f", by="domain")
    >>> bool((floor.table["false_accept"] <= 0.05).all())
    True
    """
    options = with_metrics(options_among(locals()), score)
    resampler = Resampler(confidence, resamples, seed)
    check_fraction(false_accept, "false_accept", 0.05)
    check_whole(pairs, "pairs", 1)
    plan = ScoringPlan.of(frame, options, prediction, reference)
    scored = rescore(plan)
    name = one_score(scored, score)
    sample = Sample.of(scored, score=name, by=by, doc_id=doc_id, across=True)
    groups, real, signatures = sample.groups, sample.scores[:, 0], sample.signatures

    found, histograms = [], {}
    for group, rows in groups:
        used = rows[~np.isnan(real[rows])]
        scores, *sides = score_chance(plan, sample, used, pairs, resampler)
        chance, (first, second) = scores[:, 0], sample.documents.codes[sides]
        floor = _floor(chance, first, second, real[used], false_accept, resampler)
        rough = (
            "few documents, so new ones may pass more often"
            if floor["usable"] and floor["documents"] < _FEW_DOCUMENTS
            else ""
        )
        note = join_notes(rough, groups.note(group))
        found.append({"score": name, **floor, "left_out": len(rows) - len(used), "note": note})
        histograms[group] = histogram({"real": real[used], "chance": chance})
    fitted = {
        "method": "chance",
        "scores": [name],
        "false_accept": float(false_accept),
        "pairs": pairs,
        **resampler.settings,
    }
    return Calibration(
        groups.table(range(len(groups)), pd.DataFrame(found)),
        pd.DataFrame(),
        groups.names,
        fitted,
        tuple(tuple(filter(None, each)) for each in signatures.each),
        groups.stack(histograms),
    )


def _floor(
    chance: Floats, first: Ints, second: Ints, real: Floats, rate: float, resampler: Resampler
) -> dict[str, Any]:
    documents = len(np.union1d(first, second))
    distinct = np.unique(np.stack([first, second]), axis=1).shape[1]
    threshold = low = high = accepted = mean = passing = np.nan
    reason = (
        "no output can be paired with another document: one of its domain, "
        "whose id, reference and source all differ"
    )
    if len(chance):
        threshold, low, high = tail_threshold(chance, first, second, rate, resampler)
        high = float(np.clip(high, threshold, max(threshold, bounds(chance)[1].item())))
        accepted, passing = (float(passes(side, threshold).mean()) for side in (chance, real))
        mean, reason = float(chance.mean()), ""
        if documents < _MIN_DOCUMENTS or distinct * rate < _MIN_IN_TAIL:
            reason = (
                f"too few documents or pairs to find the top {percent(rate)}: "
                f"{plural(distinct, 'pair')} of {plural(documents, 'document')}"
            )
        elif threshold > 1:
            reason = "the target is out of reach: too many mismatched pairs have a perfect score"
    return {
        "threshold": threshold,
        "low": low,
        "high": high,
        "usable": not reason,
        "reason": reason,
        "false_accept": accepted,
        "chance_mean": mean,
        "pass_rate": passing,
        "n": len(real),
        "pairs": len(chance),
        "documents": documents,
    }
