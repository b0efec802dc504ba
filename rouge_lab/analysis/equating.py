"""Carry a threshold from one domain to others, by its percentile."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import Names, at_least, finite, one_score
from rouge_lab.analysis.sample.groups import Groups, join_notes, spelling
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.analysis.summary import mean_note
from rouge_lab.errors import RougeError, unknown, warn
from rouge_lab.scoring.columns import References
from rouge_lab.stats.levels import passes
from rouge_lab.stats.quantiles import drawn_quantiles, share_up_to
from rouge_lab.stats.resampling import Resampler, renumber

_FEW_BEYOND = 5
_TIED = 0.05


def equate(
    frame: pd.DataFrame,
    value: float,
    *,
    base: Hashable,
    score: str | None = None,
    by: Names = "domain",
    doc_id: str | None = None,
    reference: References = None,
    confidence: float = 0.95,
    resamples: int = 2_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Find the score in each group that is as hard to reach as `value` is in the base group.

    This carries a pass rate over, not a level of quality: it assumes that the outputs are about
    as good in every group.

    Parameters
    ----------
    value : float
        The score in the base group.
    base : value of `by`
        The base group; a tuple if `by` names several columns.
    score : str, optional
        The score column; the first F by default.
    by, doc_id, reference, confidence, resamples, seed
        As in `summary`.

    Returns
    -------
    DataFrame
        One row for each group: `score`, the `threshold` with `low` and `high`, the `percentile`
        (the share of base scores at or below `value`), the `pass_rate` at the threshold, `n`,
        `documents`, `left_out` and a `note`.

    Examples
    --------
    >>> import pandas as pd, rouge_lab
    >>> scored = pd.DataFrame({"domain": ["news"] * 4 + ["law"] * 3})
    >>> scored["rouge1_f"] = [0.2, 0.3, 0.5, 0.6, 0.5, 0.6, 0.7]
    >>> scored.rouge.equate(0.4, base="news")[["domain", "threshold", "percentile"]]
      domain  threshold  percentile
    0    law        0.6         0.5
    1   news        0.4         0.5
    """
    resampler = Resampler(confidence, resamples, seed)
    value, name = finite(value, "The score to equate"), one_score(frame, score)
    sample = Sample.of(frame, score=name, by=by, doc_id=doc_id, reference=reference, across=True)
    groups, scores, documents = sample.groups, sample.scores[:, 0], sample.documents
    members = [rows[~np.isnan(scores[rows])] for _, rows in groups]
    home = _find_base(groups, base)
    if not len(known := scores[members[home]]):
        raise RougeError(f"The base, {groups.describe(home)}, has no {name} score. Choose another.")

    share, shares = share_up_to(known, documents.codes[members[home]], value, resampler)
    base_documents = renumber(documents.codes[members[home]])[1]
    base_rate = at_least(frame, name, value)[members[home]].mean()
    beyond = min(share, 1 - share) * len(known)
    remark = f"few base scores lie beyond {value:g}" if beyond < _FEW_BEYOND else ""
    if outside := not (base_rate and passes(-known, -value).any()):
        remark = f"{value:g} is outside the base's scores ({known.min():.3f} to {known.max():.3f})"
        warn(f"Nothing can be equated: {remark}. Choose a value within them.")

    found = []
    for group, rows in enumerate(members):
        own, count = scores[rows], renumber(documents.codes[rows])[1]
        threshold = low = high = np.nan
        if group == home:
            threshold = low = high = value
        elif count and not outside:
            threshold = float(np.quantile(own, share))
            draws = drawn_quantiles(own, documents.codes[rows], shares, resampler)
            low, high = map(float, resampler.percentiles(draws, min(count, base_documents)))
        note = "the base" if group == home else mean_note(min(count, base_documents))
        rate = np.nan if np.isnan(threshold) else at_least(frame, name, threshold)[rows].mean()
        if abs(rate - base_rate) > _TIED + 1 / max(len(own), 1):
            note = join_notes(
                note, f"scores tie, so {rate:.0%} pass here and {base_rate:.0%} in the base"
            )
        found.append(
            {
                "score": name,
                "threshold": threshold,
                "low": np.minimum(low, threshold),
                "high": np.maximum(high, threshold),
                "percentile": share,
                "pass_rate": rate,
                "n": len(rows),
                "documents": count,
                "left_out": groups.sizes[group] - len(rows),
                "note": join_notes(note, remark, sample.note(group)),
            }
        )
    return groups.table(range(len(groups)), pd.DataFrame(found))


def _find_base(groups: Groups, base: object) -> int:
    if not groups.names:
        raise RougeError("Equating needs groups. Pass by= a column such as 'domain'.")
    wanted = spelling(tuple(base) if isinstance(base, tuple | list) else (base,))
    if wanted not in (known := list(map(spelling, groups.keys))):
        raise unknown("base", base, (key if key[1:] else key[0] for key in groups.keys))
    return known.index(wanted)
