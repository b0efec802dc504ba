"""The scoring options, which are the same wherever text is scored."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from rouge_lab.arrays import Ints
from rouge_lab.core.rules import Combine
from rouge_lab.errors import RougeError, unknown
from rouge_lab.schema import SIGNATURE
from rouge_lab.scoring import profiles
from rouge_lab.scoring.columns import require_column, row_namer, scored_metrics
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.settings import flag, metric_names
from rouge_lab.scoring.signature import Signature
from rouge_lab.scoring.texts import Where
from rouge_lab.text import Pipeline


class ScoringOptions(TypedDict, total=False):
    """The options of `df.rouge.score`, where they are described. None means not given."""

    metrics: str | Iterable[str] | None
    language: str | None
    stem: bool | None
    lemmatize: bool | None
    compounds: bool | None
    stopwords: bool | None
    language_column: Hashable
    skip_missing: bool | None
    pipeline: Pipeline | None
    scorer: Scorer | str | None
    beta: float | None
    weight: float | None
    distinct: bool | None
    combine: Combine | None
    max_tokens: int | None


_SWITCHES = ("stem", "lemmatize", "compounds", "stopwords", "skip_missing")
_SHORTCUTS = ("language", "language_column", *_SWITCHES)
_COUNTING = ("beta", "weight", "distinct", "combine")
_OUTSIDE_SIGNATURE = ("metrics", "max_tokens")


def resolve_scorer(options: Mapping[str, Any]) -> Scorer:
    """Return the scorer that the options ask for, or say which of them cannot be."""
    given = _given(options)
    if "language_column" in given:
        raise RougeError("language_column needs a frame of texts. Here, pass language=.")
    if "scorer" in given:
        _refuse_beside("scorer", given, ("pipeline", *_SHORTCUTS, *_COUNTING))
        scorer = _named(given["scorer"])
        changes = {name: given[name] for name in _OUTSIDE_SIGNATURE if name in given}
        return replace(scorer, **changes) if changes else scorer
    if "pipeline" in given:
        _refuse_beside("pipeline", given, _SHORTCUTS)
    settings = {name: given[name] for name in (*_COUNTING, *_OUTSIDE_SIGNATURE) if name in given}
    return Scorer(given["pipeline"] if "pipeline" in given else _pipeline(given), **settings)


def remembered_scorer(options: Mapping[str, Any]) -> tuple[Scorer, bool]:
    """Return `resolve_scorer` and `assumes_english` of the options, fast if they come again."""
    if len(options) == 1 and type(options.get("scorer")) is Scorer:
        return options["scorer"], False
    if type(options.get("metrics")) is list:
        options = {**options, "metrics": tuple(options["metrics"])}
    given = options.get("pipeline") or options.get("scorer")
    identity = None if given is None or type(given) is str else id(given)
    try:
        return _remembered(identity, **options)
    except TypeError:  # an option that cannot be hashed
        return _remembered.__wrapped__(identity, **options)


@lru_cache(maxsize=64, typed=True)
def _remembered(identity: int | None, /, **options: Any) -> tuple[Scorer, bool]:
    """`identity` keeps apart steps that only compare equal, such as two models of one name."""
    return resolve_scorer(options), assumes_english(options)


def assumes_english(options: Mapping[str, Any]) -> bool:
    """Tell whether a shortcut means English only because no language was named."""
    named = options.get("language") is not None or options.get("language_column") is not None
    return not named and any(map(options.get, _SWITCHES))


def plan_scoring(
    frame: pd.DataFrame, options: Mapping[str, Any], where: Where | None = None
) -> tuple[list[Scorer], Ints]:
    """Return the scorers that a frame needs, all of the same metrics, and which is each row's."""
    given = _given(options)
    where = where or row_namer(frame)
    if "language_column" in given:
        return _plan_by_language(frame, given, where)
    if SIGNATURE in frame.columns and given.keys() <= set(_OUTSIDE_SIGNATURE):
        return _plan_by_signature(frame, given, where)
    return [resolve_scorer(given)], np.zeros(len(frame), np.int64)


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    for name in options:
        if name not in ScoringOptions.__annotations__:
            familiar = {"use_stemmer": "stem", "rouge_types": "metrics", "lang": "language"}
            if name in familiar:
                raise RougeError(f"Unknown option {name!r}. Did you mean {familiar[name]!r}?")
            others = ["prediction", "reference"]
            raise unknown("option", name, [*others, *ScoringOptions.__annotations__])
    given = {name: value for name, value in options.items() if value is not None}
    if "metrics" in given:
        given["metrics"] = metric_names(given["metrics"])
    return given


