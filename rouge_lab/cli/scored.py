"""Load a whole table with its scores, for the commands that analyse them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd
from typer import Option

from rouge_lab.cli.inputs import Input, column_option, require_columns
from rouge_lab.cli.scoring import Scoring
from rouge_lab.errors import RougeError
from rouge_lab.scoring.columns import row_namer
from rouge_lab.scoring.frame import score_plan
from rouge_lab.scoring.options import Options
from rouge_lab.scoring.stored import has_scores, plan_for_scores
from rouge_lab.tables.names import Role

_ROLES: dict[str, Role | None] = {"--label": Role.LABEL, "--language-column": Role.TEXT}


@dataclass(frozen=True)
class Resampling:
    """The options of every analysis that resamples documents."""

    doc_id: Annotated[
        str | None,
        column_option("Which rows share a document.  [default: doc_id, or else the reference]"),
    ] = None
    confidence: Annotated[float, Option(help="The level of the intervals.")] = 0.95
    resamples: Annotated[int | None, Option(metavar="N", help="How often to resample.")] = None
    seed: Annotated[int, Option(metavar="N", help="The seed of the resampling.")] = 0

    @property
    def options(self) -> dict[str, Any]:
        """The options that were given, as the library takes them."""
        return {name: value for name, value in vars(self).items() if value is not None}


def load_table(
    source: Input, scoring: Scoring, columns: Mapping[str, str | Sequence[str] | None]
) -> pd.DataFrame:
    """Read a table, its rows numbered from 1. `columns` has the names that each flag gave."""
    named = {
        flag: [names] if isinstance(names, str) else names or []
        for flag, names in {**columns, "--language-column": scoring.language_column}.items()
    }
    asked = {name: _ROLES.get(flag) for flag, names in named.items() for name in names}
    with source.open(asked) as table:
        frame = table.read()
    if not len(frame):
        raise RougeError(f"{table.name} has no rows.")
    for flag, names in named.items():
        require_columns(table.name, frame.columns, flag, names)
    frame.index += 1
    return frame


def with_scores(
    frame: pd.DataFrame, source: Input, options: Options, wanted: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the frame with the `wanted` score columns, or with some if none is named.

    Scores that it has are used, unless the options or the text columns ask for new ones.
    """
    where, (prediction, reference) = row_namer(frame, first_row=1), source.text_options.values()
    if not (options or prediction or reference) and has_scores(frame, wanted, where):
        return frame
    source.require_texts(list(frame.columns))
    scored, findings = score_plan(
        plan_for_scores(frame, wanted, options, prediction, reference, where)
    )
    findings.warn()
    return scored
