"""Scorers that give the numbers of published programs."""

import getopt
import math
import os
import shlex
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from rouge_lab.checks import flag
from rouge_lab.errors import RougeError, unknown
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.settings import Program
from rouge_lab.text import AsciiWords, Filter, Lines, Pipeline
from rouge_lab.text.steps.published import (
    FullStops,
    PublishedPorter,
    PyRougeStems,
    SmartStopWords,
    WhitespaceOrBlank,
)
from rouge_lab.text.truncation import Limit

_GRAMMAR = "msn:w:2:uUxl:b:f:p:e:ac:r:dt:"
_SUPPORTED = "-m -s -n -w -2 -u -U -x -l -b -f -p -e, and (without effect) -a -c -r -d and -t 0"

_SUMMARY_LEVEL = ("rouge1", "rouge2", "rougeLsum")


def perl(flags: str | Sequence[str] = "", wordnet: bool = True) -> Scorer:
    """Score as the Perl script ROUGE-1.5.5 does, on one sentence a line.

    Parameters
    ----------
    flags : str or sequence of str
        Any of ``-m -s -n -w -2 -u -U -x -l -b -f -p -e``. The flags ``-a -c -r -d`` and ``-t 0``
        change no row's score, and are accepted without effect. Any other is refused.
    wordnet : bool
        With ``-m``, look irregular forms up in WordNet's list. False gives the numbers of the
        many installations whose exception database is empty.

    Returns
    -------
    Scorer
        Of the metrics that the flags ask for; without such a flag, of ``rouge1``, ``rouge2`` and
        ``rougeLsum``, which is the script's ROUGE-L.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.profiles.perl("-n 2 -m -2 4 -u -c 95 -r 1000 -a").metrics
    ('rouge1', 'rouge2', 'rougeLsum', 'rougeSU4')
    """
    given = _parse(flags)
    if not flag("wordnet", wordnet) and "-m" not in given:
        raise RougeError("wordnet=False changes only the stemmer. Add -m, or leave it out.")
    if given.get("-t", "0") != "0":
        raise RougeError(f"-t {given['-t']} is not supported: only -t 0 gives a score per row.")
    if given.get("-f", "A") not in ("A", "B"):
        raise RougeError(f"-f takes A (pooled references) or B (the best), not {given['-f']!r}.")
    for ignored in given.keys() & {"-c", "-r"}:
        _number(given, ignored, 0, math.inf)
    alpha = _number(given, "-p", 0, 1) if "-p" in given else 0.5
    return Scorer(
        Pipeline(
            normalizers=(),
            splitter=Lines(),
            tokenizer=AsciiWords(unicode_case=False),
            filters=_filters(given, wordnet),
        ),
        metrics=_metrics(given),
        weight=_number(given, "-w", 0.1, 5) if "-w" in given else 1.2,
        combine="best_recall" if given.get("-f") == "B" else "pooled",
        program=Program("perl", _limit(given), None if alpha == 0.5 else alpha),
    )


def _parse(flags: str | Sequence[str]) -> dict[str, str]:
    try:
        words = shlex.split(flags, posix=os.name != "nt") if isinstance(flags, str) else flags
        pairs, rest = getopt.gnu_getopt([str(word) for word in words], _GRAMMAR)
    except getopt.GetoptError as error:
        name = f"-{error.opt}" if len(error.opt) == 1 else f"--{error.opt}"
        fault = "needs a value" if f"{error.opt}:" in _GRAMMAR else "is not supported"
        raise RougeError(f"The Perl flag {name} {fault}. Supported: {_SUPPORTED}.") from None
    except (TypeError, ValueError) as error:
        raise RougeError(f"Cannot read the flags {flags!r}: {error}.") from None
    if rest:
        raise RougeError(f"{rest[0]!r} is not a flag. Give the flags alone, such as '-n 2 -m'.")
    given = dict(pairs)
    for name, value in pairs:
        if given[name] != value:
            raise RougeError(f"{name} is given as both {value} and {given[name]}. Keep one.")
    return given


def _number(given: dict[str, str], name: str, lowest: float, highest: float) -> float:
    try:
        number = float(given[name])
    except ValueError:
        number = math.nan
    if not lowest <= number <= highest:
        raise RougeError(
            f"{name} takes a number from {lowest:g} to {highest:g}, not {given[name]!r}."
        )
    return number


def _whole(given: dict[str, str], name: str, lowest: float, highest: float = 999_999) -> int:
    number = _number(given, name, lowest, highest)
    if not number.is_integer():
        raise RougeError(f"{name} takes a whole number, not {given[name]!r}.")
    return int(number)


def _metrics(given: dict[str, str]) -> list[str]:
    if given.keys() & {"-u", "-U"} and "-2" not in given:
        raise RougeError("-u and -U change the skip-bigrams of -2. Add a gap, such as '-2 4'.")
    if not given.keys() & {"-n", "-w", "-2", "-x"}:
        return ["rouge1", "rouge2", "rougeLsum"]
    metrics = [f"rouge{n + 1}" for n in range(_whole(given, "-n", 1, 9) if "-n" in given else 0)]
    if "-x" not in given:
        metrics.append("rougeLsum")
    if "-w" in given:
        metrics.append("rougeW")
    if "-2" in given:
        gap = _whole(given, "-2", -999_999)
        kinds = ["SU"] if "-u" in given else ["S", "SU"] if "-U" in given else ["S"]
        metrics += [f"rouge{kind}{gap if gap >= 0 else ''}" for kind in kinds]
    if not metrics:
        raise RougeError("-x leaves out ROUGE-L, and no other metric is asked for. Add '-n 2'.")
    return metrics


def _limit(given: dict[str, str]) -> Limit | None:
    if "-l" in given and "-b" in given:
        raise RougeError("-l and -b both limit the length. Give only one.")
    if "-l" in given and (words := _whole(given, "-l", 0)):
        return Limit(words, "words")
    if "-b" in given and (size := _whole(given, "-b", 0)):
        return Limit(size, "bytes")
    return None


def _filters(given: dict[str, str], wordnet: bool) -> list[Filter]:
    if "-e" in given and not Path(given["-e"]).is_dir():
        raise RougeError(
            f"-e names the folder {given['-e']!r}, which does not exist. Leave -e out to use the "
            "standard word lists."
        )
    folder = given.get("-e") or os.environ.get("ROUGE_EVAL_HOME") or None
    folder = folder and str(Path(folder).resolve())
    filters: list[Filter] = [SmartStopWords.in_folder(folder)] if "-s" in given else []
    if "-m" in given:
        filters.append(PublishedPorter.with_wordnet(folder) if wordnet else PublishedPorter("perl"))
    return filters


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
