"""Normalizers that decide where the line breaks are."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from rouge_lab.errors import RougeError
from rouge_lab.text.steps.base import Normalizer

_BULLET = re.compile(r"[-*+•‣◦▪]\s")


@dataclass(frozen=True)
class SentenceMarkers(Normalizer):
    r"""Turn the markers that models write between sentences into line breaks.

    Left in, PEGASUS's ``<n>`` counts as the word "n".

    Parameters
    ----------
    markers : iterable of str
        The markers, matched as written.

    Examples
    --------
    >>> SentenceMarkers()("<t> It rained. </t> <t> We left.<n>Then it stopped. </t>")
    'It rained.\nWe left.\nThen it stopped.'
    """

    markers: Iterable[str] = ("</s>", "</t>", "<n>", "<q>", "<s>", "<t>", "[X_SEP]")

    def __post_init__(self) -> None:
        listed = isinstance(self.markers, Iterable) and not isinstance(self.markers, str)
        markers = list(self.markers) if listed else []
        if not markers or not all(isinstance(marker, str) and marker for marker in markers):
            raise RougeError(f"Give markers as a list such as ['<n>'], not {self.markers!r:.60}.")
        vars(self)["markers"] = tuple(sorted(set(markers)))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.markers, key=len, reverse=True))))

    def __call__(self, text: str) -> str:
        pieces = self._pattern.split(text)
        return text if len(pieces) == 1 else "\n".join(filter(None, map(str.strip, pieces)))


@dataclass(frozen=True)
class Unwrap(Normalizer):
    r"""Join hard-wrapped lines, so that only a blank line or a bullet starts a new one.

    Parameters
    ----------
    join_hyphens : bool
        Also mend words that were hyphenated at the end of a line. This is for typeset text: it
        cannot tell "legis-lation" from "well-known".

    Examples
    --------
    >>> Unwrap()("The fund shall\n    be audited.\n\nNext year too.")
    'The fund shall be audited.\nNext year too.'
    """

    _: KW_ONLY
    join_hyphens: bool = False

    def __call__(self, text: str) -> str:
        pieces: list[str] = []
        previous = ""
        for line in map(str.strip, text.splitlines()):
            if line and pieces:
                if not previous or _BULLET.match(line):
                    pieces.append("\n")
                elif self._is_hyphenated(previous, line):
                    pieces[-1] = previous[:-1]
                else:
                    pieces.append(" ")
            if line:
                pieces.append(line)
            previous = line
        return "".join(pieces)

    def _is_hyphenated(self, line: str, following: str) -> bool:
        broken = line[-1] in "-\u2010" and line[-2:-1].isalpha() and following[0].islower()
        return self.join_hyphens and broken
