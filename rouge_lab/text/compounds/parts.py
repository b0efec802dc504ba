"""How far each word can be trusted as a part, learned from the lexicon's own compounds.

A part's trust is the log of the odds that a noun which begins (or ends) with its letters is a
compound of it. Nearly every noun in "arbeits-" is one, and hardly any in "kar-".
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log

from rouge_lab.text.compounds import grammar
from rouge_lab.text.compounds.lexicon import Lexicon

FULL_TRUST = 3.0
# Compounds credited to a part unseen, by its length: long words rarely match by chance.
_CREDIT = (0.0, 0.0, 0.02, 0.05, 0.15, 0.4, 1.0, 2.0, 4.0)
_PRODUCTIVE_ADJECTIVE = 3
_WITHOUT_UMLAUTS = str.maketrans("äöü", "aou")


class Parts:
    """The modifiers and heads that a lexicon's compounds are made of."""

    def __init__(self, lexicon: Lexicon, linking: tuple[str, ...]) -> None:
        self.lexicon = lexicon
        self.linking = linking
        nouns = [noun for noun in lexicon.paradigms if not lexicon.is_conversion(noun)]
        heads_after = self._find_compounds(nouns)
        explained = {
            start + head
            for start, heads in heads_after.items()
            for head in heads
            if len(start) > 2 and len(head) > 2 and len(start) + len(head) > 6
        }
        self._simple = sorted(noun for noun in nouns if noun not in explained)
        backwards = sorted(noun[::-1] for noun in self._simple)
        uses = Counter(head for heads in heads_after.values() for head in heads)
        self.heads = {
            head: _trust(head, count, _count_longer(backwards, head[::-1]))
            for head, count in uses.items()
        }
        """The trust of each noun that was seen as a head."""
        self._commonness = {
            head: log(1 + count) + min(0.0, self.heads[head]) for head, count in uses.items()
        }
        self.modifiers = {
            start: modifier
            for start, heads in heads_after.items()
            if (modifier := self.read_modifier(start, len(heads)))
        }
        """Each modifier that was seen, as it is written, with its lemma and its trust."""
        self.adjective_heads = self._find_adjective_heads()

    def read_modifier(self, start: str, uses: int = 0) -> tuple[str, float] | None:
        """Return the lemma and the trust of the start of a word, if it can be a modifier."""
        best = max(self._readings(start), default=None)
        return best and (best[1], _trust(start, uses, _count_longer(self._simple, start)))

    def head_trust(self, head: str) -> float:
        """Return the trust of a noun as a head."""
        trust = self.heads.get(head)
        return _trust(head, 0, 0) if trust is None else trust

    def _find_compounds(self, nouns: list[str]) -> dict[str, list[str]]:
        """Return each modifier with the heads that follow it."""
        heads = set(filter(can_be_head, self.lexicon.paradigms))
        heads_after = defaultdict(list)
        for noun in nouns:
            for cut in range(2, len(noun) - 1):
                if noun[cut:] in heads:
                    heads_after[noun[:cut]].append(noun[cut:])
        self._commonness = {}
        return {start: found for start, found in heads_after.items() if any(self._readings(start))}

    def _readings(self, start: str) -> Iterator[tuple[float, str]]:
        """Yield each word that a modifier may stand for, after a weight for how likely it is."""
        if start in grammar.COMBINING_FORMS:
            yield 0.0, start
        elif start not in grammar.PREFIXES and _is_long_enough(start):
            for preference, noun in self._noun_readings(start):
                yield preference + self._commonness.get(noun, 0.0), noun
            if start in self.lexicon.adjectives:
                yield 5.0, start
            if start + "en" in self.lexicon.verbs:  # Wohn|haus
                yield 2.5, start + "en"
            elif start + "n" in self.lexicon.verbs:  # Bade|hose, Wander|weg
                yield 1.5, start + "n"

    def _noun_readings(self, start: str) -> Iterator[tuple[float, str]]:
        lemmas = self.lexicon.paradigms
        lemma = self.lexicon.nouns.get(start)
        if lemma == start:
            yield 0.0 if start in self.lexicon.verbs else 2.0, start
        elif lemma and not start.startswith(lemma):
            # Bücher|regal. Latin plurals are words of their own: Daten|schutz, Medien|haus.
            yield 1.0, start if lemma.endswith("um") and start.endswith("en") else lemma
        for link in self.linking if start.endswith(self.linking) else ():
            noun = start.removesuffix(link)
            if noun != start and noun in lemmas and noun not in grammar.PREFIXES:
                if noun == lemma and _is_long_enough(noun):  # Kind|er|garten
                    yield 1.0, noun
                elif len(noun) > (2 if lemma or link == "s" else 4):  # Arbeit|s|markt
                    yield 0.0, noun
        if start + "e" in lemmas:  # Schul|hof
            yield 0.0, start + "e"
        if start[-1] == "s" and "s" in self.linking and len(start) > 4:
            if (noun := start[:-1] + "e") in lemmas:  # Geschicht|s|buch
                yield -1.0, noun

    def _find_adjective_heads(self) -> frozenset[str]:
        """Return the adjectives that follow many nouns, as "frei" and "fähig" do."""
        adjectives = self.lexicon.adjectives
        uses = Counter(
            word[cut:]
            for word in adjectives
            for cut in range(4, len(word) - 2)
            if word[cut:] in adjectives
            and word[:cut] in self.modifiers
            and self.modifiers[word[:cut]][0] not in adjectives
            and not self._is_derived_from_noun(word)
        )
        return frozenset(
            head
            for head, count in uses.items()
            if count >= _PRODUCTIVE_ADJECTIVE
            and not grammar.ADJECTIVE_SUFFIX.fullmatch(head)
            and not grammar.PARTICIPLE.fullmatch(head)
        )

    def _is_derived_from_noun(self, adjective: str) -> bool:
        """Tell "tatsächlich", from Tatsache, from a compound of Tat and "sächlich"."""
        match = grammar.ADJECTIVE_FROM_NOUN.fullmatch(adjective)
        stems = (match[1], match[1].translate(_WITHOUT_UMLAUTS)) if match else ()
        return any(stem + end in self.lexicon.paradigms for stem in stems for end in ("", "e"))


def can_be_head(noun: str) -> bool:
    """Tell whether a noun is more than an affix or a pair of letters."""
    return (
        _is_long_enough(noun)
        and noun not in grammar.PREFIXES
        and not grammar.NOUN_SUFFIX.fullmatch(noun)
    )


def _is_long_enough(word: str) -> bool:
    return len(word) > 2 or word in grammar.TWO_LETTER_NOUNS


def _trust(part: str, compounds: int, other_words: int) -> float:
    # One compound is left out, so that no word of the lexicon vouches for its own split.
    credit = max(compounds - 1, 0) + _CREDIT[min(len(part), len(_CREDIT) - 1)]
    return min(FULL_TRUST, log(credit / (other_words + 1.5)))


def _count_longer(ordered: list[str], start: str) -> int:
    """Count the words that begin with `start` and go on."""
    return bisect_left(ordered, start + "\uffff") - bisect_left(ordered, start + "\0")
