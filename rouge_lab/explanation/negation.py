"""Find negations, which can turn a text's meaning round and hardly move its score."""

from collections.abc import Iterator
from functools import cache

import regex

from rouge_lab.explanation.alignment import Span
from rouge_lab.explanation.spans import read
from rouge_lab.text import Pipeline
from rouge_lab.text.language.negations import spared

# Where a listed token is part of something else. Chinese and Thai tokens are not whole words.
_LOOKALIKES = {
    "en": r"(?i)\bno\.\s?\d|(?<!n['’ʼ])\bt\b",
    "fr": r"(?i)\bn\b(?!['’ʼ])|\b(?:une|la|cette|chaque|toute) personne\b",
    "ja": "非常|未来|是非|まず|必ず|ずっと|ずつ|わずか|少な[いくか]|危な[いくか]",
    "th": "(?<!ไ)ม่|มิ(?!ได้|ใช่|ฉะนั้น)",
    "zh": "非常|[南北东西中]非|非洲|未[来來]|[特区分性级类个告识差]别|别[人的墅]|[是能]否"
    "|不[仅僅但断斷过過久少管]|[无無][论論数线]|[淹沉]没|没收|莫斯科",
}
_CONTRACTED = regex.compile(r"(?r)\p{L}+['’ʼ]")


def find_negations(text: str, language: str) -> list[Span]:
    """Place a text's negations, whether or not the scorer's own pipeline keeps them."""
    if not (entries := _entries(language)):
        return []
    lookalikes = regex.finditer(_LOOKALIKES.get(language, "(?!)"), text)
    excused = {place for match in lookalikes for place in range(*match.span())}
    found: list[Span] = []
    for start, end in _occurrences(text, language, entries):
        if start in excused:
            continue
        if language == "en" and (rest := _CONTRACTED.match(text, max(start - 20, 0), start)):
            start = rest.start() if end - start == 1 else start  # all of "can't", not its "t"
        if found and start < found[-1][1]:
            start, end = min(start, found[-1][0]), max(end, found.pop()[1])
        found.append((start, end))
    return found


def _occurrences(text: str, language: str, entries: frozenset[tuple[str, ...]]) -> Iterator[Span]:
    words = read(Pipeline.for_language(language), text).words
    tokens = tuple(word.token for word in words)
    sizes = sorted(set(map(len, entries)), reverse=True)
    for i in range(len(words)):
        for size in sizes:
            if i + size <= len(words) and tokens[i : i + size] in entries:
                yield words[i].start, words[i + size - 1].end
                break


@cache
def _entries(language: str) -> frozenset[tuple[str, ...]]:
    listed = spared(language, "negations")
    return frozenset(tuple(Pipeline.for_language(language).tokenize(word)) for word in listed)
