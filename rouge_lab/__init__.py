"""ROUGE for pandas and Jupyter. Importing the package registers ``df.rouge``."""

from importlib import import_module
from typing import Any

from rouge_lab.errors import RougeError, RougeWarning

__version__ = "0.1.0"

_HOMES = {
    "Calibration": "analysis",
    "Pipeline": "text",
    "languages": "text",
    "read_table": "datasets",
    "write_table": "datasets",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"rouge_lab.{_HOMES[name]}"), name)
    if name in {"datasets", "text"}:
        return import_module(f"rouge_lab.{name}")
    raise AttributeError(name)
