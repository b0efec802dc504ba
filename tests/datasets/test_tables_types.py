"""Which cells become numbers, booleans and lists, and which stay text."""

import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl
from rouge_lab.tables import source


@pytest.fixture(params=[5, source.BLOCK_BYTES], ids="blocks of {}".format)
def column(request, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", request.param)

    def column(name, cells, delimiter="\t", **options):
        path = tmp_path / "table"
        path.write_text("".join(f"x{delimiter}{cell}\n" for cell in [name, *cells]), "utf-8")
        return rl.read_table(path, **options).iloc[:, 1]

    return column


def typed_values(series):
    return [None if value is pd.NA or value != value else repr(value) for value in series.tolist()]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("prediction", ["1", "2"], ["1", "2"]),
        ("reference", ["1.50", "2.0"], ["1.50", "2.0"]),
        ("reference_2", ["yes", "no"], ["yes", "no"]),
        ("humanSummary", ["1.50"], ["1.50"]),
        ("gold", ["NA", "None", "null", "nan"], ["NA", "None", "null", "nan"]),
        ("doc_id", ["1", "007"], ["1", "007"]),
        ("doc_id", ["1", "", "-2"], [1, None, -2]),
        ("doc_id", ["12345678901234567890"], ["12345678901234567890"]),
        ("system", ["1.1", "1.10"], ["1.1", "1.10"]),
        ("system", ["bart ", " bart"], ["bart", "bart"]),
        ("language", ["no", "no"], ["no", "no"]),
        ("domain", ["NA"], ["NA"]),
        ("other", ["1.50", "007"], ["1.50", "007"]),
        ("other", ["1.50", "NA"], ["1.50", "NA"]),
        ("other", ["1", "2", "x"], ["1", "2", "x"]),
        ("other", ["12e3"], ["12e3"]),
        ("other", ["1", "2", "2.5"], [1.0, 2.0, 2.5]),
        ("other", ["1", "0"], [1, 0]),
        ("other", ["1", "yes", "", "No"], [True, True, None, False]),
        ("summary_quality", ["4.50", "+1", ".5", "−2", "1E-3"], None),
        ("human", ["1", "n/a", "0"], [1, None, 0]),
        ("human", ["3,5", "4.5"], [3.5, 4.5]),
        ("human", ["1,250", "0,5"], [1.25, 0.5]),
        ("human", ["0,125", "1,250"], [0.125, 1.25]),
        ("is_faithful", ["1", "", "0"], [True, None, False]),
        ("label", ["WAHR", "falsch"], [True, False]),
        ("label", ["1", "2"], [1, 2]),
        ("rougeL_f", ["1", "0"], [1.0, 0.0]),
    ],
)
def test_cells_get_the_type_of_their_whole_column(column, name, cells, expected):
    expected = expected or [4.5, 1.0, 0.5, -2.0, 0.001]
    assert typed_values(column(name, cells)) == [None if v is None else repr(v) for v in expected]


def test_a_column_of_missing_scores_is_numeric(column):
    assert column("rouge1_f", ["", ""]).dtype == np.float64


def test_any_column_can_be_kept_as_text(column):
    assert column("Price", ["1.50", "2"], text="price").tolist() == ["1.50", "2"]
    assert column("reference", ['["a"]'], text=["reference"]).tolist() == ['["a"]']


def test_a_number_with_two_readings_is_not_guessed(column):
    with pytest.warns(rl.RougeWarning, match="'human'.*decimal=','"):
        assert column("human", ["1,234", "2"]).tolist() == ["1,234", "2"]
    assert column("human", ["1,234", "2"], decimal=",").tolist() == [1.234, 2]
    assert column("human", ["1,234", "2"], decimal=".").tolist() == [1234, 2]
    assert column("human", ["1,234", "2"], delimiter=";").tolist() == [1.234, 2]
    assert column("human", ["1.234", "2,5"], decimal=",").tolist() == [1234, 2.5]
    assert column("human", ["1.234", "2"], decimal=",").tolist() == [1234, 2]


def test_names_that_only_look_the_same_are_pointed_out(column):
    with pytest.warns(rl.RougeWarning, match="'domain'.*look alike"):
        column("domain", ["caf\xe9", "cafe\u0301"])


def test_what_was_read_can_be_edited(tmp_path):
    (tmp_path / "t.csv").write_text("human,n,prediction\n1.5,1,a\n")
    frame = rl.read_table(tmp_path / "t.csv")
    frame.loc[0] = [2.5, 2, "b"]
    assert frame.iloc[0].tolist() == [2.5, 2, "b"]


@pytest.mark.parametrize(
    "container",
    [list, tuple, lambda texts: np.array(texts, dtype=object), lambda texts: list(np.array(texts))],
)
def test_lists_that_pandas_wrote_are_lists(tmp_path, container):
    references = [["it's one", 'a "b"\nc\\', "é\u2028 " * 40], ["alone"]]
    pd.DataFrame({"prediction": "a", "refs": map(container, references)}).to_csv(tmp_path / "t.csv")
    assert rl.read_table(tmp_path / "t.csv")["refs"].tolist() == references


@pytest.mark.parametrize(
    "text", ["[1]", "[sic] it is", "['a'] and ['b']", '["a", 1]', "('quoted')", "'Tis", "['\\N']"]
)
def test_other_brackets_and_apostrophes_are_text(column, text):
    assert column("reference", [text]).tolist() == [text]


def test_a_prediction_that_is_json_is_text(column):
    assert column("prediction", ['["a", "b"]']).tolist() == ['["a", "b"]']
