"""The sample that every analysis and plot starts from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import Names, chosen_scores, score_matrix
from rouge_lab.analysis.sample.documents import Documents, find_documents
from rouge_lab.analysis.sample.groups import Groups, join_notes
from rouge_lab.analysis.sample.signatures import Signatures
from rouge_lab.errors import warn
from rouge_lab.scoring.columns import References, TextColumns
from rouge_lab.stats.resampling import Floats, Ints


@dataclass(eq=False)
class Sample:
    """A frame's scores (rows x `names`), with each row's group, document and signature.

    One that pools unlike scores cannot be built. With `across`, the groups are set against each
    other, so they too must be alike. `ratings` has whatever else is known of the rows.
    """

    frame: pd.DataFrame
    names: list[str]
    groups: Groups
    doc_id: str | None = None
    reference: References = None
    ratings: Floats | None = None
    across: bool = False
    scores: Floats = field(init=False)
    signatures: Signatures = field(init=False)
    cautions: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.scores = score_matrix(self.frame, self.names)
        self.signatures = Signatures.of(self.frame, self.groups, self.scores)
        self.cautions = self.signatures.cautions(across=self.across)

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        *,
        score: Names | None = None,
        by: Names | None = None,
        doc_id: str | None = None,
        reference: References = None,
        ratings: Floats | None = None,
        across: bool = False,
    ) -> "Sample":
        """Take the scores that are named, or all, and warn if they are not quite alike."""
        names = chosen_scores(frame, score)
        sample = cls(frame, names, Groups.of(frame, by), doc_id, reference, ratings, across)
        warn_once([sample])
        return sample

    @cached_property
    def texts(self) -> TextColumns:
        """Where the texts are."""
        return TextColumns.of(self.frame, reference=self.reference)

    @cached_property
    def documents(self) -> Documents:
        """Each row's document."""
        rated = self.ratings is not None
        values = np.column_stack([self.scores, self.ratings]) if rated else self.scores[:, :1]  # type: ignore[list-item]
        return find_documents(self.texts, self.doc_id, values)

    def note(self, group: int) -> str:
        """Say what a reader of any figure of this group should know."""
        return join_notes(self.groups.note(group), self.documents.note)

    def per_group(self, measure: Callable[[int, Ints], pd.DataFrame]) -> pd.DataFrame:
        """Make a table of each group's number and rows, and join the tables under the groups."""
        return self.groups.stack({group: measure(group, rows) for group, rows in self.groups})


def warn_once(samples: Sequence[Sample]) -> None:
    """Issue the samples' cautions, each once."""
    for caution in dict.fromkeys(text for sample in samples for text in sample.cautions):
        warn(caution)
