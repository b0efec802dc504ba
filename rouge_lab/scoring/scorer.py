"""The scorer, and the short way to one pair's scores, which needs no arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from rouge_lab.arrays import starts_of
from rouge_lab.core import formulas, plain
from rouge_lab.errors import unknown, warn
from rouge_lab.scoring.batch.effort import Run, is_tiny
from rouge_lab.scoring.batch.run import score_batch
from rouge_lab.scoring.findings import Findings, Note, advise, is_ordinary, note_text
from rouge_lab.scoring.settings import Settings
from rouge_lab.scoring.signature import Signature
from rouge_lab.scoring.texts import TextRows, Texts, read_references
from rouge_lab.text import Pipeline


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

    def score(self, *, prediction: str | None, reference: str | Sequence[str] | None) -> "Scores":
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


class Score(NamedTuple):
    """One metric's result, in fractions."""

    precision: float
    recall: float
    f: float


class Scores(Mapping[str, Score]):
    """Each metric's `Score`.

    Attributes
    ----------
    signature : str
        How the scores were made.
    note : str or None
        What ``rouge_note`` would say, such as "empty prediction".
    """

    __slots__ = ("_scorer", "_scores", "note")

    def __init__(
        self, scores: Mapping[str, Sequence[float]], scorer: Settings, note: str | None = None
    ) -> None:
        self._scores, self._scorer, self.note = scores, scorer, note

    @property
    def signature(self) -> str:
        return str(Signature.of(self._scorer))

    def __getitem__(self, metric: str) -> Score:
        try:
            return Score(*self._scores[metric])
        except KeyError:
            raise KeyError(
                f"{unknown('metric', metric, self)} Ask for more with metrics=."
            ) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __repr__(self) -> str:
        lines = [f"{'':10}{'precision':>10}{'recall':>8}{'f':>8}"]
        lines += [f"{name:10}{p:10.4f}{r:8.4f}{f:8.4f}" for name, (p, r, f) in self.items()]
        return "\n".join([*lines, f"({self.note})"] if self.note else lines)


def score_pair(
    scorer: Settings,
    prediction: Any,
    reference: Any,
    assumed_english: bool = False,
    quiet: Note | None = None,
) -> Scores:
    """Score one row, and warn as for a frame, except of the `quiet` notes."""
    texts = isinstance(prediction, str) and isinstance(reference, str)
    if texts and (scores := _score_directly(scorer, prediction, reference)) is not None:
        if not (is_ordinary(scorer, prediction) and is_ordinary(scorer, reference)):
            named = (0, prediction), (0, reference)
            for message in advise(scorer, named, _this_pair, assumed_english).values():
                warn(message)
        return scores
    scores, findings = score_as_batch(scorer, prediction, reference, assumed_english)
    (findings.without(quiet) if quiet else findings).warn()
    return scores


def _score_directly(scorer: Settings, prediction: str, reference: str) -> Scores | None:
    """Score two short texts with no arrays at all. Return None if anything is to be noted."""
    if scorer.limit or not is_tiny(scorer.parsed_metrics, prediction, reference):
        return None
    pipeline, rules, scores = scorer.pipeline, scorer.rules, {}
    count: Any = plain.count_tokens
    if scorer.needs_sentences:
        predicted, expected = _text(pipeline, prediction), _text(pipeline, reference)
        count, sizes = plain.count, (len(predicted.tokens), len(expected.tokens))
    else:
        predicted, expected = pipeline.tokenize(prediction), pipeline.tokenize(reference)  # type: ignore[assignment]
        sizes = len(predicted), len(expected)
    if 0 in sizes or (scorer.max_tokens and max(sizes) > scorer.max_tokens):
        return None
    for metric in scorer.parsed_metrics:
        hits, prediction_size, reference_size = count(metric, predicted, expected, rules)
        scores[metric.name] = formulas.scores(metric, hits, prediction_size, reference_size, rules)
    return Scores(scores, scorer)


def score_as_batch(
    scorer: Settings, prediction: object, reference: object, assumed_english: bool = False
) -> tuple[Scores, Findings]:
    """Score one row as a frame's rows are scored."""
    predictions = Texts.of([prediction], lambda _: "The prediction")
    references, counts = read_references([reference], lambda _: "The reference")
    rows = TextRows(predictions, references, starts_of(counts), _this_pair)
    (outcome,) = score_batch([(scorer, rows)], Run(), assumed_english)
    values = outcome.scores[:, :, 0].tolist()
    scores = Scores(
        dict(zip(scorer.metrics, values, strict=True)), scorer, note_text(int(outcome.notes[0]))
    )
    return scores, Findings.of(outcome.notes, _this_pair, outcome.advice)


def _this_pair(position: int) -> str:
    return "this pair"


def _text(pipeline: Pipeline, text: str) -> plain.Text:
    sentences = pipeline.tokenize_sentences(text)
    return plain.Text([token for sentence in sentences for token in sentence], sentences)
