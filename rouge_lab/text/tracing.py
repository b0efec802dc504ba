"""What each step of a pipeline made of one text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rouge_lab.display import render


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
        return render("templates/trace.html", rows=self.rows)
