"""An explanation as plain text."""

from collections.abc import Iterator

from rouge_lab.display import inert
from rouge_lab.explanation import highlights
from rouge_lab.explanation.account import Account
from rouge_lab.explanation.highlights import MEANINGS, Mark, Marked, ShownMetric

_BRACKETS = {
    Mark.MATCHED: ("[]", "⟦⟧", "【】"),
    Mark.OWED: ("{}", "⦃⦄", "〖〗"),
    Mark.IGNORED: ("<>", "⟨⟩", "〈〉"),
    Mark.CUT: ("||", "‖‖", "¦¦"),
}


def as_text(account: Account) -> str:
    """Write the notes, then each metric's texts and arithmetic, then the key."""
    first = account.metrics[0].comparisons
    texts = first[0].prediction.reading.text, *(one.reference.reading.text for one in first)
    taken = set().union(*texts)
    brackets = {
        mark: next((pair for pair in pairs if taken.isdisjoint(pair)), pairs[-1])
        for mark, pairs in _BRACKETS.items()
    }
    shown = [highlights.show(metric, highlights.SHOWN_CHARACTERS) for metric in account.metrics]
    used = {stretch.mark for metric in shown for stretch in highlights.stretches_in(metric.main)}
    blocks = ["\n".join(f"Note: {inert(note)}" for note in account.notes)]
    blocks += ["\n".join(_metric_lines(metric, brackets)) for metric in shown]
    key = (MEANINGS[mark].join(pair) for mark, pair in brackets.items() if mark in used)
    return "\n\n".join(filter(None, [*blocks, "  ".join(key)]))


def _metric_lines(metric: ShownMetric, brackets: dict[Mark, str]) -> Iterator[str]:
    precision, recall, f = metric.score
    yield f"{metric.title}  P {precision}  R {recall}  F {f}"
    for pair in metric.main:
        width = max(len(text.name) for text in pair.texts) + 2
        for text in pair.texts:
            lines = _bracketed(text, brackets).replace("\n", "\n  " + " " * width)
            yield f"  {text.name + ':':{width}}{lines}"
        for heading, items in pair.listings:
            yield f"  {inert(heading)}: {', '.join(items)}"
    yield from (f"  {' = '.join(equation)}" for equation in metric.equations)
    yield from (f"  {remark}" for remark in metric.remarks)


def _bracketed(marked: Marked, brackets: dict[Mark, str]) -> str:
    text = "".join(
        stretch.text.join(brackets[stretch.mark]) if stretch.mark else stretch.text
        for stretch in marked.stretches
    )
    return " ".join(filter(None, [text, marked.remark]))
