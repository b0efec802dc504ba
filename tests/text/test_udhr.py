"""The same declaration in 25 versions and 17 scripts."""

import re
import unicodedata
from itertools import combinations

import pandas as pd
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
    if language == "en":  # in capitals these two are names, which a stop list must spare
        return re.sub(r"\b(IT|WHO)\b", lambda word: word[0].lower(), text.upper())
    return text.upper()


@pytest.mark.parametrize("options", [{}, {"stem": True, "stopwords": True, "skip_missing": True}])
@pytest.mark.parametrize("language", VERSIONS.split())
def test_an_article_equals_itself_in_any_form_and_case_and_no_other(udhr, language, options):
    texts = udhr[language]
    pairs = [
        (unicodedata.normalize(form, variant), text)
        for text in texts
        for variant in (text, upper(text, language))
        for form in ("NFC", "NFD")
    ]
    frame = pd.DataFrame([*pairs, *combinations(texts, 2)], columns=["prediction", "reference"])
    scores = frame.rouge.score(language=language, metrics=["rouge2"], **options)["rouge2_f"]
    same, others = scores[: len(pairs)], scores[len(pairs) :]
    assert (same == 1).all()
    assert others.max(skipna=False) < 0.7
    assert others.mean() < 0.25


@pytest.mark.parametrize("language", VERSIONS.split())
@pytest.mark.parametrize("tokenizer", [rl.text.Words, rl.text.Characters, rl.text.IcuWords])
def test_no_letter_is_lost(udhr, language, tokenizer):
    def letters(text):
        return [c for c in unicodedata.normalize("NFKD", text) if c.isalnum()]

    pipeline = rl.Pipeline(tokenizer=tokenizer(), filters=[])
    text = "\n".join(udhr[language])
    # The Bengali text writes khanda ta in the old way, as ta with two marks.
    expected = letters(text.replace("ত\u09cd\u200d", "ৎ"))
    assert letters("".join(pipeline.tokenize(text))) == expected
