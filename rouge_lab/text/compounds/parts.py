"""How far each word can be trusted as a part, learned from the lexicon's own compounds.

A part's trust is the log of the odds that a noun which begins (or ends) with its letters is a
compound of it. Nearly every noun in "arbeits-" is one, and hardly any in "kar-".
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log

from rouge_lab.text.compounds import grammar
from rouge_lab.text.compounds.lexicon import Lexicon

FULL_TRUST = 3.0
LEAST_MODIFIER_TRUST = -1.35
LEAST_HEAD_TRUST = -2.2
# Compounds credited to a part unseen, by its length: long words rarely match by chance.
_CREDIT = (0.0, 0.0, 0.02, 0.05, 0.15, 0.4, 1.0, 2.0, 4.0)
_LINK_EXPECTED = 2.5
_PRODUCTIVE_ADJECTIVE = 3


class Parts:
    """The modifiers and heads that a lexicon's compounds are made of."""

    def __init__(self, lexicon: Lexicon, linking: tuple[str, ...]) -> None:
        self.lexicon = lexicon
        self.linking = linking
        nouns = [noun for noun in lexicon.paradigms if not lexicon.is_conversion(noun)]
        self._commonness: dict[str, float] = {}
        matches = self._find_matches(nouns)
        compounds = _without_outdone([pair for pair in matches if pair[1] in lexicon.paradigms])
        explained = {
            start + head
            for start, head in compounds
            if len(start) > 2 and len(head) > 2 and len(start) + len(head) > 6
        }
        self._simple = sorted(noun for noun in nouns if noun not in explained)
        backwards = sorted(noun[::-1] for noun in self._simple)
        uses = Counter(head for _, head in compounds)
        self.heads = {
            head: _trust(head, count, _count_longer(backwards, head[::-1]))
            for head, count in uses.items()
        }
        """The trust of each noun that was seen as a head."""
        self._commonness = {
            head: max(0.0, log(count) + min(0.0, self.heads[head])) for head, count in uses.items()
        }
        self.modifiers = {
            start: modifier
            for start, count in Counter(start for start, _ in compounds).items()
            if (modifier := self.read_modifier(start, count))
        }
        """Each modifier that was seen, as it is written, with its lemma and its trust."""
        self._trust_bare_modifiers()
        self.places = dict.fromkeys(nouns, b"")
        """For each true noun, the positions worth weighing, which spares most words a search."""
        for start, head in matches:
            trusted = start in self.modifiers and self.modifiers[start][1] >= LEAST_MODIFIER_TRUST
            if trusted and self.head_trust(lexicon.nouns[head]) >= LEAST_HEAD_TRUST:
                self.places[start + head] += bytes([len(start)])
        self.adjective_heads = self._find_adjective_heads()

    def read_modifier(self, start: str, uses: int = 0) -> tuple[str, float] | None:
        """Return the lemma and the trust of the start of a word, if it can be a modifier."""
        best = max(self._readings(start), default=None)
        return best and (best[1], _trust(start, uses, _count_longer(self._simple, start)))

    def head_trust(self, head: str) -> float:
        """Return the trust of a noun as a head."""
        trust = self.heads.get(head)
        return _trust(head, 0, 0) if trust is None else trust

    def is_common_head(self, head: str) -> bool:
        """Tell whether a noun heads more compounds than a name would."""
        return self._commonness.get(head, 0.0) > log(12)

    def _find_matches(self, nouns: list[str]) -> list[tuple[str, str]]:
        """Return every way to read a noun as a modifier and a head."""
        lemmas = set(filter(can_be_head, self.lexicon.paradigms))
        matches = [
            (noun[:cut], noun[cut:])
            for noun in nouns
            # A lemma may be a plural, as Stammdaten is.
            for heads in [self.lexicon.nouns if noun.endswith(("e", "en")) else lemmas]
            for cut in range(2, len(noun) - 1)
            if noun[cut:] in heads
        ]
        ends = set(filter(can_be_head, {head for _, head in matches}))
        starts = {start for start, head in matches if head in ends}
        modifiers = {start for start in starts if any(self._readings(start))}
        return [pair for pair in matches if pair[0] in modifiers and pair[1] in ends]

    def _trust_bare_modifiers(self) -> None:
        """Let Arbeit|geber draw on the many compounds in "Arbeits-"."""
        for lemma, trust in list(self.modifiers.values()):
            bare = self.modifiers.get(lemma)
            if bare and len(lemma) > 3 and trust - _LINK_EXPECTED > bare[1]:
                self.modifiers[lemma] = bare[0], trust - _LINK_EXPECTED

    def _readings(self, start: str) -> Iterator[tuple[float, str]]:
        """Yield each word that a modifier may stand for, after a weight for how likely it is."""
        if start in grammar.COMBINING_FORMS and self.lexicon.nouns:
            yield 0.0, start
        elif start in grammar.MISLEADING_MODIFIERS and self.lexicon.nouns:
            yield 0.0, grammar.MISLEADING_MODIFIERS[start].casefold()
        elif start not in grammar.PREFIXES and _is_long_enough(start):
            for preference, noun in self._noun_readings(start):
                yield preference + self._commonness.get(noun, 0.0), noun
            if start in self.lexicon.adjectives:
                yield 0.5 if start.endswith("en") else 5.0, start  # Seiden|raupe is of Seide
            if start + "en" in self.lexicon.verbs:  # Wohn|haus
                yield 2.5, start + "en"
            elif start + "n" in self.lexicon.verbs:  # Bade|hose, Wander|weg
                yield 1.5, start + "n"

    def _noun_readings(self, start: str) -> Iterator[tuple[float, str]]:
        lemmas = self.lexicon.paradigms
        lemma = self.lexicon.nouns.get(start)
        if lemma == start and start in self.lexicon.verbs:
            yield 0.0, start
        elif lemma == start:
            # A word that neither inflects nor heads a compound is mostly a name or a slip.
            attested = lemmas[start] or self._commonness.get(start)
            yield 2.6 if attested else 1.0, start
        elif lemma and not start.startswith(lemma):
            yield 1.0, _singular(start, lemma)
        if lemma and start.endswith("en") and start[:-2] + "a" in lemmas:  # Firmen|wagen
            yield -1.5, start[:-2] + "a"
        for link in self.linking if start.endswith(self.linking) else ():
            noun = start.removesuffix(link)
            if noun == start or noun not in lemmas or noun in grammar.PREFIXES:
                continue
            if link == "s" and noun.endswith("s"):  # Buß|geld is not of Bus
                continue
            if link == "er" and noun != lemma:  # only a plural links so: not Schaden|er|satz
                continue
            if noun == lemma and _is_long_enough(noun):  # Kind|er|garten
                yield 1.0, noun
            elif link == "n" and noun[-1] == "e" and lemma and start not in self.lexicon.verbs:
                yield 2.0, noun  # the dictionary lists some plurals, as Aufgaben, on their own
            elif link == "en" and noun + "e" in lemmas:  # Buchen|holz is not of Buch
                yield -4.0, noun
            elif len(noun) > (2 if lemma or link == "s" else 4):  # Arbeit|s|markt
                yield 0.0, noun
        if start + "e" in lemmas:  # Schul|hof
            yield 0.0, start + "e"
        linked = start[-1] == "s" and start[-2] != "s" and "s" in self.linking
        if linked and start[:-1] + "e" in lemmas and len(start) > 4:
            yield -1.0, start[:-1] + "e"  # Geschicht|s|buch

    def _find_adjective_heads(self) -> frozenset[str]:
        """Return the adjectives that are long, or follow many nouns as "frei" does."""
        adjectives = self.lexicon.adjectives
        uses = Counter(
            word[cut:]
            for word in adjectives
            for cut in range(4, len(word) - 2)
            if word[cut:] in adjectives and word[:cut] in self.modifiers
        )
        return frozenset(
            head
            for head in adjectives
            if (len(head) > 6 or uses[head] >= _PRODUCTIVE_ADJECTIVE)
            and not grammar.ADJECTIVE_SUFFIX.fullmatch(head)
            and not grammar.PARTICIPLE.fullmatch(head)
        )


