"""Find the header among the first rows of a sheet or a delimited file."""

import re
from collections.abc import Sequence

from rouge_lab.errors import RougeWarning, warn
from rouge_lab.tables.names import Names
from rouge_lab.tables.options import option_fix

ROWS_SEARCHED = 50


def filled(cells: Sequence[str | None]) -> list[str]:
    """Return the cells that are not blank."""
    return [cell for cell in cells if cell and not cell.isspace()]


def find_header(rows: Sequence[Sequence[str | None]], names: Names) -> int | None:
    """Return the header's place, or None if all rows are blank. Rows above it are a title.

    Passing over the real header would lose it and a row of data without a word, so the first
    row is the header unless a later one has a clearly better claim.
    """
    texts = [filled(row) for row in rows]
    places = [place for place, cells in enumerate(texts) if cells]
    if not places:
        return None
    first = places[0]
    known = {place: names.count_known(texts[place]) for place in places}
    best = max(places, key=known.__getitem__)
    if known[best] >= 2 and known[first] < 2 and _could_be_header(texts[best]):
        return best
    if known[first] or (len(rows[first]) == 2 and not rows[first][0]):  # pandas' index, one column
        return first
    widest = max(map(len, texts))
    for place in places:
        set_apart = place + 1 < len(rows) and not texts[place + 1]
        is_title = len(texts[place]) < widest and (len(texts[place]) == 1 or set_apart)
        if not is_title or known[place]:
            return place if _could_be_header(texts[place]) else first
    return first


def warn_of_table_above(
    above: Sequence[Sequence[str | None]], header: Sequence[str | None], where: str
) -> None:
    """Point out a title that is as wide as the table, for it may be the real header and rows."""
    width = len(filled(header))
    full = [cells for cells in map(filled, above) if len(cells) >= width]
    # "Model,bart" and "Results, May 3, 2024" are titles, unless they run on into the table.
    spaced = all(cell.startswith(" ") for cells in full for cell in cells[1:])
    if sum(map(len, full)) > 2 and filled(above[-1]) and not spaced:
        cause = f"{where} is taken for the header, and all above it for a title."
        fix = "To confirm or correct that, give the header's number, as in {}."
        warn(RougeWarning(cause, option_fix(fix, "header_line", 1)))


def _could_be_header(cells: Sequence[str]) -> bool:
    return not any(len(cell) > 60 or re.fullmatch(r"[\d\s.,+-]+|.*[.!]", cell) for cell in cells)
