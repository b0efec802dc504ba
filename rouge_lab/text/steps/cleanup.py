"""What ``clean=True`` takes out: things that are seldom, but can be, a part of the text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from rouge_lab.text.language.german import MONTH
from rouge_lab.text.steps.base import Normalizer

# Paths and LaTeX commands are matched first, so that they stay.
_ESCAPE = re.compile(
    r"""(?P<ordinary> (?<!\w)(?:[A-Z]:|\.\.?(?<![^\s"']\.)|%\w+%)\\[^\s"']+
        | (?<!\S)\\\\[\w.-]+\\\S+
        | \\(?:nabla|ne[gq]?|newcommand|newline|newpage|noindent|nonumber|notin|nu)(?![a-z]) )
    | (?:\\{1,2}r)?\\{1,2}n(?:\\t)*""",
    re.VERBOSE,
)

_ASSENT = (
    "sure|sure thing|certainly|of course|okay|ok|absolutely|no problem|gerne?|natürlich|klar|claro"
    "|por supuesto|bien sûr|certo|certamente|natuurlijk|конечно|好的|当然"
)
_PRESENTS = (
    "here(?: is| are|['’]s)|below (?:is|are)|(?:the )?following (?:is|are)|this is"
    "|i(?: have| will| can|['’]ve|['’]ll)|let me|hier (?:ist|sind|folgt|is)|im folgenden|aquí"
    "|a continuación|este es|te presento|voici|voilà|ecco|aqui|segue|hona hemen|hemen d\\w+|вот"
    "|以下是|这是"
)
_SUMMARY = (
    r"summary|tl;? ?dr|zusammenfassung|kurzfassung|resumen|résumé|riassunto|resumo|samenvatting"
    "|laburpena|резюме|краткое (?:содержание|изложение)|摘要|总结"
)
_ABOUT_THE_TASK = (
    rf"{_SUMMARY}|summar|synopsis|gist|overview|recap|rewrit|translation|takeaways|resum|labur|zusammen"
    r"|(?:key|main|bullet) (?:points|arguments|ideas)|(?:short|concise|condensed)\w* version"
    r"|\b(?:the|this|your) (?:text|article|passage|document)\b|\b(?:des|den) (?:text|artikel)"
    r"|\bd?el (?:texto|artículo)|\btestua"
)
_ANNOUNCEMENT = (
    rf"(?:(?:{_ASSENT})[,.!，！]\s*+|based on [^\n.,]{{,60}}, )?"
    rf"(?:{_PRESENTS})(?=[^\n:：.]{{0,120}}?(?:{_ABOUT_THE_TASK}))"
    r"(?:[^\n:：]{0,200}+[:：][*_]*+(?=[ \t]*\n)|[^\n:：.]{0,200}+(?:[:：]|\.(?=[ \t]*\n\s*\n)))"
)
_LABEL = (
    rf"(?:(?:brief|short|concise|final) )?(?:{_SUMMARY})"
    r"(?: of the (?:text|article|document)| del texto)?[*_ ]*+(?:[:：]|(?=\n))"
)
_HEADING = (
    rf"(?:(?:{_SUMMARY}) (?:of the (?:main|key)|del?|usando|ejecutivo|des|der|du|\()[^\n:.]{{,80}}"
    r"|[^\n:.]{,60}laburpena):[*_ ]*+(?=\n)"
)
_REPLY = rf"(?:{_ASSENT})(?:[!！]|[,.!] (?:{_PRESENTS}|here you go)[^\n:.]{{,80}}:)(?=[ \t]*\n)"
_PREAMBLE = re.compile(
    rf"[\s#*_¡]*+(?:{_ANNOUNCEMENT}|{_LABEL}|{_HEADING}|{_REPLY})"
    r"[*_]*+\s*+(?=\S)",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:\n|(?<=[.!?]) )(?:(?:I )?[Hh]ope (?:this|that)(?: summary)? helps[.!]"
    r"|(?:Please l|L)et me know if you|Would you like me to|Is there anything else (?:I|you))"
    r"[^\n]{0,150}\s*\Z"
)

_LIST_NUMBER = re.compile(
    r"(?:(?P<line>^[ \t#*_>-]*+)|(?<=[.!?:;,])[ ]|(?<=and)[ ])"
    r"(?P<mark>\(?(?P<number>\d{1,2})[.)])[*_]*+[ \t]+(?=\S)",
    re.MULTILINE,
)
_DATE = re.compile(rf"{MONTH}|FC\b")
_LINK = re.compile(
    r"""\]\((?:https?://|www\.|mailto:|\.{0,2}/|\#)(?:[^\s()]|\([^\s()]*\))*+(?:[ ]"[^"\n]*")?\)
    | \b(?:https?://|www\.(?=[\w-]+\.\w)) [!#-;=?-~\u00c0-\u052f]*[\w/=](?<![^\0-\u052f])""",
    re.VERBOSE,
)
_SPLIT_CLITIC = re.compile(
    r" (?<=[a-z] )(?=n['’]t\b|['’](?:s|d|m|ll|re|ve)\b(?!['’]))"
    r"| (?:(?<=\bgon )|(?<=\bwan ))(?=na\b)| (?<=\bgot )(?=ta\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CleanUp(Normalizer):
    r"""Drop chat preambles and sign-offs, list numbers and link addresses, and mend two splits.

    A literal ``\n`` becomes a line break, and "did n't" becomes "didn't". Each of these is a
    guess, which is why this step is not in the default pipeline.

    Examples
    --------
    >>> CleanUp()("Sure! Here is a summary:\n\n1. It did n't sail.\n2. See https://example.org.")
    "It didn't sail.\nSee ."
    """

    def __call__(self, text: str) -> str:
        return cleaned(text)[0]


def cleaned(text: str) -> tuple[str, list[str]]:
    """Return what `CleanUp` makes of a text, and the kinds of clutter that it held."""
    kinds = []
    for kind, remove in _REMOVALS.items():
        if (rest := remove(text)) != text:
            text = rest
            kinds.append(kind)
    return text, kinds


def with_line_breaks(text: str) -> str:
    r"""Turn each literal ``\n`` into a line break."""
    return _ESCAPE.sub(lambda m: m["ordinary"] or "\n", text) if "\\n" in text else text


def _without_chat(text: str) -> str:
    for _ in range(3):  # "Sure!", "Here is a summary:" and "**Summary**" may follow each other
        if preamble := _PREAMBLE.match(text):
            text = text[preamble.end() :]
    sign_off = _SIGN_OFF.search(text, max(len(text) - 200, 0))
    return text[: sign_off.start()].rstrip() if sign_off else text


def _without_list_numbers(text: str) -> str:
    """Take only numbers that count up, so that "in May. 12. That" and "3. Oktober" stay."""
    found = [m for m in _LIST_NUMBER.finditer(text) if not _DATE.match(text, m.end())]
    numbers = [int(item["number"]) for item in found]
    kept, done, counted = [], 0, {0}
    for place, (item, number) in enumerate(zip(found, numbers, strict=True)):
        starts_line = item["line"] is not None
        leads = numbers[place + 1 : place + 2] == [number + 1]
        follows = number - 1 in counted
        if (follows and (starts_line or leads or number > 1)) or (starts_line and leads):
            counted.add(number)
            kept.append(text[done : item.start("mark")])
            done = item.end()
    return "".join([*kept, text[done:]])


def _without_links(text: str) -> str:
    if "](" in text or "://" in text or "www." in text:
        return _LINK.sub(lambda link: "]" if link[0].startswith("]") else "", text)
    return text


_REMOVALS: dict[str, Callable[[str], str]] = {
    "escaped_line_breaks": with_line_breaks,
    "chat_preamble": _without_chat,
    "list_numbers": _without_list_numbers,
    "link_addresses": _without_links,
    "split_clitics": lambda text: _SPLIT_CLITIC.sub("", text),
}
CLUTTER = tuple(_REMOVALS)
"""The kinds of thing that `CleanUp` changes."""
