import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from rouge_lab.text import (
    ArabicLetters,
    DropInvisible,
    SentenceMarkers,
    StripHtml,
    StripMarkdown,
    StripVowelMarks,
    UnicodeForm,
    Unwrap,
)


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        (UnicodeForm("NFC"), "e\u0301ﬁ", "éﬁ"),
        (UnicodeForm("NFKD"), "éﬁ", "e\u0301fi"),
        (DropInvisible(), "\ufeffa\u200db\u202e\ufe0f", "ab"),
        (SentenceMarkers(), "One.<n>Two. <q> Three.</s>", "One.\nTwo.\nThree."),
        (SentenceMarkers(), "<t> One . </t> <t> unclosed", "One .\nunclosed"),
        (SentenceMarkers(), " n < t ", " n < t "),
        (SentenceMarkers(["|", "||."]), "a||.b|c<n>", "a\nb\nc<n>"),
        (Unwrap(), "one\r\n  two\r\n \r\nthree\n", "one two\nthree"),
        (Unwrap(), "Items:\n- one\n  more\n- two", "Items:\n- one more\n- two"),
        (Unwrap(), "well-\nknown", "well- known"),
        (
            Unwrap(join_hyphens=True),
            "legis-\nla-\ntion pre-\nWar 1-\nb",
            "legislation pre- War 1- b",
        ),
        (StripHtml(), "<P>a</P><ul><li>b<li>c</ul>d<br/>e", "a\n\nb\n\nc\n\nd\n\ne"),
        (StripHtml(), "<td>a</td><td>b</td>", "a  b"),
        (StripHtml(), "a<script>x<y</script><!-- <b> -->b<style>p{}</style>", "a  b"),
        (StripHtml(), """<a download href="u?a>b" title='c'>li</a>nk""", "link"),
        (StripHtml(), "&lt;b&gt; caf&eacute; &#x41; R&notes", "<b> café A R&notes"),
        (StripHtml(), "p<0.05, x<y and the rest", "p<0.05, x<y and the rest"),
        (StripHtml(), "<ana@example.org>", "<ana@example.org>"),
        (StripMarkdown(), "## A\n\n> *b* `c_d`\n> ~~e~~\n\n---", "A\n\nb c_d\ne"),
        (StripMarkdown(), "![a cat](cat.png) [b][1]\n\n[1]: /url", "a cat b"),
        (StripMarkdown(), "```python\nx = 1\n```\nafter", "x = 1\n\nafter"),
        (StripMarkdown(), "| a | b |\n|---|---|\n| c | d |", "a b \n\nc d"),
        (StripMarkdown(), "snake_case_name, 2 * 3 * 4 <b>", "snake_case_name, 2 * 3 * 4 <b>"),
        (StripVowelMarks(), "مُحَمَّدٌ", "محمد"),
        (StripVowelMarks(), "בֵּית־סֵפֶר", "בית־ספר"),
        (StripVowelMarks(), "हिंदी e\u0301", "हिंदी e\u0301"),
        (ArabicLetters(), "أحمد مدرسة کتـــاب", "احمد مدرسه كتاب"),
        (ArabicLetters(), unicodedata.normalize("NFD", "إسلام آمن"), "اسلام امن"),
    ],
)
def test_normalizers(step, text, expected):
    assert step(text) == expected


@pytest.mark.parametrize(
    "step", [UnicodeForm(), DropInvisible(), StripVowelMarks(), ArabicLetters()], ids=repr
)
@given(st.lists(st.text("aeأاـىﬁ\u0301\u064e\u0654\u05b8\u00ad\u200b")))
def test_a_character_normalizer_does_not_look_across_spaces(step, words):
    assert step(" ".join(words)) == " ".join(map(step, words))


@given(st.text("ab-.* \n\r"))
def test_unwrapping_changes_only_whitespace(text):
    assert Unwrap()(text).split() == text.split()


@pytest.mark.parametrize("markers", ["<n>", [], [""], [1], None])
def test_markers_are_a_list_of_strings(markers):
    with pytest.raises(rl.RougeError, match="as a list"):
        SentenceMarkers(markers)


def test_an_unknown_form_is_refused():
    with pytest.raises(rl.RougeError, match="Did you mean 'NFC'"):
        UnicodeForm("nfc")
