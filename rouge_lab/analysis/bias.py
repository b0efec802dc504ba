"""How far scores follow an output's length, and its copying from the source."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rouge_lab.analysis.agreement import Study, complete_rows
from rouge_lab.analysis.results import Result, Section, View
from rouge_lab.analysis.sample.columns import (
    Names,
    chosen_scores,
    numbers,
    ratings_column,
    score_matrix,
)
from rouge_lab.analysis.sample.documents import text_codes
from rouge_lab.analysis.sample.groups import join_notes
from rouge_lab.analysis.sample.sample import Sample
from rouge_lab.scoring.columns import References, column, usual_column
from rouge_lab.scoring.plan import ScoringPlan
from rouge_lab.scoring.texts import texts_in
from rouge_lab.stats.fragments import Copying, Source
from rouge_lab.stats.resampling import Ints, Resampler
from rouge_lab.text import Pipeline

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Bias(Result):
    """The result of ``scored.rouge.bias``.

    Attributes
    ----------
    table : DataFrame
        For each group, `score` and `feature`: `spearman`'s correlation with `low` and `high`,
        `n`, `left_out` and a `note`. People's ratings, if any, are listed as one more score.
    features : DataFrame
        On the frame's index: `length` in tokens and, with a source, `coverage` (the share of
        tokens copied), `density` (the mean length of the copied run that a token is in),
        `novel_unigrams` and `novel_bigrams`. NaN where the output or the source is empty.
    by, signatures, notes : tuple of str
        The grouping columns, how the scores were made, and what needs a look.
    confidence : float
        The level of the intervals.
    """

    table: pd.DataFrame
    features: pd.DataFrame
    by: tuple[str, ...]
    confidence: float
    signatures: tuple[str, ...]
    notes: tuple[str, ...]

    def plot(self, *, score: Names | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw how closely scores follow each feature, and return the Axes.

        Parameters
        ----------
        score : str or list of str, optional
            By default the first metric's scores, and the ratings.
        ax : Axes, optional
            Where to draw; by default on a new figure.

        Examples
        --------
        >>> import rouge_lab as rl
        >>> rl.datasets.load("sample").rouge.score().rouge.bias().plot().get_xlabel()
        "Spearman's correlation with 95% interval (n = 240 outputs)"
        """
        from rouge_lab.plot.effects import draw_bias

        return draw_bias(self, score, ax)

    def _view(self) -> View:
        names = list(self.features.columns)
        wide = self.table[[*self.by, "score"]][:: len(names)].copy()
        wide[names] = self.table["spearman"].to_numpy().reshape(-1, len(names))
        notes = [f"Note: {note}." for note in self.table["note"].unique() if note]
        title = "Spearman's correlation of each score with features of the output"
        remarks = [*self.notes, *notes, "The intervals are in .table."]
        return View(title, [Section("", wide)], remarks, self.signatures)


def bias(
    frame: pd.DataFrame,
    *,
    score: Names | None = None,
    by: Names | None = None,
    human: str | None = None,
    prediction: Hashable = None,
    source: str | None = None,
    doc_id: str | None = None,
    reference: References = None,
    confidence: float = 0.95,
    seed: int = 0,
) -> Bias:
    """Measure how far each score follows an output's length, and its copying from the source.

    Texts are tokenized as they were for scoring.

    Parameters
    ----------
    human : str, optional
        A column of ratings to measure likewise; "human" if the frame has it. A score is biased
        where it follows a feature more closely than people do.
    prediction : str, optional
        The column of outputs; by default the one that was scored.
    source : str, optional
        The column of sources, "source" by default; for RAG, the retrieved context, which may be
        a list of passages. Without one, only length is measured.
    score, by, doc_id, reference, confidence, seed
        As in `summary`.

    Examples
    --------
    >>> import pandas as pd, rouge_lab
    >>> df = pd.DataFrame({"prediction": ["the red fox ran"], "reference": ["a fox"]})
    >>> df["source"] = "the red fox slept"
    >>> df.rouge.score().rouge.bias().features[["length", "coverage", "density"]]
       length  coverage  density
    0     4.0      0.75     2.25
    """
    resampler = Resampler(confidence, seed=seed)
    chosen_scores(frame, score)
    source = usual_column(frame, source, "source")
    features = _features(frame, prediction, source)
    human = ratings_column(frame, human)
    rated = [] if human is None else [human]
    ratings = score_matrix(frame, rated)
    known = np.column_stack([ratings, features.to_numpy()])
    sample = Sample.of(frame, score=score, by=by, doc_id=doc_id, reference=reference, ratings=known)
    names, values = [*sample.names, *rated], np.column_stack([sample.scores, ratings])

    def measure(group: int, rows: Ints) -> pd.DataFrame:
        found = {}
        for order, (feature, series) in enumerate(features.items()):
            measured = series.to_numpy()
            for columns, used in complete_rows(values, rows[~np.isnan(measured[rows])]):
                codes = sample.documents.codes[used]
                study = Study("pooled", measured[used], codes, codes, resampler, "feature")
                result = study.agreement(values[used][:, columns], "spearman")
                for place, position in enumerate(columns):
                    found[position, order] = {
                        "score": names[position],
                        "feature": feature,
                        "spearman": result.correlation.value[place],
                        "low": result.correlation.low[place],
                        "high": result.correlation.high[place],
                        "n": len(used),
                        "left_out": len(rows) - len(used),
                        "note": join_notes(study.note(result, place), sample.note(group)),
                    }
        return pd.DataFrame([found[key] for key in sorted(found)])

    notes = ("There is no source column, so copying was not measured.",) if source is None else ()
    table = sample.per_group(measure)
    return Bias(table, features, sample.groups.names, confidence, sample.signatures.known, notes)


def _features(frame: pd.DataFrame, prediction: Hashable, source: str | None) -> pd.DataFrame:
    if source is None and prediction is None and "prediction_tokens" in frame.columns:
        return pd.DataFrame({"length": numbers(frame, "prediction_tokens", "")}, index=frame.index)
    plan = ScoringPlan.of(frame, {}, prediction)
    outputs = plan.texts.predictions.tolist()
    sources = None if source is None else column(frame, source, "source")
    names = ["length"] if sources is None else ["length", *Copying._fields]
    found = np.empty((len(frame), len(names)))
    rows = np.arange(len(frame))
    source_of = np.zeros_like(rows) if sources is None else text_codes([sources], rows)
    last, copied = None, Source([])
    # Source by source, so that each is tokenized once and only one is held.
    for row in np.lexsort([source_of, plan.scorer_of]).tolist():
        pipeline = plan.scorer_at(row).pipeline
        tokens = _tokens(pipeline, outputs[row])
        found[row, 0] = len(tokens)
        if sources is not None:
            if (current := (plan.scorer_of[row], source_of[row])) != last:
                last, copied = current, Source(_tokens(pipeline, sources.iloc[row]))
            found[row, 1:] = copied.copying(tokens)
    return pd.DataFrame(found, columns=names, index=frame.index)


def _tokens(pipeline: Pipeline, cell: object) -> list[str]:
    """Tokenize a cell. An empty token parts its passages, so that no run spans two."""
    passages = [tokens for text in texts_in(cell) if (tokens := pipeline.tokenize(text))]
    return [token for tokens in passages for token in ("", *tokens)][1:]
