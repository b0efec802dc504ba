"""The scorer: a pipeline, the metrics, and the rules for counting."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, get_args

from rouge_lab.core.metrics import Metric, parse_metric
from rouge_lab.core.rules import Combine, Rules
from rouge_lab.errors import RougeError, unknown, warn
from rouge_lab.scoring.batch import effort
from rouge_lab.scoring.programs import NO_QUIRKS, Program, Quirks
from rouge_lab.scoring.signature import Signature, engine_version
from rouge_lab.text import Filter, Normalizer, Pipeline, Splitter, Tokenizer
from rouge_lab.text.pipeline import Recipe, with_recipe
from rouge_lab.text.steps.base import Step
from rouge_lab.text.steps.rebuild import rebuild_steps
from rouge_lab.text.truncation import Limit

if TYPE_CHECKING:
    from rouge_lab.scoring.pair import Scores

DEFAULT_METRICS = ("rouge1", "rouge2", "rougeL")


@dataclass(frozen=True, init=False, repr=False)
class Scorer:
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
        What to do with several references. The best is chosen per metric, the first on a tie.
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

    pipeline: Pipeline
    metrics: tuple[str, ...]
    beta: float
    weight: float
    distinct: bool
    combine: Combine
    max_tokens: int | None
    program: Program | None

    def __init__(
        self,
        pipeline: Pipeline | None = None,
        *,
        metrics: str | Iterable[str] = DEFAULT_METRICS,
        beta: float = 1.0,
        weight: float = 1.2,
        distinct: bool = False,
        combine: Combine = "best_f",
        max_tokens: int | None = None,
        program: Program | None = None,
    ) -> None:
        if not isinstance(pipeline, Pipeline | None):
            raise RougeError(f"pipeline must be an rl.Pipeline, not {pipeline!r:.60}.")
        if combine not in get_args(Combine):
            raise unknown("rule for combining references", combine, get_args(Combine))
        if max_tokens is not None and not (isinstance(max_tokens, Integral) and max_tokens > 0):
            raise RougeError(f"max_tokens must be a positive whole number, not {max_tokens!r}.")
        vars(self).update(
            pipeline=pipeline or Pipeline(),
            metrics=metric_names(metrics),
            beta=_number("beta", beta, 0, math.inf),
            # Below 1, scores could exceed 1; above the top, a long text's power overflows.
            weight=_number("weight", weight, *((0.1, 5) if program else (1, 40))),
            distinct=flag("distinct", distinct),
            combine=combine,
            max_tokens=max_tokens,
            program=program,
        )
        if program is not None:
            if program.alpha is not None and self.beta != 1:
                raise RougeError("-p and beta both set the balance of F. Give only one.")
            for metric in self.metrics:
                program.require(metric)

    def score(self, *, prediction: str | None, reference: str | Sequence[str] | None) -> "Scores":
        """Score one prediction against one reference or several. See `rl.score`."""
        from rouge_lab.scoring.pair import score_pair

        return score_pair(self, prediction, reference)

    @cached_property
    def signature(self) -> str:
        """One line that holds every choice able to change a score. The metrics are not in it."""
        fields = {}
        if self.program is not None:
            fields["program"] = self.program.name
            if self.program.limit is not None:
                fields["limit"] = str(self.program.limit)
            if self.program.alpha is not None:
                fields["alpha"] = _written(self.program.alpha)
        pipeline = self.pipeline
        if pipeline.recipe is not None:
            fields["language"] = pipeline.recipe.language
            if pipeline.recipe.shortcuts:
                fields["shortcuts"] = ",".join(pipeline.recipe.shortcuts)
        fields |= {
            "normalize": _described(pipeline.normalizers),
            "split": pipeline.splitter.describe(),
            "tokenize": pipeline.tokenizer.describe(),
            "filter": _described(pipeline.filters),
            "ngrams": "distinct" if self.distinct else "clipped",
            "references": self.combine,
            "beta": _written(self.beta),
            "weight": _written(self.weight),
        }
        if engines := sorted({name for step in pipeline.steps for name in step.engines()}):
            fields["engines"] = ",".join(f"{name}={engine_version(name)}" for name in engines)
        return str(Signature.of(fields))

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
        fields = parsed.fields
        try:
            program = _program(parsed)
            if metrics is None:
                has_l = program is None or program.prints("rougeL")
                metrics = DEFAULT_METRICS if has_l else ("rouge1", "rouge2", "rougeLsum")
            scorer = cls(
                _pipeline(parsed, list(steps)),
                metrics=metrics,
                beta=float(fields["beta"]),
                weight=float(fields["weight"]),
                distinct={"distinct": True, "clipped": False}[fields["ngrams"]],
                combine=fields["references"],  # type: ignore[arg-type]
                program=program,
            )
        except RougeError:
            raise
        except (KeyError, ValueError) as error:
            raise RougeError(f"The signature is damaged ({error}): {signature:.300}") from None
        if (current := Signature.parse(scorer.signature)).engines != parsed.engines:
            warn(
                "The signature was made with other library versions, so a few scores may differ: "
                f"{parsed.differences(current)}."
            )
        return scorer

    def __repr__(self) -> str:
        return f"<Scorer of {', '.join(self.metrics)}: {self.signature}>"

    def __getstate__(self) -> dict[str, Any]:
        # The signature is left behind: the process that unpickles may have other engines.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _metrics(self) -> tuple[Metric, ...]:
        return tuple(map(parse_metric, self.metrics))

    @cached_property
    def _short_text(self) -> int:
        """The length in characters up to which a pair needs no batch. Limits always need one."""
        return 0 if self._limit else effort.longest_tiny_text(self._metrics)

    @cached_property
    def _quirks(self) -> Quirks:
        return self.program.quirks if self.program else NO_QUIRKS

    @cached_property
    def _limit(self) -> Limit | None:
        return self.program.limit if self.program else None

    @cached_property
    def _rules(self) -> Rules:
        given = self.program.alpha if self.program else None
        return replace(
            self._quirks.rules,
            distinct=self.distinct,
            combine=self.combine,
            alpha=1 / (1 + self.beta * self.beta) if given is None else given,
            weight=self.weight,
        )

    @cached_property
    def _needs_sentences(self) -> bool:
        return any(map(self._rules.needs_sentences, self._metrics))


def metric_names(metrics: str | Iterable[str]) -> tuple[str, ...]:
    """Return valid metric names, each once."""
    names = (
        list(metrics)
        if isinstance(metrics, Iterable) and not isinstance(metrics, str)
        else [metrics]
    )
    if not names:
        raise RougeError("metrics is empty. Name at least one, such as 'rouge1'.")
    return tuple(dict.fromkeys(parse_metric(str(name)).name for name in names))


def flag(name: str, value: Any) -> bool:
    """Return a yes-or-no option, refusing such values as "false", which Python takes as true."""
    if not isinstance(value, Hashable) or value not in (True, False):
        raise RougeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _number(name: str, value: object, lowest: float, highest: float) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not lowest <= float(value) <= highest
    ):
        span = f"{lowest:g} or more" if highest == math.inf else f"from {lowest:g} to {highest:g}"
        raise RougeError(f"{name} must be a number, {span}, not {value!r}.")
    return float(value)


def _written(number: float) -> str:
    return repr(number).removesuffix(".0")


def _described(steps: Iterable[Step]) -> str:
    return ",".join(step.describe() for step in steps)


def _program(signature: Signature) -> Program | None:
    fields = signature.fields
    if not fields.keys() & {"program", "limit", "alpha"}:
        return None
    size, _, unit = fields.get("limit", "").partition(" ")
    limit = Limit(int(size), unit) if size else None  # type: ignore[arg-type]
    return Program(fields["program"], limit, float(fields["alpha"]) if "alpha" in fields else None)


def _pipeline(signature: Signature, own: list[Any]) -> Pipeline:
    fields = signature.fields
    (splitter,) = rebuild_steps(fields["split"], Splitter, own)
    (tokenizer,) = rebuild_steps(fields["tokenize"], Tokenizer, own)
    pipeline = Pipeline(
        normalizers=rebuild_steps(fields["normalize"], Normalizer, own),
        splitter=splitter,
        tokenizer=tokenizer,
        filters=rebuild_steps(fields["filter"], Filter, own),
    )
    if signature.language is None:
        return pipeline
    shortcuts = tuple(filter(None, fields.get("shortcuts", "").split(",")))
    return with_recipe(pipeline, Recipe(signature.language, shortcuts))
