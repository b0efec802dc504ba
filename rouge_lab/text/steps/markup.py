"""Normalizers that reduce marked-up text to what a reader sees."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from rouge_lab.text.steps.base import Normalizer

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Not html.parser: it takes "if a<b and c>d" for a tag, and differs between Python's releases.
_HTML = re.compile(
    r"""<!--.*?--> | <!doctype[^<>]*> | <\?xml[^<>]*>
    | <(?P<hidden>script|style)\b[^<>]*>.*?</(?P=hidden)\s*>
    | </?(?P<tag>[a-z][a-z\d:-]*+)
      (?: \s+(?:[\w:-]++\s++)*[\w:-]++\s*=(?:"[^"]*+"|'[^']*+'|[^<>])*+
        | (?:\s+(?:allowfullscreen|checked|controls|disabled|hidden|nowrap|open|selected))*\s*/?
      )>
    | (?P<entity>&\#?\w+;)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|br|caption|dd|details|div|dl|dt|figcaption|figure|footer"
    "|form|h[1-6]|header|hr|li|main|nav|ol|p|pre|section|summary|table|title|tr|ul"
)
_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strike|strong|sub|tt"
    "|u|var|wbr"
)


@dataclass(frozen=True)
class StripHtml(Normalizer):
    r"""Drop HTML tags, comments, scripts and styles, and decode entities.

    Paragraphs, list items and the like end in a blank line. A "<" that opens no tag stays.

    Examples
    --------
    >>> StripHtml()('<p class="lead">Fish &amp; <b>chip</b>s</p><p>if a<b and c>d</p>')
    'Fish & chips\n\nif a<b and c>d'
    """

    def __call__(self, text: str) -> str:
        stripped = _HTML.sub(_visible_html, text)
        return text if stripped == text else re.sub(r"\n\s*\n", "\n\n", stripped).strip()


def _visible_html(match: re.Match[str]) -> str:
    if match["entity"]:
        return html.unescape(match["entity"])
    tag = (match["tag"] or "").lower()
    if _BLOCK.fullmatch(tag):
        return "\n\n"
    return "" if _INLINE.fullmatch(tag) else " "


@dataclass(frozen=True)
class StripMarkdown(Normalizer):
    r"""Drop Markdown's emphasis, headings, list markers, table rules and link addresses.

    The text of links, images and code stays. For HTML inside Markdown, add `StripHtml` after it.

    Examples
    --------
    >>> StripMarkdown()("# News\n1. **Rain** in [Oslo](https://example.org/oslo)")
    'News\n\nRain in Oslo'
    """

    def __call__(self, text: str) -> str:
        return "".join(_visible_markdown(_markdown_parser().parse(text))).strip()

    def engines(self) -> tuple[str, ...]:
        return ("markdown-it-py",)


def _visible_markdown(tokens: Iterable["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.children:
            yield from _visible_markdown(token.children)
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type in ("td_close", "th_close"):
            yield " "
        elif token.type in ("paragraph_close", "heading_close", "tr_close", "fence", "code_block"):
            yield token.content.rstrip() + "\n\n"
        else:
            yield token.content


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default")  # CommonMark with tables and strikethrough, and no HTML
    parser.parse("*a*")  # it compiles its rules on first use, which two threads must not do at once
    return parser
