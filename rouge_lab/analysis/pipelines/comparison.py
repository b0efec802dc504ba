"""Set ways of preprocessing against each other, on the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Unpack

import pandas as pd

from rouge_lab.analysis.agreement import Level, systems_for
from rouge_lab.analysis.pipelines.effects import Effects
from rouge_lab.analysis.pipelines.variants import Choice, Grid, score_variants, variant_options
from rouge_lab.analysis.rescoring import Texts, with_metrics
from rouge_lab.analysis.results import Result, Section, View, percent
from rouge_lab.analysis.sample.columns import (
    Names,
    chosen_scores,
    has_column,
    numbers,
    ratings_column,
)
from rouge_lab.analysis.sample.documents import find_documents
from rouge_lab.analysis.sample.groups import Groups
from rouge_lab.errors import RougeError
from rouge_lab.scoring.options import ScoringOptions
from rouge_lab.stats.resampling import Resampler, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class PipelineComparison(Result):
    """The result of ``df.rouge.compare_pipelines``. Every change is from the first pipeline.

    The frames other than `table` are worked out when first read.

    Attributes
    ----------
    table : DataFrame
        For each group, `pipeline` and `score`: the `mean`, its `difference` from the first
        pipeline's with `low` and `high`, the share of rows `changed`, `n`, `documents`, rows
        `left_out` because some pipeline gives them no score, and a `note`.
    baseline : str
        The first pipeline's name.
    signatures : dict
        Each pipeline's signatures: one, or one for each language.
    by : tuple of str
        The grouping columns.
    confidence : float
        The level of the intervals.
    """

    table: pd.DataFrame
    baseline: str
    by: tuple[str, ...]
    confidence: float
    signatures: Mapping[str, tuple[str, ...]]
    _effects: Effects = field(repr=False)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """How far the systems keep their order. Empty without a system column.

        For each group, `pipeline` and `score`: `kendall`'s tau with the first pipeline's order
        (1 is the same order) with `low` and `high`, how many of the `systems` `moved`, the
        `best` one, and a `note`.
        """
        return self._effects.ranking()

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """How agreement with people changes. Empty without ratings.

        For each group, `pipeline` and `score`: `pearson`'s correlation, its `difference` from
        the first pipeline's with `low` and `high`, the `level`, `n` and a `note`.
        """
        return self._effects.agreement()

    @cached_property
    def moved(self) -> pd.DataFrame:
        """The rows whose first F (or first score asked for) moved most, with the words to blame.

        For each group and `pipeline`: the `row`'s index label and `position`, the `score`
        `before` and `after`, the `difference`, and the words that `gained` a match, `lost` one,
        or had none and were `removed`.
        """
        return self._effects.moved()

    def plot(
        self,
        kind: Literal["scores", "agreement"] = "scores",
        *,
        score: Names | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw what each pipeline changes, and return the Axes.

        Parameters
        ----------
        kind : {"scores", "agreement"}
            The change in the mean scores, or in their agreement with people.
        score : str or list of str, optional
            The scores to draw; of more than three, each F by default.
        ax : Axes, optional
            Where to draw; by default on a new figure.

        Examples
        --------
        >>> import rouge_lab as rl
        >>> result = rl.datasets.load("sample").head(60).rouge.compare_pipelines(grid=["stem"])
        >>> result.plot().get_xlabel().splitlines()[0]
        'Change in the mean score from “plain”'
        """
        from rouge_lab.plot.effects import draw_pipelines

        return draw_pipelines(self, kind, score, ax)

    def _view(self) -> View:
        def shown(table: pd.DataFrame) -> pd.DataFrame:
            return table[table["score"].isin(main_scores(table))]

        sections = [Section("", shown(self.table))]
        if len(self.ranking):
            heading = f"The systems' order, against that of {self.baseline!r}"
            others = self.ranking[self.ranking["pipeline"] != self.baseline]
            sections.append(Section(heading, shown(others)))
        if len(self.agreement):
            sections.append(Section("Agreement with people", shown(self.agreement)))
        hidden = len(sections[0].table) < len(self.table)
        return View(
            f"Pipelines against {self.baseline!r}, with {percent(self.confidence)} intervals",
            sections,
            [
                "The frames also hold precision and recall." if hidden else "",
                "See .moved for the rows that moved most, and .signatures for the settings.",
            ],
            [],
        )


