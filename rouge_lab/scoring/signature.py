"""The signature: one line that holds every choice able to change a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version

from rouge_lab.errors import RougeError

SCORING_VERSION = 1
"""Raised only when unchanged settings would give other scores."""

_NAME = "rouge-lab"
_PIPELINE_FIELDS = ("normalize", "split", "tokenize", "filter")
_REQUIRED = (*_PIPELINE_FIELDS, "ngrams", "references", "beta", "weight")
_OPTIONAL = ("program", "limit", "alpha", "language", "shortcuts", "engines")


@cache
def engine_version(distribution: str) -> str:
    """Return the installed version of a library that a step relies on."""
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "absent"


@dataclass(frozen=True)
class Signature:
    """A signature taken apart into its ``name:value`` fields."""

    fields: Mapping[str, str]

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> "Signature":
        """Return the signature with these fields under the current scoring version."""
        return cls({_NAME: str(SCORING_VERSION), **fields})

    @staticmethod
    def parse(text: object) -> "Signature":
        """Read a signature, or say what is wrong with it."""
        if not Signature.is_one(text):
            raise RougeError(f"{text!r:.80} is not a signature: one starts with '{_NAME}:'.")
        return _parse(text)

    @staticmethod
    def is_one(text: object) -> bool:
        """Tell a signature from other strings, such as a profile's name."""
        return isinstance(text, str) and text.lstrip().startswith(f"{_NAME}:")

    def __str__(self) -> str:
        return self._without()

    def _without(self, *names: str) -> str:
        return " | ".join(f"{k}:{value}" for k, value in self.fields.items() if k not in names)

    @property
    def settings(self) -> str:
        """All but the versions of the engines."""
        return self._without("engines")

    @property
    def engines(self) -> dict[str, str]:
        """The version of each library that can change a score."""
        pairs = (engine.partition("=") for engine in self.fields.get("engines", "").split(","))
        return {name: number for name, _, number in pairs if name}

    @property
    def language(self) -> str | None:
        """The language that the pipeline was built for, if any."""
        return self.fields.get("language")

    @property
    def family(self) -> str:
        """What signatures share that differ only in their language and their engines."""
        if self.language is None:
            return self.settings
        return self._without("engines", "language", *_PIPELINE_FIELDS)

    def differences(self, other: "Signature") -> str:
        """Say in which fields two signatures differ, less those that other steps imply."""
        names = [
            name
            for name in {**self.fields, **other.fields}
            if self.fields.get(name) != other.fields.get(name)
        ]
        implied = ("shortcuts", "engines") if set(names) & set(_PIPELINE_FIELDS) else ()
        return "; ".join(
            f"{name} {self.fields.get(name) or 'none'} against {other.fields.get(name) or 'none'}"
            for name in names
            if name not in implied
        )


@lru_cache(maxsize=256)
def _parse(text: str) -> Signature:
    parts = [part.strip().partition(":") for part in text.split("|")]
    fields = {name: value for name, _, value in parts}
    if fields[_NAME] != str(SCORING_VERSION):
        raise RougeError(
            f"This signature has scoring version {fields[_NAME]!r:.20}, and this rouge-lab knows "
            f"version {SCORING_VERSION}. Upgrade rouge-lab."
        )
    if absent := [name for name in _REQUIRED if name not in fields]:
        raise RougeError(f"The signature lacks {', '.join(absent)}: was it cut short? {text:.200}")
    if strange := [name for name in fields if name not in (_NAME, *_REQUIRED, *_OPTIONAL)]:
        raise RougeError(
            f"The signature has an unknown field {strange[0]!r:.40}. It is damaged, or was made by "
            "a newer rouge-lab."
        )
    if len(fields) < len(parts):
        raise RougeError(f"The signature names a field twice: {text:.200}")
    return Signature(fields)
