from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import rouge_lab as rl

SOURCE = "One two three. Four five! Six seven eight nine. Ten."


def make(method, source=SOURCE, target="x", **options):
    frame = pd.DataFrame({"source": [source], "reference": [target]})
    return frame.rouge.baseline(method, **options).item()


def test_lead_to_a_budget():
    assert make("lead") == "One two three.\nFour five!\nSix seven eight nine."
    assert make("lead", sentences=1) == "One two three."
    assert make("lead", words=4) == "One two three.\nFour"
    assert make("lead", words=99) == make("source") == make("lead", sentences=99)


def test_a_hard_wrap_is_no_sentence_end_but_a_short_line_is():
    wrapped = (
        "The keeper of the lighthouse shall trim the wick and\nclean the lens. He may then sleep."
    )
    assert make("lead", wrapped, sentences=1).endswith("wick and clean the lens.")
    assert make("lead", "no stop\nsecond line", sentences=1) == "no stop"


def test_random_is_seeded_ordered_and_independent_of_other_rows():
    frame = pd.DataFrame(
        {"source": [SOURCE, "Other. Text. Here.", None, SOURCE]}, index=[3, 3, 1, 0]
    )
    extracts = frame.rouge.baseline("random", sentences=2, seed=1)
    assert extracts.index.equals(frame.index)
    assert extracts.iloc[0] == extracts.iloc[3] == make("random", sentences=2, seed=1)
    assert extracts.iloc[2] is None
    drawn = {make("random", sentences=2, seed=seed) for seed in range(60)}
    assert drawn == set(map("\n".join, combinations(make("source").split("\n"), 2)))
    assert (
        len(make("random", words=5).split())
        == len(make("random", unit="word", words=5).split())
        == 5
    )


def greedy(units, value, most):
    chosen, best = [], 0
    while len(chosen) < most:
        options = [sorted([*chosen, n]) for n in range(len(units)) if n not in chosen]
        winner = max(options, key=value, default=chosen)
        if value(winner) <= best:
            break
        chosen, best = winner, value(winner)
    return chosen


phrase = st.lists(st.sampled_from("abcd-"), min_size=1, max_size=5).map(" ".join)
SCORES = ["rouge1_f", "rouge2_f", "rouge1_recall", "rouge2_precision"]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("unit", ["sentence", "word"])
@given(
    sentences=st.lists(phrase, min_size=1, max_size=5),
    reference=st.lists(phrase, min_size=1, max_size=2).map(" ".join),
    score=st.lists(st.sampled_from(SCORES), min_size=1, max_size=2),
    most=st.sampled_from([2, 99]),
)
def test_oracle_equals_greedy_search_and_never_beats_exhaustive(
    sentences, reference, score, most, unit, compiled
):
    units, joiner = (
        (sentences, "\n") if unit == "sentence" else (" ".join(sentences).split()[:7], " ")
    )
    scorer = RougeScorer(["rouge1", "rouge2"])

    def value(numbers):
        result = scorer.score(reference, joiner.join(units[n] for n in numbers))
        parts = (name.split("_") for name in score)
        return sum(result[m][["precision", "recall", "f"].index(measure)] for m, measure in parts)

    budget = {f"{unit}s": most}
    found = make(
        "oracle", joiner.join(units), reference, unit=unit, score=score, compiled=compiled, **budget
    )
    chosen = greedy(units, value, most)
    assert found == joiner.join(units[n] for n in chosen)
    sizes = range(min(most, len(units)) + 1)
    assert value(chosen) <= max(value(c) for k in sizes for c in combinations(range(len(units)), k))


@pytest.mark.parametrize("compiled", [False, True])
def test_oracle_options(compiled):
    source = "Cats slept. A dog barks loudly today. Birds sang."
    assert make("oracle", source, "cat", compiled=compiled) == ""
    assert make("oracle", source, "cat", stem=True, compiled=compiled) == "Cats slept."
    assert make("oracle", source, ["dog", "birds sang"], compiled=compiled) == "Birds sang."
    assert make("oracle", source, "a dog barks, cats", words=3, compiled=compiled) == "Cats slept."
    assert make("oracle", "", "cat", compiled=compiled) == ""
    assert make("oracle", source, None, compiled=compiled) == ""


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("leed", {}, "Did you mean 'lead'"),
        ("lead", {"seed": 1}, "option of the lead baseline 'seed'"),
        ("source", {"stem": True}, "'stem'"),
        ("lead", {"sentences": 0}, "at least 1"),
        ("lead", {"sentences": 1, "words": 5}, "only one"),
        ("random", {"unit": "word"}, "words="),
        ("oracle", {"score": "rougeL_f"}, "rouge1_f"),
        ("lead", {"source": 7}, "Column 'source', row 0"),
    ],
)
def test_bad_options(method, options, message):
    with pytest.raises(rl.RougeError, match=message):
        make(method, **options)
