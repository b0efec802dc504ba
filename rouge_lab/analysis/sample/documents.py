"""Tell which rows belong to one document: the unit that is resampled, paired and folded."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rouge_lab.analysis.sample.columns import Names, as_names, column, has_column
from rouge_lab.analysis.sample.groups import Groups
from rouge_lab.stats.resampling import Floats, Ints, renumber

ROWS_AS_DOCUMENTS = "no doc_id or reference column, so each row counts as a document"
_CHUNK = 20_000


class Documents(NamedTuple):
    """Each row's document, numbered from 0 in an order that the rows' order does not affect."""

    codes: Ints
    known: bool

    @property
    def note(self) -> str:
        """Say so if the documents had to be assumed."""
        return "" if self.known else ROWS_AS_DOCUMENTS


def find_documents(
    frame: pd.DataFrame, doc_id: str | None, reference: Names | None, values: Floats | None = None
) -> Documents:
    """Use the id where a row has one, else its reference, else let the row stand alone.

    `values` (rows x columns) put the rows that stand alone in a fixed order.
    """
    if doc_id is None and has_column(frame, "doc_id"):
        doc_id = "doc_id"
    if reference is None and "reference" in frame.columns:
        reference = "reference"
    references = [column(frame, name, "reference") for name in as_names(reference)]
    codes = np.full(len(frame), -1, dtype=np.intp)
    if doc_id is not None:
        codes = _split_domains(frame, _id_codes(column(frame, doc_id, "doc_id")), references)
    if references and len(rest := np.flatnonzero(codes < 0)):
        found = text_codes(references, rest)
        codes[rest] = np.where(found < 0, -1, found + codes.max() + 1)
    if len(rest := np.flatnonzero(codes < 0)):
        if values is not None:
            rest = rest[np.lexsort(values[rest].T)]
        codes[rest] = codes.max() + 1 + np.arange(len(rest))
    return Documents(renumber(codes)[0], doc_id is not None or bool(references))


def text_codes(columns: list[pd.Series], rows: Ints) -> Ints:
    """Give rows with the same texts the same number, and -1 to rows with none."""
    digests = text_digests(columns, rows)
    return np.where(digests == 0, -1, np.unique(digests, return_inverse=True)[1])


def text_digests(columns: list[pd.Series], rows: Ints) -> NDArray[np.uint64]:
    """Digest each row's texts, the same in every process, and give 0 to rows with none.

    A column of dtype "UInt64" is taken to hold digests already.
    """
    # A chunk at a time: a table of a million distinct texts would double the memory.
    digests = np.zeros(len(rows), dtype=np.uint64)
    for series in columns:
        for start in range(0, len(rows), _CHUNK):
            digests[start : start + _CHUNK] += _digests(series.iloc[rows[start : start + _CHUNK]])
    return digests


def texts_in(cell: Any) -> list[str]:
    """Return the texts in a cell that holds one, several or none."""
    parts: Iterable[Any] = cell if pd.api.types.is_list_like(cell) else [cell]
    texts = (
        part if isinstance(part, str) else "" if pd.isna(part) else str(part) for part in parts
    )
    return [text for text in texts if text and not text.isspace()]


def _digests(series: pd.Series) -> NDArray[np.uint64]:
    if isinstance(series.dtype, pd.UInt64Dtype):
        return series.to_numpy(dtype=np.uint64, na_value=0)
    try:
        codes, distinct = pd.factorize(series)
        cells = distinct.tolist()
    except (TypeError, NotImplementedError):
        codes, cells = np.arange(len(series)), series.tolist()
    return np.array([*map(_digest, cells), 0], dtype=np.uint64)[codes]


def _digest(cell: Any) -> int:
    text = cell if isinstance(cell, str) else "\0".join(sorted(texts_in(cell)))
    if not text or text.isspace():
        return 0
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _id_codes(series: pd.Series) -> Ints:
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object)
    try:
        return pd.factorize(series, sort=True)[0].astype(np.intp)
    except (TypeError, NotImplementedError):
        return text_codes([series], np.arange(len(series)))


def _split_domains(frame: pd.DataFrame, ids: Ints, references: list[pd.Series]) -> Ints:
    """Part documents of different domains that share an id, as corpora numbered from 0 do.

    They stay one where the "domain" only sorts one document's outputs: the reference is the
    same or, without references, each system keeps to one domain.
    """
    if not has_column(frame, "domain") or not len(rows := np.flatnonzero(ids >= 0)):
        return ids
    domains = Groups.of(frame, "domain")
    own = domains.codes[rows]
    if domains.keys[-1] == (None,):
        # A missing domain is no sign of another document, where the id has just one domain.
        named = pd.Series(own).mask(own == len(domains) - 1).groupby(ids[rows])
        only = named.transform("min").to_numpy()
        own = np.where(only == named.transform("max"), only, own).astype(np.intp)
    cells, count = renumber(ids[rows] * len(domains) + own)
    if count == ids.max() + 1:
        return ids
    if references:
        texts = text_codes(references, rows)
        least = pd.Series(np.where(texts < 0, len(rows), texts)).groupby(cells).transform("min")
        cells = renumber(ids[rows] * (len(rows) + 1) + least.to_numpy())[0]
    elif has_column(frame, "system"):
        systems = len(Groups.of(frame, "system"))
        if len(domains) < systems == len(Groups.of(frame, ["system", "domain"])):
            return ids
    ids[rows] = cells
    return ids
