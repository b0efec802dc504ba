"""Score texts on behalf of an analysis: the frame's own pairs, and pairs made up from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import (
    Names,
    as_names,
    column,
    has_column,
    row_name,
    score_matrix,
)
from rouge_lab.analysis.sample.documents import text_codes, texts_in
from rouge_lab.analysis.sample.groups import Groups
from rouge_lab.errors import RougeError, plural, warn
from rouge_lab.schema import MEASURES, SIGNATURE
from rouge_lab.scoring.columns import score_columns
from rouge_lab.scoring.frame import score_rows
from rouge_lab.scoring.options import plan_scoring
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.stats.resampling import Floats, Ints, Resampler

# A saved file may keep only two decimals.
_ROUNDING = 0.006


def with_metrics(options: Mapping[str, Any], score: Names | None) -> dict[str, Any]:
    """Return scoring options that compute the score columns asked for."""
    parts = [str(name).rpartition("_") for name in as_names(score)]
    for metric, joint, measure in parts:
        if not metric or measure not in MEASURES:
            raise RougeError(
                f"{metric + joint + measure!r} is not a score column. Give a metric with "
                "_precision, _recall or _f, such as score='rouge1_f'."
            )
    if not parts or options.get("metrics") is not None:
        return dict(options)
    return {**options, "metrics": list(dict.fromkeys(metric for metric, _, _ in parts))}


@dataclass(frozen=True, eq=False)
class Texts:
    """A frame, where its texts are, and how they are to be scored."""

    frame: pd.DataFrame
    prediction: str
    reference: Names
    options: Mapping[str, Any]

    @cached_property
    def references(self) -> list[pd.Series]:
        """The columns of references."""
        return [column(self.frame, name, "reference") for name in as_names(self.reference)]

    @cached_property
    def plan(self) -> tuple[list[Scorer], Ints]:
        """The scorers, and the number of each row's."""
        return plan_scoring(self.frame, self.options)

    @cached_property
    def kinds(self) -> Ints:
        """A number that rows share if they have the same scorer and the same domain."""
        domains = Groups.of(self.frame, "domain" if has_column(self.frame, "domain") else None)
        return self.plan[1] * len(domains) + domains.codes

    def references_of(self, rows: Ints) -> list[list[str]]:
        """Return the references of some rows."""
        cells = zip(*(series.iloc[rows].tolist() for series in self.references), strict=True)
        return [[text for cell in row for text in texts_in(cell)] for row in cells]

    def score(self) -> pd.DataFrame:
        """Score the frame, as ``df.rouge.score`` does."""
        scored, findings = score_rows(
            self.frame, prediction=self.prediction, reference=self.reference, **self.options
        )
        findings.warn()
        if (self.prediction, self.reference) == ("prediction", "reference"):
            self._warn_if_made_otherwise(scored)
        return scored

    def _warn_if_made_otherwise(self, scored: pd.DataFrame) -> None:
        """Notice scores that came from other columns of text, which no signature records."""
        names = [name for name in score_columns(scored) if name in self.frame.columns]
        if SIGNATURE in self.frame.columns:
            old, new = (column(f, SIGNATURE, "").astype(str) for f in (self.frame, scored))
            alike = old.to_numpy() == new.to_numpy()
        else:
            alike = np.full(len(scored), self.options.keys() <= {"metrics"})
        gaps = np.abs(score_matrix(self.frame, names) - score_matrix(scored, names))
        if len(rows := np.flatnonzero(alike & (gaps > _ROUNDING).any(axis=1))):
            warn(
                f"The frame's scores are not those of its columns 'prediction' and 'reference', "
                f"in {plural(len(rows), 'row')} (first: {row_name(scored.index, rows[0])}), so "
                "this result does not hold for them. Pass the prediction=, reference= and "
                "scoring options that made them, or score the frame again."
            )

    def score_made_up(self, rows: Ints, predictions: Any, references: Any = None) -> pd.DataFrame:
        """Score other predictions as `rows` are scored, against their references or others.

        Nothing is warned of: whatever is wrong with these texts was said of the real pairs.
        """
        pairs = pd.DataFrame({"prediction": pd.Series(predictions).reset_index(drop=True)})
        own = (series.iloc[rows] for series in self.references)
        for place, series in enumerate(own if references is None else [references]):
            pairs[f"reference {place}"] = pd.Series(series).reset_index(drop=True)
        scorers, codes = self.plan
        parts = [
            score_rows(part, reference=list(pairs.columns[1:]), scorer=scorers[code])[0]
            for code in np.unique(codes[rows])
            if len(part := pairs[codes[rows] == code])
        ]
        return pd.concat(parts).sort_index()


def score_chance(
    texts: Texts,
    names: list[str],
    outputs: pd.Series,
    rows: Ints,
    documents: Ints,
    most: int,
    resampler: Resampler,
) -> tuple[Floats, Ints, Ints]:
    """Return mismatched pairs x scores, and the documents of each pair's output and reference."""
    first, second = _chance_pairs(texts, outputs, rows, documents, most, resampler)
    if not len(first):
        return np.zeros((0, len(names))), first, second
    scores = score_matrix(texts.score_made_up(second, outputs.iloc[first]), names)
    kept = ~np.isnan(scores).any(axis=1)
    return scores[kept], documents[first[kept]], documents[second[kept]]


def _chance_pairs(
    texts: Texts,
    outputs: pd.Series,
    rows: Ints,
    documents: Ints,
    most: int,
    resampler: Resampler,
) -> tuple[Ints, Ints]:
    """Pair the output of one of `rows` with the reference of another of its domain and settings.

    All pairs are taken, or else about `most` at random. No pair shares a document, a reference
    or a source: such a pair would be on topic, and would raise the floor.
    """
    # Empty texts would lower the floor. Some profiles score an empty reference as 0, not NaN.
    rows = rows[(text_codes([outputs], rows) >= 0) & (text_codes(texts.references, rows) >= 0)]
    firsts, seconds = [rows[:0]], [rows[:0]]
    kinds = texts.kinds[rows]
    for kind in np.unique(kinds):
        alike = rows[kinds == kind]
        keys = np.stack([documents[alike], text_codes(texts.references, alike)])
        order = np.lexsort([text_codes([outputs], alike), *keys[::-1]])
        alike, keys = alike[order], keys[:, order]
        targets = alike[np.append(True, np.diff(keys).any(axis=0))]
        wanted = -(-most * len(alike) // len(rows))
        possible = len(alike) * len(targets)
        picks = np.arange(min(possible, wanted))
        if possible > wanted:
            picks = np.sort(resampler.generator(4).choice(possible, wanted, replace=False))
        firsts.append(alike[picks // len(targets)])
        seconds.append(targets[picks % len(targets)])
    first, second = np.concatenate(firsts), np.concatenate(seconds)

    involved = np.union1d(first, second)
    marks = texts.references_of(involved)
    if "source" in texts.frame.columns:
        sources = column(texts.frame, "source", "source").iloc[involved].tolist()
        marks = [own + texts_in(source) for own, source in zip(marks, sources, strict=True)]
    plain = cache(lambda text: " ".join(text.casefold().split()))
    marks_of = {row: set(map(plain, own)) for row, own in zip(involved, marks, strict=True)}
    apart = [marks_of[a].isdisjoint(marks_of[b]) for a, b in zip(first, second, strict=True)]
    kept = np.array(apart, dtype=bool) & (documents[first] != documents[second])
    return first[kept], second[kept]
