"""The steps behind the options spelling, numbers and segment. The texts are model-written."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from rouge_lab.text import Numbers, Segmenter, Spelling, Words


def tokens(text, language, **options):
    return rl.Pipeline.for_language(language, **options).tokenize(text)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("ar", "قتل شخصًا عام ٢٠٢٤ إلى المدرسة", "قتل شخصاً عام 2024 الي المدرسه"),
        ("fa", "سال ۱۴۰۲ تأیید پائیز خانهٔ", "سال 1402 تایید پاییز خانه"),
        ("fa", "می خوانم کتاب ها", "می\u200cخوانم کتاب\u200cها"),
        ("he", "שָׁלוֹם", "שלום"),
        ("hi", "ज़रूर हूँ २०", "जरूर हूं 20"),
        ("th", "ปี ๒๕๖๗", "ปี 2567"),
        ("vi", "hoà bình, sức khoẻ, thuỷ, lý", "hòa bình, sức khỏe, thủy, lí"),
        ("ru", "Ещё ёлка за\u0301мок", "еще елка замок"),
        ("sr", "Љубав и кућа", "Ljubav i kuća"),
        ("fr", "ŒUVRE du cœur, coût", "oeuvre du coeur, cout"),
        ("es", "Sólo éste", "solo este"),
        ("tr", "kâğıt MİLLÎ", "kağıt milli"),
        ("yo", "ìjọba àpapọ̀", "ijọba apapọ"),
        ("de", "Bürger:innen Lehrer*in Ärzt_innen", "BürgerInnen Lehrer(in) Aerzt/-innen"),
        ("de", "Müller in Zürich", "MUELLER in Zuerich"),
        ("en", "Labour centres apologised, café", "labor centers apologized, cafe"),
        ("en", "travelled defence programme analyse", "traveled defense program analyze"),
    ],
)
def test_two_spellings_of_a_word_match_whatever_steps_follow(language, one, other):
    assert tokens(one, language) != tokens(other, language)
    every_step = dict.fromkeys(["stem", "lemmatize", "stopwords", "compounds"], True)
    for options in ({}, every_step):
        options = {"spelling": True, "skip_missing": True, **options}
        assert tokens(one, language, **options) == tokens(other, language, **options)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "four hours advise surprise otherwise noise acre filled will promise crises"),
        ("de", "aktuell Manuel Feuer Quelle zuerst Israel Statue Grund: in der"),
        ("fr", "dû sûr mûr côte pêche"),
        ("es", "esté sí él"),
        ("ru", "мой"),
        ("hi", "बड़ा"),
        ("vi", "hoàn tay má mà"),
        ("yo", "ọkọ oko"),
    ],
)
def test_other_words_keep_their_spelling(language, text):
    assert tokens(text, language, spelling=True) == tokens(text, language)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "$5.1 million, 1,000 or 1,000.50 or .5", "5.1 million 1000 or 1000.50 or 0.5"),
        ("en", "-3% (−3) -$5 or $-4 x=-2 +3", "-3 -3 -5 or -4 x -2 3"),
        ("en", "2019-20, 5%-6%, $5-$6, COVID-19 - 3 up--3", "2019 20 5 6 5 6 COVID 19 3 up 3"),
        ("en", "1,2,3 in 2019,2020 or 12 500", "1 2 3 in 2019 2020 or 12 500"),
        ("en", "1,00,000 v1.2.3 3.5mm CO2 1990s end.5", "100000 v1.2.3 3.5mm CO2 1990s end 5"),
        ("en", "U.S. and U.S.A, J. K. or A.Smith", "US and USA J K or A Smith"),
        ("de", "1.000 1.000,50 3,5 0.500 3.5 -3,5", "1000 1000.50 3.5 0.500 3.5 -3.5"),
        ("de", "1'000, 12.03.2024, 5€-6€", "1000 12.03.2024 5 6"),
        ("fr", "1\u202f000 000,5 et 2019 500", "1000000.5 et 2019 500"),
        ("hi", "को5 २,५००", "को 5 2500"),
        ("ar", "٣٫٥ و ١٬٠٠٠", "3.5 و 1000"),
        ("zh", "降-3.5%，2019年-2020年1,000人", "降 -3.5 2019 年 2020 年 1000 人"),
    ],
)
def test_a_number_is_one_token(language, text, expected):
    assert Numbers(language)(text) == expected.split()


@given(st.text("abéЖ下को\u0301 ,-'$%\n"))
def test_text_without_numbers_or_full_stops_gives_the_usual_words(text):
    assert Numbers()(text) == Words()(text)


def test_later_steps_leave_a_number_alone():
    for language in ("en", "de", "fr"):
        steps = dict.fromkeys(["stem", "lemmatize", "stopwords", "compounds"], True)
        left = tokens("-3 -2.5 3", language, numbers=True, skip_missing=True, **steps)
        assert left == ["-3", "-2.5", "3"]


SEGMENTED = {
    "zh": ("也门的café在2024年", "也门 的 café 在 2024 年"),
    "ja": ("東京と京都でコーヒー3杯", "東京 と 京都 で コーヒー 3 杯"),
    "ko": ("정부가 예산을, LG가", "정부 가 예산 을 lg 가"),
    "th": ("รัฐบาลกำหนดน้ำ", "รัฐบาล กำหนด น้ำ"),
}


@pytest.mark.parametrize("language", SEGMENTED)
def test_a_segmenter_finds_words_and_reads_other_scripts_as_usual(language):
    text, expected = SEGMENTED[language]
    assert tokens(text, language, segment=True) == expected.split()
    odd = "It's 3.5 \ud83d \0 été"
    assert Segmenter(language)(odd) == Words()(odd)
    with ThreadPoolExecutor(3) as pool:
        assert len(set(map(tuple, pool.map(Segmenter(language), [text] * 9)))) == 1


def test_numbers_and_segments_and_stop_words_work_together():
    options = {"segment": True, "numbers": True, "stopwords": True}
    assert tokens("我们的经济增长-3.5%", "zh", **options) == ["经济", "增长", "-3.5"]
    assert (
        tokens("정부가 예산을 1,000억 늘렸다", "ko", **options) == "정부 예산 1000 억 늘리".split()
    )


@pytest.mark.parametrize(
    ("language", "options", "text"),
    [
        ("de", {"spelling": True, "numbers": True}, "Bürger:innen zahlen 1 000,5 €. Oder -3?"),
        ("de", {"compounds": True}, "Bundes- und Landesrecht. Schul-, Sportamt"),
        ("ko", {"segment": True, "numbers": True}, "정부가 1,000명을 늘렸다. 예산은 줄었다."),
        ("th", {"segment": True, "spelling": True}, "รัฐบาลกำหนด ๒๐ วัน\nน้ำท่วม"),
    ],
)
def test_both_paths_and_the_signature_give_the_same_scores(language, options, text):
    frame = pd.DataFrame({"prediction": [text, text[5:]], "reference": text[:-4]})
    options = {"language": language, "metrics": ["rouge2", "rougeLsum"], **options}
    plain = frame.rouge.score(compiled=False, **options)
    pd.testing.assert_frame_equal(plain, frame.rouge.score(compiled=True, **options))
    scorer = pickle.loads(pickle.dumps(rl.Scorer.from_signature(plain["rouge_signature"][0])))
    again = frame.rouge.score(scorer=scorer, metrics=options["metrics"])
    pd.testing.assert_frame_equal(plain, again)


@pytest.mark.parametrize(("step", "what"), [(Spelling, "spellings"), (Segmenter, "segmenter")])
def test_a_language_without_the_step_is_refused(step, what):
    with pytest.raises(rl.RougeError, match=rf"{what} for Swahili.*Available for"):
        step("sw")


def test_a_missing_extra_is_named_and_thai_writes_nothing(tmp_path):
    code = """if True:
        import sys, rouge_lab as rl
        sys.modules.update(jieba=None, fugashi=None, kiwipiepy=None)
        for language in ("zh", "ja", "ko"):
            try:
                rl.text.Segmenter(language)
            except rl.RougeError as error:
                assert f'pip install ".[{language}]"' in str(error)
                print(language)
        print(len(rl.text.Segmenter("th")("รัฐบาลกำหนด")))"""
    environment = {**os.environ, "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == ["zh", "ja", "ko", "2"]
    assert not list(tmp_path.iterdir())
