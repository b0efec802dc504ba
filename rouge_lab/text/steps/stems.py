"""Filters that cut words down to their stems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from rouge_lab.text.language.table import SNOWBALL, supported
from rouge_lab.text.steps.base import Filter

_OLDER_ALGORITHMS = ("porter", "dutch_porter")


@dataclass(frozen=True)
class Snowball(Filter):
    """Stem with a language's Snowball algorithm. Put it after `CaseFold`.

    Parameters
    ----------
    language : str
        A language with a stemmer in `rl.languages()`, or one of the older algorithms "porter"
        and "dutch_porter".

    Examples
    --------
    >>> Snowball("es").many(["corrieron", "corriendo"])
    ['corr', 'corr']
    """

    language: str

    def __post_init__(self) -> None:
        if self.language not in _OLDER_ALGORITHMS:
            vars(self)["language"] = supported(self.language, "stemmer", SNOWBALL)

    def __call__(self, token: str) -> str:
        return self.many([token])[0]

    def many(self, tokens: list[str]) -> Sequence[str]:
        import Stemmer

        # A stemmer may not be shared between threads, and takes a microsecond to make.
        # Its cache, off here, only slows down distinct words.
        stemmer = Stemmer.Stemmer(SNOWBALL.get(self.language, self.language), 0)
        try:
            stems: list[str] = stemmer.stemWords(tokens)
        except UnicodeEncodeError:  # half a surrogate pair, which `Whitespace` lets through
            return [stemmer.stemWord(t) or t if t.isprintable() else t for t in tokens]
        if all(stems):
            return stems
        # Some algorithms take a short word for an ending and leave nothing.
        return [stem or token for stem, token in zip(stems, tokens, strict=True)]

    def engines(self) -> tuple[str, ...]:
        return ("PyStemmer",)


@dataclass(frozen=True)
class Porter(Filter):
    """Lower-case and stem English with NLTK's Porter stemmer.

    rouge-score uses this stemmer too, but only on words of more than three letters. To match its
    scores, use the profile "rouge-score-stem".

    Examples
    --------
    >>> Porter()("Generously")
    'gener'
    """

    def __call__(self, token: str) -> str:
        return _porter()(token) or token

    def engines(self) -> tuple[str, ...]:
        return ("nltk",)


@dataclass(frozen=True)
class Cistem(Filter):
    """Lower-case and stem German with NLTK's Cistem, in its variant that ignores case.

    Examples
    --------
    >>> Cistem().many(["Häuser", "gelaufen"])
    ['hau', 'lauf']
    """

    def __call__(self, token: str) -> str:
        return _cistem()(token) or token

    def engines(self) -> tuple[str, ...]:
        return ("nltk",)


@cache
def _porter() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=2**15)(PorterStemmer().stem)


@cache
def _cistem() -> Callable[[str], str]:
    from nltk.stem import cistem

    return lru_cache(maxsize=2**15)(cistem.Cistem(case_insensitive=True).stem)
