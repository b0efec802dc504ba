"""Put a report's sections on one page, under every warning that was given on the way."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd

from rouge_lab.display import render
from rouge_lab.errors import RougeError, RougeWarning, plural, warn
from rouge_lab.plot.labels import score_name
from rouge_lab.report.sections import Sections
from rouge_lab.schema import NOTE, SIGNATURE
from rouge_lab.scoring.columns import row_namer
from rouge_lab.scoring.frame import score_plan
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.stored import stale_rows


@contextmanager
def collecting() -> Iterator[dict[str, Warning | str]]:
    """Yield a dict that gains each `RougeWarning` of the block, by its text.

    They are still shown as usual.
    """
    heard: dict[str, Warning | str] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("always", RougeWarning)
        show = warnings.showwarning

        def keep(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
            if issubclass(category, RougeWarning):
                heard.setdefault(str(message), message)
            show(message, category, *rest, **more)

        warnings.showwarning = keep
        yield heard


def reproducible(frame: pd.DataFrame) -> bool:
    """Tell whether the scores that a file came with follow from its texts and its signature.

    Scoring again also brings back the warnings that the first scoring gave.
    """
    if SIGNATURE not in frame.columns:
        warn(f"The file's scores have no {SIGNATURE}, so how they were made is not known.")
        return False
    try:
        again, findings = score_plan(ScoringPlan.of(frame, {}, where=row_namer(frame, 1)))
    except RougeError as error:
        warn(f"The file's scores are shown unchecked, as they cannot be made again. {error}")
        return False
    if len(stale := stale_rows(frame, again)):
        warn(
            f"The file's scores differ from what its texts score now, in "
            f"{plural(len(stale), 'row')} (first: row {stale[0] + 1}). The report shows the "
            "file's. To score anew, name the texts with prediction= and reference=."
        )
        return False
    findings.warn()
    return True


def page(
    sections: Sections, title: str, heard: Mapping[str, object], reword: Callable[[object], str]
) -> str:
    """Return the whole page. `heard` comes from `collecting`, and may grow meanwhile."""
    return render(
        "report/templates/page.html",
        title=title,
        rows=len(sections.frame),
        score=score_name(sections.score),
        scores=sections.scores(),
        systems=sections.systems(),
        anchors=sections.anchors(),
        extremes=sections.extremes(),
        methods=sections.methods(),
        # Last, as the sections may warn.
        warnings=[*map(reword, heard.values()), *_row_notes(sections.frame)],
    )


def _row_notes(frame: pd.DataFrame) -> list[str]:
    if NOTE not in frame.columns:
        return []
    counted = frame[NOTE].value_counts()
    notes = [f"{note} ({plural(n, 'row')})" for note, n in counted.items() if n and note != ""]
    return [f"In {NOTE}: {', '.join(notes)}."] if notes else []
