"""Find where a case-folded word splits."""

from collections.abc import Iterable
from typing import NamedTuple

from rouge_lab.text.compounds import grammar
from rouge_lab.text.compounds.lexicon import ER, ES, S
from rouge_lab.text.compounds.parts import FULL_TRUST, Parts, can_be_head

SHORTEST_COMPOUND = 5
LONGEST_COMPOUND = 100
_LEAST_MODIFIER_TRUST = -1.35
_LEAST_HEAD_TRUST = -2.2
_NEVER = float("inf")


class Cut(NamedTuple):
    """One way to split a word in two."""

    margin: float
    """By how much the trust of the parts exceeds the doubt about the split."""
    position: int
    modifiers: tuple[str, ...]
    """The lemmas of what stands before the head."""


class Search:
    """Splits words, given the lexicon's parts and the user's words. It never changes."""

    def __init__(
        self, parts: Parts, *, own: Iterable[str], keep_whole: Iterable[str], german: bool
    ) -> None:
        self._parts = parts
        self.lexicon = parts.lexicon
        endings = grammar.INFLECTIONS if german else ()
        self._kept = _forms(keep_whole, endings)
        long_kept = [word for word in keep_whole if len(word) >= SHORTEST_COMPOUND]
        self._kept_stems = {word.removesuffix("e") for word in long_kept}
        own = [*own, *long_kept]
        self._own = _forms(own, endings)
        self.nouns = self._own | self.lexicon.nouns if own else self.lexicon.nouns
        dropped = {word[:-1]: word for word in own if german and len(word) > 3 and word[-1] == "e"}
        self._modifiers = parts.modifiers | {
            start: (word, FULL_TRUST)
            for start, word in (dropped | _forms(own, parts.linking)).items()
        }

    def split(self, word: str) -> list[str]:
        """Return the lemmas of the modifiers and then the head as it is inflected."""
        cut = self._cut(word)
        if cut is None:
            return [self._without_link(word) if word[-1] == "s" else word]
        parts = []
        for modifier in cut.modifiers:
            # A lemma can be longer than its modifier, but is never let outgrow the word.
            parts += self.split(modifier) if len(modifier) < len(word) else [modifier]
        return parts + self.split(word[cut.position :])

    def split_modifier(self, start: str) -> list[str]:
        """Split a word that is known to lack its head, as "Schul-" does."""
        modifier = self._modifiers.get(start) or self._parts.read_modifier(start)
        return self.split(modifier[0] if modifier else start)

    def _without_link(self, word: str) -> str:
        noun = word[:-1]
        linked = noun in self.lexicon.paradigms and grammar.FEMININE_WITH_LINK.fullmatch(word)
        return (
            noun if linked and word not in self.lexicon.others and word not in self._kept else word
        )

    def _cut(self, word: str) -> Cut | None:
        if not SHORTEST_COMPOUND <= len(word) <= LONGEST_COMPOUND or word in self._kept:
            return None
        lexicon = self.lexicon
        # All forms of a word split where its lemma does.
        lemma = lexicon.nouns.get(word)
        if lemma in self._kept:
            return None
        if lemma is not None and not lexicon.is_conversion(lemma):
            cut = self._cut_noun(lemma, lexicon.paradigms[lemma])
        elif (lemma := lexicon.others.get(word, lemma)) is None:
            return self._cut_noun(word, None) or self._cut_adjective(word)
        else:
            cut = self._cut_adjective(lemma) if lemma in lexicon.adjectives else None
        if cut is None or word == lemma:
            return cut
        same_start = word.startswith(lemma[: cut.position]) and len(word) > cut.position + 1
        return cut if same_start else self._cut_noun(word, None)

    def _cut_noun(self, word: str, paradigm: int | None) -> Cut | None:
        """Return the best cut. `paradigm` is None for a word that the lexicon lacks."""
        nouns = self.nouns
        heads = [at for at in range(2, len(word) - 1) if word[at:] in nouns]
        if heads and self._kept_stems:
            heads = self._outside_kept_words(word, heads)
        cuts = [cut for at in heads if (cut := self._weigh(word, at, paradigm))]
        if not cuts:
            return self._cut_after_unknown(word, heads, paradigm) if len(word) > 10 else None
        best = max(cuts)
        # Stadt|bahnhof rather than Stadtbahn|hof, so that Bahnhof splits as it does alone.
        for cut in cuts[: cuts.index(best)]:
            inner = self._cut(word[cut.position :])
            if inner and cut.position + inner.position == best.position:
                return cut
        return best

    def _weigh(self, word: str, at: int, paradigm: int | None) -> Cut | None:
        start = word[:at]
        modifier = self._modifiers.get(start)
        # Every modifier of a known noun has been seen, unless its head is inflected.
        if modifier is None and (paradigm is None or word[at:] not in self.lexicon.paradigms):
            modifier = self._parts.read_modifier(start)
        if modifier is None or modifier[1] < _LEAST_MODIFIER_TRUST:
            return None
        margin = modifier[1] + self._head_margin(word, at, paradigm)
        return Cut(margin, at, (modifier[0],)) if margin > 0 else None

    def _head_margin(self, word: str, at: int, paradigm: int | None) -> float:
        """Return the trust of a head, less the doubt that it is the head of this word."""
        head = word[at:]
        if head in self._own:
            return FULL_TRUST
        lemma = self.nouns[head]
        trust = self._parts.heads.get(lemma)
        if trust is None:
            trust = self._parts.head_trust(lemma) if can_be_head(lemma) else -_NEVER
        if trust < _LEAST_HEAD_TRUST or (head != lemma and not can_be_head(head)):
            return -_NEVER
        return trust - self._doubt(word, at, paradigm, lemma)

    def _doubt(self, word: str, at: int, paradigm: int | None, lemma: str) -> float:
        """Weigh how a word inflects: a compound does so as its head, and a name only takes -s."""
        head = word[at:]
        head_paradigm = self.lexicon.paradigms[lemma]
        if lemma == "ei" and not (ER & paradigm if paradigm is not None else head != "ei"):
            return _NEVER  # Bäcker|ei
        if paradigm is not None and head == lemma and paradigm & head_paradigm > S:
            other_gender = paradigm & (S | ES) and not head_paradigm & (S | ES)
            return 1.5 if other_gender else 0.2
        if at < 8 and grammar.NAME_ELEMENT.fullmatch(head):
            return _NEVER
        if paradigm is None:
            return _NEVER if grammar.ADJECTIVE_SUFFIX.fullmatch(head) else 1.5
        if head != lemma:  # Plan|tage, but also Sommer|semester|ferien
            return 2.0
        if paradigm == head_paradigm:
            return 0.5
        if paradigm == S:
            return (2.0 if head_paradigm & S else 3.5) + (len(word) < 10)
        return 2.5 if paradigm else 0.5

    def _cut_after_unknown(self, word: str, heads: list[int], paradigm: int | None) -> Cut | None:
        """Cut after a run of modifiers, or before a long head whatever precedes it."""
        heads = [at for at in heads if at > 4 and self._head_margin(word, at, paradigm) > -1]
        if not heads:
            return None
        runs = self._runs_of_modifiers(word[: heads[-1]])
        cuts = [
            Cut(runs[at][0] + self._head_margin(word, at, paradigm), at, runs[at][1])
            for at in heads
            if at in runs and len(runs[at][1]) > 1
        ]
        if cuts and max(cuts).margin > 0:
            return max(cuts)
        at = heads[0]
        start = word[:at]
        if len(word) - at > 6 and self._head_margin(word, at, paradigm) > 1:
            if start.isalpha() and not _is_prefixes(start):
                return Cut(0.0, at, (start,))
        return None

    def _runs_of_modifiers(self, text: str) -> dict[int, tuple[float, tuple[str, ...]]]:
        """Map each place that modifiers lead up to, to their least trust and their lemmas."""
        runs: dict[int, tuple[float, tuple[str, ...]]] = {0: (FULL_TRUST + 1, ())}
        ends = list(range(3, len(text) + 1))
        if self._kept_stems:
            ends = self._outside_kept_words(text, ends)
        for begin in (0, *ends):
            if begin not in runs:
                continue
            so_far, lemmas = runs[begin]
            for end in ends:
                modifier = self._modifiers.get(text[begin:end]) if end > begin + 2 else None
                if modifier and modifier[1] > -0.5:
                    # Each further part costs a little, so that longer parts win.
                    run = min(so_far, modifier[1]) - 0.1, (*lemmas, modifier[0])
                    runs[end] = max(run, runs.get(end, run))
        return runs

    def _cut_adjective(self, word: str) -> Cut | None:
        others, heads = self.lexicon.others, self._parts.adjective_heads
        for at in range(4, len(word) - 2):
            if others.get(word[at:]) in heads:
                lemma, trust = self._modifiers.get(word[:at], ("", 0.0))
                if trust > 0.5 and lemma in self.nouns and not self._is_describing(lemma):
                    return Cut(trust, at, (lemma,))
        return None

    def _is_describing(self, lemma: str) -> bool:
        return lemma in self.lexicon.adjectives or lemma in grammar.COMBINING_FORMS

    def _outside_kept_words(self, word: str, positions: list[int]) -> list[int]:
        inside = {
            at
            for begin in range(len(word))
            for end in range(begin + SHORTEST_COMPOUND - 1, len(word) + 1)
            if word[begin:end] in self._kept_stems
            for at in range(begin + 1, end)
        }
        return [at for at in positions if at not in inside]


def _forms(words: Iterable[str], endings: tuple[str, ...]) -> dict[str, str]:
    """Map each word, with each ending and with none, to the word. Longer words prevail."""
    return {word + end: word for word in sorted(words, key=len) for end in ("", *endings)}


def _is_prefixes(start: str) -> bool:
    """Tell whether this is one prefix or two, as in Wiederauf|bereitung."""
    prefixes = grammar.PREFIXES
    return start in prefixes or any(
        start[:at] in prefixes and start[at:] in prefixes for at in range(2, len(start) - 1)
    )
