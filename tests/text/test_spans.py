import pytest
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from rouge_lab import text as steps
from rouge_lab.core.plain import lcs_length
from rouge_lab.explanation.spans import common_pairs, read
from rouge_lab.text.truncation import Limit

DEFAULT = rl.Pipeline()
PIECES = [*"ab B.\n<>*&ßİ½ﬁ下น้ำ\u0301\u00ad\u200b\ud800", "<b>", "<n>", "&amp;", " cats ", "-\n"]
PIPELINES = [
    DEFAULT,
    DEFAULT.add(steps.StripHtml()).add(steps.StripMarkdown()),
    DEFAULT.add(steps.SentenceMarkers()).add(steps.Unwrap(join_hyphens=True)),
    DEFAULT.replace(splitter=steps.Legislative(), tokenizer=steps.Characters()),
    DEFAULT.replace(normalizers=[str.upper], tokenizer=steps.Regex(r"\w\w")),
    rl.profiles.py_rouge().pipeline,
    rl.profiles.perl("-m -s").pipeline,
    rl.profiles.pltrdy().pipeline,
]


def pictured(pipeline, text):
    for word in reversed(read(pipeline, text).words):
        text = f"{text[: word.start]}[{text[word.start : word.end]}]{text[word.end :]}"
    return text


@pytest.mark.parametrize("pipeline", PIPELINES)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_tokens_are_the_pipelines_and_stand_in_order(pipeline, text):
    reading = read(pipeline, text)
    assert [[w.token for w in s] for s in reading.sentences] == pipeline.tokenize_sentences(text)
    assert all(0 <= word.start <= word.end <= len(text) for word in reading.words)
    starts = [word.start for word in reading.words]
    assert starts == sorted(starts)


@pytest.mark.parametrize(
    ("pipeline", "picture"),
    [
        (DEFAULT, "[ﬁve] [sum\u00admary]\u200b[cafe\u0301] [下][雨] [ＡＢ]"),
        (DEFAULT.add(steps.StripHtml()), '<a href="rain">[rain]</a> <b>[b]</b> [caf&eacute;] [a]'),
        (DEFAULT.add(steps.StripMarkdown()), "1. **[Rain]** [in] _[Oslo]_"),
        (DEFAULT.add(steps.SentenceMarkers()), "[one]<n>[n] <t> [t]"),
        (DEFAULT.add(steps.Unwrap(join_hyphens=True)), "[new] [legis-\n  lation]\n[here]"),
        (DEFAULT.replace(tokenizer=steps.Regex(r"\b\w{3}\b")), "other [the]"),
        (DEFAULT.replace(normalizers=[str.upper]), "[Straße] [ist] [weiß]"),
        (rl.profiles.py_rouge().pipeline, "Ü [caf]é [gon][na] Кот [went]"),
        (rl.Pipeline.for_language("en", stem=True, stopwords=True), "The [cats] are [running]"),
        (
            rl.Pipeline(filters=[steps.SplitCompounds(lexicon=["arbeit", "markt"], linking=["s"])]),
            "[Arbeit]s[markt]",
        ),
    ],
)
def test_each_token_is_placed_in_the_original(pipeline, picture):
    assert pictured(pipeline, picture.replace("[", "").replace("]", "")) == picture


def test_a_cut_word_is_not_found_again_later():
    text = "a  running run"
    reading = read(DEFAULT, text, Limit(6, "bytes").cut(text)[0])
    assert ([word[:3] for word in reading.words], reading.end) == ([("a", 0, 1), ("run", 3, 6)], 6)


@given(st.text("abc", max_size=30), st.text("abc", max_size=30))
def test_common_pairs_are_a_longest_common_subsequence(ours, theirs):
    pairs = common_pairs(ours, theirs)
    assert len(pairs) == lcs_length(ours, theirs)
    assert all(ours[i] == theirs[j] for i, j in pairs)
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))
