"""Summaries that need no model: the lead, a random extract, the whole source and the oracle."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from rouge_lab.errors import RougeError, unknown
from rouge_lab.scoring.columns import cell_namer, read_rows, require_column, row_namer
from rouge_lab.scoring.options import ScoringOptions, plan_scoring
from rouge_lab.scoring.oracle import Document, best_extracts, goal_of
from rouge_lab.scoring.texts import Texts
from rouge_lab.text import Punctuation, Unwrap
from rouge_lab.text.scanning.encoded import to_utf8

_BUDGETED = ("sentences", "words", "splitter")
_OPTIONS = {
    "lead": _BUDGETED,
    "random": (*_BUDGETED, "unit", "seed"),
    "source": ("splitter",),
    "oracle": (
        *_BUDGETED,
        "unit",
        "reference",
        "score",
        "compiled",
        *ScoringOptions.__annotations__,
    ),
}
_DEFAULT_SENTENCES = 3
_WRAP_WIDTHS = range(45, 121)


def baseline(
    frame: pd.DataFrame,
    method: Literal["lead", "random", "source", "oracle"],
    *,
    source: Hashable = "source",
    sentences: int | None = None,
    words: int | None = None,
    unit: Literal["sentence", "word"] | None = None,
    splitter: Callable[[str], list[str]] | None = None,
    seed: int | None = None,
    reference: Hashable | Sequence[Hashable] = None,
    score: str | Sequence[str] | None = None,
    compiled: bool | None = None,
    **options: Unpack[ScoringOptions],
) -> "pd.Series[str]":
    """Make a baseline summary of each row's source.

    Parameters
    ----------
    method : {"lead", "random", "source", "oracle"}
        The opening, a random extract, the whole source, or the extract that a greedy search finds
        best. The oracle sees the reference: it shows what extraction can reach at least.
    source : column name
        The documents.
    sentences, words : int, optional
        The budget, in sentences or in words between whitespace. The lead and the random extract
        take 3 sentences by default. The oracle stops when nothing more helps.
    unit : {"sentence", "word"}, optional
        What the random extract and the oracle choose. Words suit debate cards.
    splitter : callable, optional
        Text to sentences. By default `Punctuation`, after joining hard-wrapped lines.
    seed : int, optional
        For the random extract; 0 by default. Equal sources get equal extracts.
    reference : column name or list, optional
        For the oracle; "reference" by default.
    score : str or list of str, optional
        The ROUGE-1 or ROUGE-2 columns whose sum the oracle maximizes; ``rouge1_f`` by default.
    compiled : bool, optional
        As in `df.rouge.score`.
    **options
        Scoring options, from which the oracle takes its tokens and beta. Whatever the scorer,
        the search counts clipped n-grams of untruncated text, one reference at a time.

    Returns
    -------
    Series
        Texts with one sentence a line, missing where the source is, on the frame's index.

    Examples
    --------
    >>> import pandas as pd, rouge_lab as rl
    >>> df = pd.DataFrame({"source": ["It rained. The dam held."], "reference": ["dam held"]})
    >>> df.rouge.baseline("lead", sentences=1)[0], df.rouge.baseline("oracle")[0]
    ('It rained.', 'The dam held.')
    """
    budgets = {"sentences": sentences, "words": words}
    given = {"unit": unit, "splitter": splitter, "seed": seed, "reference": reference}
    _check(method, budgets | given | {"score": score, "compiled": compiled, **options})
    where = cell_namer(source, row_namer(frame))
    sources = Texts.of(require_column(frame, source, "source"), where).strings()
    split = str.split if unit == "word" else splitter or _sentences
    units = {
        text: list(filter(str.strip, split(text)))
        for text in dict.fromkeys(sources)
        if text is not None
    }
    joiner = " " if unit == "word" else "\n"

    if method == "oracle":
        search = _Search(units, sentences or words, words is not None, score, compiled)
        columns = source, "reference" if reference is None else reference
        extracts = search.run(frame, sources, columns, options)
    else:
        if method != "source" and words is None:
            sentences = sentences or _DEFAULT_SENTENCES
        orders = {
            text: np.random.default_rng([seed or 0, zlib.crc32(to_utf8(text))]).permutation(
                len(own)
            )
            if method == "random"
            else np.arange(len(own))
            for text, own in units.items()
        }
        taken = {text: _take(units[text], orders[text][:sentences], words) for text in units}
        extracts = [None if text is None else taken[text] for text in sources]
    texts = [
        None if extract is None else joiner.join(map(_on_one_line, extract)) for extract in extracts
    ]
    return pd.Series(texts, index=frame.index, name=method, dtype=object)


def _check(method: str, options: Mapping[str, Any]) -> None:
    if method not in _OPTIONS:
        raise unknown("baseline", method, _OPTIONS)
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in _OPTIONS[method]:
            raise unknown(f"option of the {method} baseline", name, _OPTIONS[method])
    for name, lowest in (("sentences", 1), ("words", 1), ("seed", 0)):
        value = given.get(name, lowest)
        if not isinstance(value, Integral) or int(value) < lowest:
            raise RougeError(f"{name} must be a whole number from {lowest} up, not {value!r}.")
    if "sentences" in given and "words" in given:
        raise RougeError("sentences= and words= both set the budget. Give only one.")
    if given.get("unit", "word") not in ("sentence", "word"):
        raise unknown("unit", given["unit"], ["sentence", "word"])
    if given.get("unit") == "word" and given.keys() & {"sentences", "splitter"}:
        raise RougeError("unit='word' has no use for sentences= or splitter=. Leave them out.")
    if given.get("unit") == "word" and method == "random" and "words" not in given:
        raise RougeError("A random extract of words needs a budget: pass words=.")


def _sentences(text: str) -> list[str]:
    lines = text.splitlines()[:-1]
    wrapped = any(len(line) in _WRAP_WIDTHS and line.rstrip()[-1:].isalnum() for line in lines)
    return Punctuation()(Unwrap()(text) if wrapped else text)


def _on_one_line(unit: str) -> str:
    return " ".join(unit.split())


def _take(units: list[str], order: Any, words: int | None) -> list[str]:
    """Take units in the given order, cutting the last to the budget, and put them back in order."""
    taken = {}
    for number in order:
        if words is None:
            taken[number] = units[number]
        elif words > 0:
            kept = units[number].split()[:words]
            taken[number], words = " ".join(kept), words - len(kept)
    return [taken[number] for number in sorted(taken)]


class _Search:
    """The oracle's settings. Rows of one source, references and scorer are searched once."""

    def __init__(
        self,
        units: Mapping[str, list[str]],
        budget: int | None,
        in_words: bool,
        score: str | Sequence[str] | None,
        compiled: bool | None,
    ) -> None:
        self._units, self._budget, self._in_words = units, budget, in_words
        self._score, self._compiled = "rouge1_f" if score is None else score, compiled

    def run(
        self,
        frame: pd.DataFrame,
        sources: list[str | None],
        columns: tuple[Any, Any],
        options: Mapping[str, Any],
    ) -> list[list[str] | None]:
        scorers, codes = plan_scoring(frame, options)
        rows = read_rows(frame, *columns, row_namer(frame))
        references = rows.references.strings()
        keys = [
            (code, text, tuple(filter(None, references[first:last])))
            for code, text, first, last in zip(
                codes.tolist(), sources, rows.starts, rows.starts[1:], strict=False
            )
        ]
        found = {}
        for code, scorer in enumerate(scorers):
            own = [key for key in dict.fromkeys(keys) if key[0] == code and key[1] is not None]
            documents = [self._document(str(text), targets) for _, text, targets in own]
            goal = goal_of(self._score, scorer, self._budget)
            extracts = best_extracts(documents, scorer, goal, self._compiled)
            for key, document, chosen in zip(own, documents, extracts, strict=True):
                found[key] = [document.units[number] for number in chosen]
        return list(map(found.get, keys))

    def _document(self, source: str, references: Sequence[str]) -> Document:
        units = self._units[source]
        costs = [len(unit.split()) for unit in units] if self._in_words else [1] * len(units)
        return Document(units, costs, references)
