"""What scoring has to say: a note on each odd row, and one warning for each kind of oddity."""

import re
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np
import pandas as pd
import regex

from rouge_lab.arrays import Bytes
from rouge_lab.errors import Fix, RougeWarning, plural, warn
from rouge_lab.scoring.settings import Settings
from rouge_lab.scoring.texts import Where
from rouge_lab.text import AsciiWords, Pipeline
from rouge_lab.text.pipeline import language_of, normalized
from rouge_lab.text.scanning.vocabulary import Utf8Texts
from rouge_lab.text.steps.base import Custom, Step

Advice: TypeAlias = dict[str, RougeWarning]
"""A warning for each kind of trouble in the texts."""
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ITEM = rf"(?:{_QUOTED}|np\.str_\({_QUOTED}\)|None|nan|null|<NA>)"
_ITEMS = rf"{_ITEM}(?:[,\s]+{_ITEM})*"
PRINTED_LIST = re.compile(
    rf"^(?:\[(?:{_ITEMS})?\]|\{{{_ITEMS}\}}|\((?:{_ITEM},(?: {_ITEMS})?)?\)|set\(\))$"
)
"""A collection of strings as Python, NumPy or JSON prints it. Arrow reads the pattern too."""

_MARKER = re.compile(r"</?[ntq]>")
_LATIN = regex.compile(r"\p{Latin}")
_MOST_LOST = 0.1
_FOREIGN_SHARE = 0.02
_SAMPLED = 6
_EXCERPTS, _EXCERPT = 5, 400


class Note(IntFlag):
    """The things that ``rouge_note`` can say of a row. Their names are the wording."""

    MISSING_PREDICTION = 1
    EMPTY_PREDICTION = 2
    MISSING_REFERENCE = 4
    EMPTY_REFERENCE = 8
    EMPTY_REFERENCE_SCORED = 16
    SOME_REFERENCES_SKIPPED = 32
    TRUNCATED = 64


_MISSING_TEXT = {
    Note.MISSING_PREDICTION: "a missing prediction, which scores 0",
    Note.EMPTY_PREDICTION: "an empty prediction (no tokens), which scores 0",
    Note.MISSING_REFERENCE: "a missing reference, which gives NaN",
    Note.EMPTY_REFERENCE: "an empty reference (no tokens), which gives NaN",
    Note.EMPTY_REFERENCE_SCORED: "an empty reference (no tokens), which this profile scores anyway",
}


def note_text(flags: int) -> str | None:
    """Word a row's notes."""
    return "; ".join(str(note.name).lower().replace("_", " ") for note in Note(flags)) or None


def note_column(flags: Bytes) -> "pd.Categorical[str]":
    """Word each row's notes, with NaN where there is nothing to say."""
    present = np.flatnonzero(np.bincount(flags, minlength=1)[1:]) + 1
    codes = np.full(256, -1, np.int8)
    codes[present] = np.arange(len(present))
    words = pd.Index([note_text(int(value)) for value in present], dtype=str)
    return pd.Categorical.from_codes(codes[flags], words)


def first_advice(parts: Iterable[Advice]) -> Advice:
    """Keep the first advice of each kind."""
    return dict(ChainMap(*parts))


@dataclass(frozen=True)
class Findings:
    """What one or more runs found. They add up, so that a streamed file warns only once."""

    counts: Mapping[Note, int] = field(default_factory=dict)
    first_rows: Mapping[Note, str] = field(default_factory=dict)
    advice: Advice = field(default_factory=dict)

    @classmethod
    def of(cls, flags: Bytes, where: Where, advice: Advice) -> "Findings":
        """Sum up the notes of some rows."""
        noted = np.flatnonzero(flags)
        rows = {note: found for note in Note if len(found := noted[flags[noted] & note.value > 0])}
        counts = {note: len(found) for note, found in rows.items()}
        return cls(counts, {note: where(int(found[0])) for note, found in rows.items()}, advice)

    def __add__(self, later: "Findings") -> "Findings":
        return Findings(
            Counter(self.counts) + Counter(later.counts),
            {**later.first_rows, **self.first_rows},
            {**later.advice, **self.advice},
        )

    def without(self, notes: Note) -> "Findings":
        """Leave out notes that the caller reports in its own way."""
        return replace(
            self, counts={n: count for n, count in self.counts.items() if n not in notes}
        )

    def messages(self) -> Iterator[RougeWarning]:
        """Word the warnings."""
        parts = [f"{self._rows(n)} {what}" for n, what in _MISSING_TEXT.items() if n in self.counts]
        if parts:
            yield RougeWarning(f"{'; '.join(parts)}. See rouge_note.")
        if Note.TRUNCATED in self.counts:
            yield RougeWarning(
                f"{self._rows(Note.TRUNCATED)} text that the profile's length limit cut: what "
                "lies past it is not scored. See rouge_note."
            )
        yield from self.advice.values()

    def warn(self) -> None:
        """Issue the warnings."""
        for message in self.messages():
            warn(message)

    def _rows(self, note: Note) -> str:
        count, first = self.counts[note], self.first_rows[note]
        if count == 1:
            return (
                f"1 row ({first}) has" if first.startswith("row") else f"{first.capitalize()} has"
            )
        return f"{plural(count, 'row')} (first: {first}) have"


