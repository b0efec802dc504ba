"""Score a DataFrame."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rouge_lab.arrays import Ints
from rouge_lab.schema import MEASURES, NOTE, SIGNATURE, TOKEN_COLUMNS
from rouge_lab.scoring.batch.run import Outcome, Run, score_batch
from rouge_lab.scoring.columns import read_rows, row_namer, score_columns
from rouge_lab.scoring.findings import Findings, note_column
from rouge_lab.scoring.options import ScoringOptions, assumes_english, plan_scoring
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.texts import Where


def score_frame(
    frame: pd.DataFrame,
    *,
    prediction: Hashable = "prediction",
    reference: Hashable | Sequence[Hashable] = "reference",
    threads: int | None = None,
    progress: bool | None = None,
    compiled: bool | None = None,
    **options: Unpack[ScoringOptions],
) -> pd.DataFrame:
    """Score each row's prediction against its reference.

    A missing or empty prediction scores 0. A missing or empty reference gives NaN. Both get a
    note and one warning. Options that contradict each other raise. Given none but `metrics`, a
    frame that was scored before is scored as its signature says.

    Parameters
    ----------
    prediction : column name
        The texts to judge.
    reference : column name, or a list of them
        A cell holds one text or a sequence of texts.
    metrics : str or iterable of str, optional
        ``rouge1``, ``rouge2`` and ``rougeL`` unless a scorer has its own. See `rl.Scorer`.
    language : str, optional
        Sets the case rules, and the language of the next four options.
    stem, lemmatize, stopwords : bool, optional
        Stem, lemmatize, drop stop words. Without a language, they mean English.
    compounds : bool, optional
        Split compounds. Needs a language.
    language_column : column name, optional
        Each row's language, for frames that mix them.
    skip_missing : bool, optional
        Leave out a step that a language lacks, instead of raising.
    pipeline : Pipeline, optional
        Your own preprocessing, instead of the options above.
    beta, weight, distinct, combine, max_tokens : optional
        As in `rl.Scorer`.
    scorer : Scorer or str, optional
        A scorer, a profile's name or a signature, instead of all but `metrics` and `max_tokens`.
    threads : int, optional
        By default one per core, up to 8.
    progress : bool, optional
        By default a bar appears on long jobs, in a notebook or a terminal.
    compiled : bool, optional
        Force the compiled or the plain path. They give the same scores. By default, small jobs
        take the plain one and never wait for the compiler.

    Returns
    -------
    DataFrame
        A new frame: the input, less any earlier scores, plus ``<metric>_precision``,
        ``<metric>_recall``, ``<metric>_f``, ``prediction_tokens``, ``reference_tokens``,
        ``rouge_note`` and ``rouge_signature``.

    Examples
    --------
    >>> import pandas as pd, rouge_lab as rl
    >>> df = pd.DataFrame({"prediction": ["Cats sleep."], "reference": ["The cat sleeps."]})
    >>> df.rouge.score(stem=True)[["rouge1_f", "rouge2_f"]].round(2)
       rouge1_f  rouge2_f
    0       0.8      0.67
    """
    scored, findings = score_rows(
        frame,
        prediction=prediction,
        reference=reference,
        threads=threads,
        progress=progress,
        compiled=compiled,
        **options,
    )
    findings.warn()
    return scored


def score_rows(
    frame: pd.DataFrame,
    *,
    prediction: Hashable = "prediction",
    reference: Hashable | Sequence[Hashable] = "reference",
    threads: int | None = None,
    progress: bool | None = None,
    compiled: bool | None = None,
    first_row: int | None = None,
    **options: Unpack[ScoringOptions],
) -> tuple[pd.DataFrame, Findings]:
    """Score as `score_frame` does, but return the warnings instead of issuing them."""
    run = Run(threads, progress, compiled, assumes_english(options))
    where = row_namer(frame, first_row)
    scorers, codes = plan_scoring(frame, options, where)
    rows = read_rows(frame, prediction, reference, where)
    if len(scorers) == 1:
        (outcome,) = score_batch([(scorers[0], rows)], run)
    else:
        order = np.argsort(codes, kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(codes))[:-1])
        jobs = [(scorer, rows.take(part)) for scorer, part in zip(scorers, parts, strict=True)]
        outcome = _merged(score_batch(jobs, run), np.argsort(order))
    return _scored(frame, scorers, codes, outcome, where)


def score_with_each(
    frame: pd.DataFrame,
    scorers: Sequence[Scorer],
    *,
    prediction: Hashable = "prediction",
    reference: Hashable | Sequence[Hashable] = "reference",
) -> list[pd.DataFrame]:
    """Score a frame once per scorer, sharing what their pipelines share, and warn once."""
    where = row_namer(frame)
    rows = read_rows(frame, prediction, reference, where)
    outcomes = score_batch([(scorer, rows) for scorer in scorers], Run())
    codes = np.zeros(len(frame), np.int64)
    frames = [
        _scored(frame, [scorer], codes, outcome, where)[0]
        for scorer, outcome in zip(scorers, outcomes, strict=True)
    ]
    notes = np.bitwise_or.reduce([outcome.notes for outcome in outcomes])
    Findings.of(notes, where, _advice(outcomes)).warn()
    return frames


def _advice(outcomes: Sequence[Outcome]) -> dict[str, str]:
    return {kind: text for outcome in outcomes[::-1] for kind, text in outcome.advice.items()}


def _merged(outcomes: Sequence[Outcome], order: Ints) -> Outcome:
    arrays = zip(*(outcome[:-1] for outcome in outcomes), strict=True)
    joined: list[Any] = [np.concatenate(parts, axis=-1)[..., order] for parts in arrays]
    return Outcome._make([*joined, _advice(outcomes)])


def _scored(
    frame: pd.DataFrame, scorers: Sequence[Scorer], codes: Ints, outcome: Outcome, where: Where
) -> tuple[pd.DataFrame, Findings]:
    names = [f"{metric}_{measure}" for metric in scorers[0].metrics for measure in MEASURES]
    added: dict[str, Any] = dict(
        zip(names, outcome.scores.reshape(len(names), -1 if len(frame) else 0), strict=True)
    )
    added |= zip(TOKEN_COLUMNS, (outcome.prediction_tokens, outcome.reference_tokens), strict=True)
    added[NOTE] = note_column(outcome.notes)
    renumbered, signatures = pd.factorize(pd.Index([scorer.signature for scorer in scorers]))
    added[SIGNATURE] = pd.Categorical.from_codes(renumbered[codes], signatures)

    names_there = frame.columns.get_level_values(0)
    earlier = names_there.isin([*score_columns(frame), *added])
    kept = frame.loc[:, ~earlier] if earlier.any() else frame
    new = pd.DataFrame(added, index=frame.index, copy=False)
    if padding := ("",) * (frame.columns.nlevels - 1):
        new.columns = pd.MultiIndex.from_tuples([(name, *padding) for name in added])
    scored = pd.concat([kept, new], axis=1)
    scored.columns.names, scored.attrs = frame.columns.names, frame.attrs
    advice = {**outcome.advice, **_replaced(list(names_there[earlier]))}
    return scored, Findings.of(outcome.notes, where, advice)


def _replaced(earlier: list[str]) -> Mapping[str, str]:
    """Warn of columns that have our names, but that no scoring seems to have made."""
    if not earlier or not set(earlier) <= set(TOKEN_COLUMNS):
        return {}
    message = f"The result's {earlier[0]!r} is a count of tokens. To keep your column, rename it."
    return {"replaced": message}
