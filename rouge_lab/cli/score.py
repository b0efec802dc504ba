"""``rouge-lab score``."""

from typing import Annotated, Any

import pandas as pd
from typer import Option

from rouge_lab.cli.console import Format, FormatOption, emit, emit_json
from rouge_lab.cli.inputs import ByOption, Input
from rouge_lab.cli.scoring import Scoring
from rouge_lab.cli.stream import score_stream
from rouge_lab.errors import plural
from rouge_lab.schema import MEASURES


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

    Files of any size are streamed. A file that was scored before is scored as its signature
    says, unless options say otherwise.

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


def describe(result: dict[str, Any]) -> str:
    """Lay out means: every measure for the whole file, and F for each group."""
    scores = result["scores"]
    metrics = list(dict.fromkeys(name.rpartition("_")[0] for name in scores))
    rows = [[scores[f"{metric}_{measure}"] for measure in MEASURES] for metric in metrics]
    overall = pd.DataFrame(rows, index=metrics, columns=list(MEASURES))
    heading = f"Means of {plural(result['rows'] - result['left_out'], 'row')}"
    if result["left_out"]:
        heading += f" ({result['left_out']:,} more left out for want of a reference)"
    blocks = [f"{heading}\n{overall.to_string(float_format='{:.4f}'.format)}"]
    if groups := result.get("groups"):
        counts = ["rows", "left_out"] if result["left_out"] else ["rows"]
        shown = [f"{metric}_f" for metric in metrics]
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
