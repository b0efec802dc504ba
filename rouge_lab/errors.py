"""The package's error and warning, and the helpers that keep their wording alike."""

import sys
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import FrameType, ModuleType


class RougeError(ValueError):
    """Input or options that cannot be used. The message names the cause and the fix."""


class RougeWarning(UserWarning):
    """A result was produced, but something about it needs a look."""


def warn(message: str) -> None:
    """Issue a `RougeWarning` that points at the first caller outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rouge_lab":
        frame = frame.f_back
        level += 1
    warnings.warn(message, RougeWarning, stacklevel=level)


def did_you_mean(name: object, valid: Iterable[object]) -> str:
    """Return " Did you mean 'x'?" for the nearest valid name, or "" if none is near."""
    by_folded = {str(option).casefold(): option for option in valid}
    near = get_close_matches(str(name).strip().casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[near[0]]!r}?" if near else ""


def unknown(kind: str, name: object, valid: Iterable[object]) -> RougeError:
    """Build the error for a name that is not among the valid ones."""
    options = list(valid)
    listed = ", ".join(map(repr, options)) or "none"
    return RougeError(f"Unknown {kind} {name!r}.{did_you_mean(name, options)} Available: {listed}.")


def plural(count: int, noun: str) -> str:
    """Return "1 row" or "2,500 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise RougeError(
            f"{purpose} needs {package}, which is not installed. It comes with the extra "
            f'"{extra}": run pip install ".[{extra}]" in the rouge-lab folder.'
        ) from error
