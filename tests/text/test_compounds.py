import pickle
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from rouge_lab.text import CaseFold, Pipeline, SplitCompounds, Whitespace

split = SplitCompounds()
AROUND_HYPHENS = [*"--- ,/.\n\u2010\u2011\uff0d\xa0\xad", "&#45;", "<br>", "Bundes", "und"]

COMPOUNDS = {
    "Steuerreform": "Steuer Reform",
    # linking elements
    "Arbeitsmarkt": "Arbeit Markt",
    "Arbeitsamt": "Arbeit Amt",
    "Arbeitgeber": "Arbeit Geber",
    "Kindergarten": "Kind Garten",
    "Sonnenblume": "Sonne Blume",
    "Hundehütte": "Hund Hütte",
    "Jahresende": "Jahr Ende",
    "Schmerzensgeld": "Schmerz Geld",
    "Lehrerinnenzimmer": "Lehrerin Zimmer",
    "Aufgabenbereich": "Aufgabe Bereich",
    "Schadenersatz": "Schaden Ersatz",
    "Schadensersatz": "Schaden Ersatz",
    "Buchenholz": "Buche Holz",
    # dropped endings and changed stems
    "Schulhof": "Schule Hof",
    "Kirchturm": "Kirche Turm",
    "Geschichtsbuch": "Geschichte Buch",
    "Bücherregal": "Buch Regal",
    "Hühnerei": "Huhn Ei",
    "Firmenwagen": "Firma Wagen",
    "Datenschutz": "Daten Schutz",
    # modifiers that are no nouns, and nouns that look like verb stems
    "Waschmaschine": "Waschen Maschine",
    "Rotwein": "Rot Wein",
    "Elektromotor": "Elektro Motor",
    "Messgerät": "Messen Gerät",
    "Schutzimpfung": "Schutz Impfung",
    "Reiskuchen": "Reis Kuchen",
    # inflected heads
    "Schulhöfen": "Schule Höfen",
    "Kindergärten": "Kind Gärten",
    "Bundeskanzlerinnen": "Bund Kanzlerinnen",
    "Polizeibeamten": "Polizei Beamten",
    # heads that resemble a suffix, or that the dictionary files under another word
    "Edelstein": "edel Stein",
    "Hundeleine": "Hund Leine",
    "Milchreis": "Milch Reis",
    "Abendstern": "Abend Stern",
    "Kuchengabel": "Kuchen Gabel",
    "Luftpumpe": "Luft Pumpe",
    "Abendessen": "Abend Essen",
    # more than two parts, and words that are in no dictionary
    "Hauptbahnhof": "Haupt Bahn Hof",
    "Gartenzwergmützen": "Garten Zwerg Mützen",
    "Brexitverhandlungen": "Brexit Verhandlungen",
    "Donaudampfschifffahrtskapitän": "Donau Dampf Schiff Fahrt Kapitän",
    "Sonntagszeitung": "Sonntag Zeitung",
    # ß
    "Straßenbahn": "Straße Bahn",
    "Hauptstraße": "Haupt Straße",
    "Bußgeld": "Buße Geld",
    "Reißverschluss": "Reißen Verschluss",
    "Busfahrer": "Bus Fahrer",
    "Flussufer": "Fluss Ufer",
    "umweltfreundliche": "umwelt freundliche",
}


@pytest.mark.parametrize(("word", "parts"), COMPOUNDS.items())
def test_a_compound_splits_into_free_standing_words(word, parts):
    assert split(word) == parts.split()


@pytest.mark.parametrize("stem", [False, True])
def test_a_compound_matches_its_parts_in_any_case_and_unicode_form(stem):
    pipeline = Pipeline.for_language("de", compounds=True, stem=stem)
    expected = Pipeline.for_language("de", stem=stem).tokenize(" ".join(COMPOUNDS.values()))
    text = " ".join(COMPOUNDS)
    for variant in (text, text.lower(), text.upper(), text.title(), text.casefold()):
        assert pipeline.tokenize(variant) == expected
    assert pipeline.tokenize(unicodedata.normalize("NFD", text)) == expected


def test_parts_are_written_as_the_token_is():
    assert split("straßenbahn") == ["straße", "bahn"]
    assert split("STRASSENBAHN") == ["STRASSE", "BAHN"]
    assert split("Strassenbahn") == ["Strasse", "Bahn"]
    assert split(unicodedata.normalize("NFD", "Bücherregal")) == ["Buch", "Regal"]


