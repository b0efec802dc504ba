"""Keep scores that were made with different settings apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.groups import Groups
from rouge_lab.errors import RougeError
from rouge_lab.schema import SIGNATURE
from rouge_lab.scoring.signature import Signature
from rouge_lab.stats.resampling import Floats


class Likeness(NamedTuple):
    """What a signature fixes: all but the engines, all but the language too, and the language."""

    exact: Signature | str | None
    family: Signature | str | None
    language: str | None


@lru_cache(maxsize=256)
def likeness(signature: str | None) -> Likeness:
    """Read a signature. Text that is not one only equals itself."""
    try:
        parsed = Signature.parse(signature or "")
    except RougeError:
        return Likeness(signature, signature, None)
    return Likeness(parsed.settings, parsed.family, parsed.language)


def difference(first: str | None, second: str | None) -> str:
    """Say how two signatures differ."""
    if first is None or second is None:
        return f"some rows have no {SIGNATURE}"
    try:
        return Signature.parse(first).differences(Signature.parse(second))
    except RougeError:
        return f"{first!r} against {second!r}"


def languages_of(signatures: Sequence[str | None]) -> list[str]:
    """Return the languages that signatures name."""
    return sorted({language for each in signatures if (language := likeness(each).language)})


@dataclass(frozen=True)
class Signatures:
    """The signatures of the scored rows in each group. None stands for a row without one."""

    groups: Groups
    each: list[tuple[str | None, ...]]

    @classmethod
    def of(cls, frame: pd.DataFrame, groups: Groups, scores: Floats) -> "Signatures":
        """Collect the signatures of the rows that have any of these scores."""
        if SIGNATURE not in frame.columns:
            return cls(groups, [(None,)] * len(groups))
        signed = Groups.of(frame, SIGNATURE)
        scored = ~np.isnan(scores).all(axis=1)
        each: list[tuple[str | None, ...]] = [()] * len(groups)
        for cell in np.sort(pd.unique((groups.codes * len(signed) + signed.codes)[scored])):
            group, code = divmod(cell, len(signed))
            value = signed.keys[code][0]
            each[group] += (None if value is None else str(value),)
        return cls(groups, each)

    @property
    def known(self) -> tuple[str, ...]:
        """Every signature, once."""
        return tuple(sorted({one for group in set(self.each) for one in group if one is not None}))

    def cautions(self, *, across: bool) -> list[str]:
        """Refuse to pool different settings, and return a warning for each milder mixture.

        With `across`, the groups are set against each other, so they too must agree.
        """
        warnings: dict[str, str] = {}
        for signatures, group in dict(zip(self.each, range(len(self.each)), strict=True)).items():
            if clash := _clash(signatures):
                raise _refusal(self.groups.describe(group), clash)
            if len({likeness(one).exact for one in signatures}) > 1:
                languages = languages_of(signatures)
                if not all(likeness(one).language for one in signatures):
                    languages.append("others")
                warnings["language"] = (
                    f"Scores in different languages ({', '.join(languages)}) are "
                    "pooled, though they are not on one scale. Add the language column to by= "
                    "to keep them apart."
                )
            elif len(signatures) > 1:
                warnings["engine"] = (
                    f"Scores from different engine versions are pooled "
                    f"({difference(*signatures[:2])}). Score all rows again to be sure they agree."
                )
        if clash := _clash(list(dict.fromkeys(one for group in self.each for one in group))):
            if across:
                raise _refusal("the frame", clash)
            if SIGNATURE not in self.groups.names:
                warnings["groups"] = (
                    f"The groups were scored with different settings ({clash}), so their scores "
                    f"are not comparable. Add {SIGNATURE!r} to by= if that is intended."
                )
        return list(warnings.values())


def _clash(signatures: Sequence[str | None]) -> str:
    families = list({likeness(one).family: one for one in signatures}.values())
    return difference(*families[:2]) if len(families) > 1 else ""


def _refusal(where: str, clash: str) -> RougeError:
    return RougeError(
        f"Column {SIGNATURE!r} shows that {where} mixes scores made with different settings "
        f"({clash}), which cannot be pooled. Score all rows alike, or analyse each signature's "
        "rows on their own."
    )
