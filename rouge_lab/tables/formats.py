"""What the reader needs from each format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from rouge_lab.tables.cells import Batch


class Format(ABC):
    """One open file, whose rows can be read any number of times."""

    #: The columns, where the file names them ahead of its rows.
    columns: Sequence[str] = ()
    #: Whether cells have no types of their own, so that numbers arrive as text.
    untyped = False
    #: Whether columns have types of their own, so that no cell needs a look.
    has_schema = False
    #: The columns that the file itself marks as text.
    text_columns: frozenset[str] = frozenset()
    #: The decimal mark to assume where the digits leave it open.
    usual_decimal: str | None = None

    def may_have(self, column: str) -> bool:
        """Tell, without parsing the rows, whether any batch could have a column."""
        return column in self.columns

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Yield the rows as the file has them: at least one batch, even if it has no rows."""
