"""The choices in counting. The defaults are Lin's definitions; the rest are programs' quirks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rouge_lab.core.metrics import Metric

Combine = Literal["best_f", "best_recall", "pooled", "mean"]


@dataclass(frozen=True)
class Rules:
    """How matches are counted and turned into scores."""

    distinct: bool = False
    """Count each n-gram or skip-bigram once, instead of clipping repeats."""
    combine: Combine = "best_f"
    beta: float = 1.0
    alpha: float = 0.5
    """The weight of precision in F: 1 / (1 + beta²)."""
    weight: float = 1.2

    f_from_ratios: bool = False
    """F is taken from P and R as floats, so that 0.4 may come out as 0.39999999999999997."""
    first_on_tie: bool = False
    """Of references that are equally good, the first counts."""
    union_of_types: bool = False
    """Lsum counts distinct words, and settles LCS ties by dropping from the prediction."""
    weighted_union: bool = False
    """W works on the union LCS of sentences, and weights the reference's size twice."""
    last_unigram: bool = True
    """SU counts the unigram in the last position too."""
    negative_sizes: bool = False
    """A text has tokens - n + 1 n-grams, even where that is below zero."""
    decimals: int | None = None
    """Round P and R before F is taken from them, and F after."""
    f_smoothing: float = 0.0
    """Added to P + R in the denominator of F."""
    adaptive_beta: bool = False
    """Lsum's F takes beta = P / R."""

    @cached_property
    def rounds_or_smooths(self) -> bool:
        """Whether P, R and F are anything but the plain ratios and their harmonic mean."""
        return self.decimals is not None or bool(self.f_smoothing) or self.adaptive_beta

    def needs_sentences(self, metric: Metric) -> bool:
        """Tell whether the metric depends on where sentences end."""
        return metric.family == "Lsum" or (metric.family == "W" and self.weighted_union)
