"""An explanation as plain text."""

from collections.abc import Iterator

from rouge_lab.explanation import highlights
from rouge_lab.explanation.account import Account, MetricAccount
from rouge_lab.explanation.arithmetic import written
from rouge_lab.explanation.highlights import MEANINGS, Mark, Marked, inert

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
    used: set[Mark] = set()
    blocks = ["\n".join(f"Note: {inert(note)}" for note in account.notes)]
    blocks += ["\n".join(_metric_lines(metric, brackets, used)) for metric in account.metrics]
    key = (MEANINGS[mark].join(pair) for mark, pair in brackets.items() if mark in used)
    return "\n\n".join(filter(None, [*blocks, "  ".join(key)]))


def _metric_lines(
    account: MetricAccount, brackets: dict[Mark, str], used: set[Mark]
) -> Iterator[str]:
    p, r, f = (written(value, account.rules) for value in account.score)
    yield f"{highlights.title(account)}  P {p}  R {r}  F {f}"
    main, _, hidden = highlights.shown_comparisons(account)
    for one in main:
        marked = highlights.marked_texts(account, one, highlights.SHOWN_CHARACTERS)
        width = max(len(text.name) for text in marked) + 2
        for text in marked:
            used.update(stretch.mark for stretch in text.stretches)
            lines = _bracketed(text, brackets).replace("\n", "\n  " + " " * width)
            yield f"  {text.name + ':':{width}}{lines}"
        for heading, items in highlights.listings(account, one):
            yield f"  {inert(heading)}: {', '.join(items)}"
    yield from (f"  {' = '.join(equation)}" for equation in account.equations)
    yield from (f"  {remark}" for remark in (*account.remarks, hidden) if remark)


def _bracketed(marked: Marked, brackets: dict[Mark, str]) -> str:
    text = "".join(
        stretch.text.join(brackets[stretch.mark]) if stretch.mark else stretch.text
        for stretch in marked.stretches
    )
    return " ".join(filter(None, [text, marked.remark]))
