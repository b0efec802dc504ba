"""Progress and notices, shown to a person who is watching and never written to a log."""

import sys
import time
from importlib.util import find_spec
from typing import Any, Self

LONG_JOB_SECONDS = 1.5


def in_notebook() -> bool:
    """Tell whether the code runs in a Jupyter kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def is_watched() -> bool:
    """Tell whether standard error reaches a notebook or a terminal."""
    return in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """A bar that appears once a job has proved long, and leaves nothing behind.

    `show` is True to draw it even in a log, False never to draw it, and None to decide.
    """

    def __init__(self, total: int, *, show: bool | None, label: str = "Scoring") -> None:
        self._total, self._label, self._done = total, label, 0
        self._wanted = is_watched() if show is None else show
        self._due = time.monotonic() + (0 if show else LONG_JOB_SECONDS)
        self._bar: Any = None

    def __enter__(self) -> Self:
        self.advance(0)
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def advance(self, rows: int) -> None:
        """Count finished rows."""
        self._done += rows
        if self._bar is not None:
            self._bar.update(rows)
        elif self._wanted and self._done < self._total and time.monotonic() >= self._due:
            if in_notebook() and find_spec("ipywidgets"):
                from tqdm.notebook import tqdm
            else:
                from tqdm import tqdm
            self._bar = tqdm(
                desc=self._label, total=self._total, initial=self._done, unit=" rows", leave=False
            )
