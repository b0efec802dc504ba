"""What each published program does beyond its pipeline: its counting quirks, as data."""

import re
from dataclasses import dataclass
from functools import partial

from rouge_lab.core.rules import Rules
from rouge_lab.errors import RougeError, unknown
from rouge_lab.text.truncation import Limit


@dataclass(frozen=True)
class Quirks:
    """How one program counts, and what it accepts."""

    rules: Rules
    metrics: str
    """A pattern for the metrics that it prints."""
    scores_empty: bool = True
    """A reference without tokens gives zeros rather than an error."""
    several_references: bool = True


# Every program takes F from P and R, and keeps the first of equally good references.
_rules = partial(Rules, f_from_ratios=True, first_on_tie=True)
_PLTRDY = {"scores_empty": False, "several_references": False}
_QUIRKS = {
    "rouge-score": Quirks(_rules(), r"rouge(\d|L|Lsum)"),
    "perl": Quirks(
        _rules(weighted_union=True, last_unigram=False, decimals=5), r"rouge(\d|Lsum|W|SU?\d*)"
    ),
    "py-rouge": Quirks(_rules(negative_sizes=True), r"rouge(\d|Lsum)"),
    "pltrdy-1.0.1": Quirks(
        _rules(union_of_types=True, f_smoothing=1e-8), r"rouge([1-5]|Lsum)", **_PLTRDY
    ),
    "pltrdy-0.3.2": Quirks(
        _rules(union_of_types=True, f_smoothing=1e-8, adaptive_beta=True),
        r"rouge([12]|Lsum)",
        **_PLTRDY,
    ),
}
NO_QUIRKS = Quirks(Rules(), ".*", scores_empty=False)


@dataclass(frozen=True)
class Program:
    """The program that a scorer imitates, with the options that only such programs have."""

    name: str
    limit: Limit | None = None
    alpha: float | None = None
    """Perl's ``-p``. It is kept as given, since a detour through beta could change a rounding."""

    def __post_init__(self) -> None:
        if self.name not in _QUIRKS:
            raise unknown("program", self.name, _QUIRKS)

    @property
    def quirks(self) -> Quirks:
        """How the program counts."""
        return _QUIRKS[self.name]

    def prints(self, metric: str) -> bool:
        """Tell whether the program offers the metric."""
        return re.fullmatch(self.quirks.metrics, metric) is not None

    def require(self, metric: str) -> None:
        """Refuse a metric that the program never prints."""
        if self.prints(metric):
            return
        if metric == "rougeL":
            raise RougeError(
                f"{self.name} never prints 'rougeL': what it calls ROUGE-L is the summary-level "
                "LCS. Ask for 'rougeLsum'."
            )
        raise RougeError(
            f"The {self.name} profile does not offer {metric!r}. For that metric on the same "
            "tokens, pass pipeline=profile.pipeline instead of the scorer."
        )
