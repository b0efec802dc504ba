"""The calibration file: JSON that a person can read and a later release can still load."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.groups import keys_frame, spelling
from rouge_lab.analysis.sample.sample import languages_of
from rouge_lab.atomic import atomic_path
from rouge_lab.errors import RougeError

FORMAT = "rouge-lab calibration"
VERSION = 1
_REQUIRED = {"score": str, "threshold": int | float | None, "usable": bool, "reason": str}


class Saved(NamedTuple):
    """The fields of a `Calibration` that go into its file."""

    table: pd.DataFrame
    pooled: pd.DataFrame
    by: tuple[str, ...]
    fitted: Mapping[str, Any]
    group_signatures: tuple[tuple[str, ...], ...]


def write(path: str | os.PathLike[str], saved: Saved) -> None:
    """Write a calibration atomically."""
    thresholds = [
        {
            "group": [_plain(row.pop(name)) for name in saved.by],
            **_plain(row),
            "languages": languages_of(signatures),
            "signatures": signatures,
        }
        for row, signatures in zip(
            saved.table.to_dict("records"), saved.group_signatures, strict=True
        )
    ]
    content = {
        "format": FORMAT,
        "version": VERSION,
        "fitted": _plain(saved.fitted),
        "by": saved.by,
        "thresholds": thresholds,
        "pooled": next(map(_plain, saved.pooled.to_dict("records")), None),
    }
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")


def read(path: str | os.PathLike[str], allow_newer: bool) -> Saved:
    """Read a calibration, and refuse a file that could give wrong verdicts."""
    try:
        content = json.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise RougeError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise RougeError(f"{path} is not a calibration: it is not JSON ({error}).") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise RougeError(f"{path} is not a calibration. Give a file made by Calibration.save().")
    try:
        version = _entry(content, "version", int)
        if version <= VERSION or allow_newer:
            return _parse(content)
    except ValueError as error:
        raise RougeError(f"{path} is damaged: {error}. Calibrate and save again.") from error
    raise RougeError(
        f"{path} has format version {version}, and this release knows version {VERSION}. "
        "Upgrade rouge-lab, or pass allow_newer=True to use what can be read of it."
    )


def _parse(content: dict[str, Any]) -> Saved:
    by, rows = tuple(_entry(content, "by", list)), _entry(content, "thresholds", list)
    keys = [tuple(_entry(row, "group", list)) for row in rows]
    signatures = tuple(tuple(map(str, _entry(row, "signatures", list))) for row in rows)
    if not keys or any(len(key) != len(by) for key in keys):
        raise ValueError('each threshold needs a "group" with one value for each of "by"')
    if any(isinstance(value, list | dict) for values in (by, *keys) for value in values):
        raise ValueError('"by" and "group" must hold single values')
    if len(set(map(spelling, keys))) < len(keys):
        raise ValueError("a group has two thresholds")
    table = _table(rows).drop(columns=["group", "languages", "signatures"], errors="ignore")
    table = pd.concat([keys_frame(by, keys), table], axis=1)
    pooled = _table([content["pooled"]] if content.get("pooled") else [])
    fitted = _entry(content, "fitted", dict)
    if fitted.get("method") == "chance":
        _entry(fitted, "false_accept", float)
    return Saved(table, pooled, by, fitted, signatures)


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    for row in rows:
        for name, kind in _REQUIRED.items():
            _entry(row, name, kind)
        if row["usable"] and (row["threshold"] is None or not math.isfinite(row["threshold"])):
            raise ValueError('a usable "threshold" is not a number')
    return pd.DataFrame([{k: np.nan if v is None else v for k, v in row.items()} for row in rows])


def _entry(content: object, name: str, kind: Any) -> Any:
    if not isinstance(content, dict) or name not in content:
        raise ValueError(f'"{name}" is missing')
    if not isinstance(content[name], kind) or isinstance(content[name], bool) != (kind is bool):
        raise ValueError(f'"{name}" cannot be {content[name]!r}')
    return content[name]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value):
        return None
    return value if isinstance(value, str | int | float) else str(value)
