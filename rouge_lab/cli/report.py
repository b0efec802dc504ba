"""``rouge-lab report``."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from rouge_lab.analysis.sample.columns import one_score
from rouge_lab.atomic import atomic_path
from rouge_lab.cli.console import emit, in_flags, tell
from rouge_lab.cli.inputs import Input, column_option
from rouge_lab.cli.scored import Resampling, document_options, load_table, with_scores
from rouge_lab.cli.scoring import Scoring
from rouge_lab.errors import RougeError
from rouge_lab.report.page import collecting, page, reproducible
from rouge_lab.report.sections import Sections
from rouge_lab.scoring.columns import score_columns

_FLAGS = [field.name for group in (Input, Scoring, Resampling) for field in fields(group)]


def report(
    given: Input,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="The page to write, or - to print it.")
    ],
    scoring: Scoring,
    resampling: Resampling,
    score: Annotated[
        str | None, Option(metavar="NAME", help="What to rank by.  [default: the first F]")
    ] = None,
    by: Annotated[
        list[str] | None, column_option("Group the rows. Repeat for several.  [default: domain]")
    ] = None,
    system: Annotated[
        str | None, column_option("The name of each row's system.  [default: system]")
    ] = None,
    source: Annotated[
        str | None, column_option("The texts that were summarized.  [default: source]")
    ] = None,
) -> None:
    """Write one HTML page: distributions, ranking, anchors, best and worst rows, and methods.

    FILE may be scored or not. A part whose column is absent is left out.

    Example:
      rouge-lab report results.csv --output report.html
    """
    given.protect(output)
    options = scoring.options
    named = {"--by": by, "--system": system, "--source": source, "--doc-id": resampling.doc_id}
    with collecting() as heard:
        frame = load_table(given, scoring, named)
        scored = with_scores(frame, given, options, [score] if score else [])
        usual = {name: name for name in ("domain", "system", "source") if name in scored.columns}
        name = one_score(scored, score)
        if name not in score_columns(scored):
            raise RougeError(f"--score takes a ROUGE score such as rouge1_f, not {name!r}.")
        trusted = scored is not frame or reproducible(scored, given.text_options)
        sections = Sections(
            scored,
            name,
            list(dict.fromkeys(by or ["domain"] * ("domain" in usual))),
            system or usual.get("system"),
            source or usual.get("source"),
            given.text_options if trusted else None,
            document_options(given, resampling),
        )
        # Only the files' names: a page that is passed on should not show its maker's folders.
        title = " and ".join(Path(path).name for path in given.paths if path != "-")
        _write(sections, title or "standard input", heard, output)


def report_sample(scored: pd.DataFrame, output: str) -> None:
    """Write the report of the bundled sample, for ``rouge-lab demo --report``."""
    numbered = scored.set_axis(range(1, len(scored) + 1))
    texts = {"prediction": "prediction", "reference": "reference"}
    sections = Sections(numbered, "rouge1_f", ["domain"], "system", "source", texts, {})
    with collecting() as heard:
        _write(sections, "The bundled sample of invented, model-written summaries", heard, output)


def _write(sections: Sections, title: str, heard: list[str], output: str) -> None:
    """Write the page whole, or leave the file as it was."""
    html = page(sections, title, heard, lambda words: in_flags(words, [*_FLAGS, "by"]))
    if output == "-":
        emit(html.encode("ascii", "xmlcharrefreplace").decode())
        return
    with atomic_path(output) as path:
        path.write_text(html, encoding="utf-8")
    tell(f"Wrote {output}")
