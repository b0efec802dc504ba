"""Pieces of HTML in which users' text stays text."""

import re
from collections.abc import Collection
from html import escape

import pandas as pd

from rouge_lab.analysis.sample.documents import texts_in

# Control characters and lone surrogates, which HTML and UTF-8 cannot hold.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff]")


def text(value: object) -> str:
    """Escape a value."""
    return writable(escape(str(value)))


def writable(html: str) -> str:
    """Replace the characters that a page cannot hold."""
    return _UNWRITABLE.sub("\ufffd", html)


def excerpt(cell: object, most: int) -> str:
    """Return the start of a cell's text, or of its several texts."""
    whole = " ‖ ".join(texts_in(cell))
    return whole if len(whole) <= most else whole[:most] + "…"


def table(frame: pd.DataFrame, numeric: Collection[str] = ()) -> str:
    """Return a frame of words as a table, with the `numeric` columns aligned to the right."""
    styles = [
        "text-align:right;white-space:nowrap" if name in numeric else "text-align:start"
        for name in frame.columns
    ]

    def row(tag: str, cells: Collection[object]) -> str:
        shown = (
            f'<{tag} dir="auto" style="{style};padding:.3em .6em;vertical-align:top">'
            f"{text(cell)}</{tag}>"
            for cell, style in zip(cells, styles, strict=True)
        )
        return f"<tr>{''.join(shown)}</tr>"

    body = "\n".join(row("td", cells) for cells in frame.to_numpy().tolist())
    return f"<table><thead>{row('th', frame.columns)}</thead><tbody>\n{body}</tbody></table>"
