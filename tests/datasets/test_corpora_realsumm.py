import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab.datasets import load

pytestmark = pytest.mark.usefixtures("cache")


def pickled(summary="<t> One . </t>  <t> Two . </t>", rating=0.5, doc_id=1):
    output = {"system_summary": summary, "scores": {"litepyramid_recall": rating}}
    document = {"doc_id": doc_id, "ref_summ": "<t> Gold . </t>"}
    return pickle.dumps({doc_id: document | {"system_summaries": {"a_out_b.txt": output}}}, 3)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "abs.pkl").write_bytes(pickled())
    (tmp_path / "ext.pkl").write_bytes(pickled())
    (tmp_path / "src.txt").write_text("<t> zero </t>\n<t> one\u2028é </t>", encoding="utf-8")
    return tmp_path


def test_the_pickles_equal_the_reference_table(corpora, realsumm):
    loaded = load("realsumm", path=corpora / "realsumm")
    pd.testing.assert_frame_equal(loaded[list(realsumm)], realsumm, check_exact=True)
    articles = (corpora / "realsumm/src.txt").read_text(encoding="utf-8").split("\n")
    assert [f"<t> {text} </t>" for text in loaded["source"]] == [
        articles[doc_id] for doc_id in loaded["doc_id"]
    ]


def test_one_pickle_gives_its_own_systems(folder):
    assert load("realsumm", path=folder / "ext.pkl").to_dict("records") == [
        {
            "doc_id": 1,
            "domain": "news",
            "language": "en",
            "system": "ext_a_b",
            "kind": "extractive",
            "source": "one\u2028é",
            "reference": "Gold .",
            "prediction": "One .\nTwo .",
            "human": 0.5,
        }
    ]


@pytest.mark.parametrize(
    ("summary", "expected"), [("<t> One . </t> <t> and th", "One ."), ("Unmarked .", "Unmarked .")]
)
def test_incomplete_sentence_marks(folder, summary, expected):
    (folder / "abs.pkl").write_bytes(pickled(summary))
    assert load("realsumm", path=folder).loc[0, "prediction"] == expected


@pytest.mark.parametrize("module", [b"numpy.core.", b"numpy._core."])
@pytest.mark.parametrize("number", [np.float64, np.float32])
def test_numbers_pickled_by_either_numpy(folder, module, number):
    data = pickled(rating=number(0.25)).replace(b"numpy._core.", b"numpy.core.")
    (folder / "abs.pkl").write_bytes(data.replace(b"numpy.core.", module))
    assert load("realsumm", path=folder).loc[0, "human"] == 0.25


def test_a_pickle_that_would_run_code_does_not(folder):
    marker = folder / "ran"

    class Touches:
        def __reduce__(self):
            return open, (str(marker), "w")

    (folder / "abs.pkl").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(rl.RougeError, match=r"Refused.*io\.open"):
        load("realsumm", path=folder)
    assert not marker.exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pickled(rating=Fraction(1, 2)), "fractions.Fraction"),
        (pickled(rating=np.dtype(object)), "not allowed"),
        (pickled()[:-20], "Could not read .*abs.pkl"),
        (b"", "Could not read .*abs.pkl"),
        (pickle.dumps([1]), "Could not read .*abs.pkl"),
        (pickle.dumps({}), "no summaries"),
        (pickled(doc_id=2), "2 lines, so none for doc_id 2"),
    ],
)
def test_a_foreign_or_damaged_file_is_named(folder, data, message):
    (folder / "abs.pkl").write_bytes(data)
    with pytest.raises(rl.RougeError, match=message):
        load("realsumm", path=folder)


def test_without_the_articles_there_is_no_source(folder):
    (folder / "src.txt").unlink()
    with pytest.warns(rl.RougeWarning, match="src.txt"):
        assert "source" not in load("realsumm", path=folder)


def test_half_of_the_systems_are_never_left_out_unasked(folder):
    (folder / "ext.pkl").unlink()
    with pytest.raises(rl.RougeError, match=r"no ext\.pkl"):
        load("realsumm", path=folder)
