"""`load_or_sample`: the corpus where there is one, the sample where there is not."""

import json

import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab.datasets import load, load_or_sample

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def bills(cache, tmp_path, monkeypatch):
    folder = tmp_path / "data/billsum"
    folder.mkdir(parents=True)
    table = pd.DataFrame({"text": list("abcde"), "summary": list("ABCDE")})
    table.to_parquet(folder / "test-00000-of-00001.parquet")
    monkeypatch.setenv("ROUGE_LAB_DATA", str(folder.parent))
    return folder


@pytest.mark.parametrize(
    ("name", "domain"), [("realsumm", "news"), ("billsum", "legislation"), ("debatesum", "debate")]
)
def test_an_absent_corpus_gives_its_domain_of_the_sample_and_says_so(name, domain, capsys):
    frame = load_or_sample(name)
    expected = load("sample").query("domain == @domain").reset_index(drop=True)
    assert frame.equals(expected.assign(corpus="sample"))
    said = capsys.readouterr().out
    assert f"Using the sample for {domain}: 12 documents, 60 outputs" in said
    assert f'rl.datasets.load("{name}")' in said


def test_bills_come_with_their_outputs_only_if_there_are_some(bills, capsys):
    assert load_or_sample("billsum").equals(load("billsum").assign(corpus="billsum"))
    output = {"doc_id": 1, "system": "mine", "reference": "B", "prediction": "b"}
    (bills / "outputs.jsonl").write_text(json.dumps(output))
    assert load_or_sample("billsum")["prediction"].tolist() == ["b"]
    assert capsys.readouterr().out.splitlines() == [
        "Using BillSum for legislation: 5 documents, no model outputs.",
        "Using BillSum for legislation: 1 document, 1 output.",
    ]


def test_at_most_draws_from_a_larger_corpus_and_keeps_a_smaller_one_without_warning(bills):
    drawn = load_or_sample("billsum", at_most=2, seed=3)
    assert drawn["doc_id"].equals(load("billsum", sample=2, seed=3)["doc_id"])
    assert len(load_or_sample("billsum", at_most=200)) == 5
    assert load_or_sample("realsumm", at_most=3)["doc_id"].value_counts().tolist() == [5] * 3


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("bilsum", {}, "Did you mean 'billsum'"),
        ("sample", {}, "Unknown corpus"),
        ("billsum", {"at_most": 0}, "at_most must be a whole number"),
        ("billsum", {"seed": 1}, "without at_most="),
    ],
)
def test_an_unusable_option_is_refused(name, options, message):
    with pytest.raises(rl.RougeError, match=message):
        load_or_sample(name, **options)
