"""Fields inside a column's objects and lists, named by a path such as ``choices.0.text``."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rouge_lab.tables.cells import Batch, as_list, compact

_ABSENT = object()
_MOST_LISTED = 20


def nested_fields(batch: Batch, paths: Iterable[str]) -> Batch:
    """Return the fields that any row has. A column whose own name is the path comes first."""
    fields = {}
    for path in paths:
        for name, cells in batch.items() if path not in batch else ():
            start = f"{name}."
            # The reader may have respelt the column: "Source" as "source".
            if path.casefold().startswith(start.casefold()):
                values = [_follow(cell, path[len(start) :]) for cell in as_list(cells)]
                if any(value is not _ABSENT for value in values):
                    fields[path] = compact([None if v is _ABSENT else v for v in values])
    return fields


def _follow(value: object, path: str) -> object:
    value = _parsed(value)
    step, dot, rest = path.partition(".")
    if isinstance(value, list) and re.fullmatch(r"-?[0-9]{1,9}", step):
        if -len(value) <= int(step) < len(value):
            return _follow(value[int(step)], rest) if dot else value[int(step)]
    elif isinstance(value, dict):
        if path in value:
            return value[path]
        for key in value:  # A key may have dots of its own.
            if path.startswith(f"{key}."):
                found = _follow(value[key], path[len(f"{key}.") :])
                if found is not _ABSENT:
                    return found
    return _ABSENT


def _parsed(value: object) -> object:
    """CSV holds an object as its JSON text, and so do some answers of an API."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def paths_in(name: str, cell: object) -> list[str]:
    """List the first few paths to texts inside a cell. A text or a list of texts has none."""
    return [path for path in islice(_leaves(name, cell), _MOST_LISTED) if path != name]


def _leaves(path: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{path}.{key}", inner)
    elif isinstance(value, list) and value and isinstance(value[0], dict | list):
        for place, inner in enumerate(value[:3]):
            yield from _leaves(f"{path}.{place}", inner)
    elif isinstance(value, str | list):
        yield path
