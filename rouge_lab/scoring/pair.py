"""`rl.score`."""

from collections.abc import Sequence
from typing import Unpack

from rouge_lab.scoring.options import ScoringOptions, remembered_scorer
from rouge_lab.scoring.scores import Scores, score_pair


def score(
    *,
    prediction: str | None,
    reference: str | Sequence[str] | None,
    **options: Unpack[ScoringOptions],
) -> Scores:
    """Score one prediction against one reference or several.

    Parameters
    ----------
    prediction : str
        The text to judge. If it is missing or empty, it scores 0.
    reference : str or sequence of str
        If it is missing or empty, the scores are NaN.
    **options
        The scoring options of `df.rouge.score`, such as `metrics`, `language`, `stem` or `scorer`.

    Returns
    -------
    Scores
        A mapping from each metric to its ``precision``, ``recall`` and ``f``.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.score(prediction="I love to eat", reference="I love to eat ice cream")
               precision  recall       f
    rouge1        1.0000  0.6667  0.8000
    rouge2        1.0000  0.6000  0.7500
    rougeL        1.0000  0.6667  0.8000
    """
    scorer, assumed_english = remembered_scorer(options)
    return score_pair(scorer, prediction, reference, assumed_english)
