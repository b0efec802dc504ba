"""Reading pickles of plain data without running the code that a pickle can name."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from rouge_lab.errors import RougeError


class _NumberType:
    """Stands in for numpy.dtype, whose own unpickling trusts its input."""

    def __init__(self, code: str, *_flags: bool) -> None:
        if code not in {"b1", "f4", "f8", "i4", "i8"}:
            raise pickle.UnpicklingError(f"the NumPy type {code!r} is not allowed")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


def _number(kind: _NumberType, data: bytes) -> object:
    return np.frombuffer(data, kind.dtype).item()


_ALLOWED = {
    ("numpy", "dtype"): _NumberType,
    ("numpy.core.multiarray", "scalar"): _number,  # as NumPy 1 writes it
    ("numpy._core.multiarray", "scalar"): _number,  # as NumPy 2 does
}


def read_plain_pickle(path: Path) -> Any:
    """Read built-in containers, text and numbers, NumPy's included. Refuse all else."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) not in _ALLOWED:
                raise RougeError(
                    f"Refused to read {path}: it asks for {module}.{name}, which is not allowed "
                    "because a pickle can run code. Use the publisher's own file."
                )
            return _ALLOWED[module, name]

    with path.open("rb") as file:
        return Unpickler(file).load()
