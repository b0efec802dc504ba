"""Text to tokens: the pipeline and its steps. Nothing here knows of ROUGE."""

from rouge_lab.text.compounds import CompoundEllipsis, SplitCompounds
from rouge_lab.text.language.shortcuts import languages
from rouge_lab.text.pipeline import Pipeline
from rouge_lab.text.steps.base import Filter, Normalizer, Splitter, Tokenizer, step
from rouge_lab.text.steps.casing import CaseFold, StripAccents, TransliterateUmlauts
from rouge_lab.text.steps.cleanup import CleanUp
from rouge_lab.text.steps.debris import DropDebris
from rouge_lab.text.steps.letters import DropJoiner, UnifyLetters
from rouge_lab.text.steps.normalizers import (
    ArabicLetters,
    DropInvisible,
    SentenceMarkers,
    StripHtml,
    StripMarkdown,
    StripVowelMarks,
    UnicodeForm,
    Unwrap,
)
from rouge_lab.text.steps.numbers import Numbers
from rouge_lab.text.steps.segmenters import Segmenter
from rouge_lab.text.steps.spacy_steps import SpacyLemmas, SpacyModel, SpacySentences, SpacyWords
from rouge_lab.text.steps.spelling import Spelling
from rouge_lab.text.steps.splitters import Legislative, Lines, Punctuation
from rouge_lab.text.steps.stems import Cistem, Lemmas, Porter, Snowball
from rouge_lab.text.steps.stopwords import StopWords
from rouge_lab.text.steps.tokenizers import (
    AsciiWords,
    Characters,
    IcuWords,
    Regex,
    Whitespace,
    Words,
)

__all__ = [
    "ArabicLetters",
    "AsciiWords",
    "CaseFold",
    "Characters",
    "Cistem",
    "CleanUp",
    "CompoundEllipsis",
    "DropDebris",
    "DropInvisible",
    "DropJoiner",
    "Filter",
    "IcuWords",
    "Legislative",
    "Lemmas",
    "Lines",
    "Normalizer",
    "Numbers",
    "Pipeline",
    "Porter",
    "Punctuation",
    "Regex",
    "Segmenter",
    "SentenceMarkers",
    "Snowball",
    "SpacyLemmas",
    "SpacyModel",
    "SpacySentences",
    "SpacyWords",
    "Spelling",
    "SplitCompounds",
    "Splitter",
    "StopWords",
    "StripAccents",
    "StripHtml",
    "StripMarkdown",
    "StripVowelMarks",
    "Tokenizer",
    "TransliterateUmlauts",
    "UnicodeForm",
    "UnifyLetters",
    "Unwrap",
    "Whitespace",
    "Words",
    "languages",
    "step",
]
