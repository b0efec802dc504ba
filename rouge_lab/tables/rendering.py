"""Turn values into text, for the formats that are text."""

import json
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rouge_lab.tables.cells import TEXT, Cells

# Lone surrogates have no UTF-8, and many programs would end a line at the others.
_UNSAFE_IN_JSON = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def scalar_texts(cells: Cells) -> Cells | None:
    """Spell an array of numbers or booleans so that it reads back to the last bit."""
    if isinstance(cells, list):
        return None
    if pa.types.is_floating(cells.type):
        numbers = cells.cast(pa.float64())
        texts = pc.if_else(pc.is_nan(numbers), None, numbers).cast(TEXT)
        whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
        return pc.if_else(whole, concatenate(texts, ".0"), texts)
    if pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return cells.cast(TEXT)
    return None


def json_text(value: object) -> str:
    """Spell a value as strict JSON on one line. NaN and infinity, which it lacks, are null."""
    try:
        text = _ENCODER.encode(value)
    except ValueError:
        loose = json.dumps(value, default=str)
        text = _ENCODER.encode(json.loads(loose, parse_constant=lambda _: None))
    if text.isascii():
        return text
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def concatenate(*pieces: Cells | str) -> Cells:
    """Join arrays of text and fixed strings, row by row."""
    texts = [pa.scalar(piece, TEXT) if isinstance(piece, str) else piece for piece in (*pieces, "")]
    return pc.binary_join_element_wise(*texts)


def text_bytes(lines: Cells) -> memoryview:
    """Return an array's texts end to end, without copying them."""
    _, offsets, data = lines.buffers()
    bounds = np.frombuffer(offsets, np.int64)
    return memoryview(data)[bounds[lines.offset] : bounds[lines.offset + len(lines)]]
