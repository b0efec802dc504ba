"""Porter's stemmer in the three variants that the published ROUGE programs use.

No library has Perl's variant, and NLTK takes a second to import and is several times slower.
Words hold a-z, 0-9 and "_" only.
"""

from typing import Literal

Variant = Literal["1980", "perl", "nltk"]
_Rules = dict[str, list[tuple[str, str]]]

_NOT_CONSONANTS = dict.fromkeys("aeiou", "v") | {"y": "y"}
_SHAPES = bytes(ord(_NOT_CONSONANTS.get(chr(byte), "c")) for byte in range(256))


def _by_ending(rules: str) -> _Rules:
    """Index "suffix>replacement" rules by their last two letters, longest first."""
    index: _Rules = {}
    for suffix, _, new in sorted(
        (r.partition(">") for r in rules.split()), key=lambda r: -len(r[0])
    ):
        index.setdefault(suffix[-2:], []).append((suffix, new))
    return index


_COMMON_2 = """ational>ate ation>ate ator>ate tional>tion enci>ence anci>ance izer>ize ization>ize
    alli>al alism>al aliti>al entli>ent eli>e ousli>ous ousness>ous iveness>ive iviti>ive
    fulness>ful biliti>ble"""
_STEP_2 = {
    "1980": _by_ending(f"{_COMMON_2} abli>able"),
    "perl": _by_ending(f"{_COMMON_2} bli>ble logi>log"),
    "nltk": _by_ending(f"{_COMMON_2} bli>ble fulli>ful"),
}
_STEP_3 = _by_ending("icate>ic iciti>ic ical>ic alize>al ative ful ness")
_COMMON_4 = "al ance ence er ic able ible ant ement ou ism ate iti ous ive ize"
_STEP_4 = _by_ending(f"{_COMMON_4} ment ent ion")
_PERL_STEP_4 = _by_ending(_COMMON_4), _by_ending("ment"), _by_ending("ent ion")
_NLTK_FIXED = {
    "skies": "sky",
    **{f"{letter}ying": f"{letter}ie" for letter in "dlt"},
    **{form: word for word in ("inning", "outing", "canning") for form in (word, word + "s")},
    **{word: word for word in ("news", "howe", "proceed", "exceed", "succeed")},
}


def porter_stem(word: str, variant: Variant) -> str:
    """Stem a word of four or more letters."""
    nltk = variant == "nltk"
    if nltk and word in _NLTK_FIXED:
        return _NLTK_FIXED[word]
    word = _strip_inflection(word, variant)

    if rules := _STEP_2[variant].get(word[-2:]):
        again = nltk and word.endswith("alli")
        word = _replace(word, rules, 0)
        if again:
            word = _replace(word, _STEP_2[variant].get(word[-2:], []), 0)
    elif nltk and word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    if rules := _STEP_3.get(word[-2:]):
        word = _replace(word, rules, 0)
    for table in _PERL_STEP_4 if variant == "perl" else (_STEP_4,):
        if rules := table.get(word[-2:]):
            word = _replace(word, rules, 1)

    if word[-1:] == "e":
        measure = _measure(word[:-1])
        if measure > 1 or (measure == 1 and not _is_short(word[:-1], nltk)):
            word = word[:-1]
    return word[:-1] if word[-2:] == "ll" and _measure(word) > 1 else word


def _strip_inflection(word: str, variant: Variant) -> str:
    """Run step 1: plurals, -ed and -ing, and a final y."""
    nltk = variant == "nltk"
    if word[-1] == "s":
        if word.endswith(("sses", "ies")):
            word = word[:-1] if nltk and len(word) == 4 and word[1] == "i" else word[:-2]
        elif word[-2] != "s":
            word = word[:-1]

    if word.endswith(("ed", "ing")):
        stem = word[:-2] if word[-1] == "d" else word[:-3]
        if nltk and word.endswith("ied"):
            word = word[:-1] if len(word) == 4 else stem
        elif word.endswith("eed"):
            word = word[:-1] if _measure(word[:-3]) else word
        elif b"v" in (shape := _shape(stem)):
            word = stem
            if stem.endswith(("at", "bl", "iz")):
                word += "e"
            elif stem[-2:] == stem[-1] * 2 and shape.endswith(b"c"):
                stay_doubled = "lszy" if variant == "perl" else "lsz"
                word = stem if stem[-1] in stay_doubled else stem[:-1]
            elif shape.count(b"vc") == 1 and _is_short(stem, nltk):
                word += "e"

    if word[-1:] == "y":
        shape = _shape(word[:-1])
        if len(shape) > 1 and shape.endswith(b"c") if nltk else b"v" in shape:
            word = word[:-1] + "i"
    return word


def _replace(word: str, rules: list[tuple[str, str]], above: int) -> str:
    """Try the longest suffix that fits, if the stem's measure is above the given one."""
    for suffix, new in rules:
        if word.endswith(suffix):
            stem = word[: -len(suffix)]
            allowed = _measure(stem) > above and (suffix != "ion" or stem[-1] in "st")
            return stem + new if allowed else word
    return word


def _shape(word: str) -> bytes:
    """Write c for each consonant and v for each vowel. A y after a consonant is a vowel."""
    shape = word.encode("ascii", "replace").translate(_SHAPES)
    if "y" not in word:
        return shape
    letters = bytearray(shape)
    for i, letter in enumerate(letters):
        if letter == ord("y"):
            letters[i] = ord("v" if i and letters[i - 1] == ord("c") else "c")
    return bytes(letters)


def _measure(stem: str) -> int:
    return _shape(stem).count(b"vc")


def _is_short(stem: str, nltk: bool) -> bool:
    shape = _shape(stem)
    return (shape.endswith(b"cvc") and stem[-1] not in "wxy") or (nltk and shape == b"vc")
