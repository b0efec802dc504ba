"""The same rows under several scorers, side by side."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.errors import RougeError, unknown
from rouge_lab.schema import MEASURES, score_names
from rouge_lab.scoring.batch.effort import Run
from rouge_lab.scoring.batch.run import Outcome, score_batch
from rouge_lab.scoring.columns import References, TextColumns
from rouge_lab.scoring.findings import Findings, Note
from rouge_lab.scoring.options import resolve_scorer
from rouge_lab.scoring.profiles import PROFILES
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.settings import metric_names


def compare_scorers(
    frame: pd.DataFrame,
    scorers: Iterable[str] | Mapping[str, Scorer | str] | None = None,
    *,
    prediction: Hashable = None,
    reference: References = None,
    metrics: str | Iterable[str] = ("rouge1", "rouge2", "rougeL", "rougeLsum"),
    measure: str = "f",
) -> pd.DataFrame:
    """Score the same rows under every profile, to see how much the program matters.

    Parameters
    ----------
    scorers : iterable of str, or mapping from name to Scorer, optional
        By default, rouge-lab's own defaults and every profile.
    prediction, reference : column names
        As in `df.rouge.score`.
    metrics : str or iterable of str
        The metrics to compare.
    measure : {"f", "precision", "recall"}
        Which of the three to show.

    Returns
    -------
    DataFrame
        A row per scorer: ``scorer``, the mean of each score, ``n`` (rows in the means),
        ``truncated`` (rows that a length limit cut), ``note`` and ``signature``. A score is NaN,
        with a note, where the program does not offer it.

    Examples
    --------
    >>> import pandas as pd, rouge_lab as rl
    >>> df = pd.DataFrame({"prediction": ["went home"], "reference": ["go away"]})
    >>> df.rouge.compare_scorers(["rouge-score", "perl-stem"])[["scorer", "rouge1_f"]]
            scorer  rouge1_f
    0  rouge-score       0.0
    1    perl-stem       0.5
    """
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    names = metric_names(metrics)
    rows = TextColumns.of(frame, prediction, reference).rows
    several = (np.bincount(rows.owners[~rows.references.missing]) > 1).any()

    table: list[dict[Any, Any]] = []
    jobs = []
    for name, scorer in _by_name(scorers).items():
        offered = [m for m in names if scorer.program is None or scorer.program.prints(m)]
        lacking = [metric for metric in names if metric not in offered]
        note = f"has no {', '.join(lacking)}" if lacking else ""
        if several and not scorer.quirks.several_references:
            offered, note = [], "takes one reference only"
        means = dict.fromkeys(score_names(names, [measure]), np.nan)
        counts = {"n": 0, "truncated": 0}
        table.append(
            {"scorer": name, **means, **counts, "note": note, "signature": scorer.signature}
        )
        if offered:
            jobs.append((table[-1], replace(scorer, metrics=tuple(offered))))

    outcomes = score_batch([(scorer, rows) for _, scorer in jobs], Run())
    notes = np.zeros(len(rows), np.uint8)
    for (line, scorer), outcome in zip(jobs, outcomes, strict=True):
        columns = score_names(scorer.metrics, [measure])
        scores = pd.DataFrame(outcome.scores[:, MEASURES.index(measure)].T, columns=columns)
        line.update(scores.mean().to_dict())
        line["n"] = int(scores.count().max())
        line["truncated"] = np.count_nonzero(outcome.notes & Note.TRUNCATED.value)
        notes |= outcome.notes
    Findings.of(notes, rows.where, Outcome.advice_of(outcomes)).without(Note.TRUNCATED).warn()
    return pd.DataFrame(table)


def _by_name(scorers: Iterable[str] | Mapping[str, Scorer | str] | None) -> dict[str, Scorer]:
    if scorers is None:
        return {"rouge-lab": Scorer(), **{name: make() for name, make in PROFILES.items()}}
    if not isinstance(scorers, Mapping):
        listed = [scorers] if isinstance(scorers, str | Scorer) else list(scorers)
        if not all(isinstance(name, str) for name in listed):
            raise RougeError("Give each scorer a name: scorers={'mine': scorer, ...}.")
        scorers = {str(name): name for name in listed}
    if not scorers:
        raise RougeError("scorers is empty. Name at least one profile.")
    return {name: resolve_scorer({"scorer": scorer}) for name, scorer in scorers.items()}
