import csv

import numpy as np
import pytest

import rouge_lab as rl
from rouge_lab.datasets import load

pytestmark = pytest.mark.usefixtures("cache")

HEADER = ["Full-Document", "Citation", "Extract", "Abstract"]


def write_cards(path, texts, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([HEADER, *([text, "", text, text] for text in texts)])
    return path


def test_the_cards_equal_what_the_csv_module_reads(corpora):
    with (corpora / "debatesum/cards.csv").open(encoding="utf-8", newline="") as file:
        raw = [[r["Full-Document"], r["Extract"], r["Abstract"]] for r in csv.DictReader(file)]
    cards = load("debatesum", path=corpora / "debatesum")
    assert list(cards) == ["doc_id", "domain", "language", "source", "reference", "abstract"]
    assert cards[["source", "reference", "abstract"]].to_numpy().tolist() == raw
    assert cards["doc_id"].tolist() == cards.index.tolist() == list(range(999))
    assert set(cards["domain"]) == {"debate"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_text_is_unchanged(tmp_path, encoding):
    texts = ["NA", "007", "", ' a\r\n"b"\n\nc\u2028 ', "x\0y", "long " * 100_000]
    cards = load("debatesum", path=write_cards(tmp_path / "cards.csv", texts, encoding))
    assert cards["source"].tolist() == cards["reference"].tolist() == texts


def test_a_sample_of_a_file_of_several_blocks_is_the_rows_with_the_lowest_keys(tmp_path):
    texts = [f"{number} " + "word\n" * 200 for number in range(5000)]
    path = write_cards(tmp_path / "cards.csv", texts)
    for size, seed in [(10, 0), (10, 1), (2000, 0), (5000, 0)]:
        expected = sorted(np.argsort(np.random.default_rng(seed).random(5000))[:size])
        drawn = load("debatesum", path=path, sample=size, seed=seed)
        assert drawn["doc_id"].tolist() == expected
        assert drawn["source"].tolist() == [texts[doc_id] for doc_id in expected]


def test_a_folder_with_several_files(tmp_path):
    write_cards(tmp_path / "a.csv", ["a"])
    (tmp_path / "scores.csv").write_text("rouge1_f\n0.5\n")
    assert load("debatesum", path=tmp_path)["source"].tolist() == ["a"]
    write_cards(tmp_path / "b.csv", ["b"])
    with pytest.raises(rl.RougeError, match=r"several DebateSum files \(a.csv, b.csv\)"):
        load("debatesum", path=tmp_path)
    write_cards(tmp_path / "DebateSumV3.csv", ["published"])
    assert load("debatesum", path=tmp_path)["source"].tolist() == ["published"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Full-Document,Abstract\na,b\n", "lacks 'Extract'"),
        (b"", "Its columns are: none"),
        (b"Full-Document,Extract,Abstract\n", "no cards"),
        (b'Full-Document,Extract,Abstract\na,b,c\n"cut sho', "Could not read .*cards.csv"),
        (b"Full-Document,Extract,Abstract\na,\xff,c\n", "Could not read .*cards.csv"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, content, message):
    (tmp_path / "cards.csv").write_bytes(content)
    with pytest.raises(rl.RougeError, match=message):
        load("debatesum", path=tmp_path)
