"""An explanation as HTML that survives a notebook's sanitizer: no script, no style sheet.

JupyterLab also strips ``color:inherit`` and ``text-align:start``. So highlights are dark on pale
in every theme, and each text's direction is worked out here. Where all inline styles are
stripped, the tags alone tell the marks apart.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from unicodedata import bidirectional

from rouge_lab.explanation import highlights
from rouge_lab.explanation.account import Account, Comparison, MetricAccount
from rouge_lab.explanation.arithmetic import written
from rouge_lab.explanation.highlights import MEANINGS, Mark, Marked, Stretch, inert

_ALL_OPEN_CHARACTERS = 600
_RULE = "1px solid rgba(128,128,128,0.4)"
_CELL = "text-align:left;vertical-align:top;padding:4px 10px;background-color:transparent"
_MARKS = {
    Mark.NONE: "{}",
    Mark.MATCHED: '<mark style="color:black;padding:0;background-color:rgb(180,215,248)">{}</mark>',
    Mark.OWED: '<mark style="color:black;padding:0;background-color:rgb(250,216,140)">'
    "<u>{}</u></mark>",
    Mark.IGNORED: '<s style="opacity:0.6">{}</s>',
    Mark.CUT: '<i style="opacity:0.5">{}</i>',
}
_NEGATION = '<b style="border:2px solid rgb(225,80,60);border-radius:4px;padding:0 2px">{}</b>'


def as_html(account: Account, metrics: Sequence[MetricAccount], most: int | None) -> str:
    """Write the notes and a section for each metric. Long ones after the first start folded."""
    used: set[tuple[Mark, bool]] = set()
    size = sum(
        len(one.prediction.reading.text) + len(one.reference.reading.text)
        for one in metrics[0].comparisons
    )
    short = size <= _ALL_OPEN_CHARACTERS and len(metrics) <= 3
    notes = "".join(
        '<div style="margin:4px 0;padding:2px 8px;border-left:3px solid rgb(225,80,60)">'
        f"{_prose(note)}</div>"
        for note in account.notes
    )
    sections = "".join(
        f'<details{" open" * (short or number == 0)} style="border-top:{_RULE};padding:4px 0">'
        f"{_section(metric, most, used)}</details>"
        for number, metric in enumerate(metrics)
    )
    marks = {mark for mark, _ in used}
    key = [_MARKS[mark].format(meaning) for mark, meaning in MEANINGS.items() if mark in marks]
    key += [_NEGATION.format("negation")] * any(negation for _, negation in used)
    return (
        '<div class="rouge-explanation tex2jax_ignore mathjax_ignore" dir="ltr" '
        f'style="max-width:1100px;line-height:1.5">{notes}{sections}'
        f'<div style="border-top:{_RULE};padding:6px 10px;font-size:90%">'
        f"{' &emsp; '.join(key)}</div></div>"
    )


def _section(account: MetricAccount, most: int | None, used: set[tuple[Mark, bool]]) -> str:
    scores = "".join(
        f"&emsp;{name}&nbsp;{written(value, account.rules)}"
        for name, value in zip("PRF", account.score, strict=True)
    )
    main, others, hidden = highlights.shown_comparisons(account)
    parts = [
        f'<summary style="cursor:pointer"><b>{highlights.title(account)}</b>{scores}</summary>'
    ]
    parts += [_comparison(account, one, most, used) for one in main]
    parts += [
        _line(f"<b>{name}</b> = {_math(formula)} = {_math(working)} = <b>{result}</b>")
        for name, formula, working, result in account.equations
    ]
    parts += [_line(_literal(remark)) for remark in (*account.remarks, hidden) if remark]
    if others:
        rest = "".join(_comparison(account, one, most, used) for one in others)
        parts.append(_line(f"<details><summary>Other references</summary>{rest}</details>"))
    return "".join(parts)


def _comparison(
    account: MetricAccount, one: Comparison, most: int | None, used: set[tuple[Mark, bool]]
) -> str:
    texts = highlights.marked_texts(account, one, most)
    used.update(stretch[1:] for text in texts for stretch in text.stretches)
    row = '<tr style="background-color:transparent">{}</tr>'.format
    heads = (f'<th style="{_CELL};width:50%;opacity:0.7">{t.name.capitalize()}</th>' for t in texts)
    lists = (
        _line(f"{_literal(heading)}: {_isolated(items)}")
        for heading, items in highlights.listings(account, one)
    )
    return (
        '<table style="width:100%;table-layout:fixed;border-collapse:collapse;margin:2px 0 6px 0;'
        f'font-size:100%;color:inherit">{row("".join(heads))}{row("".join(map(_cell, texts)))}'
        f"</table>{''.join(lists)}"
    )


def _cell(marked: Marked) -> str:
    text = "".join(map(_stretch, marked.stretches))
    direction, edge = ("rtl", "right") if _runs_leftwards(marked) else ("ltr", "left")
    remark = f'<div style="opacity:0.7">{marked.remark}</div>' * bool(marked.remark)
    return (
        f'<td style="{_CELL};border-left:{_RULE}"><div dir="{direction}" style="text-align:{edge};'
        f'white-space:pre-wrap;word-wrap:break-word;line-height:1.8">{text}</div>{remark}</td>'
    )


def _runs_leftwards(marked: Marked) -> bool:
    """Go by most of the letters: an Arabic sentence may well begin with a Latin name."""
    kinds = Counter(bidirectional(letter) for part in marked.stretches for letter in part.text)
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _stretch(stretch: Stretch) -> str:
    marked = _MARKS[stretch.mark].format(_literal(stretch.text))
    return _NEGATION.format(marked) if stretch.negation else marked


def _line(html: str) -> str:
    return f'<div style="padding:1px 10px;font-size:90%;word-wrap:break-word">{html}</div>'


def _isolated(items: Iterable[str]) -> str:
    return ", ".join(f"<bdi>{_literal(item)}</bdi>" for item in items)


def _prose(text: str) -> str:
    """Keep quoted words, which may run right to left, from reordering the sentence."""
    return re.sub("“([^“”]*)”", r"“<bdi>\1</bdi>”", _literal(text))


def _math(text: str) -> str:
    return re.sub(r"\^(?:\(([^()]*)\)|([\d.]+))", r"<sup>\1\2</sup>", text)


def _literal(text: str) -> str:
    """Escape markup, template braces and formulas.

    A formula cannot reach across elements, so each of its delimiters gets one to itself.
    """
    escaped = escape(inert(text)).replace("{", "&#123;").replace("\n", "&#10;")
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escaped)
