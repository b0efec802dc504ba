"""Load a whole table with its scores, for the commands that analyse them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd
from typer import Option

from rouge_lab.cli.inputs import Input, column_option, require_columns
from rouge_lab.cli.scoring import Scoring
from rouge_lab.errors import RougeError, did_you_mean, plural
from rouge_lab.schema import MEASURES, SIGNATURE
from rouge_lab.scoring.columns import score_columns, scored_metrics
from rouge_lab.scoring.frame import score_rows
from rouge_lab.scoring.options import resolve_scorer
from rouge_lab.scoring.settings import DEFAULT_METRICS, metric_names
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
    frame: pd.DataFrame, source: Input, options: Mapping[str, Any], wanted: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the frame with the `wanted` score columns, or with some if none is named.

    Scores that it has are used, unless the options or the text columns ask for new ones.
    """
    absent = [name for name in wanted if name not in frame.columns]
    asks_anew = options or source.prediction or source.reference
    if not (asks_anew or absent) and (wanted or score_columns(frame)):
        _refuse_unscored_rows(frame, source)
        return frame
    needed = [_metric_of(name, frame) for name in wanted if name in absent + score_columns(frame)]
    if needed and "metrics" not in options:
        own = resolve_scorer(options).metrics if "scorer" in options else scored_metrics(frame)
        usual = own or DEFAULT_METRICS
        options = {**options, "metrics": list(dict.fromkeys([*usual, *needed]))}
    source.require_texts(list(frame.columns))
    scored, findings = score_rows(frame, **source.text_options, **options, first_row=1)
    findings.warn()
    return scored


def _refuse_unscored_rows(frame: pd.DataFrame, source: Input) -> None:
    """Rows added to a scored file would be left out, and a gate would pass without them."""
    if SIGNATURE not in frame or not (scores := score_columns(frame)):
        return
    unscored = frame[[SIGNATURE, *scores]].isna().all(axis=1)
    if unscored.any():
        raise RougeError(
            f"{source.name} is only partly scored: {plural(int(unscored.sum()), 'row')} (first: "
            f"row {unscored.idxmax()}) never had scores. Give --scorer with the others' "
            f"{SIGNATURE}, or any scoring options, to score all rows anew."
        )


def _metric_of(score: str, frame: pd.DataFrame) -> str:
    metric, _, measure = score.rpartition("_")
    if measure not in MEASURES:
        usual = [f"{name}_{each}" for name in DEFAULT_METRICS for each in MEASURES]
        raise RougeError(
            f"--score takes a column such as rouge1_f or rouge2_recall, not {score!r}."
            f"{did_you_mean(score, [*usual, *frame.columns])}"
        )
    return metric_names([metric])[0]


def document_options(source: Input, resampling: Resampling) -> dict[str, Any]:
    """Return what an analysis needs to find the documents and resample them."""
    several = source.reference or len(source.reference_columns) > 1
    return {**resampling.options, "reference": source.reference_columns if several else None}
