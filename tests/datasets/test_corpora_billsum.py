import json

import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab.datasets import load
from tests.shared_data import read_corpus

pytestmark = pytest.mark.usefixtures("cache")

BILL = {"text": " SEC. 1.\u2028A \r\n", "summary": "007", "title": "An Act"}


def write_lines(path, *records):
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
    path.write_text("".join(lines), encoding="utf-8")
    return path


def test_the_hubs_parquet_gives_one_unchanged_row_for_each_bill(corpora):
    raw = pd.read_parquet(corpora / "billsum/test-00000-of-00001.parquet")
    bills = load("billsum", split="test", path=corpora / "billsum")
    assert list(bills) == ["doc_id", "domain", "language", "split", "title", "source", "reference"]
    assert bills["doc_id"].tolist() == list(range(200))
    assert bills["source"].tolist() == raw["text"].tolist()
    assert bills["reference"].tolist() == raw["summary"].tolist()


def test_the_authors_json_lines(corpora):
    raw = read_corpus("billsum/us_train_data_final_OFFICIAL.jsonl")
    bills = load("billsum", split="train", path=corpora / "billsum")
    assert bills["source"].tolist() == raw["text"].tolist()
    assert bills["bill_id"].tolist() == raw["bill_id"].tolist()


def test_outputs_are_joined_to_their_bills(corpora):
    raw = read_corpus("billsum/outputs.jsonl")
    rows = load("billsum", path=corpora / "billsum", outputs=True)
    bills = load("billsum", path=corpora / "billsum")
    pd.testing.assert_frame_equal(rows[list(raw)], raw)
    assert rows["source"].tolist() == bills["source"][raw["doc_id"]].tolist()


def test_a_files_name_states_its_split(tmp_path):
    path = write_lines(tmp_path / "ca_test_data_final_OFFICIAL.jsonl", BILL | {"external_id": "1"})
    assert load("billsum", path=path).to_dict("records") == [
        {
            "doc_id": 0,
            "domain": "legislation",
            "language": "en",
            "split": "ca_test",
            "bill_id": "1",
            "title": "An Act",
            "source": BILL["text"],
            "reference": "007",
        }
    ]
    with pytest.raises(rl.RougeError, match="holds the split 'ca_test', not 'test'"):
        load("billsum", path=path, split="test")
    with pytest.raises(rl.RougeError, match="no test-00000"):
        load("billsum", path=tmp_path, split="test")


def test_a_renamed_file_has_only_the_split_that_it_is_given(tmp_path):
    path = write_lines(tmp_path / "bills.jsonl", BILL)
    assert load("billsum", path=path)["split"].isna().all()
    assert load("billsum", path=path, split="train")["split"].tolist() == ["train"]


def test_a_clone_of_the_hubs_repository(tmp_path):
    (tmp_path / "data").mkdir()
    pd.DataFrame([BILL]).to_parquet(tmp_path / "data/train-00000-of-00001.parquet")
    assert load("billsum", split="train", path=tmp_path)["source"].tolist() == [BILL["text"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a", "summary": "b"}\n{"text": "a', "at line 2"),
        ("a.jsonl", '{"text": "a"}', "lacks 'summary'. Its columns are: 'text'"),
        ("a.jsonl", "", "Its columns are: none"),
        ("a.parquet", "PAR1 cut", "Could not read .*a.parquet"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(rl.RougeError, match=message):
        load("billsum", path=tmp_path / name)


@pytest.mark.parametrize(("doc_id", "reference"), [(0, "another bill's"), (1, "007")])
def test_outputs_for_other_bills_are_refused(tmp_path, doc_id, reference):
    path = write_lines(tmp_path / "bills.jsonl", BILL)
    output = {"doc_id": doc_id, "system": "a", "reference": reference, "prediction": "b"}
    write_lines(tmp_path / "outputs.jsonl", output)
    with pytest.raises(rl.RougeError, match=r"Record 1 .* does not belong"):
        load("billsum", path=path, outputs=True)


def test_absent_outputs_are_reported_before_any_download():
    with pytest.raises(rl.RougeError, match=r"needs outputs\.jsonl in .*cache"):
        load("billsum", outputs=True)
