import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from tests.benchmarks.underlining import agreement
from tests.shared_data import read_corpus


def test_published_billsum_figure(corpora):
    rows = read_corpus("billsum/outputs.jsonl").query("system == 'pegasus-billsum'")
    predictions = rows["prediction"].str.replace("<n>", " ")
    result = rl.benchmarks.billsum(predictions=predictions, references=rows["reference"])
    expected = {"rouge1": 53.0997, "rouge2": 35.9988, "rougeLsum": 45.9789}
    assert dict(result) == pytest.approx(expected, abs=0.001)


def test_published_debatesum_figure(corpora):
    cards = pd.read_csv(corpora / "debatesum/cards.csv")
    tokens = cards["Full-Document"].str.split()
    labels = [["underlined"] * len(card) for card in tokens]
    result = rl.benchmarks.debatesum(tokens=tokens, labels=labels, references=cards["Extract"])
    expected = {"rouge1": 62.5779, "rouge2": 50.7144, "rougeLsum": 54.9678}
    assert dict(result) == pytest.approx(expected, abs=0.001)
    texts = [*tokens, *cards["Extract"].str.split()]
    assert result.truncated == sum(len(" ".join(words)) > 665 for words in texts)
    assert f"cut {result.truncated:,} texts" in repr(result)


def test_derived_labels_agree_with_the_underlining(corpora):
    assert agreement()["tokens"] > 0.999


def test_splits_are_reported_apart_and_pooled():
    result = rl.benchmarks.billsum(
        predictions=["a", "a", "x"], references=["a", "a", "y"], split=["test", "test", "<ca>"]
    )
    assert result["rouge1"] == pytest.approx(200 / 3)
    assert result.table.set_index("split")["rouge1"].to_dict() == pytest.approx(
        {"test": 100, "<ca>": 0}
    )
    assert "other splits" in repr(result)
    assert "34.35" in repr(result)
    assert "&lt;ca&gt;" in result._repr_html_()


@pytest.mark.parametrize("scorer", ["rouge-score", rl.Scorer()])
def test_another_scorer(scorer):
    result = rl.benchmarks.billsum(predictions=["A"], references=["a"], scorer=scorer)
    assert result["rouge1"] == result["rougeLsum"] == 100


def test_forms_of_labels_and_extracts_score_alike():
    card = ["Aid", "rarely", "works", "abroad"]
    results = [
        dict(rl.benchmarks.debatesum(tokens=[card], labels=[labels], references=[extract]))
        for labels in (
            ["underlined", "not-underlined", "underlined", "underlined"],
            [True, False, True, True],
            np.array([1, 0, 1, 1]),
        )
        for extract in ("abroad\nAid  works", ["abroad", "Aid", "works"])
    ]
    assert results == [pytest.approx({"rouge1": 100, "rouge2": 50, "rougeLsum": 200 / 3})] * 6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"references": ["a"]}, "2 tokens and 2 labels and 1 references: position 1"),
        ({"labels": [[1], [1]]}, "2 tokens and 1 labels for the document at position 1"),
        ({"labels": [[1], [0, "underline"]]}, r"'underline' at labels\[1\]\[1\]. Did you mean"),
        ({"labels": [[2], [0, 1]]}, "Unknown label 2"),
        ({"tokens": [["a"], ["b", 7]]}, r"tokens\[1\] holds 7"),
        ({"references": "ab"}, "must be a list"),
        ({"tokens": [], "labels": [], "references": []}, "nothing to evaluate"),
    ],
)
def test_bad_input(changes, message):
    good = {"tokens": [["a"], ["b", "c"]], "labels": [[1], [0, 1]], "references": ["a", "c"]}
    with pytest.raises(rl.RougeError, match=message):
        rl.benchmarks.debatesum(**good | changes)


def test_series_in_another_order_are_refused():
    texts = pd.Series(["a", "b"])
    with pytest.raises(rl.RougeError, match="another order"):
        rl.benchmarks.billsum(predictions=texts, references=texts[::-1])


@given(st.lists(st.tuples(st.sampled_from(["ab", "b", "cd", "b,"]), st.booleans()), max_size=12))
def test_gold_labels_give_back_the_extract(marked):
    extract = [word for word, kept in marked if kept]
    tokens, labels = rl.benchmarks.gold_labels(card=[word for word, _ in marked], extract=extract)
    found = [token for token, label in zip(tokens, labels, strict=True) if label]
    assert len(found) == len(extract)
    assert all(part in token for part, token in zip(extract, found, strict=True))


def test_gold_labels_skip_words_that_the_card_lacks():
    assert rl.benchmarks.gold_labels(card="a b c", extract="a x c").labels == [True, False, True]


def test_what_the_limit_hides_is_shown_beside_the_protocols_number():
    card = [f"w{n:03}" for n in range(600)]
    gold = [n % 2 == 0 for n in range(600)]
    labels = [mark == (n < 300) for n, mark in enumerate(gold)]  # inverted after 750 characters
    with pytest.warns(rl.RougeWarning, match="reference"):
        result = rl.benchmarks.debatesum(
            tokens=[card, ["no", "extract"]], labels=[labels, [1, 1]], references=[card[::2], None]
        )
    assert result["rouge1"] == pytest.approx(100)
    beside = result.beside.set_index(["system", "untruncated"])
    assert beside.loc[("yours", False), "rouge1"] == result["rouge1"]
    assert beside.loc[("yours", True), ["rouge1", "token_f"]].tolist() == pytest.approx([50, 50])
    everything = beside.loc[("underline everything", True), ["rouge1", "token_f"]]
    assert everything.tolist() == pytest.approx([200 / 3] * 2)
    for shown in (repr(result), result._repr_html_()):
        assert all(words in shown for words in ("100.00", "50.00", "underline everything", "66.67"))
