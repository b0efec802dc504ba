"""The closed classes of German word formation. Everything is case-folded."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKING = ("s", "es", "n", "en", "nen", "ens", "ns", "er", "e")
"""What may stand between a modifier and its head: Arbeit|s|markt, Kind|er|garten."""

INFLECTIONS = ("e", "en", "n", "s", "es", "er", "ern", "nen")
"""The endings assumed for a noun whose forms are not known."""

PREFIXES = _words(
    """
    be emp ent er ge miss un ur ver zer
    ab an auf aus bei dar durch ein empor entgegen fort für gegen her herab heran herauf heraus
    herbei herein herum herunter hervor hin hinab hinauf hinaus hinein hinter hinweg hinzu inne
    los mit nach nieder ohne rück über um unter vor voran voraus vorbei vorher wider wieder
    zu zurecht zurück zusammen auseinander
    ana anti apo de des dia dis epi ex hyper hypo in inter kata ko kom kon kontra meta mono non
    para per peri prä pro re sub syn trans
    """
)
"""Prefixes and verb particles. They derive words, so Vorschlag and Unterricht stay whole."""

COMBINING_FORMS = _words(
    """
    agrar agro astro audio aussen binnen bio brutto cyber doppel dritt einzel elektro erst euro
    geo gesamt giga höchst hydro innen kilo lieblings makro mega mehr mehrfach mikro milli mindest
    mini multi nano neben netto neuro nicht ober öko proto pseudo psycho schwieger selbst sonder
    sozio stief tele thermo vize vorder zenti zweit zwischen
    zwei drei vier fünf sechs sieben acht neun zehn zwölf hundert tausend
    """
)
"""Modifiers that are no noun, verb or adjective. They come out as they are."""

TWO_LETTER_NOUNS = _words("ei öl")

NOUN_SUFFIX = re.compile(
    r"""
    (schaft|schafter|schaftler|heit|keit|(los|haft|mäss|art)?igkeit|ung|chen|lein|(er)?ling|tum
      |tümer|nis|sal|sel|lich|isch|ig|iv|ell|al|är|er|ler|ner|rin|lei|rei|erei|ion|ation|tion|sion
      |ität|tät|ist|ismus|ant|ent|anz|enz|ator|eur|ier|ierer|ierung|age|ade|ett|ine|ur|ik|iker|ie
      |erie|ment|ium|arium|at|ar|ese|aner|itis|ose|ing|logie|loge|ern|eln|eren|ste|ster)
    (in|innen|e|n|en|s|es|se|sen)?
    """,
    re.VERBOSE,
)
"""Suffixes with their endings. Some spell a noun, but Freund|schaft is no compound."""

ADJECTIVE_SUFFIX = re.compile(
    r"""
    (bar|sam|haft|los|voll|reich|wert|mässig|artig|förmig|fach|wärts|weise|mal|mals|massen|arisch
      |end)
    (e[mnrs]?)?
    """,
    re.VERBOSE,
)
"""These are heads only of a known noun: Arbeits|weise, but not schritt|weise."""

ADJECTIVE_FROM_NOUN = re.compile(r"(.+)(?:lich|isch|ig)")
PARTICIPLE = re.compile(r"(?!gerecht).*ge.{2,}(t|en)|.+end")

NAME_ELEMENT = re.compile(
    r"""
    (au|bach|beck|berg|born|bronn|bruck|brück|brunn|burg|dorf|eck|feld|fels|furt|hagen|hain|haus
      |haven|heim|hof|holm|horst|kamp|kirch|land|länd|reich|rod|stadt|städt|stedt|stein|tal|thal|wald
      |weil|bauer|huber|mann|maier|mayer|meier|meyer|müller|schmid|schmidt|schmied|sohn|son
      |bert|fried|hard|hart|hild|mar|mund|mut|rich|traud|trud|win|marie|lore)
    (e|en|er|ern|erin|erinnen)?s?
    """,
    re.VERBOSE,
)
"""How the names of places and people end."""

FEMININE_WITH_LINK = re.compile(r".*(ung|eit|schaft|ion|tät|burt|nacht|kunft|sicht|heirat)s")
"""Nouns whose -s is a linking element, as in "Arbeits- und Sozialrecht"."""
