"""What each step of a pipeline made of one text."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

_CELL = "text-align:left;vertical-align:top;padding:4px 8px"
_PIECE = (
    "display:inline-block;margin:1px;padding:0 4px;border:1px solid #8886;border-radius:3px;"
    "white-space:pre-wrap;unicode-bidi:plaintext"
)
_CHANGED = ";background:#f5a62340;font-weight:600"


class TraceRow(NamedTuple):
    """One step, and the text, sentences or tokens after it."""

    step: str
    unit: Literal["text", "sentences", "tokens"]
    output: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Trace:
    """The result of `Pipeline.trace`. ``pandas.DataFrame(trace.rows)`` makes a frame of it."""

    rows: tuple[TraceRow, ...]

    def __iter__(self) -> Iterator[TraceRow]:
        return iter(self.rows)

    def __repr__(self) -> str:
        width = min(max(len(row.step) for row in self.rows), 40)
        lines = (f"{row.step:{width}}  {' '.join(map(repr, row.output))}" for row in self.rows)
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        body = "".join(map(_html_row, self.rows, (self.rows[0], *self.rows)))
        head = "".join(f'<th style="{_CELL}">{name}</th>' for name in ("Step", "Gives", "Output"))
        # The classes stop notebooks from reading the text between two dollar signs as a formula.
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        )


def _html_row(row: TraceRow, previous: TraceRow) -> str:
    """Write a row, with whatever the step changed in bold."""
    known = set(previous.output if previous.unit == row.unit else row.output)
    pieces = " ".join(
        f'<span style="{_PIECE}{"" if piece in known else _CHANGED}">{escape(piece)}</span>'
        for piece in row.output
    )
    count = len(row.output)
    gives = (
        "text" if row.unit == "text" else f"{count}&nbsp;{row.unit[: -1 if count == 1 else None]}"
    )
    cells = (f"<code>{escape(row.step)}</code>", gives.replace(" ", "&nbsp;"), pieces)
    return "<tr>" + "".join(f'<td style="{_CELL}">{cell}</td>' for cell in cells) + "</tr>"
