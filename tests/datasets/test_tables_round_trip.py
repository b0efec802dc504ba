"""What is written reads back, in any format and wherever a block ends."""

import codecs
import csv
import io
import json
from unittest import mock

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import rouge_lab as rl
from rouge_lab.tables import delimited, source

SUFFIXES = [".csv", ".tsv", ".json", ".jsonl", ".parquet", ".csv.gz"]
PIECES = [
    *"\"',;|\t\n\r\0 =+-@[]\\\u2028\ufeff\x85a1é",
    *["NA", "007", "1.50", "yes", '["a"]', "['a', 'b']", "[]", "sep=", "\r\n", "＝"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join) | st.text(max_size=8)
block_sizes = st.sampled_from([2, 17, 1 << 20])
rows = st.fixed_dictionaries(
    {
        "prediction": texts | st.none(),
        "reference": st.lists(texts, max_size=3),
        "source": texts,
        "gold": texts,
        "doc_id": texts,
        "count": st.integers(-(10**17), 10**17),
        "rouge1_f": st.floats(),
        "weight": st.floats(allow_nan=False),
        "kept": st.booleans(),
    }
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def round_trip(frame, path, block_size=source.BLOCK_BYTES):
    rl.write_table(frame, path)
    with mock.patch.object(source, "BLOCK_BYTES", block_size):
        return rl.read_table(path)


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=30)
@given(records=st.lists(rows, min_size=1, max_size=4), block_size=block_sizes)
def test_any_table_comes_back(folder, suffix, records, block_size):
    frame = pd.DataFrame(records)
    back = round_trip(frame, folder / f"t{suffix}", block_size)
    assert repr(cells(back)) == repr(cells(frame))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl"])
@given(column=st.lists(texts | st.lists(texts, max_size=2), min_size=1), block_size=block_sizes)
def test_one_column_of_texts_and_lists_comes_back(folder, suffix, column, block_size):
    frame = pd.DataFrame({"reference": pd.Series(column, dtype=object)})
    assert round_trip(frame, folder / f"t{suffix}", block_size)["reference"].tolist() == column


@given(
    table=st.lists(st.lists(texts.map("x{}".format), min_size=2, max_size=2), max_size=5),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    block_size=block_sizes,
)
def test_what_the_csv_module_writes_is_read(folder, table, delimiter, encoding, block_size):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["prediction", "reference"], *table])
    (folder / "t.csv").write_bytes(text.getvalue().encode(encoding))
    with mock.patch.object(source, "BLOCK_BYTES", block_size):
        frame = rl.read_table(folder / "t.csv")
    assert frame.to_numpy().tolist() == [[c.replace("\r\n", "\n") for c in row] for row in table]


@settings(max_examples=150)
@given(
    body=st.lists(st.sampled_from([*'x" \0\ufeff\r\n,', '"x"', '""', "x,x\n", ",x\n"])).map(
        "".join
    ),
    delimiter=st.sampled_from(",\t"),
    block_size=block_sizes,
)
def test_neither_the_fast_parser_nor_the_block_size_changes_anything(
    folder, body, delimiter, block_size
):
    (folder / "t.csv").write_bytes(f"prediction,reference\n{body}".replace(",", delimiter).encode())

    def outcome():
        try:
            return cells(rl.read_table(folder / "t.csv"))
        except rl.RougeError as error:
            return str(error)

    with mock.patch.object(delimited, "split_regular", return_value=None):
        expected = outcome()
    with mock.patch.object(source, "BLOCK_BYTES", block_size):
        assert outcome() == expected


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_gaps_and_types_come_back(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "prediction": ["", "a", np.nan],
            "price": ["1.50", "2", "3"],
            "count": pd.array([2**53 + 1, None, 3], "Int64"),
            "passed": pd.array([True, None, False], "boolean"),
            "rouge1_f": [np.nan] * 3,
            "rouge_note": pd.Categorical([None, "empty", None]),
        }
    )
    assert_frame_equal(round_trip(frame, tmp_path / f"t{suffix}"), frame)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_named_index_and_other_sequences_are_written(tmp_path, suffix):
    frame = pd.DataFrame(
        {"reference": [("a", "b"), np.array(["c"]), None]}, pd.Index([5, 6, 7], name="doc_id")
    )
    back = round_trip(frame, tmp_path / f"t{suffix}")
    assert back.to_dict("list") == {"doc_id": [5, 6, 7], "reference": [["a", "b"], ["c"], None]}


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_no_rows_and_a_row_of_gaps(tmp_path, suffix):
    frame = pd.DataFrame({"prediction": ["a", None], "reference": ["b", None]})
    assert round_trip(frame, tmp_path / f"t{suffix}").shape == (2, 2)
    assert round_trip(frame[:0], tmp_path / f"t{suffix}").shape == (0, 2)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_periods_and_bins_are_written_as_they_print(tmp_path, suffix):
    frame = pd.DataFrame({"month": [pd.Period("2024-05")], "length": pd.cut([3], [0, 5])})
    assert round_trip(frame, tmp_path / f"t{suffix}").iloc[0].tolist() == ["2024-05", "(0, 5]"]


