"""Spot text that a pipeline would score wrongly without any error."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import regex

from rouge_lab.text import AsciiWords, Pipeline
from rouge_lab.text.encoded import Utf8Texts

if TYPE_CHECKING:
    from rouge_lab.scoring.scorer import Scorer

PRINTED_LIST = re.compile(
    r"""(?s)\[\]$|[\[({](?:(?:None|nan),?\s+)*(?:'.*|".*)(?:['"]|None|nan),?[\])}]$"""
)
"""A collection of strings as Python, NumPy or JSON prints it."""

_MARKER = re.compile(r"</?[ntq]>")
_LATIN = regex.compile(r"\p{Latin}")
_MOST_LOST = 0.1
_FOREIGN_SHARE = 0.02
_SAMPLED = 6


def suspects(texts: Utf8Texts, *, foreign: bool, first_chunk: bool) -> list[int]:
    """Pick the few texts of a compiled job's chunk that are worth reading in Python.

    These are the first with a marker or a bracket, those richest in letters outside ASCII, and
    the very first.
    """
    from rouge_lab.text.scan_kernels import survey

    data, starts = texts
    tags, letters = np.empty((2, len(starts) - 1), np.int64)
    survey(data, starts, tags, letters)
    marked = (text for text in np.flatnonzero(tags).tolist() if _MARKER.search(texts.string(text)))
    picked = [0] * first_chunk + list(islice(marked, 1))
    bracketed = np.flatnonzero(data[starts[:-1]] == ord("["))
    quoted = (text for text in bracketed.tolist() if data[starts[text] + 1] in b"'\"")
    picked += islice(quoted, _SAMPLED)
    if foreign:
        share = letters / np.maximum(np.diff(starts), 1)
        rich = np.flatnonzero(share > _FOREIGN_SHARE)
        picked += rich[np.argsort(-share[rich], kind="stable")[:_SAMPLED]].tolist()
    return sorted(set(picked))


def is_ordinary(scorer: "Scorer", text: str) -> bool:
    """Tell at a glance that a text needs no advice."""
    tokenizer = scorer.pipeline.tokenizer
    harmless = text.isascii() and "<" not in text and text[:1] != "["
    return harmless and (tokenizer.keeps_letters or type(tokenizer) is AsciiWords)


def advise(
    scorer: "Scorer", texts: Iterable[tuple[int, str]], where: Callable[[int], str], english: bool
) -> dict[str, str]:
    """Return a warning for each kind of trouble in some texts, each given with its row.

    `english` says that a shortcut means English only because no language was named.
    """
    advice: dict[str, str] = {}
    for row, text in texts:
        for kind, message in () if is_ordinary(scorer, text) else _troubles(scorer, text, english):
            advice.setdefault(kind, f"In {where(row)}, {message}")
    return advice


def _troubles(scorer: "Scorer", text: str, english: bool) -> Iterator[tuple[str, str]]:
    pipeline = scorer.pipeline
    if "<" in text and (marker := _MARKER.search(pipeline.normalize(text))):
        fix = (
            r"""Replace the markers first: column.str.replace(r"</?[ntq]>", "\n", regex=True)."""
            if scorer.program
            else "Pass pipeline=rl.Pipeline().add(rl.text.SentenceMarkers()), or replace the "
            r"""markers first: column.str.replace(r"</?[ntq]>", "\n", regex=True)."""
        )
        yield "markers", f"the sentence marker {marker.group()} is scored as text. {fix}"
    if text.startswith(("['", '["')) and PRINTED_LIST.match(text):
        yield (
            "list",
            "a text looks like a printed list, and is scored as one string. If it holds several "
            "references, parse it first: column.map(ast.literal_eval).",
        )
    if not pipeline.tokenizer.keeps_letters and (lost := _lost_share(pipeline, text)) > _MOST_LOST:
        yield (
            "letters",
            f"the tokenizer {pipeline.tokenizer.describe()} throws away {lost:.0%} of a text's "
            "letters. The default pipeline keeps every script: leave out scorer= and pipeline=, "
            "and pass language=.",
        )
    if english and not text.isascii() and 2 * len(_LATIN.findall(text)) < _letters(text):
        yield (
            "english",
            "the text is mostly not in Latin script, but stem, lemmatize and stopwords mean "
            "English unless told otherwise. Pass language= or language_column=.",
        )


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _lost_share(pipeline: Pipeline, text: str) -> float:
    text = pipeline.normalize(text[:2000])
    letters = _letters(text)
    return 1 - _letters("".join(pipeline.tokenizer(text))) / letters if letters else 0.0
