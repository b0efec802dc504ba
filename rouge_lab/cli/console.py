"""Results go to standard output, and everything else to standard error."""

import json
import os
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any, TextIO

import pandas as pd
import typer

from rouge_lab.errors import Problem, RougeError
from rouge_lab.tables.cells import plain

# The first branch passes over calls, such as the steps in a signature.
_KEYWORD = re.compile(
    r"""\w\([^()]*\)|(?<![\w'"/-])(?P<name>[a-z_]+)=(?P<value>'[^']*'|"[^"]*"|\w+(\.\d+)?)?"""
)


class Format(StrEnum):
    """How a result is printed."""

    text = "text"
    json = "json"


FormatOption = Annotated[Format, typer.Option(help="How to print the result.")]


def emit(text: str) -> None:
    """Print a result. A reader that has left, such as `head`, is not an error."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        pass
    except OSError as error:
        raise RougeError(f"Cannot print the result: {error.strerror}.") from error


def emit_json(result: dict[str, Any]) -> None:
    """Print strict JSON: a frame as a list of rows, and NaN and infinity as null."""
    loose = json.dumps(plain(result), default=_simpler)
    emit(json.dumps(json.loads(loose, parse_constant=lambda _: None), indent=2))


def _simpler(value: object) -> object:
    return plain(value.to_dict("records")) if isinstance(value, pd.DataFrame) else str(value)


def tell(text: str) -> None:
    """Print a message that is not a result."""
    with suppress(OSError):
        _write(sys.stderr, text)


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(f"{text}\n".encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        # Or Python would fail again when it flushes the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def in_flags(problem: object, options: Collection[str]) -> str:
    """Reword the library's advice for a shell: "pass stem=True" becomes "pass --stem"."""

    def flag(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        if name not in options:
            return found[0]
        dashed = "--" + name.replace("_", "-")
        return dashed if value in (None, "True") else f"{dashed} {value}"

    message = problem.in_shell if isinstance(problem, Problem) else str(problem)
    return _KEYWORD.sub(flag, message)
