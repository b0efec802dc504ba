"""Scorers that give the numbers of published programs, quirks included.

Wherever a scorer is taken, so is the name of a profile: ``rouge-score``, ``rouge-score-stem``,
``perl``, ``perl-stem``, ``py-rouge``, ``pltrdy``, ``billsum`` or ``debatesum``.
"""

from rouge_lab.scoring.profiles import perl, pltrdy, py_rouge, rouge_score

__all__ = ["perl", "pltrdy", "py_rouge", "rouge_score"]
