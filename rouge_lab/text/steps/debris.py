"""Debris: what models, tokenizers and web pages leave in a text, and that is no word of it."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from html.entities import html5, name2codepoint
from typing import TypeAlias

from rouge_lab.text.steps.base import Normalizer
from rouge_lab.text.steps.normalizers import BLOCK_TAG, HTML, INLINE_TAG, visible_html
from rouge_lab.text.steps.tokenizers import is_word

Removal: TypeAlias = Callable[[str], str]

UNKNOWN = "ʬ"
"""The token for ``<unk>``. It is one letter that no language writes, so every step keeps it."""
UNKNOWN_IN_REFERENCE = "<unk in a reference>"
"""Scoring puts this in the place of a reference's `UNKNOWN`, so that the two never match."""

# A blank line, because a splitter may take a single line break for a hard wrap.
_BREAK = "\n\n"

# Each sign under its first character, which is found far faster than a pattern.
_SIGNS = {
    "<": re.compile(r"<(?:<|[^\s<>&@#]{1,44}>)?"),
    "[": re.compile(r"\[[\w/]{3,12}\]"),
    "-": re.compile(r"-[lrLR]\w[bB]-"),
    **{sign[0]: re.compile(sign) for sign in ("@@", "##", "&", "▁", "Ġ", "\x1b")},
}
_COLOURS = re.compile(r"\x1b(?:\[[0-?]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
_THOUGHT = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think"
_REASONING_EDGE = re.compile(
    rf"""(?P<opens> <(?:{_THOUGHT})> | (?-i:\[THINK\]) | <\|begin_of_thought\|>
        | <\|channel\|>analysis<\|message\|> )
    | </(?:{_THOUGHT})> | (?-i:\[/THINK\]) | <\|end_of_thought\|> | <\|channel\|>final<\|message\|>
    """,
    re.VERBOSE | re.IGNORECASE,
)
# In twos, since a pattern that opens with one fixed character is found many times faster.
_UNKNOWNS = re.compile(r"<(?:unk|UNK|\|unk\||oov|OOV)>"), re.compile(r"\[(?:unk|UNK)\]")
_MARKERS = re.compile(r"<(?:/?[nqst]|[SX]_SEP)>"), re.compile(r"\[(?:X_SEP|x_sep)\]")
_UNKNOWN, _MARKER = (re.compile(f"{a.pattern}|{b.pattern}") for a, b in (_UNKNOWNS, _MARKERS))
_ROLE = "(?:assistant|model|system|user)"
_SPECIAL_TOKEN = re.compile(
    rf"""<\|start_header_id\|>\w+<\|end_header_id\|>
    | <(?:\|im_start\||start_of_turn>|\|start\|)>?{_ROLE}\b
    | <[|｜][\w▁/:.-]{{2,40}}[|｜]>
    | <(?:bos|cls|eos|pad|sep|sos|mask(?:_\d+)?|BOS|CLS|EOS|PAD|SEP|SOS|MASK)>
    | <(?:extra_id_\d+|unused_?\d+|(?:start|end)_of_(?:turn|text)|</?SYS>)>
    | \[(?:BOS|CLS|EOS|MASK|PAD|SEP|/?INST|cls|pad|sep|unused\d+)\]""",
    re.VERBOSE,
)
_ENDS_SENTENCE = re.compile("end|eo[st]|sep", re.IGNORECASE)
BRACKETED = "[bos[cls[eos[mas[pad[sep[ins[/in[thi[/th[unk[unu[x_s"
"""The first four characters of each debris in square brackets, for the compiled search."""

_CONTINUED_PIECE = re.compile(r"@@(?<=[^\s@]@@)(?: (?=\S)|$)| ##(?<=[^\s#] ##)(?=[^\W_])", re.M)
_WORD_START = re.compile("▁(?![▁-█])")  # not in a bar chart
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + place): byte
    for place, byte in enumerate(byte for byte in range(256) if byte not in _PRINTABLE)
}
"""GPT-2's spelling of bytes, in which a space is Ġ."""

_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_ESCAPED_BRACKET = re.compile("-([lr][rsc]b|[LR][RSC]B)-")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")
_CLOSING_TAG = re.compile(r"</([A-Za-z][A-Za-z\d:-]*)\s*>")
_OTHER_TAG = re.compile("body|button|center|head|html|iframe|img|input|link|meta|sup|t[dh]|tbody")
_ATTRIBUTE = re.compile(r"""<\w+\s+[\w:-]+=|=\s*["']""")
_BEFORE_TAG = re.compile(r"(?:\A|[\n>.!?:])[ \t]*\Z")


@dataclass(frozen=True)
class DropDebris(Normalizer):
    r"""Take out what cannot be ordinary text.

    Sentence markers end a sentence. Special tokens, reasoning blocks, HTML tags and terminal
    colours go. Subword pieces are joined, and entities and treebank escapes decoded. ``<unk>``
    becomes the token "ʬ", which counts towards the length and matches nothing.

    Examples
    --------
    >>> DropDebris()("<think>Be brief.</think><b>Fer@@ ries</b> &amp; buses<n>List<String>")
    'Ferries & buses\n\nList<String>'
    """

    def __call__(self, text: str) -> str:
        return without_debris(text)[0] if may_hold_debris(text) else text


def may_hold_debris(text: str) -> bool:
    """Tell most ordinary texts at a glance. `scanning.kernels.survey` does so for bytes."""
    return (
        "<" in text
        or "[" in text
        or "&" in text
        or "@" in text
        or "#" in text
        or "\x1b" in text
        or "▁" in text
        or "Ġ" in text
        or ("-" in text and ("b-" in text or "B-" in text))
    )


