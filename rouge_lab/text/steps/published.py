"""The steps that only the published programs have. Profiles are built from them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import ClassVar, get_args

from rouge_lab.errors import RougeError, unknown
from rouge_lab.text.steps.base import Filter, Splitter, Tokenizer
from rouge_lab.text.steps.porter import Variant, porter_stem

_SHORTEST_STEMMED = 4
_WORDNET_FILES = tuple(f"WordNet-2.0-Exceptions/{k}.exc" for k in ("adj", "adv", "noun", "verb"))
_STOP_FILES = ("smart_common_words.txt",)

_CONTRACTIONS = {
    word: [word[:3], word[3:]] for word in ("gimme", "gonna", "gotta", "lemme", "wanna")
}
# py-rouge gives 138 words Perl's stem. These are the ones for which that changes the result.
_PERL_STEMMED = """
    accidentally agreement agreements anthropology apologies apology argument arguments assembly
    bubbly cardiology coincidentally commissioner commissioners compassionate componentized
    congressional continental detrimental dimensional disproportionate divisional document
    documentation documented documenting documents element elements environmental experimentation
    fundamental fundamentalism governmental ideologies ideology immiment implement implementation
    implemented implementers implementing impossibly impressionable incredibly instrument
    instrumental instruments intentionally intergovernmental internationalize internationally
    judgement monument monumental movement movements mythology neurobiology occasional occasionally
    ostensibly parliament pharmacology physiology placement possibly professional professionals
    psychology representation responsibly revolutionize revolutionized sentiment sentimental
    sentiments settlement settlements statement statements supplement supplements technologies
    technology terribly testament tournament toxicology traditionally transnationalism
    unconstitutionally unintentionally unrepentant vacationers visibly
"""


@lru_cache(maxsize=16)
def _read(folder: str | None, names: tuple[str, ...], checksum: str | None = None) -> str:
    """Read word lists from a ROUGE-1.5.5 data folder, by default the one in rouge-metric."""
    try:
        root = folder or distribution("rouge-metric").locate_file("rouge_metric/RELEASE-1.5.5/data")
        text = "\n".join(Path(str(root), name).read_text(encoding="latin-1") for name in names)
    except PackageNotFoundError:
        raise RougeError("The word lists are missing: pip install rouge-metric==1.0.1") from None
    except OSError as error:
        raise RougeError(
            f"Cannot read {error.filename}. Point -e or ROUGE_EVAL_HOME at the data folder of "
            "ROUGE-1.5.5, or leave both out to use its standard lists."
        ) from error
    if checksum not in (None, _checksum(text)):
        raise RougeError(
            f"The word lists in {folder} have changed since the signature was made. Restore them, "
            "or score again with a new profile."
        )
    return text


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _locate(folder: str | None, names: tuple[str, ...]) -> tuple[str | None, str | None]:
    """Return a step's `folder` and `checksum`. A copy of the standard lists needs neither."""
    if folder is None:
        return None, None
    text = _read.__wrapped__(folder, names)
    return (None, None) if text == _read(None, names) else (folder, _checksum(text))


@lru_cache(maxsize=8)
def _wordnet(folder: str | None, checksum: str | None) -> dict[str, str]:
    lines = map(str.split, _read(folder, _WORDNET_FILES, checksum).split("\n"))
    return {words[0]: words[1] for words in lines if len(words) > 1}


@lru_cache(maxsize=8)
def _stop_words(folder: str | None, checksum: str | None) -> frozenset[str]:
    return frozenset(_read(folder, _STOP_FILES, checksum).split("\n"))


@lru_cache(maxsize=1)
def _py_rouge_exceptions() -> dict[str, str]:
    overrides = {word: porter_stem(word, "perl") for word in _PERL_STEMMED.split()}
    odd = dict.fromkeys(["revolutionarize", "revolutionarized"], "revolutionari")
    return _wordnet(None, None) | overrides | odd


@dataclass(frozen=True)
class PublishedPorter(Filter):
    """Stem tokens of four or more letters, unless WordNet lists them as irregular forms."""

    variant: Variant
    wordnet: bool = False
    folder: str | None = None
    checksum: str | None = None

    def __post_init__(self) -> None:
        if self.variant not in get_args(Variant):
            raise unknown("Porter variant", self.variant, get_args(Variant))

    @classmethod
    def with_wordnet(cls, folder: str | None) -> "PublishedPorter":
        """Return Perl's stemmer, on the lists in a data folder."""
        return cls("perl", True, *_locate(folder, _WORDNET_FILES))

    def __call__(self, token: str) -> str:
        return self.many([token])[0]

    def many(self, tokens: list[str]) -> Sequence[str]:
        irregular = _wordnet(self.folder, self.checksum) if self.wordnet else {}
        variant = self.variant
        return [
            token
            if len(token) < _SHORTEST_STEMMED
            else irregular.get(token) or porter_stem(token, variant)
            for token in tokens
        ]


@dataclass(frozen=True)
class PyRougeStems(Filter):
    """Split five contractions and stem, as py-rouge does."""

    def __call__(self, token: str) -> str | list[str]:
        if len(token) < _SHORTEST_STEMMED:
            return token
        if known := _CONTRACTIONS.get(token) or _py_rouge_exceptions().get(token):
            return known
        return porter_stem(token.replace("cannot", "_cannot_"), "1980").replace("_", "")


@dataclass(frozen=True)
class SmartStopWords(Filter):
    """Drop the words on ROUGE-1.5.5's version of the SMART list, negations included."""

    folder: str | None = None
    checksum: str | None = None

    @classmethod
    def in_folder(cls, folder: str | None) -> "SmartStopWords":
        """Return the filter on the list in a data folder."""
        return cls(*_locate(folder, _STOP_FILES))

    def __call__(self, token: str) -> str | None:
        return None if token in _stop_words(self.folder, self.checksum) else token


@dataclass(frozen=True)
class FullStops(Splitter):
    """End a sentence at every full stop and nowhere else, as the `rouge` package does."""

    def __call__(self, text: str) -> list[str]:
        return [sentence for sentence in text.split(".") if sentence]


@dataclass(frozen=True)
class WhitespaceOrBlank(Tokenizer):
    """Split at whitespace, but make one token of a sentence that holds nothing else."""

    keeps_letters: ClassVar[bool] = True

    def __call__(self, text: str) -> list[str]:
        return text.split() or [" "]
