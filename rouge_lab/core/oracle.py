"""The greedy search for the extract that scores best, in plain Python."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from rouge_lab.core import formulas, plain
from rouge_lab.core.metrics import parse_metric
from rouge_lab.core.rules import Rules


class Goal(NamedTuple):
    """What the search maximizes: the sum of some ROUGE-1 and ROUGE-2 scores, within a budget."""

    orders: tuple[int, ...]
    measures: tuple[int, ...]
    """For each order, 0 for precision, 1 for recall or 2 for F."""
    alpha: float
    budget: int


def greedy_extract(
    units: Sequence[plain.Tokens], costs: Sequence[int], reference: plain.Tokens, goal: Goal
) -> tuple[list[int], float]:
    """Add the unit that helps most, the earliest on a tie, until none helps or fits.

    Return the chosen units, in the order of the source, and their value.
    """
    rules, target = Rules(alpha=goal.alpha), plain.Text(reference)
    metrics = [parse_metric(f"rouge{order}") for order in goal.orders]

    def value(numbers: list[int]) -> float:
        extract, total = plain.Text(list(chain(*(units[number] for number in numbers)))), 0.0
        for metric, measure in zip(metrics, goal.measures, strict=True):
            counts = plain.count(metric, extract, target, rules)
            total += formulas.scores(metric, *counts, rules)[measure]
        return total

    chosen: list[int] = []
    best = 0.0
    while True:
        room = goal.budget - sum(costs[number] for number in chosen)
        fitting = [n for n in range(len(units)) if n not in chosen and costs[n] <= room]
        winner = max((sorted([*chosen, n]) for n in fitting), key=value, default=chosen)
        if value(winner) <= best:
            return chosen, best
        chosen, best = winner, value(winner)
