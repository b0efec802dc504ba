"""How far scores follow an output's length, and its copying from the source."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rouge_lab.analysis.agreement import Study, complete_rows
from rouge_lab.analysis.results import Result, Section, View
from rouge_lab.analysis.sample.columns import (
    Names,
    chosen_scores,
    column,
    numbers,
    ratings_column,
    score_matrix,
)
from rouge_lab.analysis.sample.documents import find_documents, text_codes, texts_in
from rouge_lab.analysis.sample.groups import Groups, join_notes
from rouge_lab.analysis.sample.signatures import Signatures
from rouge_lab.schema import SIGNATURE
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.stats.fragments import Copying, Source
from rouge_lab.stats.resampling import Resampler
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
    prediction: str = "prediction",
    source: str | None = None,
    doc_id: str | None = None,
    reference: Names | None = None,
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
    prediction : str
        The column of outputs.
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
    names = chosen_scores(frame, score)
    groups = Groups.of(frame, by)
    values = score_matrix(frame, names)
    signatures = Signatures.of(frame, groups, values).check()
    if (human := ratings_column(frame, human)) is not None:
        names, values = [*names, human], np.column_stack([values, numbers(frame, human, "human")])
    if source is None and "source" in frame.columns:
        source = "source"
    features = _features(frame, prediction, source)
    keys = np.column_stack([values, features.to_numpy()])
    documents = find_documents(frame, doc_id, reference, keys)

    parts = {}
    for group, rows in groups:
        found = {}
        for order, (feature, series) in enumerate(features.items()):
            measured = series.to_numpy()
            for columns, used in complete_rows(values, rows[~np.isnan(measured[rows])]):
                codes = documents.codes[used]
                study = Study("pooled", measured[used], codes, codes, resampler, "feature")
                result = study.agreement(values[used][:, columns], "spearman")
                for place, position in enumerate(columns):
                    note = join_notes(study.note(result, place), groups.note(group), documents.note)
                    found[position, order] = (
                        *(names[position], feature, *np.array(result.correlation)[:, place]),
                        *(len(used), len(rows) - len(used), note),
                    )
        headings = ["score", "feature", "spearman", "low", "high", "n", "left_out", "note"]
        parts[group] = pd.DataFrame([found[key] for key in sorted(found)], columns=headings)
    notes = ("There is no source column, so copying was not measured.",) * (source is None)
    return Bias(groups.stack(parts), features, groups.names, confidence, signatures, notes)


def _features(frame: pd.DataFrame, prediction: str, source: str | None) -> pd.DataFrame:
    if source is None and "prediction_tokens" in frame.columns and prediction == "prediction":
        return pd.DataFrame({"length": numbers(frame, "prediction_tokens", "")}, index=frame.index)
    outputs = column(frame, prediction, "prediction").tolist()
    sources = None if source is None else column(frame, source, "source")
    names = ["length", *(Copying._fields if sources is not None else ())]
    found = np.empty((len(frame), len(names)))
    settings = Groups.of(frame, SIGNATURE if SIGNATURE in frame.columns else None)
    for group, rows in settings:
        signature = next(iter(settings.keys[group]), None)
        pipeline = Scorer.from_signature(signature).pipeline if signature else Pipeline()
        codes = np.zeros(len(rows)) if sources is None else text_codes([sources], rows)
        last, copied = None, Source([])
        # Source by source, so that each is tokenized once and only one is held.
        for code, row in sorted(zip(codes.tolist(), rows.tolist(), strict=True)):
            tokens = _tokens(pipeline, outputs[row])
            found[row, 0] = len(tokens)
            if sources is not None:
                if code != last:
                    last, copied = code, Source(_tokens(pipeline, sources.iloc[row]))
                found[row, 1:] = copied.copying(tokens)
    return pd.DataFrame(found, columns=names, index=frame.index)


def _tokens(pipeline: Pipeline, cell: object) -> list[str]:
    """Tokenize a cell. An empty token parts its passages, so that no run spans two."""
    passages = [tokens for text in texts_in(cell) if (tokens := pipeline.tokenize(text))]
    return [token for tokens in passages for token in ("", *tokens)][1:]
