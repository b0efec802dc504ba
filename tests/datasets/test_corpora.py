"""The options that all data sets share, and where files are looked for."""

import pytest

import rouge_lab as rl
from rouge_lab.datasets import available, load

pytestmark = pytest.mark.usefixtures("cache")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("bilsum", {}, "Did you mean 'billsum'"),
        ("billsum", {"split": "ca-test"}, "Did you mean 'ca_test'"),
        ("billsum", {"split": ["test"]}, "Unknown BillSum split"),
        ("debatesum", {"split": "test"}, "not published.*sample=1000"),
        ("realsumm", {"split": "test"}, "no splits"),
        ("debatesum", {"outputs": True}, "no model outputs"),
    ],
)
@pytest.mark.parametrize("function", [load, available])
def test_a_choice_that_does_not_exist_is_explained(function, name, options, message):
    with pytest.raises(rl.RougeError, match=message):
        function(name, **options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sample", {"path": "."}, "read_table"),
        ("sample", {"seed": 1}, "without sample="),
        ("debatesum", {"sample": 0}, "at least 1"),
        ("debatesum", {"sample": 0.5}, "at least 1"),
        ("debatesum", {"sample": True}, "at least 1"),
        ("debatesum", {"sample": 5, "seed": -1}, "at least 0"),
        ("billsum", {"path": "absent"}, "no file or folder absent"),
        ("billsum", {"path": 3}, "file or folder, not 3"),
    ],
)
def test_an_unusable_option_is_refused(name, options, message):
    with pytest.raises(rl.RougeError, match=message):
        load(name, **options)


def test_a_sample_keeps_whole_documents():
    drawn = load("sample", sample=7)
    assert drawn["doc_id"].value_counts().tolist() == [5] * 7
    assert drawn.equals(load("sample", sample=7))
    assert not drawn.equals(load("sample", sample=7, seed=1))


def test_too_large_a_sample_keeps_everything_and_says_so():
    with pytest.warns(rl.RougeWarning, match="more than the 48 documents"):
        assert load("sample", sample=49).equals(load("sample"))


@pytest.mark.parametrize("name", ["realsumm", "billsum", "debatesum"])
def test_the_variable_and_either_folder_give_the_same(name, corpora, cache, monkeypatch):
    assert not available(name)
    expected = load(name, path=corpora / name)
    assert expected.equals(load(name, path=str(corpora)))
    monkeypatch.setenv("ROUGE_LAB_DATA", str(corpora))
    assert available(name)
    assert expected.equals(load(name))
    assert not cache.exists()


@pytest.mark.parametrize(
    ("name", "file"),
    [("realsumm", "abs.pkl"), ("billsum", "test-00000"), ("debatesum", "debateallcsv.csv")],
)
def test_a_path_without_the_files_is_not_made_up_for(name, file, corpora, tmp_path, monkeypatch):
    monkeypatch.setenv("ROUGE_LAB_DATA", str(corpora))
    with pytest.raises(rl.RougeError, match=f"There is no {file}"):
        load(name, path=tmp_path)


def test_available_looks_at_the_split_and_the_outputs(corpora, monkeypatch):
    monkeypatch.setenv("ROUGE_LAB_DATA", str(corpora))
    assert available("billsum", split="train")
    assert available("billsum", outputs=True)
    assert not available("billsum", split="ca_test")
