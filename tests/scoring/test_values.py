"""Values that are known to be right, and the laws that every score obeys."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rouge_lab as rl
from rouge_lab.scoring.batch import effort
from tests.shared_data import read_records

pytestmark = pytest.mark.filterwarnings("ignore:.*See rouge_note")

KNOWN = read_records(Path(__file__).with_name("known_values.jsonl"))
METRICS = ["rouge1", "rouge2", "rouge4", "rougeL", "rougeLsum", "rougeW", "rougeS", "rougeSU4"]
both_paths = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["kind"])
def test_known_values(case):
    texts = {side: case[side] for side in ("prediction", "reference")}
    for column, expected in case["expect"].items():
        metric, measure = column.split("_")
        options = {"metrics": [metric], **case["options"]}
        found = [getattr(rl.score(**texts, **options)[metric], measure)]
        for compiled in (False, True):
            found += [
                pd.DataFrame([texts]).rouge.score(compiled=compiled, **options)[column].item()
            ]
        assert found == pytest.approx([expected] * 3, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (2 / 3, 1, 0.8)),
        ({"combine": "best_recall"}, (2 / 3, 1, 0.8)),  # of two with recall 1, the better F
        ({"combine": "pooled"}, (6 / 9, 6 / 9, 6 / 9)),
        ({"combine": "mean"}, (2 / 3, 2.5 / 3, (0.5 + 0.8 + 2 / 3) / 3)),
    ],
)
def test_several_references(options, expected):
    scores = rl.score(prediction="a b c", reference=["a", "a b", "a b c d e f"], **options)
    assert scores["rouge1"] == pytest.approx(expected)


@pytest.mark.parametrize(("beta", "f"), [(0, 1), (0.5, 0.625), (2, 5 / 17), (float("inf"), 0.25)])
def test_beta(beta, f):
    assert rl.score(prediction="a", reference="a b c d", beta=beta)["rouge1"].f == pytest.approx(f)


def test_weight_and_distinct():
    scores = rl.score(prediction="a b x c", reference="a b c d", metrics="rougeW", weight=2)
    assert scores["rougeW"].recall == pytest.approx(5**0.5 / 4)
    scores = rl.score(prediction="a a a b", reference="a c", distinct=True)
    assert scores["rouge1"] == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("length", [1, 7, 100, 1000])
def test_identical_texts_score_exactly_one(length):
    text = " ".join(map(str, range(length)))
    scores = rl.score(prediction=text, reference=text, metrics=["rougeW", "rougeSU4", "rougeL"])
    assert set(scores.values()) == {(1, 1, 1)}


text = st.lists(st.sampled_from([*"abcd", "a.", "B\n", "é", "雨"]), min_size=1, max_size=20).map(
    " ".join
)
frames = st.lists(st.tuples(text, text), min_size=1, max_size=6).map(
    lambda rows: pd.DataFrame(rows, columns=["prediction", "reference"])
)


@both_paths
@given(frame=frames)
def test_invariants(frame, compiled):
    options = {"metrics": METRICS, "compiled": compiled}
    scored = frame.rouge.score(**options)
    swapped = frame.rouge.score(prediction="reference", reference="prediction", **options)
    values = scored.filter(regex="_(precision|recall|f)$")
    assert ((values >= 0) & (values <= 1)).all(axis=None)
    for metric in ("rougeL", "rougeLsum"):
        assert (scored[f"{metric}_f"] <= scored["rouge1_f"]).all()
    for metric in set(METRICS) - {"rougeLsum"}:
        assert scored[f"{metric}_precision"].tolist() == swapped[f"{metric}_recall"].tolist()


def test_lsum_is_not_symmetric():
    one_way = rl.score(prediction="a\na", reference="a a", metrics="rougeLsum")["rougeLsum"]
    other_way = rl.score(prediction="a a", reference="a\na", metrics="rougeLsum")["rougeLsum"]
    assert (one_way.precision, other_way.recall) == (0.5, 1)


@given(
    rows=st.lists(
        st.tuples(text | st.none(), st.lists(text | st.just(""), max_size=3)), min_size=1
    ),
    combine=st.sampled_from(["best_f", "best_recall", "pooled", "mean"]),
    distinct=st.booleans(),
)
def test_frames_on_both_paths_and_single_pairs_agree(rows, combine, distinct):
    options = {"metrics": METRICS, "combine": combine, "distinct": distinct, "beta": 2}
    frame = pd.DataFrame(rows, columns=["prediction", "reference"])
    scored = frame.rouge.score(compiled=True, **options)
    pd.testing.assert_frame_equal(
        scored, frame.rouge.score(compiled=False, **options), check_exact=True
    )
    singly = [
        np.ravel(
            list(rl.score(prediction=p, reference=r[0] if len(r) == 1 else r, **options).values())
        )
        for p, r in rows
    ]
    np.testing.assert_allclose(scored.filter(regex="_(precision|recall|f)$"), singly, atol=1e-14)


@pytest.mark.parametrize("chunk", [1e-9, 0.01])
@pytest.mark.parametrize("threads", [1, 3])
def test_chunks_threads_and_order_change_nothing(monkeypatch, chunk, threads):
    frame = rl.datasets.load("sample")
    options = {"metrics": METRICS, "stem": True, "stopwords": True, "compiled": True}
    expected = frame.rouge.score(**options)
    monkeypatch.setattr(effort, "_CHUNK", chunk)
    monkeypatch.setattr("rouge_lab.text.scanning.encoder._MOST_PIECES", 500)
    scored = frame.sample(frac=1, random_state=0).rouge.score(threads=threads, **options)
    pd.testing.assert_frame_equal(scored.sort_index(), expected, check_exact=True)