def without_debris(text: str) -> tuple[str, list[str]]:
    """Return what `DropDebris` makes of a text, and the kinds of debris that it held."""
    kinds, signs = [], []
    for first, sign in _SIGNS.items():
        if first in text:
            signs += sign.findall(text)
    for kind, remove in _removals_for(frozenset(signs)):
        if (rest := remove(text)) != text:
            text = rest
            if kind not in kinds:
                kinds.append(kind)
    return text.strip() if kinds else text, kinds


@lru_cache(maxsize=1024)
def _removals_for(signs: frozenset[str]) -> list[tuple[str, Removal]]:
    """Pick the removals that are worth a pass over the text. One model's outputs need the same."""
    listed = " ".join(signs)
    return [(kind, remove) for kind, sign, remove in _REMOVALS if re.search(sign, listed)]


def _without_reasoning(text: str) -> str:
    kept: list[str] = []
    done, opened = 0, None
    for edge in _REASONING_EDGE.finditer(text):
        if edge["opens"]:
            opened = edge.start() if opened is None else opened
        elif opened is not None:
            kept.append(text[done:opened])
            done, opened = edge.end(), None
        elif not done:  # Many chat templates put the opening tag in the prompt.
            done = edge.end()
    # A block that opens the text and never closes was cut off before the answer.
    if opened is not None and not _SPECIAL_TOKEN.sub("", _MARKER.sub("", text[:opened])).strip():
        return ""
    return _BREAK.join([*kept, text[done:]])


def _without_special_tokens(text: str) -> str:
    return _SPECIAL_TOKEN.sub(lambda m: _BREAK if _ENDS_SENTENCE.search(m[0]) else " ", text)


def _with_whole_words(text: str) -> str:
    if len(marks := _WORD_START.findall(text)) > 1 and 5 * len(marks) >= len(text.split()):
        return text.replace(" ", "").replace("▁", " ")
    if text.count("</w>") > text.count("<w>") + 1:
        return text.replace(" ", "").replace("</w>", " ")
    if "Ġ" in text and (decoded := _from_byte_pieces(text)):
        return decoded
    return _CONTINUED_PIECE.sub("", text)


def _from_byte_pieces(text: str) -> str | None:
    """Maltese has the letter Ġ too, but not in every other word."""
    pieces = text.split()
    marks = text.lstrip()[1:].count("Ġ")
    if marks < 2 or marks < (sum(map(is_word, pieces)) - 1) / (2 if marks < 5 else 3):
        return None
    try:
        return bytes(_BYTE_OF[letter] for letter in "".join(pieces)).decode()
    except (KeyError, UnicodeDecodeError):
        return None


def _without_tags(text: str) -> str:
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    return HTML.sub(lambda m: visible_html(m) if _is_markup(m, closed) else m[0], text)


def _is_markup(found: re.Match[str], closed: set[str]) -> bool:
    """Tell a tag from ``List<Table>``, "the <div> element" and ``a<b or c=d>e``."""
    written = found["tag"]
    if written is None:
        return not found["entity"]
    name = written.lower()
    if name in closed or name in ("br", "hr"):
        return True
    known = any(tags.fullmatch(name) for tags in (BLOCK_TAG, INLINE_TAG, _OTHER_TAG))
    if not known or written not in (name, name.upper()):
        return False
    if found[0].endswith("/>") or _ATTRIBUTE.search(found[0]):
        return True
    if closed and BLOCK_TAG.fullmatch(name):  # <li> and <p> need no closing tag
        return True
    start = found.start()
    return bool(_BEFORE_TAG.search(found.string, max(start - 20, 0), start))


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    # HTML5 added names as short as "it" and "pm", which may well follow an ampersand.
    known = name in name2codepoint or name.lower() in ("amp", "lt", "gt")
    if known or name.startswith("#") or (len(name) > 3 and f"{name};" in html5):
        return html.unescape(f"&{name};")
    return entity[0].replace("&amp;", "&")


def _with_brackets(text: str) -> str:
    return _ESCAPED_BRACKET.sub(lambda escape: _BRACKETS[escape[1].lower()], text)


# In running order: each kind, the pattern of the sign that it needs, and its removal.
_REMOVALS: tuple[tuple[str, str | re.Pattern[str], Removal], ...] = (
    ("terminal_colours", "\x1b", partial(_COLOURS.sub, "")),
    ("reasoning", "(?i)think|thought|reason|reflect|scratch|channel", _without_reasoning),
    ("special_tokens", f"(?x)<< | <[|｜] | {_SPECIAL_TOKEN.pattern}", _without_special_tokens),
    *(("sentence_markers", _MARKER, partial(marker.sub, _BREAK)) for marker in _MARKERS),
    ("subword_marks", "@@|##|▁|Ġ|</w>", _with_whole_words),
    *(("unknown_words", _UNKNOWN, partial(word.sub, f" {UNKNOWN} ")) for word in _UNKNOWNS),
    ("treebank_escapes", _ESCAPED_BRACKET, _with_brackets),
    ("html", "<(?!/?[nqst]>|unk>|pad>)", _without_tags),
    ("html", "&", partial(_ENTITY.sub, _character)),
)
DEBRIS = tuple(dict.fromkeys(kind for kind, _, _ in _REMOVALS))
"""The kinds of debris."""
