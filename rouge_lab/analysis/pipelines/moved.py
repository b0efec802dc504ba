"""Which words make one pair score differently under two pipelines."""

from collections import Counter
from typing import NamedTuple

from rouge_lab.text import Pipeline
from rouge_lab.text.pipeline import run_filters

_MOST_WORDS = 8


class _Words(NamedTuple):
    matched: Counter[str]
    removed: Counter[str]


def responsible_words(
    base: Pipeline, other: Pipeline, prediction: str, references: list[str]
) -> dict[str, str]:
    """Name the words that gain a match, that lose one, and that had none and are now removed.

    Words are named as written, so that a stemmer is credited only with the matches it makes.
    Of several references, each pipeline takes the one with the best overlap.
    """
    before, after = _best(base, prediction, references), _best(other, prediction, references)
    lost = before.matched - after.matched
    changes = {
        "gained": after.matched - before.matched,
        "lost": lost,
        "removed": after.removed - before.removed - before.matched,
    }
    return {
        name: ", ".join(word for word, _ in words.most_common(_MOST_WORDS))
        for name, words in changes.items()
    }


def _best(pipeline: Pipeline, prediction: str, references: list[str]) -> _Words:
    predicted = _tokens_by_word(pipeline, prediction)

    def overlap(expected: list[tuple[str, list[str]]]) -> tuple[float, _Words]:
        counts = [
            Counter(t for _, tokens in side for t in tokens) for side in (predicted, expected)
        ]
        shared = counts[0] & counts[1]
        words = _Words(Counter(), Counter())
        for side, opposite in ((predicted, expected), (expected, predicted)):
            left, spelled = shared.copy(), Counter(word for word, _ in opposite)
            # Words that both sides spell alike take their matches first.
            for word, tokens in sorted(side, key=lambda item: not spelled[item[0]]):
                words.removed[word] += not tokens
                words.matched[word] += any(left[token] > 0 for token in tokens)
                left.subtract(tokens)
        return shared.total() / max(counts[0].total() + counts[1].total(), 1), words

    found = [overlap(_tokens_by_word(pipeline, text)) for text in references or [""]]
    return max(found, key=lambda item: item[0])[1]


def _tokens_by_word(pipeline: Pipeline, text: str) -> list[tuple[str, list[str]]]:
    sentences = pipeline.splitter(pipeline.normalize(text))
    words = [word for sentence in sentences for word in pipeline.tokenizer(sentence)]
    tokens = {word: run_filters(pipeline.filters, [word]) for word in set(words)}
    return [(word.lower(), tokens[word]) for word in words]