@pytest.mark.parametrize(
    "words",
    [
        "Manager Kartoffel Transport Minister Katastrophe Teenager Schokolade Standard",
        "Wolfgang Hoffmann Steinmeier Salzburg Darmstadt Heidelberger Griechenland Südkorea",
        "Freundschaft Bäckerei Verbraucher Abteilung Arbeitslosigkeit Gründung Vorsitzende",
        "Beschimpfung Allgemeinheit Vollstreckung Notwendigkeit Sentimentalität Nachbehandlung",
        "teilnehmen stattgefunden frühstücken beinhalten spielende",
        "tatsächlich schrittweise erfolgreich populistischen bereits Dienstag Staats",
    ],
    ids=[
        "loanwords",
        "names",
        "derived nouns",
        "derived nouns that end in a noun",
        "verbs",
        "other words",
    ],
)
def test_other_words_stay_as_they_are(words):
    assert split.many(words.split()) == words.split()


@pytest.mark.parametrize("head", ["Bahnhof", "Krankenhäuser", "Lebensmittel", "Fußballspieler"])
@pytest.mark.parametrize(("start", "lemma"), [("Stadt", "Stadt"), ("Lieblings", "Lieblings")])
def test_a_head_splits_as_it_does_alone(start, lemma, head):
    assert split(start + head.lower()) == [lemma, *split(head)]


@pytest.mark.parametrize("tokenizer", [Pipeline().tokenizer, Whitespace()])
def test_a_modifier_before_a_hyphen_loses_its_link(tokenizer):
    pipeline = Pipeline(tokenizer=tokenizer, filters=[split, CaseFold()])
    assert pipeline.tokenize("Arbeits- und Sozialrecht") == ["arbeit", "und", "sozial", "recht"]


def test_a_modifier_without_its_head_comes_out_as_it_does_with_it():
    tokenize = Pipeline.for_language("de", compounds=True).tokenize
    for start in ("Bundes", "Schul", "Kinder", "Straf", "Hochschul", "Miet", "Buß"):
        assert tokenize(f"{start}- und Baurecht")[:-3] == tokenize(f"{start}recht")[:-1]
    assert tokenize("Miet-, Erb-/Baurecht") == ["miete", "erbe", "bau", "recht"]
    assert tokenize("des Bundes - Ein- und Ausfuhr") == "des bundes ein und ausfuhr".split()


@given(st.lists(st.sampled_from(AROUND_HYPHENS), max_size=8).map("".join), st.booleans())
def test_the_compiled_path_finds_every_hanging_hyphen(text, sentences):
    frame = pd.DataFrame(
        {"prediction": [f"Schul{text}", "und Schul"], "reference": ["Schule Bund und", "Schule"]}
    )
    options = {"language": "de", "compounds": True, "metrics": "rougeLsum" if sentences else None}
    plain, compiled = (frame.rouge.score(compiled=way, **options) for way in (False, True))
    pd.testing.assert_frame_equal(plain, compiled)


@pytest.mark.parametrize("compounds", [False, True])
def test_swiss_spelling_gets_the_same_lemmas(compounds):
    tokenize = Pipeline.for_language("de", lemmatize=True, compounds=compounds).tokenize
    text = "Maßnahmen Straßen große Füße Verstoß begrüßt Ausmaße Bußgelder Fußballspielern"
    assert tokenize(text.replace("ß", "ss")) == tokenize(text)
    assert tokenize("Massen Busse Flüsse") == ["masse", "bus", "fluss"]


def test_hyphens():
    assert split("EU-Umweltminister") == ["EU", "Umwelt", "Minister"]
    assert split("Schul-") == "Schule"
    assert split("Sachsen\u2011Anhalt") == ["Sachsen", "Anhalt"]
    assert split.many(["-", "-5", "1990-1995", ""]) == ["-", "-5", "1990-1995", ""]


def test_keep_compound_puts_the_word_before_its_parts():
    step = SplitCompounds(keep_compound=True)
    assert step.many(["Schulhof", "Schule"]) == [["Schulhof", "Schule", "Hof"], "Schule"]


