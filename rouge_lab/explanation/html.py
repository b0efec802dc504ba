"""An explanation as HTML."""

import re
from collections.abc import Sequence

from rouge_lab.display import render
from rouge_lab.explanation.account import Account, MetricAccount
from rouge_lab.explanation.highlights import MEANINGS, Mark, show, stretches_in

_ALL_OPEN_CHARACTERS = 600
# What the template sets apart in a text is each pattern's one group.
_PATTERNS = {
    "DELIMITER": re.compile(r"([$\\])"),
    "QUOTED": re.compile("(?<=“)([^“”]+)(?=”)"),
    "EXPONENT": re.compile(r"\^(\([^()]*\)|[\d.]+)"),
}


def as_html(account: Account, metrics: Sequence[MetricAccount], most: int | None) -> str:
    """Write the notes and a section for each metric. Long ones after the first start folded."""
    size = sum(
        len(one.prediction.reading.text) + len(one.reference.reading.text)
        for one in metrics[0].comparisons
    )
    shown = [show(metric, most) for metric in metrics]
    stretches = stretches_in(pair for metric in shown for pair in metric.main + metric.others)
    used = {stretch.mark for stretch in stretches}
    return render(
        "templates/explanation.html",
        notes=account.notes,
        metrics=shown,
        all_open=size <= _ALL_OPEN_CHARACTERS and len(metrics) <= 3,
        key={mark: meaning for mark, meaning in MEANINGS.items() if mark in used},
        negated=any(stretch.negation for stretch in stretches),
        Mark=Mark,
        **_PATTERNS,
    )
