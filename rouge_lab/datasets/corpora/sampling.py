"""Seeded samples of documents."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def sample_rows(chunks: Iterable[pd.DataFrame], size: int, seed: int) -> pd.DataFrame:
    """Draw rows in one pass, in their order, holding at most twice the sample and a chunk.

    Each row gets a random key and the lowest keys win. So the chunking does not matter, and a
    larger sample with the same seed contains a smaller one.
    """
    generator = np.random.default_rng(seed)
    held: list[pd.DataFrame] = []
    keys = np.empty(0)

    def winners() -> tuple[pd.DataFrame, NDArray[np.float64]]:
        lowest = np.sort(np.argsort(keys, kind="stable")[:size])
        return pd.concat(held).iloc[lowest].reset_index(drop=True), keys[lowest]

    for chunk in chunks:
        held.append(chunk)
        keys = np.concatenate([keys, generator.random(len(chunk))])
        if len(keys) > 2 * size:  # not after every chunk, which would copy a large sample often
            rows, keys = winners()
            held = [rows]
    return winners()[0]


def sample_documents(frame: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """Draw documents, each with all of its rows."""
    drawn = sample_rows([frame[["doc_id"]].drop_duplicates()], size, seed)
    return frame[frame["doc_id"].isin(drawn["doc_id"])].reset_index(drop=True)
