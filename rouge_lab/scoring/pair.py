"""`rl.score`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from rouge_lab.core.rules import Combine
from rouge_lab.errors import suggests_options
from rouge_lab.scoring.options import (
    assumes_english,
    options_among,
    require_language,
    resolve_scorer,
)
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.scores import Scores, score_pair
from rouge_lab.text import Pipeline


@suggests_options
def score(
    *,
    prediction: str | None,
    reference: str | Sequence[str] | None,
    metrics: str | Iterable[str] | None = None,
    language: str | None = None,
    stem: bool | None = None,
    lemmatize: bool | None = None,
    compounds: bool | None = None,
    stopwords: bool | None = None,
    skip_missing: bool | None = None,
    pipeline: Pipeline | None = None,
    scorer: Scorer | str | None = None,
    beta: float | None = None,
    weight: float | None = None,
    distinct: bool | None = None,
    combine: Combine | None = None,
    max_tokens: int | None = None,
) -> Scores:
    """Score one prediction against one reference or several.

    Parameters
    ----------
    prediction : str
        The text to judge. If it is missing or empty, it scores 0.
    reference : str or sequence of str
        If it is missing or empty, the scores are NaN.
    metrics, language, stem, ...
        The scoring options, as in `df.rouge.score`. Without a language, the steps are English.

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
    chosen, english = scorer_for_pair(locals())
    return score_pair(chosen, prediction, reference, english)


def scorer_for_pair(arguments: dict[str, Any]) -> tuple[Scorer, bool]:
    """Return the scorer that a function's ``locals()`` ask for, and whether it assumes English.

    People call this in loops, so options that come again are not resolved again.
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    given.pop("prediction", None)
    given.pop("reference", None)
    if len(given) == 1 and type(given.get("scorer")) is Scorer:
        return given["scorer"], False
    if type(given.get("metrics")) is list:
        given["metrics"] = tuple(given["metrics"])
    own = given.get("pipeline") or given.get("scorer")
    identity = None if own is None or type(own) is str else id(own)
    try:
        return _resolved(identity, **given)
    except TypeError:  # an option that cannot be hashed
        return _resolved.__wrapped__(identity, **given)


@lru_cache(maxsize=64, typed=True)
def _resolved(identity: int | None, /, **arguments: Any) -> tuple[Scorer, bool]:
    """`identity` keeps apart steps that only compare equal, such as two models of one name."""
    options = options_among(arguments)
    require_language(options)
    return resolve_scorer(options), assumes_english(options)
