import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from rouge_lab.text import (
    CaseFold,
    Cistem,
    Lemmas,
    Porter,
    Snowball,
    StopWords,
    StripAccents,
    TransliterateUmlauts,
    Whitespace,
)
from rouge_lab.text.language.table import SNOWBALL


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("de", "Straße STRASSE STRAẞE strasse"),
        ("tr", "İzmir İZMİR izmir I\u0307ZMI\u0307R i\u0307zmir"),
        ("tr", "Irmak IRMAK ırmak"),
        ("az", "QIZIL qızıl"),
        ("el", "οδός ΟΔΟΣ Οδός οδόσ"),
        ("el", "Μάιος ΜΑΪΟΣ"),
        ("el", "πρωτεΐνη ΠΡΩΤΕΪΝΗ"),
        ("hy", "Երևան ԵՐԵՎԱՆ ԵՐԵՒԱՆ"),
        ("lt", "Ìki i\u0307\u0300ki"),
        ("ka", "ენა ᲔᲜᲐ"),
    ],
)
def test_cases_of_one_word_fold_alike(language, spellings):
    assert len(set(CaseFold(language).many(spellings.split()))) == 1


@pytest.mark.parametrize(
    ("language", "a", "b"), [("tr", "SIK", "SİK"), ("sv", "för", "får"), ("el", "café", "cafe")]
)
def test_folding_keeps_different_words_apart(language, a, b):
    assert CaseFold(language)(a) != CaseFold(language)(b)


@pytest.mark.parametrize(
    "step",
    [
        *map(CaseFold, [None, "tr", "el", "hy", "lt"]),
        StripAccents(),
        TransliterateUmlauts(),
        Snowball("tr"),
        StopWords("el"),
    ],
    ids=repr,
)
@given(st.lists(st.text("aIİıiΣσςοόäßև\u0301\u0307\u0308\n é", min_size=1)))
def test_a_batch_gives_what_single_calls_give(step, tokens):
    assert list(step.many(tokens)) == list(map(step, tokens))


def test_accents_go_but_letters_of_other_scripts_stay():
    assert StripAccents().many(["Đặng", "søn", "οδός", "за́мок"]) == ["Dang", "son", "οδος", "замок"]
    whole = ["мой", "їжа", "ѓавол", "हिंदी", "น้ำ", "が", "한국"]
    assert StripAccents().many(whole) == whole


def test_umlauts_match_their_transliteration():
    tokenize = rl.Pipeline().add(TransliterateUmlauts()).tokenize
    assert tokenize("Übergröße") == tokenize("UEBERGROESSE") == ["uebergroesse"]
    assert TransliterateUmlauts()(unicodedata.normalize("NFD", "Äpfel")) == "Aepfel"


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", "Straße STRASSEN Straßen"),
        ("el", "άνθρωπος ΑΝΘΡΩΠΩΝ ανθρώπους"),
        ("en", "Running RUNS run"),
        ("ru", "кошка КОШКИ кошками"),
        ("tr", "kitap KİTAPLARI kitaplar"),
        ("hi", "किताब किताबें किताबों"),
        ("no", "bil bilen bilene"),
    ],
)
def test_forms_of_one_word_get_one_stem(language, forms):
    stems = rl.Pipeline.for_language(language, stem=True).tokenize(forms)
    assert stems == stems[:1] * 3


def test_stemming_never_loses_a_token():
    assert Stemmer.Stemmer("porter").stemWord("s") == ""
    for language in [*SNOWBALL, "porter", "dutch_porter"]:
        assert all(Snowball(language).many(["s", "leri", "ـ", "ως", "ا"]))


def test_a_stemmer_serves_several_threads():
    words = [f"connect{'o' * n}ions" for n in range(300)]
    step = Snowball("en")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(step.many, [words] * 20)) == [step.many(words)] * 20


def test_nltk_stemmers_ignore_case():
    assert Porter().many(["DYING", "dying", "skies"]) == ["die", "die", "sky"]
    assert Cistem()("Arbeit") == Cistem()("arbeit")


def test_lemmas_see_the_original_case():
    assert rl.Pipeline.for_language("en", lemmatize=True).tokenize("States states") == [
        "states",
        "state",
    ]


def test_an_unknown_word_is_left_as_written():
    assert Lemmas("en").many(["Qzxv", "2024", "下"]) == ["Qzxv", "2024", "下"]


@pytest.mark.parametrize(
    ("language", "text"), [("de", "Arbeit Markt Häuser ging"), ("ru", "кошки в Москве")]
)
def test_words_in_capitals_get_the_same_lemmas(language, text):
    tokenize = rl.Pipeline.for_language(language, lemmatize=True).tokenize
    assert tokenize(text.upper()) == tokenize(text) != text.lower().split()


def test_lemmas_follow_turkish_case_rules():
    tokenize = rl.Pipeline.for_language("tr", lemmatize=True).tokenize
    assert tokenize("Işıklar IŞIKLAR İnsanlar") == ["ışık", "ışık", "insan"]


def test_a_lemma_does_not_turn_a_negation_round():
    assert Lemmas("cs").many(["byl", "nebyl", "není"]) == ["být", "nebyl", "není"]


@pytest.mark.parametrize(
    "step", [Snowball("en"), Lemmas("en"), StopWords("en"), Porter()], ids=repr
)
def test_half_a_surrogate_pair_passes_through(step):
    pipeline = rl.Pipeline(tokenizer=Whitespace(), filters=[step])
    assert pipeline.tokenize("cat \ud83d") == ["cat", "\ud83d"]
