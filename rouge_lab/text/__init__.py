"""Text to tokens: the pipeline and its steps. Nothing here knows of ROUGE."""

from rouge_lab.text.casing import CaseFold
from rouge_lab.text.normalizers import DropInvisible, UnicodeForm
from rouge_lab.text.pipeline import Pipeline
from rouge_lab.text.splitters import Lines, Punctuation
from rouge_lab.text.steps import Filter, Normalizer, Splitter, Tokenizer, step
from rouge_lab.text.words import AsciiWords, Whitespace, Words

__all__ = [
    "AsciiWords",
    "CaseFold",
    "DropInvisible",
    "Filter",
    "Lines",
    "Normalizer",
    "Pipeline",
    "Punctuation",
    "Splitter",
    "Tokenizer",
    "UnicodeForm",
    "Whitespace",
    "Words",
    "step",
]
