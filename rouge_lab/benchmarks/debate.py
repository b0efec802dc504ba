"""The DebateSum evaluation (Roush and Balaji 2020), in which a model underlines words."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rouge_lab.benchmarks.evaluation import Evaluation, evaluate
from rouge_lab.benchmarks.underlining import underlined_tokens
from rouge_lab.errors import RougeError, did_you_mean
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.scores import Score
from rouge_lab.scoring.sequences import items, parallel_frame, require_equal_lengths

_LABELS: dict[Any, bool] = {"underlined": True, "not-underlined": False, 1: True, 0: False}
_PUBLISHED = [
    ("BERT-Large", "paper's test", 56.32, 35.20, 49.98),
    ("GPT2-Medium", "paper's test", 52.07, 34.20, 53.23),
    ("Longformer", "paper's test", 60.21, 38.53, 57.21),
]


class Underlining(NamedTuple):
    """A card's tokens, and whether each is underlined."""

    tokens: list[str]
    labels: list[bool]


def debatesum(
    *,
    tokens: Iterable[str | Sequence[str]],
    labels: Iterable[Sequence[str | bool | int]],
    references: Iterable[str | Sequence[str] | None],
    scorer: Scorer | str = "debatesum",
) -> Evaluation:
    """Evaluate the underlining of debate cards as the DebateSum paper does.

    Parameters
    ----------
    tokens : iterable
        Each card's tokens, or its text, which is split on whitespace.
    labels : iterable
        For each card, one label per token: "underlined" or "not-underlined", a boolean, or 0 or 1.
        The underlined tokens, joined with spaces, are the prediction.
    references : iterable
        Each card's gold extract, as text or as tokens. Both forms score the same.
    scorer : Scorer or str
        By default the paper's, py-rouge, which reads only the first 665 characters of each text.

    Returns
    -------
    Evaluation
        Mean F in percent under the keys ``rouge1``, ``rouge2`` and ``rougeLsum``. Its
        ``truncated`` says how many texts the limit cut.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> result = rl.benchmarks.debatesum(
    ...     tokens=[["Tariffs", "often", "fail"]], labels=[[1, 0, 1]], references=["Tariffs fail"]
    ... )
    >>> result["rouge2"], result.truncated
    (100.0, 0)
    """
    cards, extracts = _read(tokens, labels, references)
    frame = pd.DataFrame(
        {
            "prediction": [" ".join(compress(*card)) for card in cards],
            "reference": [None if words is None else " ".join(words) for words in extracts],
            "split": "all",
        },
        dtype=object,
    )
    return evaluate("DebateSum", frame, scorer, _PUBLISHED)


def gold_labels(*, card: str | Sequence[str], extract: str | Sequence[str]) -> Underlining:
    """Work out which of a card's tokens its extract underlines.

    An extract does not say which "the" it took. Of the ways to read it off the card, this picks
    one with long unbroken runs. A token counts as underlined if any part of it is.

    Parameters
    ----------
    card, extract : str or sequence of str
        Text, which is split on whitespace, or tokens.

    Returns
    -------
    Underlining
        The card's ``tokens``, and a boolean for each in ``labels``.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.benchmarks.gold_labels(card="the tax hurts the poor, too", extract="the poor").labels
    [False, False, False, True, True, False]
    """
    tokens = _tokens(card, "card")
    return Underlining(tokens, underlined_tokens(tokens, _words(extract, "extract")))


def token_scores(
    *,
    tokens: Iterable[str | Sequence[str]],
    labels: Iterable[Sequence[str | bool | int]],
    references: Iterable[str | Sequence[str]],
) -> Score:
    """Compare labels with the `gold_labels` of the extracts, token by token.

    Parameters
    ----------
    tokens, labels, references : iterable
        As for `debatesum`.

    Returns
    -------
    Score
        Precision, recall and F of "underlined" over all cards' tokens together, as fractions.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.benchmarks.token_scores(tokens=["a b c d"], labels=[[1, 1, 1, 1]], references=["b"])
    Score(precision=0.25, recall=1.0, f=0.4)
    """
    hits = predicted = wanted = 0
    cards, extracts = _read(tokens, labels, references)
    for position, (card, extract) in enumerate(zip(cards, extracts, strict=True)):
        if extract is None:
            raise RougeError(f"references has no extract at position {position}. Drop that card.")
        gold = underlined_tokens(card.tokens, extract)
        hits += sum(compress(gold, card.labels))
        predicted, wanted = predicted + sum(card.labels), wanted + sum(gold)
    if not wanted:
        raise RougeError(
            "No token of the cards is in the extracts. Check that they belong together."
        )
    return Score(hits / max(predicted, 1), hits / wanted, 2 * hits / (predicted + wanted))


def _read(
    tokens: Iterable[Any], labels: Iterable[Any], references: Iterable[Any]
) -> tuple[list[Underlining], list[list[str] | None]]:
    frame = parallel_frame(tokens=tokens, labels=labels, references=references)
    cards, extracts = [], []
    for position, (card, marks, extract) in enumerate(frame.itertuples(index=False)):
        words, marks = _tokens(card, f"tokens[{position}]"), items(f"labels[{position}]", marks)
        lengths = {"tokens": len(words), "labels": len(marks)}
        require_equal_lengths(lengths, f" for the document at position {position}")
        cards.append(Underlining(words, [_label(m, position, i) for i, m in enumerate(marks)]))
        missing = pd.api.types.is_scalar(extract) and pd.isna(extract)
        extracts.append(None if missing else _words(extract, f"references[{position}]"))
    return cards, extracts


def _tokens(value: Any, name: str) -> list[str]:
    tokens = value.split() if isinstance(value, str) else items(name, value)
    for position, token in enumerate(tokens):
        if not isinstance(token, str):
            raise RougeError(
                f"{name} holds {token!r:.40} at position {position}. Tokens must be text."
            )
    return tokens


def _words(extract: Any, name: str) -> list[str]:
    return " ".join(_tokens(extract, name)).split()


def _label(label: Any, document: int, token: int) -> bool:
    value = label.item() if isinstance(label, np.generic) else label
    if isinstance(value, Hashable) and value in _LABELS:
        return _LABELS[value]
    raise RougeError(
        f"Unknown label {value!r:.40} at labels[{document}][{token}]."
        f"{did_you_mean(value, list(_LABELS)[:2])} Use 'underlined' and 'not-underlined', "
        "booleans, or 0 and 1."
    )