def can_be_head(noun: str) -> bool:
    """Tell whether a noun is more than an affix or a pair of letters."""
    return (
        _is_long_enough(noun)
        and noun not in grammar.PREFIXES
        and not grammar.NOUN_SUFFIX.fullmatch(noun)
    )


def _without_outdone(matches: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of Arbeit|samt and Arbeits|amt, keep only the one with the commoner parts."""
    starts = Counter(start for start, _ in matches)
    heads = Counter(head for _, head in matches)
    outdone = {
        min(first, second, key=lambda pair: starts[pair[0]] * heads[pair[1]])
        for first, second in pairwise(matches)
        if 0 < len(second[0]) - len(first[0]) < 3 and "".join(first) == "".join(second)
    }
    return [pair for pair in matches if pair not in outdone]


def _singular(plural: str, lemma: str) -> str:
    """Return the word to match for a modifier such as "Bücher", whose stem has changed."""
    if plural == lemma[:-2] + "en":
        if lemma.endswith("um"):  # Daten and Medien are words in their own right
            return plural
        if lemma.endswith("er"):  # der Tote is met more often than ein Toter
            return plural[:-1]
    return lemma


def _is_long_enough(word: str) -> bool:
    return len(word) > 2 or word in grammar.TWO_LETTER_NOUNS


def _trust(part: str, compounds: int, other_words: int) -> float:
    # One compound is left out, so that no word of the lexicon vouches for its own split.
    credit = max(compounds - 1, 0) + _CREDIT[min(len(part), len(_CREDIT) - 1)]
    return min(FULL_TRUST, log(credit / (other_words + 1.5)))


def _count_longer(ordered: list[str], start: str) -> int:
    """Count the words that begin with `start` and go on."""
    return bisect_left(ordered, start + "\uffff") - bisect_left(ordered, start + "\0")
