"""The scorer: a pipeline, the metrics, and the rules for counting."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from rouge_lab.errors import warn
from rouge_lab.scoring.scores import Scores, score_pair
from rouge_lab.scoring.settings import Settings
from rouge_lab.scoring.signature import Signature


class Scorer(Settings):
    """Everything that decides a score, as an immutable value.

    Parameters
    ----------
    pipeline : Pipeline, optional
        Text to tokens. By default, Unicode words with case folded.
    metrics : str or iterable of str
        Any of ``rouge1`` to ``rouge9``, ``rougeL``, ``rougeLsum``, ``rougeW``, ``rougeS`` and
        ``rougeSU`` (any gap), and ``rougeS4``, ``rougeSU4`` and the like.
    beta : float
        How many times recall counts for more than precision in F.
    weight : float
        ROUGE-W counts a run of k matches as ``k ** weight``.
    distinct : bool
        Count each n-gram or skip-bigram once, instead of clipping repeats.
    combine : {"best_f", "best_recall", "pooled", "mean"}
        What to do with several references. The best is chosen per metric; of two with equal F,
        the one with the higher recall.
    max_tokens : int, optional
        Refuse longer texts. By default each metric has a limit of its own.
    program : optional
        The published program to imitate. The functions in `rl.profiles` set it.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> scorer = rl.Scorer(metrics=["rouge1"], beta=2)
    >>> round(scorer.score(prediction="red fox", reference="red fox runs far")["rouge1"].f, 3)
    0.556
    >>> rl.Scorer.from_signature(scorer.signature, metrics=["rouge1"]) == scorer
    True
    """

    def score(self, *, prediction: str | None, reference: str | Sequence[str] | None) -> Scores:
        """Score one prediction against one reference or several. See `rl.score`."""
        return score_pair(self, prediction, reference)

    @cached_property
    def signature(self) -> str:
        """One line that holds every choice able to change a score. The metrics are not in it."""
        return str(Signature.of(self))

    @classmethod
    def from_signature(
        cls,
        signature: str,
        *,
        metrics: str | Iterable[str] | None = None,
        steps: Iterable[Any] = (),
    ) -> "Scorer":
        """Rebuild the scorer that a signature describes.

        Parameters
        ----------
        signature : str
            As found in the column ``rouge_signature``. An engine that now has another version
            draws a warning.
        metrics : str or iterable of str, optional
            By default ROUGE-1, 2 and L, or Lsum for a program that has no L.
        steps : iterable, optional
            Your own steps, where the signature names any that this process has not used.

        Returns
        -------
        Scorer

        Examples
        --------
        >>> Scorer.from_signature(Scorer(beta=2).signature).beta
        2.0
        """
        parsed = Signature.parse(signature)
        metrics = parsed.usual_metrics if metrics is None else metrics
        scorer = cls(parsed.pipeline(steps), metrics=metrics, **parsed.counting())
        if (current := Signature.of(scorer)).engines != parsed.engines:
            warn(
                "The signature was made with other library versions, so a few scores may differ: "
                f"{parsed.differences(current)}."
            )
        return scorer

    def __repr__(self) -> str:
        return f"<Scorer of {', '.join(self.metrics)}: {self.signature}>"
