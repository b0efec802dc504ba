"""Scorers that give the numbers of published programs."""

from collections.abc import Callable
from functools import partial

from rouge_lab.errors import unknown
from rouge_lab.scoring.profiles.perl_flags import perl
from rouge_lab.scoring.programs import Program
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.settings import flag
from rouge_lab.text import AsciiWords, Filter, Lines, Pipeline
from rouge_lab.text.steps.published import (
    FullStops,
    PublishedPorter,
    PyRougeStems,
    WhitespaceOrBlank,
)
from rouge_lab.text.truncation import Limit

__all__ = ["PROFILES", "named", "perl", "pltrdy", "py_rouge", "rouge_score"]

_SUMMARY_LEVEL = ("rouge1", "rouge2", "rougeLsum")


def _ascii_pipeline(*filters: Filter) -> Pipeline:
    return Pipeline(normalizers=(), splitter=Lines(), tokenizer=AsciiWords(), filters=filters)


def rouge_score(use_stemmer: bool = False) -> Scorer:
    """Score as Google's rouge-score 0.1.2 does, and so as Hugging Face evaluate does.

    Parameters
    ----------
    use_stemmer : bool
        Stem words of four or more letters with NLTK's Porter stemmer.

    Returns
    -------
    Scorer
        Of ``rouge1``, ``rouge2`` and ``rougeL``.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> scorer = rl.profiles.rouge_score(use_stemmer=True)
    >>> scorer.score(prediction="cats", reference="cat")["rouge1"].f
    1.0
    """
    filters = [PublishedPorter("nltk")] if flag("use_stemmer", use_stemmer) else []
    return Scorer(_ascii_pipeline(*filters), program=Program("rouge-score"))


def py_rouge(limit_length: bool = True) -> Scorer:
    """Score as py-rouge 1.1 does with its defaults, the scorer of the DebateSum paper.

    Parameters
    ----------
    limit_length : bool
        Keep only the first 665 characters of each text.

    Returns
    -------
    Scorer
        Of ``rouge1``, ``rouge2`` and ``rougeLsum``, which is py-rouge's ROUGE-L.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.profiles.py_rouge().score(prediction="went", reference="go home")["rouge1"].recall
    0.5
    """
    limit = Limit(665, "characters") if flag("limit_length", limit_length) else None
    return Scorer(
        _ascii_pipeline(PyRougeStems()),
        metrics=_SUMMARY_LEVEL,
        combine="pooled",
        program=Program("py-rouge", limit),
    )


def pltrdy(version: str = "1.0.1") -> Scorer:
    """Score as pltrdy's `rouge` package does: case-sensitive, each n-gram counted once.

    Parameters
    ----------
    version : {"1.0.1", "0.3.2"}
        They differ in the F of ROUGE-L. The BillSum paper used 0.3.2.

    Returns
    -------
    Scorer
        Of ``rouge1``, ``rouge2`` and ``rougeLsum``, which is that package's ROUGE-L.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.profiles.pltrdy().score(prediction="Go go go", reference="go")["rouge1"].precision
    0.5
    """
    if version not in ("1.0.1", "0.3.2"):
        raise unknown("version of rouge", version, ["1.0.1", "0.3.2"])
    return Scorer(
        Pipeline(normalizers=(), splitter=FullStops(), tokenizer=WhitespaceOrBlank(), filters=()),
        metrics=_SUMMARY_LEVEL,
        distinct=True,
        program=Program(f"pltrdy-{version}"),
    )


PROFILES: dict[str, Callable[[], Scorer]] = {
    "rouge-score": rouge_score,
    "rouge-score-stem": partial(rouge_score, use_stemmer=True),
    "perl": perl,
    "perl-stem": partial(perl, "-m"),
    "py-rouge": py_rouge,
    "pltrdy": pltrdy,
    "billsum": partial(pltrdy, "0.3.2"),
    "debatesum": py_rouge,
}


def named(name: str) -> Scorer:
    """Return the profile of that name."""
    if name not in PROFILES:
        raise unknown("profile", name, PROFILES)
    return PROFILES[name]()
