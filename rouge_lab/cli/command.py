"""What every command shares: groups of options, and how it ends when something goes wrong."""

import inspect
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import typer

from rouge_lab.cli.console import in_flags, tell
from rouge_lab.errors import RougeError, RougeWarning

# 1 is kept for a gate that fails, so that CI can tell it from a mistake or a crash.
GATE_FAILED, BAD_INPUT, CRASHED = 1, 2, 3


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """Adapt a function for Typer.

    A parameter whose type is a dataclass stands for all of that class's fields, so commands share
    options by naming a class. The lines after "Example:" in the docstring are kept as they are.
    """
    parameters = inspect.signature(function).parameters
    groups = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in parameters.items()
        if hasattr(parameter.annotation, "__dataclass_fields__")
    }
    flat = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in parameters.items()
        for member in (groups[name].values() if name in groups else [parameter])
    ]

    @wraps(function)
    def run(**values: Any) -> None:
        with _reporting([parameter.name for parameter in flat]):
            for name, members in groups.items():
                group = {member: values.pop(member) for member in members}
                values[name] = parameters[name].annotation(**group)
            function(**values)

    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    run.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("Example:", "\b\nExample:")
    return run


@contextmanager
def _reporting(options: list[str]) -> Iterator[None]:
    """Show warnings once and errors without a traceback, both in the words of the command line."""
    shown = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            tell(f"Warning: {in_flags(message, options)}")

    try:
        with warnings.catch_warnings(), _unwinding_when_terminated():
            warnings.simplefilter("always", RougeWarning)
            warnings.showwarning = show
            yield
    except (RougeError, OSError) as error:
        tell(f"Error: {in_flags(error, options)}")
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        tell("Interrupted.")
        raise typer.Exit(128 + signal.SIGINT) from None
    except typer.Exit:
        raise
    except Exception:
        tell(f"{traceback.format_exc()}This is a fault in rouge-lab, not in your input.")
        raise typer.Exit(CRASHED) from None


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """Make `kill` raise, so that a half-written output is removed as it is after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def unwind(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    previous = signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
