"""What scores mean in a domain: chance, simple baselines, a ceiling, and the systems between."""

from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd

from rouge_lab.analysis.anchor_scores import AnchorScores
from rouge_lab.analysis.rescoring import Texts, with_metrics
from rouge_lab.analysis.results import Result, Section, View, percent
from rouge_lab.analysis.sample.columns import (
    Names,
    chosen_scores,
    has_column,
    one_score,
    score_matrix,
)
from rouge_lab.analysis.sample.documents import find_documents
from rouge_lab.analysis.sample.groups import Groups, join_notes
from rouge_lab.analysis.sample.signatures import Signatures
from rouge_lab.analysis.summary import mean_note
from rouge_lab.errors import RougeError
from rouge_lab.scoring.options import ScoringOptions
from rouge_lab.stats.means import row_means
from rouge_lab.stats.resampling import TOLERANCE, Floats, Ints, Resampler, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEANING = (
    "chance: an output for another document; source: the whole source; lead: its first "
    "sentences; oracle: a greedy extract that sees the reference; reference: each reference "
    "against the others."
)


class Anchors(Result, pd.DataFrame):
    """The result of ``df.rouge.anchors``: a DataFrame that also has `systems` and its own `plot`.

    It has a row for each group, `score` and `anchor` ("chance", "source", "lead", "oracle",
    "reference"), with the `mean`, `low` and `high`, the `n` pairs scored, `documents` and a
    `note`. Any frame made from it is a plain DataFrame.

    Attributes
    ----------
    systems : DataFrame
        For each group, `score` and `system`: its `mean` with `low` and `high`, the `floor`
        (chance) and the `ceiling` (the oracle on that system's documents or, without sources,
        the references), and its `place`: 0 at the floor and 1 at the ceiling, which it may pass.
    by, signatures, notes : tuple of str
        The grouping columns, how the scores were made, and what could not be measured.
    confidence : float
        The level of the intervals.
    """

    _metadata = ["systems", "by", "confidence", "signatures", "notes"]  # noqa: RUF012
    systems: pd.DataFrame
    by: tuple[str, ...]
    confidence: float
    signatures: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        """The anchors as a plain DataFrame."""
        return pd.DataFrame(self, copy=True)

    def plot(  # type: ignore[override]
        self,
        kind: Literal["anchors", "systems"] = "anchors",
        *,
        score: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw each group's anchors with its systems among them, and return the Axes.

        Parameters
        ----------
        kind : {"anchors", "systems"}
            Put the systems in one row, or name each in its own.
        score : str, optional
            The score to draw; the first by default.
        ax : Axes, optional
            Where to draw; by default on a new figure.

        Examples
        --------
        >>> import rouge_lab as rl
        >>> rl.datasets.load("sample").rouge.anchors().plot("systems").get_xlabel()
        'Mean ROUGE-1 F with 95% interval (n = 48 documents)'
        """
        from rouge_lab.plot.anchors import draw_anchors

        return draw_anchors(self, kind, score, ax)

    def _view(self) -> View:
        sections = [Section("", self.table)]
        if len(self.systems):
            sections.append(Section("Systems, from floor (0) to ceiling (1)", self.systems))
        title = f"Anchors, with {percent(self.confidence)} intervals"
        return View(title, sections, [_MEANING, *self.notes], self.signatures)


def anchors(
    frame: pd.DataFrame,
    *,
    by: Names | None = None,
    score: Names | None = None,
    lead_sentences: int = 3,
    oracle_unit: Literal["sentence", "word"] = "sentence",
    prediction: str | None = None,
    reference: Names = "reference",
    source: str | None = None,
    system: str | None = None,
    doc_id: str | None = None,
    confidence: float = 0.95,
    resamples: int = 1_000,
    seed: int = 0,
    **options: Unpack[ScoringOptions],
) -> Anchors:
    """Score chance, the whole source, its lead and an oracle, and place each system among them.

    Where a row has several references, each is also scored against the others.

    Parameters
    ----------
    score : str or list of str, optional
        The scores to compute; the first metric's F by default.
    lead_sentences : int
        The length of the lead.
    oracle_unit : {"sentence", "word"}
        What the oracle chooses. Words suit debate cards. It maximizes each ROUGE-1 or ROUGE-2
        score itself, and the two together for other metrics.
    prediction, source, system : str, optional
        Those columns, if they are not so named. Without sources there is no lead or oracle.
        Without predictions, chance is another document's reference.
    reference, **options
        As in ``df.rouge.score``. Without options, a scored frame's own signature is used.
    by, doc_id, confidence, resamples, seed
        As in `summary`.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> found = rl.datasets.load("sample").rouge.anchors(by="domain")
    >>> found.loc[found["domain"] == "debate", "anchor"].tolist()
    ['chance', 'source', 'lead', 'oracle']
    """
    resampler = Resampler(confidence, resamples, seed)
    check_whole(lead_sentences, "lead_sentences", 1)
    groups = Groups.of(frame, by)
    prediction, source, system = (
        default if given is None and has_column(frame, default) else given
        for given, default in ((prediction, "prediction"), (source, "source"), (system, "system"))
    )
    if source is None and (lead_sentences, oracle_unit) != (3, "sentence"):
        raise RougeError("The lead and the oracle need sources. Pass source= their column.")
    texts = Texts(frame, prediction or "", reference, with_metrics(options, score))
    everything = np.arange(len(frame))
    stand_ins = None
    if prediction is None:
        firsts = [next(iter(own), None) for own in texts.references_of(everything)]
        stand_ins = pd.Series(firsts, dtype=object)
    scored = texts.score() if stand_ins is None else texts.score_made_up(everything, stand_ins)
    names = [one_score(scored, None)] if score is None else chosen_scores(scored, score)
    real = score_matrix(scored, names)
    signatures = Signatures.of(scored, groups, real).check()
    documents = find_documents(frame, doc_id, reference).codes
    usable = np.count_nonzero(np.isnan(real), axis=1) == 0
    found = AnchorScores(texts, names, source, groups, documents, usable, resampler)
    per_row = found.baselines(lead_sentences, oracle_unit) | found.between_references()
    ceiling = per_row.get("oracle", per_row.get("reference", np.full(real.shape, np.nan)))
    systems = Groups.of(frame, system, "system")

    tables, places = {}, {}
    for group, rows in groups:
        own = {"chance": found.chance(rows, stand_ins)}
        distinct = rows[found.first_of_its_kind[rows]]
        for anchor, values in per_row.items():
            own[anchor] = _means(values[distinct], documents[distinct], resampler)
            if lacking := np.count_nonzero(np.isnan(values[distinct, 0])):
                needed = "second reference" if anchor == "reference" else "source"
                for row in own[anchor]:
                    row["note"] = join_notes(
                        row["note"], f"{lacking:,} without a {needed} left out"
                    )
        tables[group] = pd.DataFrame(
            {"score": name, "anchor": anchor, **each[place]}
            | {"note": join_notes(each[place]["note"], groups.note(group))}
            for place, name in enumerate(names)
            for anchor, each in own.items()
        )
        floors = np.array([row["mean"] for row in own["chance"]])
        placed = []
        for code in np.unique(systems.codes[rows]) if prediction else ():
            made = rows[systems.codes[rows] == code]
            name = systems.keys[code][0] if system else "all"
            measures = _places(real[made], ceiling[made], floors, documents[made], resampler)
            placed += [
                {"score": s, "system": name, **m} for s, m in zip(names, measures, strict=True)
            ]
        placed.sort(key=lambda row: (names.index(row["score"]), -np.nan_to_num(row["mean"])))
        places[group] = pd.DataFrame(placed)

    result = Anchors(groups.stack(tables))
    result.systems, result.by, result.confidence = groups.stack(places), groups.names, confidence
    result.signatures = signatures
    remarks = {
        "There is no source column, so no source, lead or oracle.": source is None,
        "There is no prediction column, so chance is another document's reference.": not prediction,
        f"Rows left out for having no reference: {np.count_nonzero(~usable):,}.": not usable.all(),
    }
    result.notes = tuple(remark for remark, holds in remarks.items() if holds)
    return result


def _means(values: Floats, documents: Ints, resampler: Resampler) -> list[dict[str, Any]]:
    means = row_means(values, documents, resampler)
    return [
        {
            "mean": means.mean[place],
            "low": np.maximum(means.low[place], 0),
            "high": np.minimum(means.high[place], 1),
            "n": np.count_nonzero(~np.isnan(column)),
            "documents": means.documents[place],
            "note": mean_note(means.documents[place]),
        }
        for place, column in enumerate(values.T)
    ]


def _places(
    real: Floats, ceiling: Floats, floors: Floats, documents: Ints, resampler: Resampler
) -> list[dict[str, Any]]:
    """Place one system, on those of its rows that have a ceiling."""
    found = _means(real, documents, resampler)
    for row, own, top, floor in zip(found, real.T, ceiling.T, floors, strict=True):
        both = ~np.isnan(own) & ~np.isnan(top)
        mean, roof = (own[both].mean(), top[both].mean()) if both.any() else (np.nan, np.nan)
        room = roof - floor > TOLERANCE
        note = "" if room else "no ceiling above a floor, so no place"
        if room and both.sum() < row["n"]:
            note = f"placed on the {both.sum():,} rows with a ceiling"
        row.update(floor=floor, ceiling=roof)
        row["place"] = (mean - floor) / (roof - floor) if room else np.nan
        row.update({name: row.pop(name) for name in ("n", "documents")})
        row["note"] = join_notes(row.pop("note"), note)
    return found
