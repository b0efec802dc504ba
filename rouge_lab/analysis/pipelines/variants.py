"""The ways of scoring that `compare_pipelines` sets against each other."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from rouge_lab.analysis.sample.columns import as_names
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.errors import RougeError
from rouge_lab.scoring.options import Options, checked_options
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.text import Pipeline

Choice: TypeAlias = Pipeline | Scorer | str | Options
Grid: TypeAlias = Sequence[str] | Mapping[str, Iterable[Any]]


class Variant(NamedTuple):
    """One way of scoring a frame, and its scores."""

    plan: ScoringPlan
    sample: Sample


def variant_options(
    pipelines: Mapping[str, Choice] | None, grid: Grid | None, shared: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """Return the scoring options of each named variant."""
    if (pipelines is None) == (grid is None) or not isinstance(pipelines, Mapping | None):
        raise RougeError(
            "Give either a dict of names and pipelines, such as {'plain': rl.Pipeline(), 'stem': "
            "{'stem': True}}, or a grid, such as grid=['stem', 'stopwords']."
        )
    if grid is not None:
        own = _grid(grid)
    else:
        own = {name: _options(name, choice) for name, choice in (pipelines or {}).items()}
    if len(own) < 2:
        raise RougeError("Comparing needs two or more pipelines. The first is the baseline.")
    for name, options in own.items():
        if twice := sorted(options.keys() & shared.keys()):
            raise RougeError(f"{twice[0]} is set both for {name!r} and for all. Set it once.")
    return {name: checked_options({**shared, **options}) for name, options in own.items()}


def _options(name: str, choice: Choice) -> dict[str, Any]:
    if isinstance(choice, Mapping):
        return dict(choice)
    if isinstance(choice, Pipeline | Scorer | str):
        return {"pipeline" if isinstance(choice, Pipeline) else "scorer": choice}
    raise RougeError(
        f"{name!r} must be a Pipeline, a Scorer, a profile's name or a dict of scoring options, "
        f"not {choice!r:.60}."
    )


def _grid(grid: Grid) -> dict[str, dict[str, Any]]:
    axes = grid if isinstance(grid, Mapping) else dict.fromkeys(as_names(grid), (False, True))
    if single := [
        option for option, values in axes.items() if not pd.api.types.is_list_like(values)
    ]:
        raise RougeError(f"Give a list of values for {single[0]!r} in the grid.")
    cells = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return {_name(cell): cell for cell in cells}


def _name(options: Mapping[str, Any]) -> str:
    words = (k if v is True else f"{k}={v}" for k, v in options.items() if v is not False)
    return "+".join(words) or "plain"
