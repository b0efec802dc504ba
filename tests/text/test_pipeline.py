import dataclasses
import pickle
from html.parser import HTMLParser

import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab import text as steps
from rouge_lab.text.steps.rebuild import rebuild_steps

KINDS = (steps.Normalizer, steps.Splitter, steps.Tokenizer, steps.Filter)
EXAMPLES = [
    steps.ArabicLetters(),
    steps.AsciiWords(unicode_case=False),
    steps.CaseFold("Turkish"),
    steps.Characters(),
    steps.Cistem(),
    steps.CompoundEllipsis(),
    steps.CleanUp(),
    steps.DropDebris(),
    steps.DropInvisible(),
    steps.DropInvisible(keep_joiner=True),
    steps.DropJoiner(),
    steps.IcuWords("th"),
    steps.Legislative(),
    steps.Lemmas("en"),
    steps.Lines(),
    steps.Numbers("de"),
    steps.Numbers("ja", segment=True),
    steps.Porter(),
    steps.Punctuation(),
    steps.Regex(r"[\w']+|\|"),
    steps.Segmenter("ja"),
    steps.SentenceMarkers(),
    steps.SentenceMarkers(["|", "¶"]),
    steps.Snowball("dutch_porter"),
    steps.SpacySentences("en"),
    steps.SpacyWords("en"),
    steps.Spelling("en"),
    steps.SplitCompounds(lexicon=["cats", "dogs"]),
    steps.StopWords("en", add={"it's", "größe"}, keep=["the"], keep_numbers=False),
    steps.StopWords(None, add=["cats"]),
    steps.StripAccents(),
    steps.StripHtml(),
    steps.StripMarkdown(),
    steps.StripVowelMarks(),
    steps.TransliterateUmlauts(),
    steps.UnicodeForm("NFD"),
    steps.UnifyLetters("Persian"),
    steps.Unwrap(join_hyphens=True),
    steps.Whitespace(),
    steps.Words(),
]


def test_the_examples_cover_every_step_without_a_model():
    exported = (getattr(steps, name) for name in steps.__all__)
    classes = {c for c in exported if isinstance(c, type) and issubclass(c, KINDS)} - set(KINDS)
    assert classes - set(map(type, EXAMPLES)) == {steps.SpacyModel, steps.SpacyLemmas}


@pytest.mark.parametrize("step", EXAMPLES, ids=lambda step: step.describe())
def test_a_step_is_a_value_that_pickles_and_is_rebuilt_from_its_description(step):
    output = step("Cats")
    kind = next(kind for kind in KINDS if isinstance(step, kind))
    copies = [pickle.loads(pickle.dumps(step)), *rebuild_steps(step.describe(), kind)]
    for copy in [*copies, dataclasses.replace(step), eval(repr(step), vars(steps).copy())]:
        assert (copy, hash(copy), copy("Cats")) == (step, hash(step), output)
    assert "|" not in step.describe()


def test_a_pipeline_pickles_with_its_recipe():
    pipeline = rl.Pipeline.for_language("tr", stem=True, stopwords=True)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy, copy.recipe) == (pipeline, ("tr", ("stem", "stopwords")))


def test_a_changed_copy_keeps_its_language_but_not_its_shortcuts():
    german = rl.Pipeline.for_language("de", stem=True)
    changed = german.replace(splitter=steps.Lines())
    assert changed.steps == dataclasses.replace(german, splitter=steps.Lines()).steps
    assert (changed.filters, changed.splitter) == (german.filters, steps.Lines())
    assert (changed.recipe, german.splitter) == (("de", ("edited",)), steps.Punctuation())


def test_an_added_step_goes_as_late_as_it_may():
    pipeline = rl.Pipeline()
    for step in [steps.Snowball("en"), steps.StopWords("en"), steps.Lemmas("en"), steps.Unwrap()]:
        pipeline = pipeline.add(step)
    names = [type(step).__name__ for step in pipeline.filters]
    assert names == ["Lemmas", "CaseFold", "StopWords", "Snowball"]
    assert pipeline.normalizers[-1] == steps.Unwrap()


@pytest.mark.parametrize(
    ("slot", "first", "second"),
    [
        ("filters", steps.Lemmas("en"), steps.CaseFold()),
        ("filters", steps.CaseFold(), steps.Snowball("en")),
        ("filters", steps.StopWords("en"), steps.Porter()),
        ("filters", steps.StopWords("fr"), steps.StripAccents()),
        ("filters", steps.SplitCompounds(), steps.Cistem()),
        ("filters", steps.TransliterateUmlauts(), steps.StripAccents()),
        ("normalizers", steps.Unwrap(), steps.SentenceMarkers()),
        ("normalizers", steps.SentenceMarkers(), steps.StripHtml()),
        ("normalizers", steps.StripMarkdown(), steps.Unwrap()),
    ],
)
def test_an_order_that_defeats_a_step_is_refused(slot, first, second):
    assert getattr(rl.Pipeline(**{slot: [first, second]}), slot) == (first, second)
    message = f"Put {type(first).__name__}.* before {type(second).__name__}"
    with pytest.raises(rl.RougeError, match=message):
        rl.Pipeline(**{slot: [second, first]})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: rl.Pipeline(filters=steps.CaseFold()), "as a list"),
        (lambda: rl.Pipeline(filters=[steps.CaseFold]), r"Add \(\)"),
        (lambda: rl.Pipeline(tokenizer=steps.Lines()), "is a splitter"),
        (lambda: rl.Pipeline().replace(tokeniser=str.split), "Did you mean 'tokenizer'"),
        (lambda: rl.Pipeline().add(steps.Words()), "Name its slot"),
        (lambda: rl.Pipeline().tokenize(None), "as a string"),
        (lambda: rl.Pipeline().trace(["a"]), "as a string"),
    ],
)
def test_mistakes_name_their_fix(mistake, message):
    with pytest.raises(rl.RougeError, match=message):
        mistake()


def test_a_trace_has_a_row_for_each_step_and_ends_in_the_scored_tokens():
    pipeline = rl.Pipeline.for_language("en", stem=True, stopwords=True)
    text = "The ﬁve cats. Running!"
    table = pd.DataFrame(pipeline.trace(text).rows)
    assert list(table["step"]) == ["input", *(step.describe() for step in pipeline.steps)]
    assert table["output"][5] == ("The five cats.", "Running!")
    assert list(table["output"].iloc[-1]) == pipeline.tokenize(text) == ["five", "cat", "run"]


def test_text_stays_text_in_a_notebook():
    class Page(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.add(tag)

        def handle_data(self, data):
            shown.append(data)

    tags, shown = set(), []
    text = "<img src=x> &amp;"
    pipeline = rl.Pipeline(normalizers=[], tokenizer=steps.Regex(r"<img>|\S+"))
    Page().feed(pipeline.trace(text)._repr_html_())
    assert "img" not in tags
    assert {text, "<img", "&amp;"} <= set(shown)


def test_an_empty_text_can_be_traced():
    trace = rl.Pipeline().trace("")
    assert repr(trace).endswith("CaseFold()")
    assert "0&nbsp;tokens" in trace._repr_html_()
