"""The members of the ROUGE family, and their names."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from rouge_lab.errors import RougeError, did_you_mean
from rouge_lab.schema import METRIC_PATTERN

Family = Literal["N", "L", "Lsum", "W", "S", "SU"]

_COMMON = ["rouge1", "rouge2", "rougeL", "rougeLsum", "rougeW", "rougeS", "rougeSU", "rougeSU4"]
_WIDE_GAP = 100


class Metric(NamedTuple):
    """One metric. `order` is the n of ROUGE-N, and `gap` that of S and SU (None for any)."""

    name: str
    family: Family
    order: int = 1
    gap: int | None = None

    @property
    def token_limit(self) -> int:
        """The longest text that is scored unasked: time grows with its square for all but N."""
        if self.family == "N":
            return 5_000_000
        if self.family == "L" or (self.gap is not None and self.gap <= _WIDE_GAP):
            return 1_000_000
        return 250_000 if self.family == "Lsum" else 50_000


@lru_cache(maxsize=256)
def parse_metric(name: str) -> Metric:
    """Return the metric of that name."""
    if not re.fullmatch(METRIC_PATTERN, name):
        tidied = re.sub(r"_(precision|recall|f)$|[-_ ]", "", name)
        tidied = tidied if tidied.lower().startswith("r") else f"rouge{tidied}"
        digits = [f"rouge{kind}{digit}" for kind in ("", "S", "SU") for digit in range(1, 10)]
        raise RougeError(
            f"Unknown metric {name!r}.{did_you_mean(tidied, _COMMON + digits)} Available: rouge1 "
            "to rouge9, rougeL, rougeLsum, rougeW, rougeS and rougeSU (any gap), and rougeS4, "
            "rougeSU4 and the like."
        )
    suffix = name.removeprefix("rouge")
    if suffix.isdigit():
        return Metric(name, "N", order=int(suffix))
    family = suffix.rstrip("0123456789")
    gap = suffix.removeprefix(family)
    return Metric(name, family, gap=int(gap) if gap else None)  # type: ignore[arg-type]
