"""Scorers that give the numbers of published programs, quirks included.

Wherever a scorer is taken, so is the name of a profile: ``rouge-score``, ``rouge-score-stem``,
``perl``, ``perl-stem``, ``py-rouge``, ``pltrdy``, ``billsum``, ``debatesum``, ``rouge-chinese``,
or ``xlsum-`` and a language, as in ``xlsum-japanese`` and ``xlsum-french-stem``.
"""

from rouge_lab.scoring.profiles import perl, pltrdy, py_rouge, rouge_chinese, rouge_score, xlsum

__all__ = ["perl", "pltrdy", "py_rouge", "rouge_chinese", "rouge_score", "xlsum"]
