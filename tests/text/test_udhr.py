"""The same declaration in 25 versions and 17 scripts."""

import unicodedata
from collections import Counter
from itertools import combinations, pairwise
from statistics import mean

import pytest

import rouge_lab as rl
from tests.shared_data import read_corpus

VERSIONS = "am ar bn de el en es fa fi fr he hi ja km ko lo my ru ta th tr uk vi zh zh-Hant"


@pytest.fixture(scope="module")
def udhr(corpora):
    return read_corpus("udhr/rows.jsonl").groupby("language")["text"].agg(list)


def upper(text, language):
    if language == "tr":
        text = text.replace("i", "İ")
    if language == "el":
        text = unicodedata.normalize("NFD", text).replace("\u0301", "")
    return text.upper()


def bigram_f(first, second):
    a, b = (Counter(pairwise(tokens)) for tokens in (first, second))
    return 2 * (a & b).total() / (a.total() + b.total())


@pytest.mark.parametrize("options", [{}, {"stem": True, "stopwords": True, "skip_missing": True}])
@pytest.mark.parametrize("language", VERSIONS.split())
def test_an_article_equals_itself_in_any_form_and_case_and_no_other(udhr, language, options):
    tokenize = rl.Pipeline.for_language(language, **options).tokenize
    articles = list(map(tokenize, udhr[language]))
    for text, tokens in zip(udhr[language], articles, strict=True):
        assert len(tokens) > 1
        assert tokenize(unicodedata.normalize("NFC", text)) == tokens
        assert tokenize(unicodedata.normalize("NFD", text)) == tokens
        assert tokenize(upper(text, language)) == tokens
        assert tokenize(unicodedata.normalize("NFD", upper(text, language))) == tokens
    others = [bigram_f(a, b) for a, b in combinations(articles, 2)]
    assert max(others) < 0.7
    assert mean(others) < 0.25


@pytest.mark.parametrize("language", VERSIONS.split())
@pytest.mark.parametrize("tokenizer", [rl.text.Words, rl.text.Characters, rl.text.IcuWords])
def test_no_letter_is_lost(udhr, language, tokenizer):
    def letters(text):
        return [c for c in unicodedata.normalize("NFKD", text) if c.isalnum()]

    pipeline = rl.Pipeline(tokenizer=tokenizer(), filters=[])
    text = "\n".join(udhr[language])
    assert letters("".join(pipeline.tokenize(text))) == letters(text)
