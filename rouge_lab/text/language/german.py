"""The full stops of German that end no sentence: abbreviations and ordinal numbers.

Each rule needs a German word, so they apply to every text and leave English as it is.
"""

import re
from collections.abc import Iterable
from itertools import groupby

import regex

_OWN_MONTH = "Januar|Jänner|Februar|März|Mai|Juni|Juli|Oktober|Dezember"
MONTH = rf"(?:{_OWN_MONTH}|April|August|September|November)\b"
_NEVER_LAST = (
    "Abs|Abschn|Az|BGBl|Buchst|Hrsg|Nr|Nrn|Rdnr|Rn|Tsd|Ziff|bspw|bzgl|bzw|einschl|evtl|exkl|Ggf|ggf"
    "|inkl|insb|insbes|sog|Vgl|vgl|zzgl"
)
_BEFORE_A_NUMBER = "Abb|Anl|Art|Bd|Ca|Kap|Rz|Tab|abs|ca|gem|nr"
_SOMETIMES_LAST = "Mio|Mrd|usw"
_ABBREVIATIONS = f"{_NEVER_LAST}|{_BEFORE_A_NUMBER}|{_SOMETIMES_LAST}".split("|")
_ARTICLE = (
    r"[Dd](?:e[mnrs]|ie|as)|[Ii]m|[Zz]u[mr]|[Vv]om|[Bb]eim|(?:ihr|sein)e[mnr]?|(?<!\b[Ii] )[Aa]m"
)
_NEW_SENTENCE = (
    r"(?:D(?:e[mnr]|ie|as|ies\w*|ann|och|amit|abei)|E[rs]|Sie|Wir|Ich|Eine?|I[mnt]|Aber|The|S?[Hh]e"
    r"|We)\b"
)
# `scanning.kernels.survey` must find each rule that looks past the word of the stop.
_INNER_STOP = regex.compile(
    rf"""\.(?=[ ]) (?:
        (?<=\b(?:{_NEVER_LAST})\.)
      | (?<=\b(?:{_BEFORE_A_NUMBER})\.) (?=[ ][\d§])
      | (?<=\b(?:Abs\.[ ]\d+|BGBl\.[ ]I+|[Ss]iehe|[Vv]gl\.|auf)[ ]S\.) (?=[ ]\d)
      | (?<=\b(?:{_SOMETIMES_LAST})\.) (?=[ ]\w\w) (?![ ]{_NEW_SENTENCE})
      | (?<=\b[Zz]\.) (?=[ ][BTb]\.)     | (?<=\b[Zz]\.[ ][BTb]\.)
      | (?<=\b[Dd]\.) (?=[ ]h\.)         | (?<=\b[Dd]\.[ ]h\.)
      | (?<=\b[uv]\.) (?=[ ][aU]\.)      | (?<=\b[uv]\.[ ][aU]\.)
      | (?<=\bi\.) (?=[ ][dSV]\.[ ]\w\.) | (?<=\bi\.[ ][dSV]\.(?:[ ][Rdmv]\.)?)
      | (?<=(?<![\w.,:])\d{{1,3}}\.) (?:
            (?=[ ](?:(?:{_OWN_MONTH})\b|Jahrhundert|FC\b))
          | (?<=\b(?:[Aa]b|[Bb]is|[Ss]eit)[ ]\d+\.) (?=[ ]{MONTH})
          | (?<=\b(?-x:{_ARTICLE})[ ]\d+\.) (?![ ]{_NEW_SENTENCE}) )
    )""",
    regex.VERBOSE,
)


def after_one_of(words: Iterable[str]) -> str:
    """Return a pattern that holds just after one of some words of letters, and a full stop."""
    # A look-behind has one width, and one for each word would be several times slower.
    alike = groupby(sorted(words, key=len), len)
    return "|".join(rf"(?<=\b(?:{'|'.join(group)})\.)" for _, group in alike)


_WORTH_A_LOOK = re.compile(
    rf"\.(?= )(?:(?<![A-Za-z]{{2}}\.)|{after_one_of(_ABBREVIATIONS)})", re.ASCII
)


def inner_stops(text: str) -> list[int]:
    """Return the places of the full stops that stand inside a German sentence."""
    places = (stop.start() for stop in _WORTH_A_LOOK.finditer(text))
    return [place for place in places if _INNER_STOP.match(text, place)]
