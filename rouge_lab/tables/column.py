"""Choose a column's type from all of its cells, and convert them to it."""

from collections.abc import Callable
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from rouge_lab.tables.cells import TEXT, Cells, as_list
from rouge_lab.tables.names import Role

_TRUE = ("true", "yes", "y", "wahr", "ja", "vrai", "oui")
_FALSE = ("false", "no", "n", "falsch", "nein", "faux", "non")
_GAPS = pa.array(["", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", "-"], TEXT)

# Leading zeros, or more digits than a number holds, belong to an identifier.
_WHOLE = "(0|[1-9][0-9]{0,17})"


def _number(mark: str) -> str:
    fraction = f"{_WHOLE}?{mark}[0-9]+(e[+-]?[0-9]{{1,3}})?"
    return f"[+-]?(0|[1-9][0-9]{{0,14}}|{fraction}|{_WHOLE}e[+-][0-9]{{1,3}}|inf)"


_FORMS = {
    "integer": "0|-?[1-9][0-9]{0,17}",
    "point": _number(r"\."),
    "comma": _number(","),
    "mixed": _number("[.,]"),
    "grouped by commas": r"[+-]?(0|[1-9][0-9]{0,2}(,[0-9]{3})*)(\.[0-9]+)?",
    "grouped by points": r"[+-]?(0|[1-9][0-9]{0,2}(\.[0-9]{3})*)(,[0-9]+)?",
    "bit": r"[01](\.0)?",  # pandas writes 1.0 in a column with a gap.
    "boolean": "|".join((*_TRUE, *_FALSE, "0", "1")),
}
_FORMS = {name: f"^({pattern})$" for name, pattern in _FORMS.items()}


class Column:
    """What has been seen of one column. Feed it every batch, then let it convert each.

    Parameters
    ----------
    role
        What the column's name, or the caller, says about it.
    interpret
        Whether text in this column may stand for numbers and booleans.
    decimal, usual_decimal
        The decimal mark that the user gave, and the one that the file's dialect suggests.
    """

    def __init__(
        self, role: Role, *, interpret: bool, decimal: str | None, usual_decimal: str | None
    ) -> None:
        self._role, self._decimal, self._usual_decimal = role, decimal, usual_decimal
        self._interpret = interpret and role not in (Role.TEXT, Role.TEXTS)
        self._forms = set(_FORMS) if self._interpret else set()
        if role is Role.NAME:
            self._forms &= {"integer"}
        self._types: set[type] = set()
        self._largest = 0
        self._has_value = self._has_surrogate = False

    def add(self, cells: Cells) -> None:
        if isinstance(cells, list):
            types = set(map(type, cells)) - {type(None)}
            self._types |= types
            if types == {str}:  # Nothing else keeps text out of Arrow.
                self._has_surrogate = True
            if int in types:
                self._largest = max(self._largest, *(abs(v) for v in cells if type(v) is int))
        elif cells.null_count < len(cells):
            self._types.add(str)
        if self._forms:
            values = pc.unique(self._tidy(cells)).drop_null()
            if len(values):
                self._has_value = True
            # The first few values rule most forms out, and cheaply.
            for sample in filter(len, (values[:8], values[8:])):
                self._forms = {form for form in self._forms if _all_match(sample, _FORMS[form])}

    def keep_as_text(self) -> None:
        self._interpret, self._forms = False, set()

    @property
    def is_empty(self) -> bool:
        return not self._types

    @property
    def is_ambiguous(self) -> bool:
        """Whether it holds numbers such as 1,234, which two conventions read differently."""
        return self._form is None and self._has_value and "mixed" in self._forms

    def convert(self, cells: Cells) -> Cells:
        """Return one batch's cells in the type of the whole column."""
        return self._converter(cells)

    def _tidy(self, cells: Cells) -> Cells:
        if isinstance(cells, list):
            cells = pa.array([v if v is None else ascii(v).strip("'") for v in cells], TEXT)
        cells = pc.utf8_trim_whitespace(cells.cast(TEXT))
        gaps = _GAPS if self._role in (Role.RATING, Role.LABEL, Role.SCORE) else _GAPS[:1]
        cells = pc.replace_substring(pc.ascii_lower(cells), "\N{MINUS SIGN}", "-")
        return pc.if_else(pc.is_in(cells, gaps), None, cells)

    @cached_property
    def _form(self) -> str | None:
        forms = self._forms
        if self._role is Role.SCORE or not self._has_value:
            forms = forms - {"integer", "bit", "boolean"}
        if not self._has_value and self._role not in (Role.SCORE, Role.RATING, Role.LABEL):
            return None
        if "bit" in forms and self._role is Role.LABEL:
            return "boolean"
        order = ["integer", "boolean"]
        if self._decimal == ",":
            order += ["comma", "grouped by points", "point"]
        elif self._decimal == ".":
            order += ["point", "grouped by commas"]
        elif "grouped by commas" in forms and self._usual_decimal != ",":
            order += ["point"]
        else:
            order += ["point", "comma"] + ([] if "grouped by points" in forms else ["mixed"])
        return next((form for form in order if form in forms), None)

    @cached_property
    def _converter(self) -> Callable[[Cells], Cells]:
        types = self._types
        if self._form and types <= {str, int, float, bool} and (str in types or not types):
            return self._from_text
        if types <= {str} and not self._has_surrogate:
            trim = self._interpret and self._role is Role.NAME
            return pc.utf8_trim_whitespace if trim else lambda cells: cells
        kind = None
        if self._form == "boolean" and types <= {int, float, bool}:
            return self._from_text
        if types == {bool}:
            kind = pa.bool_()
        elif types == {int} and self._largest < 2**63 and self._role is not Role.SCORE:
            kind = pa.int64()
        elif types <= {int, float} and self._largest <= 2**53:
            kind = pa.float64()
        return as_list if kind is None else lambda cells: pa.array(as_list(cells), kind)

    def _from_text(self, cells: Cells) -> Cells:
        texts = self._tidy(cells)
        if self._form == "integer":
            return texts.cast(pa.int64())
        if self._form == "boolean":
            return pc.match_substring_regex(texts, f"^({'|'.join(_TRUE)}|1|1[.]0)$")
        if separator := {"grouped by commas": ",", "grouped by points": "."}.get(self._form or ""):
            texts = pc.replace_substring(texts, separator, "")
        return pc.replace_substring(pc.ascii_ltrim(texts, "+"), ",", ".").cast(pa.float64())


def _all_match(values: Cells, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(values, pattern), min_count=0).as_py())
