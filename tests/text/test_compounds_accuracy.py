"""The splitter's error rates, on words that it was not developed on."""

from statistics import mean

from tests.benchmarks.compounds import everyday_outcomes, list_outcomes, running_text_outcomes


def test_the_held_out_half_of_the_word_lists(corpora):
    outcomes = list_outcomes(held_out=True)
    assert mean(outcomes["head boundary found"]) >= 0.95
    assert mean(outcomes["non-compounds split"]) <= 0.03


def test_loanwords_names_and_inflected_words():
    assert mean(everyday_outcomes()["all split"]) < 0.05


def test_running_text(corpora):
    outcomes = running_text_outcomes()
    assert mean(outcomes["other words of 8 letters or more split"]) < 0.05
    assert mean(outcomes["compounds split"]) > 0.85
