"""How a step is written in a signature: as a Python call with literal arguments."""

import re
from collections.abc import Mapping
from typing import Any

from rouge_lab.errors import RougeError

# repr() escapes by the Unicode version of the running Python, so it would not be stable.
# "|" separates a signature's fields.
_ESCAPED = re.compile(r"[\\'|\x00-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\ud800-\udfff\ufeff]")


def literal(value: object) -> str:
    """Write a setting so that every process writes it alike and `ast` can read it back."""
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return repr(float(value))
    if isinstance(value, str):
        return f"'{_ESCAPED.sub(_escape, value)}'"
    if isinstance(value, tuple):
        items = ",".join(map(literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, list):
        return f"[{','.join(map(literal, value))}]"
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(literal, value)))}}}" if value else "set()"
    if isinstance(value, Mapping):
        return f"{{{','.join(sorted(f'{literal(k)}:{literal(v)}' for k, v in value.items()))}}}"
    raise RougeError(
        f"A step's setting {value!r:.60} cannot be written in a signature. Use numbers, strings "
        'and collections of them, or wrap the step as rl.text.step(..., name="what-it-does").'
    )


def call(name: str, settings: Mapping[str, object], version: object = None) -> str:
    """Write ``name(setting=value,...)``, with the declared version last."""
    arguments = {**settings, **({} if version is None else {"version": version})}
    return f"{name}({','.join(f'{key}={literal(value)}' for key, value in arguments.items())})"


def qualified_name(thing: Any) -> str:
    """Return ``module.name`` for a function or class."""
    module = getattr(thing, "__module__", None) or "builtins"
    if module == "__mp_main__":  # what a spawned process calls the main script
        module = "__main__"
    return f"{module}.{thing.__qualname__}".replace("<locals>.", "")


def _escape(match: re.Match[str]) -> str:
    character = match.group()
    if character in "\\'":
        return "\\" + character
    return f"\\x{ord(character):02x}" if character < "\u0100" else f"\\u{ord(character):04x}"