def main_scores(table: pd.DataFrame) -> list[str]:
    """Return the scores of a table that are worth showing: of more than three, each F."""
    scores = list(table["score"].unique())
    return [name for name in scores if name.endswith("_f") and len(scores) > 3] or scores


def compare_pipelines(
    frame: pd.DataFrame,
    pipelines: Mapping[str, Choice] | None = None,
    *,
    grid: Grid | None = None,
    score: Names | None = None,
    by: Names | None = None,
    human: str | None = None,
    level: Level = "pooled",
    system: str | None = None,
    top: int = 5,
    prediction: str = "prediction",
    reference: Names = "reference",
    doc_id: str | None = None,
    confidence: float = 0.95,
    resamples: int = 2_000,
    seed: int = 0,
    **options: Unpack[ScoringOptions],
) -> PipelineComparison:
    """Score the frame in several ways, and show what each changes against the first.

    Parameters
    ----------
    pipelines : dict, optional
        Names, each with a `Pipeline`, a `Scorer`, a profile's name or a dict of scoring options.
    grid : list or dict, optional
        Instead, options to try off and on in every combination, such as
        ``["stem", "stopwords"]``, or options with the values to try.
    score : str or list of str, optional
        The scores to compare; by default all of the first pipeline's.
    human, system : str, optional
        The columns of ratings and of systems; "human" and "system" if the frame has them.
    level : {"pooled", "system", "document"}
        The level of agreement with people, as in `correlate`.
    top : int
        How many of the rows that moved most to list, for each pipeline and group.
    prediction, reference, **options
        As in ``df.rouge.score``. The options, such as `language`, hold for every pipeline.
    by, doc_id, confidence, resamples, seed
        As in `summary`.

    Examples
    --------
    >>> import pandas as pd, rouge_lab
    >>> df = pd.DataFrame({"prediction": ["dogs bark"], "reference": ["a dog barks"]})
    >>> result = df.rouge.compare_pipelines(grid=["stem"], score="rouge1_f")
    >>> result.table[["pipeline", "score", "mean", "difference"]]
      pipeline     score  mean  difference
    0    plain  rouge1_f   0.0         0.0
    1     stem  rouge1_f   0.8         0.8
    >>> result.moved["gained"].tolist()
    ['dogs, bark, dog, barks']
    """
    resampler = Resampler(confidence, resamples, seed)
    check_whole(top, "top", 0)
    named = variant_options(pipelines, grid, options)
    groups = Groups.of(frame, by)
    human = ratings_column(frame, human)
    if system is None and has_column(frame, "system"):
        system = "system"
    rated_systems = systems_for(frame, level, system or "system")
    if human is None and level != "pooled":
        raise RougeError("level= is about agreement with people. Pass human= their ratings.")
    ratings = None if human is None else numbers(frame, human, "human")
    systems = None if system is None else Groups.of(frame, system, "system")

    each = [with_metrics(own, score) for own in named.values()]
    variants = dict(zip(named, score_variants(frame, each, prediction, reference), strict=True))
    baseline = next(iter(variants))
    effects = Effects(
        variants,
        chosen_scores(variants[baseline].scored, score),
        Texts(variants[baseline].scored, prediction, reference, {}),
        groups,
        find_documents(frame, doc_id, reference).codes,
        systems,
        None if ratings is None else (level, ratings, rated_systems),
        top,
        resampler,
    )
    signatures = effects.signatures()
    return PipelineComparison(
        effects.shifts(), baseline, groups.names, confidence, signatures, effects
    )
