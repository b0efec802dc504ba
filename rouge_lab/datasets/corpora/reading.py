"""What the corpus readers share."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from rouge_lab.errors import RougeError


@contextmanager
def reading(path: Path, expected: str) -> Iterator[None]:
    """Turn a parser's complaint about a damaged or foreign file into an error that names it."""
    try:
        yield
    except RougeError:
        raise
    except Exception as error:  # a damaged pickle alone can raise nearly anything
        raise RougeError(
            f"Could not read {path} as {expected} ({type(error).__name__}: {str(error)[:200]}). "
            "If it is damaged or incomplete, delete it and get it again."
        ) from error


def require_columns(path: Path, present: Iterable[object], required: Sequence[str]) -> None:
    """Raise unless the file has all the required columns."""
    columns = list(present)
    if missing := [name for name in required if name not in columns]:
        raise RougeError(
            f"{path} lacks {', '.join(map(repr, missing))}. Its columns are: "
            f"{', '.join(map(repr, columns)) or 'none'}. For a table of your own, use read_table."
        )


def read_json_lines(path: Path) -> pd.DataFrame:
    """Read one record a line, guessing no types."""
    records = []
    with path.open("rb") as lines:  # as bytes, only a line feed ends a line
        for number, line in enumerate(lines, start=1):
            if line.strip():
                with reading(path, f"JSON Lines, at line {number}"):
                    records.append({**json.loads(line)})
    return pd.DataFrame(records)
