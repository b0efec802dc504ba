"""Split compounds into the words that they are made of."""

from rouge_lab.text.compounds.step import CompoundEllipsis, SplitCompounds

__all__ = ["CompoundEllipsis", "SplitCompounds"]
