"""What scoring has to say: a note on each odd row, and one warning for each kind of oddity."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntFlag
from typing import TypeAlias

import numpy as np
import pandas as pd

from rouge_lab.arrays import Bytes
from rouge_lab.errors import RougeWarning, plural, warn
from rouge_lab.scoring.texts import Where

Advice: TypeAlias = dict[str, RougeWarning]
"""A warning for each kind of trouble in the texts."""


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
