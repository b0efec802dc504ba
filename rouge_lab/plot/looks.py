"""How each group is drawn: a colour that stays with its name, and a dash and marker."""

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rouge_lab.analysis.sample.groups import Key, spelling

# Colours from Okabe and Ito's palette and from Paul Tol's, both made for colour-blind readers.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#8c8c8c"
_NAMED = {"news": BLUE, "legislation": ORANGE, "debate": "#009e73", "news-de": "#882255"}
# A prime number of them, so that names a letter apart ("set1", "set2") differ in colour.
_OTHERS = (
    *("#56b4e9", "#d55e00", "#332288", "#cc79a7", "#117733", "#ccbb44"),
    *("#aa4499", "#44aa99", "#663333", "#ee6677", "#999933"),
)
_IN_TURN = ("#332288", "#d55e00", "#56b4e9", "#117733", "#ccbb44", "#cc79a7", "#663333")
NEUTRAL = "#566a8f"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
_MARKERS = "os^DvPX<>p*h"

# Linear RGB as seen with all cones, without green ones and without red ones (Viénot et al. 1999).
_VISIONS = np.array(
    [
        np.eye(3),
        [[0.2928, 0.7072, 0], [0.2928, 0.7072, 0], [-0.0223, 0.0223, 1]],
        [[0.1124, 0.8876, 0], [0.1124, 0.8876, 0], [0.004, -0.004, 1]],
    ]
)
_CONFUSABLE = 0.2
_SIMILAR = 0.3
# The colour that each name has been drawn in, which it then keeps.
_drawn: dict[str, str] = {}


class Look(NamedTuple):
    """A colour, and which dash and marker set it apart from like colours in one plot."""

    colour: str
    variant: int = 0

    @property
    def dash(self) -> Any:
        if self.variant < len(_DASHES):
            return _DASHES[self.variant]
        return (0, (5, 1.2, *(1, 1.2) * (self.variant - 2)))

    @property
    def marker(self) -> Any:
        return _MARKERS[self.variant] if self.variant < len(_MARKERS) else (self.variant - 6, 1, 0)

    @property
    def line(self) -> dict[str, Any]:
        """The options that draw a line in this look."""
        return {"color": self.colour, "linestyle": self.dash, "linewidth": 1.7}

    @property
    def point(self) -> dict[str, Any]:
        """The options that draw unjoined points in this look."""
        return {"color": self.colour, "marker": self.marker, "linestyle": "none", "markersize": 5.5}


def looks_for(by: Sequence[str], keys: Sequence[Key]) -> list[Look]:
    """Give each group a look that no other in the plot has.

    The colour follows the domain, or else the first column that is not the system. Systems are
    many and change from study to study, so they take the most distinct colours in turn.
    """
    naming = [place for place, name in enumerate(by) if name != "system"]
    if naming:
        place = by.index("domain") if "domain" in by else naming[0]
        colours = _colours_of([spelling(key)[place] for key in keys])
    else:
        colours = [_IN_TURN[n % len(_IN_TURN)] if by else NEUTRAL for n in range(len(keys))]
    looks: list[Look] = []
    for colour in colours:
        taken = {look.variant for look in looks if _distance(look.colour, colour) < _CONFUSABLE}
        looks.append(Look(colour, next(n for n in count() if n not in taken)))
    return looks


def _colours_of(names: Sequence[str | None]) -> list[str]:
    """Colour each name by its letters, unless it is first drawn beside a similar colour."""
    found = {
        name: GREY if name is None else _NAMED.get(name.casefold()) or _drawn.get(name, "")
        for name in names
    }
    for name in sorted(name for name, colour in found.items() if name is not None and not colour):
        taken = set(found.values()) - {""}
        room = {own: min((_distance(own, one) for one in taken), default=1) for own in _OTHERS}
        usual = _OTHERS[int.from_bytes(name.encode(errors="surrogatepass")) % len(_OTHERS)]
        best = max((usual, *_OTHERS), key=room.__getitem__)
        found[name] = _drawn[name] = usual if room[usual] >= _SIMILAR else best
    return [found[name] for name in names]


@cache
def _distance(first: str, second: str) -> float:
    """Return how far apart two colours look to whoever finds them most alike."""
    linear = np.array([list(bytes.fromhex(colour[1:])) for colour in (first, second)]) / 255
    seen = np.clip(_VISIONS @ linear.T**2.2, 0, 1) ** (1 / 2.2)
    return float(np.linalg.norm(seen[..., 0] - seen[..., 1], axis=1).min())
