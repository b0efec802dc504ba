"""The paragraphs, tables and figures that a report is built of."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from rouge_lab.errors import RougeError
from rouge_lab.plot import markup
from rouge_lab.plot.canvas import image, offscreen
from rouge_lab.plot.labels import group_name

_MOST_ROWS = 300


def paragraph(words: str, style: str = "") -> str:
    """Return words as a paragraph, or nothing for none."""
    return f"<p{f' class={style}' * bool(style)}>{markup.text(words)}</p>" if words else ""


def remarks(notes: Iterable[str]) -> str:
    """Return each note once, in small print."""
    return "".join(paragraph(note, "soft") for note in dict.fromkeys(notes))


def folded(heading: str, body: str, *, shown: bool = False) -> str:
    """Return a part that the reader can open and close."""
    return f"<details{' open' * shown}><summary>{markup.text(heading)}</summary>{body}</details>"


def figure(draw: Callable[..., Any], caption: str) -> str:
    """Return what ``draw(ax=...)`` draws as an embedded picture, or why it cannot be drawn."""
    try:
        data = b64encode(image(draw(ax=offscreen()), "svg")).decode()
    except RougeError as error:
        return paragraph(f"No figure: {error}", "soft")
    words = markup.text(caption)
    return (
        f'<figure><img alt="{words}" src="data:image/svg+xml;base64,{data}">'
        f"<figcaption>{words}</figcaption></figure>"
    )


def table(
    names: pd.DataFrame, figures: Mapping[str, Sequence[str]], notes: Iterable[str] = ()
) -> str:
    """Return a table of columns that name each row, then columns of figures, then any notes."""
    columns = [(name, [group_name([value]) for value in names[name]]) for name in names.columns]
    said = list(notes)
    every = [*columns, *figures.items(), *[("note", said)] * any(said)]
    frame = pd.concat([pd.Series(list(cells), name=name) for name, cells in every], axis=1)
    cut = f"The first {_MOST_ROWS} of {len(frame):,} rows." * (len(frame) > _MOST_ROWS)
    body = markup.table(frame.head(_MOST_ROWS), figures)
    return f'<div class="scroll">{body}</div>{paragraph(cut, "soft")}'


def estimates(rows: pd.DataFrame) -> list[str]:
    """Word each row's mean, with its interval if it has one."""
    return [
        "–" if pd.isna(mean) else f"{mean:.4f}" + f" ({low:.4f} to {high:.4f})" * bool(high >= low)
        for mean, low, high in rows[["mean", "low", "high"]].to_numpy(dtype=float)
    ]


def counts(values: Iterable[int]) -> list[str]:
    """Word whole numbers."""
    return [f"{value:,}" for value in values]
