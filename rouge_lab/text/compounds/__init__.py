"""Split compounds into the words that they are made of."""

from rouge_lab.text.compounds.step import SplitCompounds

__all__ = ["SplitCompounds"]
