"""The words that stop-word removal must spare: negations, numbers, content words and names."""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Literal

from rouge_lab.text.language.table import resolve_language
from rouge_lab.text.steps.casing import CaseFold
from rouge_lab.text.steps.tokenizers import Words

SHARED_LISTS = {"no": "nb", "ms": "id"}  # spaCy's Malay list is its Indonesian one


@cache
def negations(language: str) -> frozenset[str]:
    """Return a language's negations, as case-folded tokens of the default tokenizer.

    The set is empty for a language without a list. It leaves out what is not one token, such as
    a negative ending. English has "t", which is what sets "can't" apart from "can".

    Examples
    --------
    >>> {"not", "never", "t"} <= negations("english")
    True
    """
    code = resolve_language(language)
    words = (Words()(unicodedata.normalize("NFKC", word)) for word in spared(code, "negations"))
    return frozenset(CaseFold(code).many([tokens[0] for tokens in words if len(tokens) == 1]))


def spared(code: str, kind: Literal["negations", "numbers", "content", "names"]) -> list[str]:
    """Return one of a language's lists, as it is written."""
    return spared_words().get(code, {}).get(kind, "").split()


@cache
def spared_words() -> dict[str, dict[str, str]]:
    """Return the lists of every language that has them, and so can offer stop words."""
    lists = tomllib.loads(
        files("rouge_lab.text.language").joinpath("spared.toml").read_text("utf-8")
    )
    return lists | {code: lists[source] for code, source in SHARED_LISTS.items()}
