"""`rl.explain`: show why a pair of texts got its scores."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import pandas as pd

from rouge_lab.core.plain import Counts
from rouge_lab.core.rules import Combine
from rouge_lab.errors import RougeError, suggests_options, unknown
from rouge_lab.explanation.account import Account, account_for
from rouge_lab.explanation.highlights import SHOWN_CHARACTERS
from rouge_lab.explanation.html import as_html
from rouge_lab.explanation.plain_text import as_text
from rouge_lab.explanation.rows import account_for_row, find_row
from rouge_lab.scoring.columns import References
from rouge_lab.scoring.options import options_among
from rouge_lab.scoring.pair import scorer_for_pair
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.scores import Scores
from rouge_lab.text import Pipeline


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Two texts with their matches marked, and the arithmetic of their scores.

    A notebook shows it as HTML, and `print` as plain text.
    """

    _account: Account

    @property
    def scores(self) -> Scores:
        """The scores and their signature, as `rl.score` returns them."""
        return self._account.scores

    @property
    def counts(self) -> dict[str, tuple[Counts, ...]]:
        """Each metric's ``hits``, ``prediction_size`` and ``reference_size``, per reference."""
        return {
            account.metric.name: tuple(one.counts for one in account.comparisons)
            for account in self._account.metrics
        }

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know, such as a one-sided negation or a missing text."""
        return self._account.notes

    def to_html(
        self, metric: str | None = None, *, max_characters: int | None = SHOWN_CHARACTERS
    ) -> str:
        """Return an HTML fragment that needs no script and no style sheet.

        Parameters
        ----------
        metric : str, optional
            Show only this one of the metrics.
        max_characters : int or None
            How much of each text to show, or None for all. The counts always cover all of it.

        Examples
        --------
        >>> import rouge_lab as rl
        >>> html = rl.explain(prediction="red fox", reference="a red fox").to_html("rouge2")
        >>> "red fox</mark>" in html
        True
        """
        if metric is not None and metric not in list(self.scores):
            raise RougeError(f"{unknown('metric', metric, self.scores)} Ask for it with metrics=.")
        most = max_characters
        if most is not None and not (isinstance(most, Integral) and most > 0):
            raise RougeError(f"max_characters must be a positive whole number, not {most!r:.60}.")
        metrics = [one for one in self._account.metrics if metric in (None, one.metric.name)]
        return as_html(self._account, metrics, most)

    def __repr__(self) -> str:
        return as_text(self._account)

    def _repr_html_(self) -> str:
        return self.to_html()


@suggests_options
def explain(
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
) -> Explanation:
    """Show what a prediction shares with its reference, and how that makes the scores.

    It issues no warning about the texts: what `rl.score` would warn of is in the notes.

    Parameters
    ----------
    prediction : str
        The text to judge.
    reference : str or sequence of str
        One reference or several.
    metrics, language, stem, ...
        The scoring options, as in `rl.score`.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.explain(prediction="Cats eat.", reference="A cat may eat.", metrics="rouge1", stem=True)
    ROUGE-1  P 1.0000  R 0.5000  F 0.6667
      prediction: {Cats} [eat].
      reference:  A {cat} may [eat].
      Owed to stemming: Cats ~ cat (cat)
      P = matches / prediction tokens = 2 / 2 = 1.0000
      R = matches / reference tokens = 2 / 4 = 0.5000
      F = 2 × P × R / (P + R) = 2 × 1.0000 × 0.5000 / (1.0000 + 0.5000) = 0.6667
    <BLANKLINE>
    [matched]  {matched only after preprocessing}
    """
    chosen, english = scorer_for_pair(locals())
    return Explanation(account_for(chosen, prediction, reference, english))


def explain_row(
    frame: pd.DataFrame,
    row: Hashable = None,
    *,
    position: int | None = None,
    prediction: Hashable = None,
    reference: References = None,
    metrics: str | Iterable[str] | None = None,
    language: str | None = None,
    language_column: Hashable = None,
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
) -> Explanation:
    """Show what one row's prediction shares with its reference, and how that makes the scores.

    Parameters
    ----------
    row : index label
        The row, as ``idxmin`` and ``idxmax`` name it.
    position : int, optional
        The row's position, counted from 0, instead of its label.
    prediction, reference, metrics, language, stem, ...
        As in `df.rouge.score`, so a scored frame is explained as it was scored. A note says so
        if the row holds other scores than those explained.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> import pandas as pd, rouge_lab as rl
    >>> df = pd.DataFrame({"prediction": ["Cats sleep."], "reference": ["The cat sleeps."]})
    >>> df.rouge.score(stem=True).rouge.explain(0).counts["rouge1"]
    (Counts(hits=2, prediction_size=2, reference_size=3),)
    """
    options = options_among(locals())
    found = find_row(frame, row, position)
    return Explanation(account_for_row(frame, found, prediction, reference, options))
