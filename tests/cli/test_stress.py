"""stress, and support in check."""

import pytest

import rouge_lab as rl

RULE = "--rule 'unsupported_numbers <= 0'"


@pytest.fixture
def news(run):
    frame = rl.datasets.load("sample").query("domain == 'news'").rename(columns={"source": "text"})
    rl.write_table(frame, "news.csv")
    frame.rouge.calibrate_chance(stem=True).save("floor.json")
    return frame


def test_it_gives_what_the_library_does(run, run_json, news):
    line = f"stress news.csv --calibration floor.json {RULE} --source text --by kind"
    gate = rl.Calibration.load("floor.json") & "unsupported_numbers <= 0"
    expected = news.rouge.stress(gate, source="text", by="kind").table
    assert [row["n"] for row in run_json(line)["table"]] == expected["n"].tolist()
    assert "numbers_changed" in run(f"{line} --damage numbers_changed").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [("", "--calibration"), (RULE, "--source"), ("--rule 'human >= 1'", "Leave out that rule.")],
)
def test_a_mistake_exits_2(run, news, options, message):
    assert message in run(f"stress news.csv {options}", status=2).stderr


def test_check_measures_support_afresh_and_needs_no_reference(run):
    stale = "prediction,source,unsupported_numbers\nIt cost 7.,It cost five.,0\n"
    run(f"check - {RULE}", stdin=stale, status=1)
    run(f"check - {RULE}", stdin=stale.replace("7", "5"))
    assert "--source" in run(f"check - {RULE}", stdin="prediction,b\n5,5\n", status=2).stderr
