"""The pipeline: text to tokens, through typed slots."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, TypeAlias, cast

from rouge_lab.errors import RougeError
from rouge_lab.text.casing import CaseFold
from rouge_lab.text.normalizers import DropInvisible, UnicodeForm
from rouge_lab.text.splitters import Lines, Punctuation
from rouge_lab.text.steps import (
    Custom,
    Filter,
    Normalizer,
    Splitter,
    Step,
    Tokenizer,
    as_step,
    checked_strings,
)
from rouge_lab.text.words import AsciiWords, Words

StepLike: TypeAlias = Custom | Callable[[str], Any]


class Recipe(NamedTuple):
    """What `Pipeline.for_language` was asked for.

    Pipelines with equal `shortcuts` differ only in language, whatever steps that led to.
    """

    language: str
    shortcuts: tuple[str, ...] = ()


@dataclass(frozen=True, init=False)
class Pipeline:
    """Turn text into tokens: normalize, split sentences, tokenize, filter.

    A pipeline is an immutable value. It prints, compares, pickles and appears in the signature.

    Parameters
    ----------
    normalizers : iterable of steps
        Text to text, in order.
    splitter : step
        Text to sentences.
    tokenizer : step
        One sentence to tokens.
    filters : iterable of steps
        One token to zero or more, in order. Giving any replaces the default `CaseFold`.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> rl.Pipeline().tokenize("Rain, then SUN!")
    ['rain', 'then', 'sun']
    """

    normalizers: tuple[Normalizer, ...]
    splitter: Splitter
    tokenizer: Tokenizer
    filters: tuple[Filter, ...]
    recipe: Recipe | None = field(default=None, init=False, repr=False)

    def __init__(
        self,
        *,
        normalizers: Iterable[StepLike] = (UnicodeForm(), DropInvisible()),
        splitter: StepLike = Punctuation(),  # noqa: B008 (steps are immutable)
        tokenizer: StepLike = Words(),  # noqa: B008
        filters: Iterable[StepLike] = (CaseFold(),),
    ) -> None:
        vars(self).update(
            normalizers=_slot(normalizers, Normalizer),
            splitter=as_step(splitter, Splitter),
            tokenizer=as_step(tokenizer, Tokenizer),
            filters=_slot(filters, Filter),
        )

    @classmethod
    def for_language(
        cls,
        language: str,
        *,
        stem: bool = False,
        lemmatize: bool = False,
        compounds: bool = False,
        stopwords: bool = False,
        skip_missing: bool = False,
    ) -> "Pipeline":
        """Build the pipeline for a language."""
        raise NotImplementedError

    @property
    def steps(self) -> tuple[Step, ...]:
        """Every step, in the order in which it runs."""
        return (*self.normalizers, self.splitter, self.tokenizer, *self.filters)

    def normalize(self, text: str) -> str:
        """Run the normalizers."""
        for normalizer in self.normalizers:
            text = normalizer(text)
            if not isinstance(text, str):
                raise RougeError(f"The normalizer {normalizer!r} must return a string.")
        return text

    def tokenize(self, text: str) -> list[str]:
        """Return the tokens of a text, as they are scored.

        Examples
        --------
        >>> Pipeline().tokenize("Rain. Then sun.")
        ['rain', 'then', 'sun']
        """
        if splits_between_tokens(self):
            return run_filters(self.filters, self.tokenizer(self.normalize(text)))
        return list(chain.from_iterable(self.tokenize_sentences(text)))

    def tokenize_sentences(self, text: str) -> list[list[str]]:
        """Return the tokens of each sentence that has any.

        Examples
        --------
        >>> Pipeline().tokenize_sentences("Rain. Then sun.")
        [['rain'], ['then', 'sun']]
        """
        sentences = map(self.tokenizer, self.splitter(self.normalize(text)))
        return [tokens for raw in sentences if (tokens := run_filters(self.filters, raw))]


def with_recipe(pipeline: Pipeline, recipe: Recipe) -> Pipeline:
    """Mark a newly built pipeline as made by `for_language`. Changed copies lose the mark."""
    vars(pipeline)["recipe"] = recipe
    return pipeline


def splits_between_tokens(pipeline: Pipeline) -> bool:
    """Tell whether the tokens come out the same if the splitter is left out."""
    return type(pipeline.splitter) in (Lines, Punctuation) and type(pipeline.tokenizer) in (
        Words,
        AsciiWords,
    )


def apply_filter(step: Filter, tokens: list[str]) -> tuple[list[str], list[int] | None]:
    """Return a filter's output, and how many tokens each input gave (None if one each)."""
    results = step.many(tokens)
    if all(results) and set(map(type, results)) <= {str}:
        return cast("list[str]", list(results)), None
    groups = [
        ([result] if result else [])
        if result is None or isinstance(result, str)
        else list(filter(None, checked_strings(result, step, token)))
        for token, result in zip(tokens, results, strict=True)
    ]
    return list(chain.from_iterable(groups)), list(map(len, groups))


def run_filters(filters: Iterable[Filter], tokens: list[str]) -> list[str]:
    """Pass tokens through filters, in order."""
    for step in filters:
        tokens, _ = apply_filter(step, tokens)
    return tokens


def _slot(steps: Iterable[StepLike], kind: type) -> tuple[Any, ...]:
    if not isinstance(steps, Iterable) or isinstance(steps, str | set | frozenset):
        raise RougeError(f"Give the {kind.__name__.lower()}s as a list: [{steps!r}].")
    return tuple(as_step(step, kind) for step in steps)
