import pytest
import Stemmer
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

import rouge_lab as rl
from rouge_lab.text import CaseFold, Lemmas, Snowball, SplitCompounds, StopWords, Words
from rouge_lab.text.language.table import SIMPLEMMA, SNOWBALL, resolve_language

OPTIONS = ["stem", "lemmatize", "stopwords", "compounds"]
NAMES = {
    "de": ["de", "DE", "de-AT", "de_CH", "deu", "ger", "german", " German ", "Deutsch", "deu_Latn"],
    "zh": ["zh-Hant", "zh_TW", "zh-Hans-CN", "cmn", "zh-cmn-Hans", "chi", "Mandarin", "中文"],
    "en": ["en_US.UTF-8", "en-GB-oxendict", "en-US-u-ca-gregory", "ENGLISH", "en-GB-scotland"],
    "ar": ["ar-arb", "ar-arb-Arab-EG", "ar-001"],
    "arz": ["ar-arz", "arz"],
    "sl": ["sl-rozaj-biske-1994", "sl-IT-nedis"],
    "el": ["Greek", "Modern Greek", "Ελληνικά"],
    "nan": ["zh-min-nan", "zh-nan-Hanb"],
    "es": ["es-419", "Castilian", "Español"],
    "he": ["iw", "heb"],
    "hi": ["HİNDİ", "hin"],
    "nb": ["nob", "Norwegian Bokmål"],
    "sw": ["Swahili", "swh"],
    "yo": ["Yoruba", "yor"],
    "yue": ["Cantonese", "zh-yue"],
    "haw": ["Hawaiian", "haw"],
}


@pytest.mark.parametrize("code", NAMES)
def test_every_way_to_name_a_language_gives_one_pipeline(code):
    assert {resolve_language(name) for name in NAMES[code]} == {code}
    assert len({rl.Pipeline.for_language(name) for name in NAMES[code]}) == 1


@pytest.mark.parametrize(
    "name",
    ["", "xx", "jp", "und", "elvish", "no-such-language", "not-real", "de-", "en,de", "de en"],
)
def test_nonsense_is_not_a_language(name):
    with pytest.raises(rl.RougeError, match=r"Unknown language.*rl.languages\(\)"):
        rl.Pipeline.for_language(name)


def test_a_tag_may_have_a_registered_variant_but_not_any_word():
    assert resolve_language("zh-Latn-pinyin") == "zh"
    for name in ("my-model", "en-deu", "de-summary"):
        with pytest.raises(rl.RougeError, match="Unknown language"):
            resolve_language(name)


@pytest.mark.parametrize("name", [None, float("nan"), 5, ["de"]])
def test_a_language_is_a_string(name):
    with pytest.raises(rl.RougeError, match="a code or a name"):
        rl.Pipeline.for_language(name)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(rl.RougeError, match="Did you mean 'german'"):
        rl.Pipeline.for_language("germn")


def test_language_alone_changes_only_the_rules_for_case_and_letters():
    for code in [*rl.languages().index, "yo"]:
        pipeline = rl.Pipeline.for_language(code)
        own = {rl.text.UnifyLetters(): rl.text.UnifyLetters(code), CaseFold(): CaseFold(code)}
        assert pipeline.steps == tuple(own.get(step, step) for step in rl.Pipeline().steps)
        assert pipeline.tokenizer == Words()


def test_the_shortcuts_run_in_an_order_that_suits_each():
    pipeline = rl.Pipeline.for_language("German", **dict.fromkeys(OPTIONS, True))
    kinds = [SplitCompounds, StopWords, Lemmas, CaseFold, Snowball]
    assert list(map(type, pipeline.filters)) == kinds
    assert pipeline.recipe == ("de", ("compounds", "lemmatize", "stem", "stopwords"))


def test_lemmas_are_stemmed_when_both_are_asked_for():
    both = rl.Pipeline.for_language("en", stem=True, lemmatize=True)
    assert both.tokenize("mice ran happily") == ["mous", "run", "happili"]


@pytest.mark.parametrize("option", OPTIONS)
def test_a_missing_step_raises_and_says_who_has_it(option):
    with pytest.raises(rl.RougeError, match=rf"Yoruba \(yo\)\. Available for: .*de.*{option}"):
        rl.Pipeline.for_language("yoruba", **{option: True})


def test_skipping_is_recorded_and_never_falls_back_to_english():
    pipeline = rl.Pipeline.for_language("yo", stem=True, stopwords=True, skip_missing=True)
    assert pipeline.tokenize("the cats") == ["the", "cats"]
    assert pipeline.recipe == ("yo", ("skip_missing", "stem", "stopwords"))


@pytest.mark.parametrize("value", ["no", ["the"], None])
def test_a_shortcut_is_true_or_false(value):
    with pytest.raises(rl.RougeError, match="stopwords must be True or False"):
        rl.Pipeline.for_language("en", stopwords=value)


@pytest.mark.parametrize("option", OPTIONS)
def test_the_table_tells_which_options_work(option):
    for code, offered in rl.languages()[option].items():
        pipeline = rl.Pipeline.for_language(code, skip_missing=True, **{option: True})
        assert len(set(pipeline.filters) - {rl.text.DropJoiner()}) == 1 + offered


def test_every_algorithm_and_dictionary_of_the_engines_is_offered():
    assert {*SNOWBALL.values(), "porter", "dutch_porter"} == set(Stemmer.algorithms())
    assert set(SIMPLEMMA.values()) == SUPPORTED_LANGUAGES
