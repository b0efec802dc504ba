"""JSON, JSON Lines, Parquet and Excel."""

import gzip
import json
import struct
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rouge_lab as rl
from rouge_lab.tables import source

RECORDS = [
    {"prediction": "007", "reference": "a\u2028b é", "human": 1, "good": True},
    {"prediction": "NA", "reference": '2024-01-01 "]}', "human": 0.5, "good": False},
]
EXPECTED = pd.DataFrame(RECORDS)
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
FORMS = {
    "lines": LINES,
    "BOM and CRLF": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": LINES.replace("\n", "\r"),
    "UTF-16": LINES.encode("utf-16"),
    "blank lines": "\n" + LINES.replace("\n", "\n \n"),
    "gzip": gzip.compress(LINES.encode()),
    "one key in two cases": LINES.replace('"prediction"', '" Prediction"', 1),
    "typed by hand": LINES.replace("true", '"yes"').replace("0.5", '"0,5"'),
    "1/0": LINES.replace("true", "1").replace("false", "0"),
    "1.0/0.0": LINES.replace("true", "1.0").replace("false", "0.0"),
    "indented objects": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "wrapped": json.dumps({"version": 2, "data": RECORDS}),
    "lists": json.dumps(EXPECTED.to_dict("list")),
    **{shape: EXPECTED.to_json(orient=shape) for shape in ("columns", "index", "split")},
    "table": EXPECTED.to_json(orient="table", index=False),
    "Parquet": EXPECTED.rename(columns=str.title).set_axis([7, 7]).to_parquet(),
    "Parquet in gzip": gzip.compress(EXPECTED.to_parquet()),
}


@pytest.fixture(params=[3, source.BLOCK_BYTES], ids="blocks of {}".format)
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", request.param)

    def read(content, name="table", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return rl.read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_recognized_without_its_extension(read, form):
    assert_frame_equal(read(FORMS[form]), EXPECTED)


def test_keys_and_types_may_change_from_row_to_row(read):
    frame = read('{"r": "a", "n": 1}\n{"r": ["b", "c"], "late": {"k": 1}}\n{"n": 3, "r": NaN}\n')
    assert frame["r"].tolist() == ["a", ["b", "c"], None]
    assert frame["late"].tolist() == [None, {"k": 1}, None]
    assert frame["n"].tolist() == [1, pd.NA, 3]


def test_one_object_is_one_row(read):
    record = {"prediction": "a", "reference": ["b", "c"], "output_tokens": [4, 7]}
    assert read(json.dumps(record)).to_dict("records") == [record]


def test_rows_keyed_by_name_keep_their_keys(read):
    assert read(json.dumps({"a": RECORDS[0], "b": RECORDS[1]}))["key"].tolist() == ["a", "b"]


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
@pytest.mark.parametrize("names", [["prediction", "reference"], ["output", "gold"]])
def test_an_index_of_names_is_kept_and_the_table_is_not_transposed(read, orient, names):
    frame = pd.DataFrame([["a", "b"], ["c", "d"]], index=["cnn-1", "cnn-2"], columns=names)
    assert_frame_equal(read(frame.to_json(orient=orient)), frame.reset_index(names="key"))


def test_settings_beside_the_columns_hold_for_every_row(read):
    log = {"model": "bart", "predictions": ["a", "b"], "references": [["c", "d"], ["e"]]}
    assert read(json.dumps(log)).to_dict("list") == log | {"model": ["bart", "bart"]}


def test_empty_objects_are_rows_wherever_they_fall(read):
    assert read('{}\n{}\n{"n": 1}\n{}\n{}\n')["n"].isna().tolist() == [1, 1, 0, 1, 1]


@pytest.mark.parametrize("index", [pd.RangeIndex(10, 0, -2), pd.Index([5, 1, 4, 4, 2])])
def test_parquet_keeps_a_named_index(read, index):
    frame = pd.DataFrame({"prediction": list("abcde")}, index=index.rename("doc_id"))
    assert_frame_equal(
        read(frame.to_parquet(row_group_size=2)), frame.assign(doc_id=index).reset_index(drop=True)
    )


@pytest.mark.parametrize("content", ["", "[]", " [\n]\n"])
def test_json_without_rows_is_an_empty_table(read, content):
    assert read(content, "t.json").shape == (0, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES + '\n{"prediction": "cut\n' + LINES, "line 4: not valid JSON"),
        (LINES + '{"prediction": "a"\n' + LINES, "line 3: not valid JSON"),
        (LINES + '{"prediction": "cut', "line 3: not valid JSON"),
        (LINES + '["a", "b"]\n', "line 3: expected an object"),
        ("Loading model...\n" + LINES, "line 1: expected an object"),
        ("{'prediction': 'a'}\n", "line 1: not valid JSON"),
        (json.dumps(RECORDS)[:-1], "ends before its closing"),
        ('{"a": "x", "a": "y"}', "2 columns named 'a'"),
        (json.dumps({"train": RECORDS, "test": RECORDS}), "several tables: 'train', 'test'"),
        (EXPECTED.to_json(orient="values"), "not a list"),
        ('["prediction", "reference"]\n["a", "b"]\n', "line 1.*arrays.*save them as objects"),
        ('{"a": [1, 2], "b": [1]}', "'a' has 2, 'b' has 1"),
        (LINES.encode()[:-1] + b'\n{"a": "\xe9"}', "line 3 has the byte 0xE9"),
        (EXPECTED.to_parquet()[:-20], "incomplete Parquet"),
    ],
    ids=lambda value: value if len(value) < 40 else "file",
)
def test_a_broken_file_says_where_and_why(read, content, message):
    with pytest.raises(rl.RougeError, match=message):
        read(content, "t.json")


