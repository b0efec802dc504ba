"""Names from a file stay text in the terminal."""

import re

import pytest

import rouge_lab as rl

# Clears the screen, sets the title, returns the carriage, and starts a line of its own.
NAME = "a\x1b[2J\x1b]0;x\x07\x9b1m\r\u202e\nPASS: b"
ACTIVE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^PASS: b", re.MULTILINE)


@pytest.fixture
def named(sample):
    rows = sample.query("language == 'en'").astype({"system": str, "domain": str})
    return rows.replace({"system": {"picker": NAME}, "domain": {"news": NAME}})


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("score rows.jsonl --by system --by domain", 0),
        ("compare rows.jsonl --by domain", 0),
        ("calibrate rows.jsonl --by domain --label human --cut 0.6", 0),
        ("check rows.jsonl --score rouge1_f --threshold 0.9 --by system", 1),
        ("check rows.jsonl --baseline rows.jsonl --by domain", 0),
        ("audit rows.jsonl --by system", 0),
        ("stress rows.jsonl --rule rouge1_f>=0.3 --by domain --damage repeated", 0),
        ("table rows.jsonl", 0),
        ("table rows.jsonl --format markdown", 0),
        ("table rows.jsonl --format latex", 0),
    ],
)
def test_no_command_prints_an_escape_code(run, named, command, status):
    rl.write_table(named, "rows.jsonl")
    done = run(command, status=status)
    assert "x1b" in done.stdout
    assert not ACTIVE.search(done.stdout + done.stderr)


def test_no_result_shows_one(named):
    rouge = named.rouge.score().rouge
    for result in (
        rouge.compare_systems(by="domain"),
        rouge.compare_pipelines({"plain": {}, NAME: {"stem": True}}, by="domain"),
        rouge.calibrate_chance(score="rouge1_f", by="domain"),
        rouge.anchors(by="domain"),
        rouge.bias(by="domain"),
        rouge.choose_score(human="human", by="domain"),
        rl.Calibration.from_rules(f"`{NAME}` >= 1"),
        rl.benchmarks.billsum(predictions=["a b"], references=["a c"], split=[NAME]),
    ):
        assert "x1b" in repr(result)
        assert not ACTIVE.search(repr(result))