def _refuse_beside(chosen: str, given: Mapping[str, Any], others: Iterable[str]) -> None:
    if clashing := [name for name in others if name in given]:
        raise RougeError(
            f"{chosen}= and {clashing[0]}= contradict each other: a {chosen} already settles that. "
            f"Leave one out, or build the {chosen} as you want it."
        )


def _named(scorer: object) -> Scorer:
    if isinstance(scorer, Scorer):
        return scorer
    if not isinstance(scorer, str):
        hint = " Pass it as pipeline=." if isinstance(scorer, Pipeline) else ""
        raise RougeError(
            f"scorer takes an rl.Scorer, a profile's name or a signature, not {scorer!r:.60}.{hint}"
        )
    return Scorer.from_signature(scorer) if Signature.is_one(scorer) else profiles.named(scorer)


def _pipeline(given: Mapping[str, Any]) -> Pipeline:
    switches = {name: flag(name, given[name]) for name in _SWITCHES if name in given}
    if "language" in given:
        return Pipeline.for_language(given["language"], **switches)
    if switches.get("compounds"):
        raise RougeError("compounds=True needs a language: pass language='de'.")
    if switches.get("skip_missing"):
        raise RougeError("skip_missing=True needs language= or language_column=.")
    return Pipeline.for_language("en", **switches) if any(switches.values()) else Pipeline()


def _distinct_cells(column: "pd.Series[Any]", where: Where, fix: str) -> tuple[Ints, list[Any]]:
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        codes, values = pd.factorize(column.map(str))
    if (codes < 0).any():
        raise RougeError(f"Column {column.name!r} is empty in {where(int(codes.argmin()))}. {fix}")
    return codes.astype(np.int64), list(values)


def _plan_by_language(
    frame: pd.DataFrame, given: dict[str, Any], where: Where
) -> tuple[list[Scorer], Ints]:
    for other in ("language", "pipeline", "scorer"):
        if other in given:
            raise RougeError(f"language_column= and {other}= contradict each other. Leave one out.")
    column = require_column(frame, given.pop("language_column"), "language_column")
    base = resolve_scorer({name: given[name] for name in given if name not in _SWITCHES})
    codes, languages = _distinct_cells(column, where, "Fill in its language, or drop the row.")
    numbers: dict[Scorer, int] = {}
    renumbered = []
    for code, language in enumerate(languages):
        try:
            scorer = replace(base, pipeline=_pipeline({**given, "language": language}))
        except RougeError as error:
            row = where(int(np.argmax(codes == code)))
            raise RougeError(f"Column {column.name!r}, {row}: {error}") from None
        renumbered.append(numbers.setdefault(scorer, len(numbers)))
    return list(numbers) or [base], np.array(renumbered, np.int64)[codes]


def _plan_by_signature(
    frame: pd.DataFrame, given: dict[str, Any], where: Where
) -> tuple[list[Scorer], Ints]:
    fix = f"Pass the scoring options, or drop the column {SIGNATURE!r} to score with the defaults."
    codes, signatures = _distinct_cells(require_column(frame, SIGNATURE, "signature"), where, fix)
    metrics = given.get("metrics") or scored_metrics(frame) or None
    scorers = []
    for signature in signatures:
        scorer = Scorer.from_signature(signature, metrics=metrics)
        metrics = scorer.metrics
        scorers.append(replace(scorer, max_tokens=given.get("max_tokens")))
    return scorers or [resolve_scorer({**given, "metrics": metrics})], codes
