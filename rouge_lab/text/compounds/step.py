"""The filter."""

from dataclasses import dataclass
from functools import cache

from rouge_lab.errors import unknown
from rouge_lab.text.steps import Filter


@cache
def _nouns() -> dict[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    words = DefaultDictionaryFactory().get_dictionary("de")
    return {form.casefold(): words[form] for form in words if form[0].isupper() and len(form) > 3}


def _split(word: str) -> list[str]:
    nouns = _nouns()
    for cut in range(4, min(len(word) - 3, 40)):
        start, head = word[:cut], word[cut:]
        modifier = nouns.get(start) or nouns.get(start.removesuffix("s"))
        if modifier and head in nouns and not head.startswith("schaft"):
            return [modifier, *_split(head)]
    return [word.capitalize()]


@dataclass(frozen=True)
class SplitCompounds(Filter):
    """Split German compounds into their parts."""

    language: str = "de"

    def __post_init__(self) -> None:
        if self.language != "de":
            raise unknown("language for compounds", self.language, ["de"])

    def __call__(self, token: str) -> str | list[str]:
        parts = _split(token.casefold())
        return parts if len(parts) > 1 else token

    def engines(self) -> tuple[str, ...]:
        return ("simplemma",)
