"""Code written for rouge-score must give the same with only the import changed."""

import pickle
from itertools import product
from types import SimpleNamespace

import nltk
import numpy as np
import pytest
from rouge_score import rouge_scorer as their_scorer
from rouge_score import scoring as their_scoring
from rouge_score import tokenize as their_tokenize

import rouge_lab as rl
from rouge_lab.compat import compute, rouge_scorer, scoring, tokenize

TYPES = ["rougeLsum", "rouge1", "rouge2", "rougeL"]
SAMPLE = rl.datasets.load("sample").query("language == 'en'").iloc[::7]
PAIRS = [*zip(SAMPLE.reference, SAMPLE.prediction, strict=True), ("a b\nc", "c\na b"), ("a", "")]


class Spaces:
    def tokenize(self, text):
        return text.split(" ") if text else []


class Lengths:
    def tokenize(self, text):
        return [len(word) for word in text.split()]


class Framed:
    """Finds tokens even in an empty text, as a subword tokenizer with special tokens does."""

    def tokenize(self, text):
        return ["<s>", *text.split(" ")]


def flat(scores):
    return {(metric, name): v for metric, s in scores.items() for name, v in s._asdict().items()}


@pytest.mark.parametrize(
    "options", [{}, {"use_stemmer": True}, {"tokenizer": Spaces()}, {"tokenizer": Lengths()}]
)
def test_scores_equal_rouge_score(options):
    ours = pickle.loads(pickle.dumps(rouge_scorer.RougeScorer(TYPES, **options)))
    theirs = their_scorer.RougeScorer(TYPES, **options)
    for target, prediction in PAIRS:
        assert list(ours.score(target, prediction)) == TYPES
        assert flat(ours.score(target, prediction)) == pytest.approx(
            flat(theirs.score(target, prediction))
        )
        several = [target, "", prediction[:40]], prediction
        assert flat(ours.score_multi(*several)) == pytest.approx(flat(theirs.score_multi(*several)))


def test_bytes():
    assert rouge_scorer.RougeScorer(["rouge1"]).score(b"a b", b"a")["rouge1"].recall == 0.5


def test_split_summaries_uses_punkt_where_it_is_installed(monkeypatch):
    monkeypatch.setattr(
        "nltk.tokenize._get_punkt_tokenizer", lambda language: nltk.PunktSentenceTokenizer()
    )
    ours = rouge_scorer.RougeScorer(TYPES, split_summaries=True)
    theirs = their_scorer.RougeScorer(TYPES, split_summaries=True)
    for pair in PAIRS:
        assert flat(ours.score(*pair)) == pytest.approx(flat(theirs.score(*pair)))


def test_split_summaries_without_punkt_says_so(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    with pytest.warns(rl.RougeWarning, match="Punkt"):
        scorer = rouge_scorer.RougeScorer(["rougeLsum"], split_summaries=True)
    assert scorer.score("Dogs bark. Cats nap.", "Cats nap. Dogs bark.")["rougeLsum"].fmeasure == 1


def test_aggregator_gives_the_same_numbers_from_the_same_seed():
    results = []
    for module, aggregator in (rouge_scorer, scoring), (their_scorer, their_scoring):
        scorer, aggregator = module.RougeScorer(TYPES), aggregator.BootstrapAggregator(0.9, 200)
        for pair in PAIRS:
            aggregator.add_scores(scorer.score(*pair))
        np.random.seed(3)
        results.append(list(aggregator.aggregate().values()))
    np.testing.assert_allclose(*results, atol=1e-12)
    assert {type(result[0].mid.fmeasure) for result in results} == {np.float64}


def test_compute():
    references, predictions = zip(*PAIRS, strict=True)
    texts = {"predictions": predictions, "references": [[r, "the"] for r in references]}
    theirs = their_scorer.RougeScorer(TYPES, use_stemmer=True)
    rows = list(map(theirs.score_multi, texts["references"], predictions))
    expected = {metric: [row[metric].fmeasure for row in rows] for metric in TYPES}
    found = compute(**texts, use_stemmer=True, use_aggregator=False)
    assert found == {metric: pytest.approx(values) for metric, values in expected.items()}
    means = compute(**texts, use_stemmer=True)
    assert means == pytest.approx({metric: np.mean(values) for metric, values in expected.items()})
    assert set(map(type, means.values())) == {np.float64}
    assert compute(predictions=["雨 x"], references=["雨 X"], tokenizer=str.split)["rouge1"] == 0.5
    with pytest.raises(rl.RougeError, match="2 predictions and 1 references"):
        compute(predictions=["a", "b"], references=["a"])


def test_empty_text_reaches_a_custom_tokenizer():
    pairs = list(product(["", " ", "\n", "a  b", "a\n\nb"], repeat=2))
    drop_in = rouge_scorer.RougeScorer(TYPES, tokenizer=Framed())
    original = their_scorer.RougeScorer(TYPES, tokenizer=Framed())
    expected = [original.score(*pair) for pair in pairs]
    assert [drop_in.score(*pair) for pair in pairs] == expected
    assert expected[0]["rouge1"].fmeasure == 1
    assert drop_in.score_multi(["a", ""], "") == original.score_multi(["a", ""], "")
    references, predictions = zip(*pairs, strict=True)
    assert compute(
        predictions=predictions,
        references=references,
        tokenizer=Framed().tokenize,
        use_aggregator=False,
    ) == {metric: [row[metric].fmeasure for row in expected] for metric in TYPES}


@pytest.mark.parametrize("missing", [None, np.nan, ["a", None], []])
def test_a_missing_text_raises_and_is_not_averaged_out(missing):
    with pytest.raises(rl.RougeError, match=r"references\[1\]"):
        compute(predictions=["a", "a"], references=["a", missing])
    with pytest.raises(rl.RougeError, match=r"predictions\[1\]"):
        compute(predictions=["a", missing], references=["a", "a"])
    scorer = rouge_scorer.RougeScorer(["rouge1"])
    with pytest.raises(rl.RougeError, match="target is"):
        scorer.score(missing, "a")
    with pytest.raises(rl.RougeError, match="prediction is"):
        scorer.score("a", missing)
    with pytest.raises(rl.RougeError, match="targets"):
        scorer.score_multi(missing, "a")


@pytest.mark.parametrize("module", [rouge_scorer, their_scorer])
@pytest.mark.parametrize("metric", ["rougex", "rouge0", "rougeW"])
def test_a_wrong_metric_raises_when_a_text_is_scored(module, metric):
    scorer = module.RougeScorer(["rouge1", metric])
    with pytest.raises(ValueError, match=metric):
        scorer.score("a", "a")


@pytest.mark.parametrize(
    "stemmer",
    [None, nltk.PorterStemmer(), SimpleNamespace(stem=lambda word: word.replace("o", "-"))],
)
def test_the_tokenize_module(stemmer):
    for text in [*SAMPLE.prediction, "", "5 \u212a in İzmir", "Dying CAFÉS \u212a".encode()]:
        assert tokenize.tokenize(text, stemmer) == their_tokenize.tokenize(text, stemmer)


def test_a_billion_samples_are_refused():
    with pytest.raises(rl.RougeError, match="from 1 to 100,000"):
        scoring.BootstrapAggregator(n_samples=10**9)