def test_keep_whole_holds_for_every_form_and_place():
    step = SplitCompounds(keep_whole=["bahnhof", "Hochschule", "E-Mail"])
    words = ["BAHNHOF", "Bahnhöfen", "E-Mails"]
    assert step.many(words) == words
    assert step("Stadtbahnhof") == ["Stadt", "Bahnhof"]
    assert step("Bahnhofsuhr") == ["Bahnhof", "Uhr"]
    assert step("Hochschullehrer") == ["Hochschule", "Lehrer"]
    assert step("Schulhof") == ["Schule", "Hof"]


def test_extra_words_become_modifiers_and_heads():
    words = ["Blorbhaus", "Gartenblorbs", "Zwulchtür"]
    assert split.many(words) == words
    step = SplitCompounds(extra_words=["Blorb", "Zwulche"])
    assert step.many(words) == [["Blorb", "Haus"], ["Garten", "Blorbs"], ["Zwulche", "Tür"]]


def test_a_lexicon_of_ones_own_is_the_only_source_of_parts():
    step = SplitCompounds("dutch", lexicon=["boek", "kast", "deur", "verkoper"], linking=["en"])
    assert step("boekenkastdeur") == ["boek", "kast", "deur"]
    words = ["boekskast", "bloemenverkoper", "lieblingskast", "Schulhof"]
    assert step.many(words) == words
    assert (step.language, step.engines(), split.engines()) == ("nl", (), ("simplemma",))


def test_only_the_given_linking_elements_are_dropped():
    step = SplitCompounds(linking=["s"])
    assert step.many(["Arbeitsmarkt", "Hundehütte"]) == [["Arbeit", "Markt"], "Hundehütte"]


def test_settings_survive_the_signature_and_pickling():
    step = SplitCompounds(
        "de-AT", keep_compound=True, keep_whole=["Fußball"], extra_words={"Blorb"}
    )
    scorer = rl.Scorer(pipeline=Pipeline(filters=[step, CaseFold()]))
    assert "keep_whole={'fussball'}" in scorer.signature
    assert rl.Scorer.from_signature(scorer.signature) == scorer
    assert pickle.loads(pickle.dumps(step)) == step != split
    own = SplitCompounds("sv", lexicon=["hus", "dörr"], linking=[])
    scorer = rl.Scorer(pipeline=Pipeline(filters=[own]))
    assert rl.Scorer.from_signature(scorer.signature) == scorer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "nl"}, "Available for: de"),
        ({"language": "nl", "lexicon": ["huis"]}, "lexicon= and linking="),
        ({"language": "xx"}, "Unknown language"),
        ({"keep_whole": "Bahnhof"}, "keep_whole as a list"),
        ({"keep_whole": None}, "keep_whole as a list"),
        ({"extra_words": ["Haus", 3]}, "extra_words holds 3"),
        ({"extra_words": ["zwei Wörter"]}, "one word"),
        ({"lexicon": []}, "lexicon is empty"),
        ({"keep_compound": ["Bahnhof"]}, "True or False"),
    ],
)
def test_bad_settings_name_the_fix(options, message):
    with pytest.raises(rl.RougeError, match=message):
        SplitCompounds(**options)


def test_tokens_longer_than_any_word_are_left_alone():
    assert split("haus" * 25_000) == "haus" * 25_000
    assert split("garten" * 16) == ["garten"] * 16


PIECES = "haus tür arbeit s en schul straße bücher ung ver ei er hof bahn ig x 7 - ßä"


@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=8).map("".join))
def test_case_never_changes_a_split(word):
    pipeline = Pipeline(tokenizer=Whitespace(), filters=[split, CaseFold()])
    tokens = pipeline.tokenize(word)
    assert tokens
    assert pipeline.tokenize(word.upper()) == pipeline.tokenize(word.title()) == tokens


@given(st.lists(st.text(min_size=1) | st.sampled_from(list(COMPOUNDS))))
def test_a_batch_gives_what_single_calls_give(tokens):
    assert split.many(tokens) == [split(token) for token in tokens]


def test_threads_agree():
    step = SplitCompounds(extra_words=["Fadenzahl"])
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(step.many, [list(COMPOUNDS)] * 8))
    assert results == [[parts.split() for parts in COMPOUNDS.values()]] * 8


def test_building_a_pipeline_loads_no_lexicon():
    code = (
        "import sys, rouge_lab as rl; rl.text.SplitCompounds(); print('simplemma' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
