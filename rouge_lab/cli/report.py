"""``rouge-lab report``."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated

import pandas as pd
from typer import Option

from rouge_lab.analysis.sample.columns import as_names, one_score
from rouge_lab.atomic import atomic_path
from rouge_lab.cli.command import emit, in_flags, tell
from rouge_lab.cli.gating import Gating
from rouge_lab.cli.inputs import Input, SourceOption, column_option
from rouge_lab.cli.scoring import Resampling, Scoring, load_table, with_scores
from rouge_lab.errors import RougeError
from rouge_lab.report.page import Sections, collecting, page, reproducible
from rouge_lab.schema import ScoreName
from rouge_lab.scoring.columns import usual_column
from rouge_lab.scoring.plan import has_scores

_FLAGS = [field.name for group in (Input, Scoring, Resampling, Gating) for field in fields(group)]


def report(
    given: Input,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE", help="The page to write, or - to print it.")
    ],
    scoring: Scoring,
    resampling: Resampling,
    gating: Gating,
    score: Annotated[
        str | None, Option(metavar="NAME", help="What to rank by.  [default: the first F]")
    ] = None,
    by: Annotated[
        list[str] | None, column_option("Group the rows. Repeat for several.  [default: domain]")
    ] = None,
    system: Annotated[
        str | None, column_option("The name of each row's system.  [default: system]")
    ] = None,
    source: SourceOption = None,
) -> None:
    """Write one HTML page: distributions, ranking, anchors, best and worst rows, and methods.

    FILE may be scored or not. A part whose column is absent is left out. With a gate or a
    baseline, the page begins with the verdicts that check gives.

    Example:
      rouge-lab report results.csv --output report.html
    """
    given.protect(output, *gating.paths)
    options = scoring.options
    named = {"--by": by, "--system": system, "--source": source, "--doc-id": resampling.doc_id}
    with collecting() as heard:
        wanted, verdicts = [score] if score else [], None
        if not gating.given:
            if gating.allow_other_settings:
                raise RougeError("--allow-other-settings needs a gate or a baseline.")
            frame = load_table(given, scoring, named)
            scored = with_scores(frame, given, options, wanted)
        else:
            verdicts = gating.verdicts(given, scoring, resampling, named, wanted)
            frame = verdicts.scored
            scored = frame if has_scores(frame, wanted) else with_scores(frame, given, options)
        name = one_score(scored, score)
        if ScoreName.parse(name) is None:
            raise RougeError(f"--score takes a ROUGE score such as rouge1_f, not {name!r}.")
        sections = Sections(
            scored,
            name,
            as_names(by or usual_column(scored, None, "domain")),
            usual_column(scored, system, "system"),
            usual_column(scored, source, "source"),
            scored is not frame or reproducible(scored),
            resampling.options,
            verdicts,
        )
        # Only the files' names: a page that is passed on should not show its maker's folders.
        title = " and ".join(Path(path).name for path in given.paths if path != "-")
        _write(sections, title or "standard input", heard, output)


def report_sample(scored: pd.DataFrame, output: str) -> None:
    """Write the report of the bundled sample, for ``rouge-lab demo --report``."""
    numbered = scored.set_axis(range(1, len(scored) + 1))
    sections = Sections(numbered, "rouge1_f", ["domain"], "system", "source", True, {})
    with collecting() as heard:
        _write(sections, "The bundled sample of invented, model-written summaries", heard, output)


def _write(sections: Sections, title: str, heard: Mapping[str, object], output: str) -> None:
    """Write the page whole, or leave the file as it was."""
    html = page(sections, title, heard, lambda words: in_flags(words, [*_FLAGS, "by"]))
    if output == "-":
        emit(html.encode("ascii", "xmlcharrefreplace").decode())
        return
    with atomic_path(output) as path:
        path.write_text(html, encoding="utf-8")
    tell(f"Wrote {output}")