def test_an_option_that_cannot_apply_is_refused(read):
    with pytest.raises(rl.RougeError, match=r"Leave out delimiter=';'.*is JSON"):
        read(LINES, delimiter=";")
    with pytest.raises(rl.RougeError, match=r"Leave out encoding='cp1252'.*is a Parquet file"):
        read(FORMS["Parquet"], encoding="cp1252")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


TABLE = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]


def test_a_sheet_with_a_title_margins_and_notes(tmp_path):
    rows = [["Round two"], [], *([None, *row] for row in TABLE[:2]), [], [None, *TABLE[2]]]
    path = workbook(tmp_path / "t.xlsx", Notes=[["Read me", "first"]], Data=rows, Empty=[])
    assert_frame_equal(rl.read_table(path), EXPECTED)
    assert_frame_equal(rl.read_table(path, header_line=3), EXPECTED)


def test_a_text_that_excel_took_for_a_number_is_text(tmp_path):
    rows = [["prediction", "reference", "human"], [1984, 2.5, "3,5"]]
    frame = rl.read_table(workbook(tmp_path / "t.xlsx", Data=rows))
    assert frame.iloc[0].tolist() == ["1984", "2.5", 3.5]


def test_a_cell_merged_over_several_rows_is_in_each(tmp_path):
    frame = pd.DataFrame({"reference": list("aab"), "system": list("xyx"), "prediction": "p"})
    frame.set_index(["reference", "system"]).to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    assert_frame_equal(rl.read_table(tmp_path / "t.xlsx"), frame)


def test_rows_of_a_sheet_are_not_taken_for_a_title_without_a_word(tmp_path):
    rows = [["who", "kind"], ["bart", "output"], ["human", "reference"]]
    with pytest.warns(rl.RougeWarning, match="row 3 is taken for the header"):
        rl.read_table(workbook(tmp_path / "t.xlsx", Data=rows))


def test_one_of_several_tables_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "t.xlsx", May=TABLE, June=TABLE[:2])
    with pytest.raises(rl.RougeError, match=r"'May', 'June'.*sheet='May'"):
        rl.read_table(path)
    with pytest.raises(rl.RougeError, match="Did you mean 'June'"):
        rl.read_table(path, sheet="Juen")
    assert len(rl.read_table(path, sheet="June")) == 1


def test_a_zip_archive_is_not_a_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", "a,b\n")
    with pytest.raises(rl.RougeError, match="unpack it"):
        rl.read_table(tmp_path / "t.zip")


def test_an_old_workbook_that_was_cut_short_is_named(tmp_path):
    # The header of a compound file whose tables lie in sectors 8 and 9, which are gone.
    fields = struct.pack(
        "<5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 9, 0, 4096, 2**32 - 2, 0, 2**32 - 2, 0, 8
    )
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + fields
    (tmp_path / "t.xls").write_bytes(header.ljust(900, b"\xff"))
    with pytest.raises(rl.RougeError, match="not a workbook that can be read"):
        rl.read_table(tmp_path / "t.xls")


def test_excel_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(rl.RougeError, match='extra "excel"'):
        rl.read_table(workbook(tmp_path / "t.xlsx", Data=TABLE))


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (["prediction", "reference"], ["a cat", "the cat"])
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert rl.read_table(tmp_path / "t.ods").to_numpy().tolist() == [["a cat", "the cat"]]
