"""``rouge-lab score``."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Annotated, Any

import pandas as pd
import pyarrow as pa
from typer import Option

from rouge_lab.cli.console import Format, FormatOption, emit, emit_json
from rouge_lab.cli.inputs import ByOption, Input, require_columns
from rouge_lab.cli.scoring import Scoring
from rouge_lab.cli.totals import Totals
from rouge_lab.errors import RougeError, plural, warn
from rouge_lab.schema import CATEGORICAL, MEASURES, folded, is_result, metrics_among, score_names
from rouge_lab.scoring.batch.effort import Run
from rouge_lab.scoring.columns import row_namer
from rouge_lab.scoring.findings import Findings
from rouge_lab.scoring.frame import score_plan
from rouge_lab.scoring.options import Options
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.screen import progress_bar
from rouge_lab.tables.cells import Batch, from_frame, to_frame
from rouge_lab.tables.names import Role
from rouge_lab.tables.stream import gathered_batches, open_copy


def score(
    source: Input,
    scoring: Scoring,
    by: ByOption = None,
    output: Annotated[
        str | None,
        Option(metavar="FILE", help="Write every row with its scores: .csv, .jsonl, .parquet."),
    ] = None,
    format: FormatOption = Format.text,
) -> None:
    """Score each row of a file, and print the means.

    Files of any size are streamed. A file that was scored before keeps its text columns, and
    each of its settings that no option changes.

    Example:
      rouge-lab score results.csv --stem --by system --output scored.parquet
      rouge-lab score --predictions outputs.txt --references gold.txt --format json
    """
    options = scoring.options
    source.protect(output)
    result = score_stream(source, options, list(dict.fromkeys(by or ())), output)
    if format is Format.json:
        emit_json(result)
    else:
        emit(describe(result))


def score_stream(
    source: Input, options: Options, by: Sequence[str], output: str | None
) -> dict[str, Any]:
    """Return the mean scores of an input, and write its scored rows to `output` if given."""
    language = [options["language_column"]] if "language_column" in options else []
    totals, findings, assumptions = Totals(by), Findings(), set()
    with (
        source.open(dict.fromkeys(by) | dict.fromkeys(language, Role.TEXT)) as table,
        ExitStack() as stack,
    ):
        texts = [source.prediction_column, *source.reference_columns]
        recorded = [] if all(source.text_options.values()) else table.text_names()
        remembered = [name for one in recorded for name in (one.prediction, *one.references)]
        expected = {*map(str, remembered or texts), *language, *by} - set(CATEGORICAL)
        columns = table.columns(expected)
        source.require_texts(columns)
        require_columns(table.name, columns, "--language-column", language)
        require_columns(table.name, columns, "--by", [n for n in by if n not in CATEGORICAL])
        needed = set(map(folded, [*texts, *remembered, *language, "language"]))
        copy = stack.enter_context(open_copy(table, columns, output)) if output else None
        with progress_bar("Scoring") as advance:
            for batch in gathered_batches(table, columns):
                frame = to_frame(
                    {n: batch[n] for n in batch if folded(n) in needed or is_result(n)}
                )
                where = row_namer(frame, first_row=totals.rows + 1)
                plan = ScoringPlan.of(frame, options, **source.text_options, where=where)
                assumptions.add(plan.assumed_english)
                if len(assumptions) > 1:
                    raise RougeError(
                        "Column 'language' names the language of only some rows. Fill in the "
                        "others, or pass --language."
                    )
                scored, found = score_plan(plan, Run(progress=False))
                findings += found
                results = _results(scored)
                totals.add(batch | results, scored)
                if copy:
                    copy(batch, results)
                advance(len(scored))
        result = totals.result(table)
    findings.warn()
    if not totals.rows:
        warn(f"{table.name} has no rows, so there are no means.")
    return result


def _results(scored: pd.DataFrame) -> Batch:
    results = from_frame(scored[list(filter(is_result, scored.columns))])
    # pandas picks the width of the codes batch by batch, and Parquet needs one type.
    kind = pa.dictionary(pa.int32(), pa.string())
    return results | {name: results[name].cast(kind) for name in CATEGORICAL if name in results}


def describe(result: dict[str, Any]) -> str:
    """Lay out means: every measure for the whole file, and F for each group."""
    scores = result["scores"]
    metrics = metrics_among(scores)
    rows = [[scores[name] for name in score_names([metric])] for metric in metrics]
    overall = pd.DataFrame(rows, index=metrics, columns=list(MEASURES))
    heading = f"Means of {plural(result['rows'] - result['left_out'], 'row')}"
    if result["left_out"]:
        heading += f" ({result['left_out']:,} more left out for want of a reference)"
    blocks = [f"{heading}\n{overall.to_string(float_format='{:.4f}'.format)}"]
    if groups := result.get("groups"):
        counts = ["rows", "left_out"] if result["left_out"] else ["rows"]
        shown = score_names(metrics, ["f"])
        cells = [
            [
                *("(missing)" if value is None else str(value) for value in one["group"].values()),
                *(one[count] for count in counts),
                *(one["scores"][name] for name in shown),
            ]
            for one in groups
        ]
        table = pd.DataFrame(cells, columns=[*groups[0]["group"], *counts, *shown])
        blocks.append(table.to_string(index=False, float_format="{:.4f}".format))
    blocks.append("\n".join(f"Signature: {one}" for one in result["signature"].split("\n")))
    return "\n\n".join(blocks)
