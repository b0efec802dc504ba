"""Find the rows in a JSON file that is one object."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

from rouge_lab.errors import RougeError
from rouge_lab.tables.cells import require_distinct
from rouge_lab.tables.names import LIKELY, Names, Role, likely_columns, role_of

Record = dict[str, Any]


def unpack(whole: Record, names: Names, owner: str) -> list[Record]:
    """Read a table as pandas or an API shapes it, or else take the object for one row."""
    lists = {key: value for key, value in whole.items() if isinstance(value, list)}
    if whole == lists and whole.keys() - {"index"} == {"columns", "data"}:
        keys, rows = [str(key) for key in whole["columns"]], whole["data"]
        require_distinct(keys, owner)
        if _all(list, rows) and all(len(row) == len(keys) for row in rows):
            records = [dict(zip(keys, row, strict=True)) for row in rows]
            return _labelled(whole.get("index", ()), records)
    tables = [key for key, value in lists.items() if _all(dict, value)]
    if tables and names.count_known(whole) < 2:
        if len(tables) == 1:
            return lists[tables[0]]
        if len(tables) == len(lists):
            raise RougeError(
                f"{owner} holds several tables: {', '.join(map(repr, tables))}. Save each alone."
            )
    has_own_text = any(names.role(key) in (Role.TEXT, Role.TEXTS) for key in whole.keys() - lists)
    lists_texts = all(likely_columns(use, lists) for use in LIKELY) and not has_own_text
    if lists and (whole == lists or lists_texts):
        if len(set(map(len, lists.values()))) > 1:
            counts = ", ".join(f"{key!r} has {len(cells)}" for key, cells in lists.items())
            raise RougeError(f"The columns of {owner} differ in length: {counts}.")
        # What is no list, such as the model's name, holds for every row.
        columns = zip(*lists.values(), strict=True)
        return [whole | dict(zip(lists, row, strict=True)) for row in columns]
    if _all(dict, whole.values()):
        inner = list(dict.fromkeys(chain.from_iterable(whole.values())))
        if _as_header(inner, names) > _as_header(whole, names):
            return _labelled(whole, list(whole.values()))
        records = [{key: cells.get(label) for key, cells in whole.items()} for label in inner]
        return _labelled(inner, records)
    return [whole]


def _as_header(keys: Collection[str], names: Names) -> tuple[bool, int, float]:
    """Rate how much keys look like the names of columns rather than of rows."""
    telling = sum(role_of(key) is not Role.OTHER and key[-1].isalpha() for key in keys)
    return not _are_numbers(keys), names.count_known(keys), telling / max(len(keys), 1)


def _labelled(labels: Collection[object], records: list[Record]) -> list[Record]:
    """Keep the rows' labels in a column "key", unless they only number the rows."""
    if _are_numbers(labels) or len(labels) != len(records):
        return records
    return [{"key": label, **row} for label, row in zip(labels, records, strict=True)]


def _are_numbers(labels: Iterable[object]) -> bool:
    return all(str(label).isdigit() for label in labels)


def _all(kind: type, values: Collection[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)
