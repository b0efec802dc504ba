"""The steps that take a spaCy model, with spaCy's own German and English ones."""

import os
import pickle
from pathlib import Path

import pytest
import spacy

import rouge_lab as rl
from rouge_lab.text import SpacyLemmas, SpacyModel
from tests.shared_data import ROOT

MODELS = Path(os.environ.get("ROUGE_LAB_SPACY_MODELS", ROOT / ".venv" / "spacy-models"))


@pytest.fixture(scope="module")
def load(require):
    def model(name, **options):
        # conda puts them at the top, or in site-packages if the environment has a Python.
        folder = next(MODELS.glob(f"**/{name}/{name}-*"), None)
        require(folder or spacy.util.is_package(name), f"needs {name}: run make spacy-models")
        return spacy.load(folder or name, **options)

    return model


@pytest.fixture(scope="module")
def english(load):
    return load("en_core_web_sm")


@pytest.fixture(scope="module")
def german(load):
    return load("de_core_news_sm")


def alone(nlp):
    return rl.Pipeline().add(SpacyLemmas(nlp))


def in_context(nlp):
    return rl.Pipeline(tokenizer=SpacyModel(nlp, lemmas=True))


@pytest.mark.parametrize("pipeline", [alone, in_context])
def test_inflected_words_get_their_lemmas(english, german, pipeline):
    assert pipeline(english).tokenize("The mice ran") == ["the", "mouse", "run"]
    assert pipeline(german).tokenize("Er sagte Häuser") == ["er", "sagen", "haus"]


@pytest.mark.parametrize("pipeline", [alone, in_context])
def test_a_word_without_a_lemma_stays_itself(german, pipeline):
    assert pipeline(german).tokenize("S. 5 a) b) x")[-3:] == ["a", "b", "x"]
    scores = rl.score(prediction="Plan A", reference="Plan B", pipeline=pipeline(german))
    assert scores["rouge1"].f == 0.5


@pytest.mark.parametrize("text", ["They won't", "They won’t"])
def test_a_refusal_is_no_victory(english, text):
    assert alone(english).tokenize(text) == ["they", "won", "t"]
    assert in_context(english).tokenize(text) == ["they", "will", "not"]


def test_in_context_a_victory_is_one(english):
    assert in_context(english).tokenize("They won the cup") == ["they", "win", "the", "cup"]


@pytest.mark.parametrize("how", ["disable", "exclude"])
@pytest.mark.parametrize("pipeline", [alone, in_context])
def test_the_signature_lists_the_components_of_a_model_that_lacks_some(
    load, english, pipeline, how
):
    whole = rl.Scorer(pipeline(english)).signature
    partial = rl.Scorer(pipeline(load("en_core_web_sm", **{how: ["parser"]}))).signature
    assert "en_core_web_sm-3.8.0" in whole
    assert "components" not in whole
    assert "components=('tok2vec','tagger','attribute_ruler','lemmatizer','ner')" in partial


def test_a_model_that_changes_under_its_step_is_refused(english):
    pipelines = alone(english), in_context(english)
    with english.select_pipes(disable=["parser"]):
        for pipeline in pipelines:
            with pytest.raises(rl.RougeError, match="Make the step again"):
                pipeline.tokenize("mice")


def test_a_step_pickles_and_its_signature_is_read_with_it(german):
    scorer = rl.Scorer(alone(german))
    step = scorer.pipeline.filters[0]
    assert rl.Scorer.from_signature(scorer.signature, steps=[step]) == scorer
    assert pickle.loads(pickle.dumps(step))("Häuser") == "Haus"
