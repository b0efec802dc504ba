"""The profile of XL-Sum's scorer. The texts here are model-written."""

import nltk
import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab.text.steps import multilingual
from tests.shared_data import read_records

NAMES = """amharic arabic azerbaijani bengali chinese_simplified chinese_traditional english french
    gujarati hausa hindi igbo indonesian japanese kirundi korean kyrgyz marathi nepali oromo pashto
    persian pidgin portuguese punjabi russian scottish_gaelic serbian_cyrillic serbian_latin sinhala
    somali spanish swahili tamil telugu thai tigrinya turkish ukrainian urdu uzbek vietnamese welsh
    yoruba""".split()


@pytest.fixture
def stop_words(tmp_path, monkeypatch):
    """Return a function that installs a list, in an NLTK that starts with none."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    folder = tmp_path / "corpora/stopwords"
    folder.mkdir(parents=True)

    def install(language, words):
        (folder / language).write_text(words, encoding="utf-8")
        (folder / language).chmod(0o600)  # NLTK distrusts what others can write
        multilingual._spared.cache_clear()

    multilingual._spared.cache_clear()
    yield install
    multilingual._spared.cache_clear()


@pytest.mark.filterwarnings("ignore::rouge_lab.RougeWarning")
@pytest.mark.parametrize("compiled", [False, True])
def test_the_programs_vectors(shared, compiled):
    """Without NLTK's stop words, 36 of the 45 stemmed vectors can only be refused."""
    vectors = pd.DataFrame(read_records(shared / "golden/xlsum.jsonl"))
    matched = 0
    for (language, stem), rows in vectors.groupby(["language", "use_stemmer"]):
        try:
            scorer = rl.profiles.xlsum(language, stem)
        except rl.RougeError:
            assert stem
            continue
        scored = rows[["prediction", "reference"]].rouge.score(scorer=scorer, compiled=compiled)
        for metric in scorer.metrics:
            found = scored[[f"{metric}_precision", f"{metric}_recall", f"{metric}_f"]]
            np.testing.assert_array_equal(found, [scores[metric] for scores in rows.scores])
        matched += len(rows)
    assert matched in (177, 213)


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("english", "B52s cost $3.5m, or €4", "b|52|s|cost|3|5|m|or|€|4"),
        ("english", "night\u200bowl\ufffds\thunt a\u2581b", "nightowls|hunt|a|_|b"),
        ("french", "Cafe\u0301 ﬁn", "cafe\u0301|ﬁn"),
        ("korean", "올빼미는 山林에", "올빼미는|山|林|에"),
        ("korean", "山々の ￭", "山|々の|■"),
        ("hindi", "उल्लू जागता है।", "उल्लू|जागता|है"),
        ("chinese_traditional", "我们，喜欢。", "我们| |喜欢"),
        ("thai", "แมว, กินน้ำ", "แมว| |กินน้ำ"),
        ("japanese", "猫が、走る。", "猫|が|走る"),
        ("english-stem", "Owls were having very big days", "owl|were|having|very|big|day"),
    ],
)
def test_tokens(stop_words, name, text, tokens):
    scored = pd.DataFrame({"prediction": ["a"], "reference": "a"}).rouge.score(
        scorer=f"xlsum-{name}"
    )
    scorer = rl.Scorer.from_signature(scored["rouge_signature"][0])
    assert scorer.pipeline.tokenize(text) == tokens.split("|")


def test_the_data_sets_names_are_known():
    tokenizers = {name: repr(rl.profiles.xlsum(name).pipeline.tokenizer) for name in NAMES}
    segmented = [name for name, tokenizer in tokenizers.items() if "Segments" in tokenizer]
    assert segmented == ["chinese_simplified", "chinese_traditional", "japanese", "thai"]


@pytest.mark.parametrize(
    ("language", "stem", "message"),
    [
        ("burmese", False, "syllable rule for Burmese"),
        ("hi", True, "stemmer for Hindi"),
        ("bangla", True, "stemmer for Bengali"),
        ("turkish", True, "stemmer for Turkish"),
        ("french", True, "stemmer for French.*nltk.downloader stopwords"),
    ],
)
def test_what_cannot_be_matched_is_refused_by_name(stop_words, language, stem, message):
    with pytest.raises(rl.RougeError, match=message):
        rl.profiles.xlsum(language, stem)


def test_where_the_program_has_no_stemmer_it_warns():
    with pytest.warns(rl.RougeWarning, match="no stemmer for Yoruba"):
        assert rl.profiles.xlsum("yoruba", use_stemmer=True) == rl.profiles.xlsum("yoruba")


def test_the_name_needs_a_language():
    with pytest.raises(rl.RougeError, match="as in 'xlsum-french'"):
        rl.score(prediction="a", reference="a", scorer="xlsum")


def test_its_rouge_lsum_is_not_offered():
    with pytest.raises(rl.RougeError, match="does not offer 'rougeLsum'"):
        rl.score(prediction="a", reference="a", scorer="xlsum-english", metrics="rougeLsum")


def test_the_stop_words_reach_the_stems_and_the_signature(stop_words):
    stop_words("french", "avions\n")
    scorer = rl.profiles.xlsum("french", use_stemmer=True)
    assert scorer.pipeline.tokenize("avions camions") == ["avions", "camion"]
    assert rl.Scorer.from_signature(scorer.signature) == scorer
    stop_words("french", "camions\n")
    with pytest.raises(rl.RougeError, match="have changed"):
        rl.Scorer.from_signature(scorer.signature)


def test_an_arabic_stem_does_not_depend_on_the_words_before_it(stop_words):
    stop_words("arabic", "")
    running = nltk.SnowballStemmer("arabic")
    first, _, later = map(running.stem, ["كتبوا", "كتابها", "كتبوا"])
    assert first != later
    assert rl.profiles.xlsum("arabic", use_stemmer=True).pipeline.tokenize("كتبوا") == [later]
