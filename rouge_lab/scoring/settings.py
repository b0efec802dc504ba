"""A scorer's settings, and what follows from them. The counting reads nothing else."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, get_args

from rouge_lab.core.metrics import Metric, parse_metric
from rouge_lab.core.rules import Combine, Rules
from rouge_lab.errors import RougeError, unknown
from rouge_lab.scoring.programs import NO_QUIRKS, Program, Quirks
from rouge_lab.text import Pipeline
from rouge_lab.text.truncation import Limit

DEFAULT_METRICS = ("rouge1", "rouge2", "rougeL")


@dataclass(frozen=True, init=False, repr=False)
class Settings:
    """The base of `Scorer`, which describes the fields."""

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
        # Below 1, scores could exceed 1; above the top, a long text's power overflows.
        least_weight, most_weight = (0.1, 5) if program else (1, 40)
        vars(self).update(
            pipeline=pipeline or Pipeline(),
            metrics=metric_names(metrics),
            beta=_number("beta", beta, 0, math.inf),
            weight=_number("weight", weight, least_weight, most_weight),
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

    def __getstate__(self) -> dict[str, Any]:
        # The signature is left behind: the process that unpickles may have other engines.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def parsed_metrics(self) -> tuple[Metric, ...]:
        return tuple(map(parse_metric, self.metrics))

    @cached_property
    def quirks(self) -> Quirks:
        return self.program.quirks if self.program else NO_QUIRKS

    @cached_property
    def limit(self) -> Limit | None:
        return self.program.limit if self.program else None

    @cached_property
    def rules(self) -> Rules:
        given = self.program.alpha if self.program else None
        return replace(
            self.quirks.rules,
            distinct=self.distinct,
            combine=self.combine,
            beta=self.beta,
            alpha=1 / (1 + self.beta * self.beta) if given is None else given,
            weight=self.weight,
        )

    @cached_property
    def needs_sentences(self) -> bool:
        return any(map(self.rules.needs_sentences, self.parsed_metrics))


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