def test_parquet_stores_a_text_among_lists_as_a_list_of_one(tmp_path):
    frame = pd.DataFrame({"reference": ["ab", ["c", "d"]], "mixed": [1, "x"]})
    back = round_trip(frame, tmp_path / "t.parquet")
    assert back.to_dict("list") == {"reference": [["ab"], ["c", "d"]], "mixed": ["1", "x"]}


def test_no_cell_of_our_csv_is_a_formula(tmp_path):
    formulas = ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "'=1"]
    frame = pd.DataFrame({"=A1": formulas, "x": pd.Categorical(formulas), "n": -1.5})
    assert cells(round_trip(frame, tmp_path / "t.csv")) == cells(frame)
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8-sig") as file:
        header, *written = csv.reader(file)
    assert header == ["'=A1", "x", "n"]
    assert written == [[f"'{text}", f"'{text}", "-1.5"] for text in formulas]


def test_our_json_is_strict_and_has_one_line_a_row(tmp_path):
    frame = pd.DataFrame({"a": ["x\u2028y\x85"], "b": np.nan, "c": -np.inf, "d": [[np.inf]]})
    rl.write_table(frame, tmp_path / "t.jsonl")
    (line,) = (tmp_path / "t.jsonl").read_text("utf-8").splitlines()
    record = json.loads(line, parse_constant=pytest.fail)
    assert record == {"a": "x\u2028y\x85", "b": None, "c": -np.inf, "d": [None]}


@pytest.mark.parametrize("cell", ["half \ud83d", ["half \ud83d"]], ids=["text", "list"])
def test_a_lone_surrogate_is_kept_or_named(tmp_path, cell):
    frame = pd.DataFrame({"reference": pd.Series(["whole", cell], dtype=object)})
    assert round_trip(frame, tmp_path / "t.jsonl", 2)["reference"].tolist() == ["whole", cell]
    for name in ["t.parquet", *(["t.csv"] if isinstance(cell, str) else [])]:
        with pytest.raises(rl.RougeError, match=r"column 'reference', row 1 .*\.jsonl"):
            rl.write_table(frame, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["t.jsonl"]


def test_what_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(rl.RougeError, match=r"must end in \.csv"):
        rl.write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
    with pytest.raises(rl.RougeError, match="2 columns named 'a'"):
        rl.write_table(pd.DataFrame([[1, 2]], columns=["a", "a"]), tmp_path / "t.csv")
    with pytest.raises(rl.RougeError, match="takes a DataFrame and a path"):
        rl.write_table(tmp_path / "t.csv", pd.DataFrame())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
@pytest.mark.parametrize("first", ["id", "id, as given"])
def test_pandas_and_dask_read_the_mark_that_excel_needs(tmp_path, name, first):
    frame = pd.DataFrame({first: range(99), "prediction": ["a"] * 98 + ["Bär"]})
    rl.write_table(frame, path := tmp_path / name)
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    sep = "," if name == "t.csv" else "\t"
    in_parts = dd.read_csv(path, sep=sep, blocksize=100).compute(scheduler="synchronous")
    for back in (rl.read_table(path), pd.read_csv(path, sep=sep), in_parts):
        assert back.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize(
    ("columns", "marked"),
    [
        ({"a": ["x"], "b": [["x"]], "c": [0.5]}, False),
        ({"ä": [1]}, True),
        ({"a": [["x", "ä"]]}, True),
        ({"a": pd.Categorical(["ä"])}, True),
    ],
)
def test_only_text_outside_ascii_gets_the_mark(tmp_path, columns, marked):
    rl.write_table(pd.DataFrame(columns), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(codecs.BOM_UTF8) == marked
