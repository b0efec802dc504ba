"""Refuse a pair that would take minutes or gigabytes to explain.

Listing matches needs the plain definitions and their whole tables, which scoring does not.
"""

from collections.abc import Iterable, Sequence

from rouge_lab.errors import RougeError
from rouge_lab.explanation.matches import Side
from rouge_lab.scoring.scorer import Scorer

_MOST_CHARACTERS = 300_000
_MOST_GRAMS = 500_000
_MOST_CELLS = {"Lsum": 10_000_000, "W": 4_000_000}
_MOST_BITS = 1_000_000_000
_FIX = "Explain a shorter passage, or take the scores alone from rl.score."


def check_characters(cells: Iterable[object]) -> None:
    """Refuse texts that are too long to read."""
    size = sum(len(cell) for cell in cells if isinstance(cell, str))
    if size > _MOST_CHARACTERS:
        raise RougeError(
            f"These texts are too long to explain: they have {size:,} characters, and the limit "
            f"is {_MOST_CHARACTERS:,}. {_FIX}"
        )


def check_work(scorer: Scorer, prediction: Side, references: Sequence[Side]) -> None:
    """Refuse texts that are too long for one of the metrics."""
    size = len(prediction.by_sentence.words)
    reference_sizes = [len(side.by_sentence.words) for side in references]
    cells = size * sum(reference_sizes)
    sizes = f"the prediction has {size:,} tokens, against {sum(reference_sizes):,}"
    if cells > _MOST_BITS:
        raise RougeError(f"These texts are too long to explain: {sizes}. {_FIX}")
    for metric in scorer.parsed_metrics:
        too_long = cells > _MOST_CELLS.get(metric.family, cells)
        if metric.family in ("S", "SU"):
            lengths = reference_sizes + [size] * len(references)
            reach = max(lengths) if metric.gap is None else metric.gap + 1
            too_long = sum(n * min(reach, n // 2) for n in lengths) > _MOST_GRAMS
        if too_long:
            raise RougeError(
                f"These texts are too long to explain {metric.name}: {sizes}. Leave it out of "
                "metrics=, explain a shorter passage, or take the scores alone from rl.score."
            )
