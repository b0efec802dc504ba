"""Stand-ins for the rouge-score package and for Hugging Face evaluate's ``rouge``."""

from rouge_lab.compat import rouge_scorer, scoring, tokenize, tokenizers
from rouge_lab.compat.evaluate import compute

__all__ = ["compute", "rouge_scorer", "scoring", "tokenize", "tokenizers"]
