from importlib import import_module

import pytest

import rouge_lab as rl
from rouge_lab.text import IcuWords, SpacyWords, StopWords, Whitespace
from rouge_lab.text.language.negations import negations, spared
from rouge_lab.text.steps.stopwords import _spacy_list

OFFERED = list(rl.languages().query("stopwords").index)


def without_stop_words(language, text):
    return rl.Pipeline.for_language(language, stopwords=True).tokenize(text)


@pytest.mark.parametrize(
    ("language", "text", "left"),
    [
        ("en", "The drug is NOT safe", "drug not safe"),
        ("en", "They can't, and we’ll never pay two", "t never pay two"),
        ("de", "Außerdem AUSSERDEM keine drei Äpfel", "keine drei äpfel"),
        ("fr", "Il n'a jamais vu l'île et deux ports", "n jamais île deux ports"),
        ("es", "El perro no come ni tres", "perro no come ni tres"),
        ("it", "Il cane non è dell'oste", "cane non oste"),
        ("nl", "De hond is niet een kat", "hond niet kat"),
        ("ru", "Это не одна кошка", "не одна кошка"),
        ("cs", "To není pět koček", "není pět koček"),
        ("tr", "BU İLAÇ İÇİN GÜVENLİ DEĞİL", "ilaç güvenli değil"),
        ("el", "ΑΥΤΟ ΔΕΝ ΕΙΝΑΙ νερό", "δεν νερο"),
        ("ar", "هَذَا ليس في البيت", "ليس البيت"),
        ("fa", "این کتاب نمی\u200cشود", "کتاب نمیشود"),
        ("hi", "यह दवा सुरक्षित नहीं है", "दवा सुरक्षित नहीं"),
        ("zh", "中国的人不是三", "中 国 人 不 三"),
        ("ja", "猫はいない", "猫 い な い"),
        ("th", "ที่ไม่ดี", "ไ ม่ ดี"),
    ],
)
def test_function_words_go_and_negations_and_numbers_stay(language, text, left):
    assert without_stop_words(language, text) == left.split()


@pytest.mark.parametrize("language", OFFERED)
def test_every_language_drops_something_and_keeps_negations_and_digits(language):
    assert len(StopWords(language).words) > 20
    kept = [*sorted(negations(language)), "1", "20"]
    assert len(kept) > 2
    assert without_stop_words(language, " ".join(kept)) == kept


@pytest.mark.parametrize("language", OFFERED)
def test_no_word_that_spacy_takes_for_a_number_is_dropped(language):
    articles = {"bat", "bir", "een", "en", "et", "ett", "um", "un", "une", "ஒரு"}
    mistaken = {"سهم", "이렇"}  # "share" and "like this"
    module = import_module(f"spacy.lang.{'nb' if language == 'no' else language}")
    like_num = getattr(module, "LEX_ATTRS", {}).get(import_module("spacy.attrs").LIKE_NUM)
    numbers = set(filter(like_num or str.isdigit, StopWords(language).words))
    assert numbers <= articles | mistaken


@pytest.mark.parametrize("tokenizer", [Whitespace(), SpacyWords("en"), IcuWords()], ids=repr)
def test_a_contraction_keeps_its_negation_with_any_tokenizer(tokenizer):
    tokenize = rl.Pipeline(tokenizer=tokenizer).add(StopWords("en")).tokenize
    assert tokenize("it can fly") == ["fly"]
    assert len(tokenize("it can't fly")) == len(tokenize("it can’t fly")) == 2


def test_whole_chinese_words_are_dropped_when_the_text_is_segmented():
    pipeline = rl.Pipeline(tokenizer=Whitespace()).add(StopWords("zh", segmented=True))
    assert pipeline.tokenize("我们 在 中国 不能 没有 三 猫") == ["中国", "不能", "没有", "三", "猫"]


def test_the_list_can_be_edited():
    step = StopWords("en", add={"Said", "not"}, keep=["THE"])
    assert step.many(["said", "not", "the", "of"]) == [None, None, "the", None]
    assert step == StopWords("english", add=["not", "Said", "not"], keep=("THE",))


def test_negations_and_numbers_can_be_dropped_too():
    assert StopWords("en", keep_negations=False).many(["not", "two"]) == [None, "two"]
    assert StopWords("en", keep_numbers=False).many(["not", "two"]) == ["not", None]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Senators voted for the ban", "Senators voted against the ban"),
        ("en", "Sales went up", "Sales went down"),
        ("en", "It costs more", "It costs less"),
        ("en", "The WHO backs the bill", "The US backs the bill"),
        ("de", "Das ist gut", "Das ist schlecht"),
        ("de", "Sie stimmte dafür", "Sie stimmte dagegen"),
        ("fr", "Il vote pour la loi", "Il vote contre la loi"),
        ("es", "Es mejor", "Es peor"),
        ("it", "Va bene", "Va male"),
        ("nl", "Hij stemde voor", "Hij stemde tegen"),
        ("ru", "Он за закон", "Он против закона"),
        ("sv", "Det gick upp", "Det gick ner"),
        ("vi", "giá tăng", "giá giảm"),
    ],
)
def test_opposite_claims_each_keep_the_word_that_sets_them_apart(language, one, other):
    left, right = (set(without_stop_words(language, text)) for text in (one, other))
    assert left - right
    assert right - left


def test_a_name_stays_only_as_it_is_written():
    assert without_stop_words("en", "WHO told us who may leave the US in May") == (
        "who told leave us may".split()
    )
    assert without_stop_words("de", "Das Recht ist MACHT") == ["recht", "macht"]
    assert StopWords("en", add=["who"])("WHO") is None


@pytest.mark.parametrize("language", OFFERED)
def test_every_spared_content_word_is_one_that_spacy_lists(language):
    segmented = language in ("ja", "th", "zh")
    words = spared(language, "content") + spared(language, "names")
    assert StopWords(language, segmented=segmented).many(words) == words
    assert not any(StopWords(language, segmented=segmented, keep_content=False).many(words))


def test_serbian_loses_the_same_words_in_either_script():
    assert without_stop_words("sr", "кућа и брод нису моји, што је добар знак") == (
        "кућа брод нису добар знак".split()
    )
    assert without_stop_words("sr", "kuća i brod nisu moji, što je dobar znak") == (
        "kuća brod nisu dobar znak".split()
    )


def test_a_list_of_ones_own_needs_no_language():
    assert StopWords(None, add=["àti"]).many(["ÀTI", "the"]) == [None, "the"]


def test_edits_to_spacys_own_set_do_not_change_scores(monkeypatch):
    monkeypatch.setattr(import_module("spacy.lang.en.stop_words"), "STOP_WORDS", {"drug"})
    _spacy_list.cache_clear()
    assert StopWords("en").many(["drug", "the"]) == ["drug", None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"add": "said"}, "as a list"),
        ({"keep": ["New York"]}, "not one word"),
        ({"add": [3]}, "not one word"),
        ({"add": ["a"], "keep": ["A"]}, "both add and keep"),
        ({"segmented": True}, "applies only to"),
    ],
)
def test_edits_that_could_not_work_are_refused(options, message):
    with pytest.raises(rl.RougeError, match=message):
        StopWords("en", **options)


def test_negations_are_tokens_of_the_languages_pipeline():
    assert {"ποτε", "χωρισ"} <= negations("Greek")
    assert negations("yo") == frozenset()
