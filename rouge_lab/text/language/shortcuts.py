"""The steps behind `Pipeline.for_language`, and the table of which language has which."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from rouge_lab.text.compounds import SplitCompounds
from rouge_lab.text.language.negations import spared_words
from rouge_lab.text.language.table import COMPOUNDS, SIMPLEMMA, SNOWBALL, language_name, supported
from rouge_lab.text.steps.base import Filter
from rouge_lab.text.steps.casing import CASE_RULES, CaseFold
from rouge_lab.text.steps.spacy_steps import SpacyLemmas
from rouge_lab.text.steps.stems import Cistem, Lemmas, Porter, Snowball
from rouge_lab.text.steps.stopwords import StopWords

if TYPE_CHECKING:
    import pandas as pd

_UNSPACED = {
    **dict.fromkeys(["ja", "yue", "zh"], "characters"),
    **dict.fromkeys(["km", "lo", "my", "th"], "clusters"),
}


class _Shortcut(NamedTuple):
    noun: str
    languages: Callable[[], Collection[str]]
    step: Callable[[str], Filter]
    kinds: tuple[type, ...]
    """The steps that do this job."""


# In running order. Stop words follow compounds, so that a part fares as the free word does.
_SHORTCUTS = {
    "compounds": _Shortcut(
        "compound splitter", lambda: COMPOUNDS, SplitCompounds, (SplitCompounds,)
    ),
    "stopwords": _Shortcut("stop-word list", spared_words, StopWords, (StopWords,)),
    "lemmatize": _Shortcut("lemmatizer", lambda: SIMPLEMMA, Lemmas, (Lemmas, SpacyLemmas)),
    "stem": _Shortcut("stemmer", lambda: SNOWBALL, Snowball, (Snowball, Porter, Cistem)),
}
STEP_OPTIONS = tuple(_SHORTCUTS)


def shortcut_for(step: Filter) -> str | None:
    """Return the option whose job a filter does."""
    return next((name for name, own in _SHORTCUTS.items() if isinstance(step, own.kinds)), None)


def language_filters(language: str, shortcuts: Collection[str]) -> list[Filter]:
    """Return the filters for a language code and the names of the options that are on."""
    filters: dict[str, Filter] = {}
    for name, shortcut in _SHORTCUTS.items():
        if name not in shortcuts:
            continue
        if language in shortcut.languages():
            filters[name] = shortcut.step(language)
        elif "skip_missing" not in shortcuts:
            supported(language, shortcut.noun, shortcut.languages(), _advice(language, name))
    stemmer = [filters.pop("stem")] if "stem" in filters else []
    return [*filters.values(), CaseFold(language), *stemmer]


def _advice(language: str, missing: str) -> str:
    offered = [name for name, shortcut in _SHORTCUTS.items() if language in shortcut.languages()]
    has = f"This language has: {', '.join(offered)}. " if offered else ""
    return f"{has}Leave out {missing}, or pass skip_missing=True to skip what a language lacks."


def languages() -> "pd.DataFrame":
    """List what each language offers.

    A language that is not listed works too, with the default rules and none of the options.

    Returns
    -------
    DataFrame
        Indexed by language code. `tokens` and `case` describe what ``language=`` alone does, and
        `stem`, `lemmatize`, `stopwords` and `compounds` tell whether that option is available.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.languages().loc[["de", "tr", "zh"], ["name", "tokens", "stem", "compounds"]]
                 name      tokens   stem  compounds
    language
    de         German       words   True       True
    tr        Turkish       words   True      False
    zh        Chinese  characters  False      False
    """
    import pandas as pd

    offers = {
        name: _SHORTCUTS[name].languages()
        for name in ("stem", "lemmatize", "stopwords", "compounds")
    }
    codes = sorted({*CASE_RULES, *_UNSPACED}.union(*offers.values()))
    columns = {
        "name": [language_name(code) for code in codes],
        "tokens": [_UNSPACED.get(code, "words") for code in codes],
        "case": [CASE_RULES[code].summary if code in CASE_RULES else "" for code in codes],
        **{name: [code in offered for code in codes] for name, offered in offers.items()},
    }
    return pd.DataFrame(columns, index=pd.Index(codes, name="language"))