def suspects(texts: Utf8Texts, *, foreign: bool, first_chunk: bool) -> list[int]:
    """Pick the few texts of a compiled job's chunk that are worth reading in Python.

    These are the first with a marker or a bracket, those richest in letters outside ASCII, and
    the very first.
    """
    from rouge_lab.text.scanning.kernels import survey

    data, starts = texts
    tags, letters = np.empty((2, len(starts) - 1), np.int64)
    survey(data, starts, tags, letters)
    marked = (text for text in np.flatnonzero(tags).tolist() if _MARKER.search(texts.string(text)))
    picked = list(islice(marked, 1))
    if first_chunk:
        picked.append(0)
    bracketed = np.flatnonzero(data[starts[:-1]] == ord("["))
    quoted = (text for text in bracketed.tolist() if data[starts[text] + 1] in b"'\"")
    picked += islice(quoted, _SAMPLED)
    if foreign:
        share = letters / np.maximum(np.diff(starts), 1)
        rich = np.flatnonzero(share > _FOREIGN_SHARE)
        picked += rich[np.argsort(-share[rich], kind="stable")[:_SAMPLED]].tolist()
    return sorted(set(picked))


def is_ordinary(scorer: Settings, text: str) -> bool:
    """Tell at a glance that a text needs no advice."""
    tokenizer = scorer.pipeline.tokenizer
    harmless = text.isascii() and "<" not in text and text[:1] != "["
    return harmless and (tokenizer.keeps_letters or type(tokenizer) is AsciiWords)


def advise(
    scorer: Settings, texts: Iterable[tuple[int, str]], where: Callable[[int], str], english: bool
) -> Advice:
    """Return a warning for each kind of trouble in some texts, each given with its row.

    `english` says that a shortcut means English only because no language was named.
    """
    advice: Advice = {}
    for row, text in texts:
        if not is_ordinary(scorer, text):
            for kind, warning in _troubles(scorer, text, partial(where, row), english):
                advice.setdefault(kind, warning)
    return advice


def _troubles(
    scorer: Settings, text: str, row: Callable[[], str], english: bool
) -> Iterator[tuple[str, RougeWarning]]:
    pipeline = scorer.pipeline
    if "<" in text and (marker := _MARKER.search(pipeline.normalize(text))):
        replace = r"""the markers first: column.str.replace(r"</?[ntq]>", "\n", regex=True)."""
        add = "Pass pipeline=rl.Pipeline().add(rl.text.SentenceMarkers()), or replace"
        fix = Fix(f"{'Replace' if scorer.program else add} {replace}", "Pass --markers.")
        cause = f"In {row()}, the sentence marker {marker.group()} is scored as text."
        yield "markers", RougeWarning(cause, fix)
    if text.startswith(("['", '["')) and PRINTED_LIST.match(text):
        cause = (
            f"In {row()}, a text looks like a printed list, and is scored as one string. If it "
            "holds several references, parse it first: column.map(ast.literal_eval)."
        )
        yield "list", RougeWarning(cause)
    for kind, step, lost in _lost_letters(pipeline, text):
        if lost > _MOST_LOST:
            cause = (
                f"In {row()}, the {kind} {step.describe()} throws away {lost:.0%} of a text's "
                "letters. The default pipeline keeps every script: leave out scorer= and "
                "pipeline=, and pass language=."
            )
            yield "letters", RougeWarning(cause)
    if english and language_of(pipeline) == "en" and 2 * len(_LATIN.findall(text)) < _letters(text):
        cause = (
            f"In {row()}, the text is mostly not in Latin script, but stem, lemmatize and "
            "stopwords mean English unless told otherwise. Pass language= or language_column=."
        )
        yield "english", RougeWarning(cause)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def may_lose_letters(pipeline: Pipeline) -> bool:
    """Tell whether a pipeline has a step that is not known to keep every script."""
    return not pipeline.tokenizer.keeps_letters or any(map(_is_users, pipeline.normalizers))


def _is_users(step: Step) -> bool:
    return isinstance(step, Custom) or not type(step).__module__.startswith("rouge_lab.")


def _lost_letters(pipeline: Pipeline, text: str) -> Iterator[tuple[str, Step, float]]:
    """Yield the steps that may lose letters, with the share lost in excerpts from all over."""
    if not may_lose_letters(pipeline):
        return
    stride = max(_EXCERPT, len(text) // _EXCERPTS)
    text = "".join(text[start : start + _EXCERPT] for start in range(0, len(text), stride))
    for step in pipeline.normalizers:
        before, text = text, normalized(step, text)
        # Removing markup or citations is no fault. Removing all but ASCII, and only that, is.
        plain = before.encode("ascii", "ignore").decode()
        if _is_users(step) and text.isascii() and _letters(text) == _letters(plain):
            yield "normalizer", step, _share_lost(before, text)
    if not pipeline.tokenizer.keeps_letters:
        yield "tokenizer", pipeline.tokenizer, _share_lost(text, "".join(pipeline.tokenizer(text)))


def _share_lost(before: str, after: str) -> float:
    return 1 - _letters(after) / letters if (letters := _letters(before)) else 0.0
