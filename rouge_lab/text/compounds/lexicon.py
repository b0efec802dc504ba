"""Word forms and their lemmas, case-folded, and what can be read from their endings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rouge_lab.text.compounds import grammar

# A paradigm has one bit for each kind of ending that a noun takes.
S, ES, E, EN, ER, OTHER_ENDING, NEW_STEM = (1 << bit for bit in range(7))
_ENDINGS = {"": 0, "s": S, "es": ES, "e": E, "en": EN, "n": EN, "er": ER, "ern": ER}


@dataclass
class Lexicon:
    """A dictionary whose forms and lemmas are case-folded."""

    nouns: dict[str, str] = field(default_factory=dict)
    """Each form of a noun or name, with its lemma."""
    others: dict[str, str] = field(default_factory=dict)
    """The same for every other word."""
    paradigms: dict[str, int] = field(default_factory=dict)
    """Each lemma of `nouns`, with the endings that it takes."""
    verbs: set[str] = field(default_factory=set)
    adjectives: set[str] = field(default_factory=set)
    sharp_s: dict[str, str] = field(default_factory=dict)
    """The spelling with ß, for the forms that have one."""

    def is_derived(self, noun: str) -> bool:
        """Tell whether a noun is a known verb or adjective with a suffix, as Beschimpfung is."""
        return any(
            noun.removesuffix(suffix) + ending in (self.verbs if ending else self.adjectives)
            for suffix, ending in grammar.DERIVATIONS
            if noun.endswith(suffix)
        )

    def is_conversion(self, noun: str) -> bool:
        """Tell whether a noun is just a capitalized infinitive, adjective or participle."""
        lemma = self.others.get(noun)
        if lemma is None or self.paradigms[noun] & ES:
            return False
        if lemma in self.verbs:
            return noun == lemma or noun.endswith(("nde", "nder", "te", "ter", "ene", "ener"))
        return noun.startswith(lemma) or lemma in self.adjectives


def read_simplemma() -> Lexicon:
    """Read simplemma's German dictionary, whose capitalized lemmas are the nouns and names."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    # Not the shared factory, which would hold on to a second copy of the words.
    lexicon = _fold(DefaultDictionaryFactory().get_dictionary("de"))
    _find_verbs_and_adjectives(lexicon)
    return lexicon


def _fold(dictionary: Mapping[str, str]) -> Lexicon:
    lexicon = Lexicon()
    nouns, others, paradigms = lexicon.nouns, lexicon.others, lexicon.paradigms
    lemmas: dict[str, str] = {}  # so that the forms of a word share one string
    previous = lemma = ""
    is_noun = False
    for written in filter(str.isalpha, dictionary):
        written_lemma = dictionary[written]
        if written_lemma != previous:
            previous, is_noun = written_lemma, written_lemma[0].isupper()
            lemma = written_lemma.casefold()
            lemma = lemmas.setdefault(lemma, lemma)
        form = lemma if written == written_lemma else written.casefold()
        if "ß" in written:
            lexicon.sharp_s[form] = written.lower()
        if not is_noun:
            if form is lemma or form not in others:
                others[form] = lemma
        elif form is lemma:
            paradigms.setdefault(lemma, 0)
        else:
            nouns.setdefault(form, lemma)
            ending = form.removeprefix(lemma)
            bit = NEW_STEM if ending == form else _ENDINGS.get(ending, OTHER_ENDING)
            paradigms[lemma] = paradigms.get(lemma, 0) | bit
    # A lemma stands for itself, even where the dictionary takes Halle for a form of Hall.
    nouns.update(zip(paradigms, paradigms, strict=True))
    return lexicon


def _find_verbs_and_adjectives(lexicon: Lexicon) -> None:
    """Tell the parts of speech, which the dictionary lacks, by the endings."""
    for form, lemma in lexicon.others.items():
        if form.endswith(("te", "st", "em")):
            if form[-1] == "m":
                lexicon.adjectives.add(lemma)
            elif lemma[-1] == "n" and not form.startswith(lemma):
                lexicon.verbs.add(lemma)
    lexicon.adjectives -= lexicon.verbs
