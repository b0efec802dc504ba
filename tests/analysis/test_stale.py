"""No verdict and no table may rest on the scores of texts that a frame no longer has."""

import pandas as pd
import pytest

import rouge_lab as rl

JUNK = "I am not able to help with that."
GATE = rl.Calibration.from_rules("rouge1_f >= 0.5")
STALE = "not those of the texts"


@pytest.fixture
def outputs():
    texts = {"summary": ["The ferries sail today", "Buses ran late"], "gold": "The ferry sails"}
    frame = pd.DataFrame({**texts, "doc_id": [1, 2]}, index=["a", "b"])
    return frame.rouge.score(prediction="summary", reference="gold", stem=True)


@pytest.mark.parametrize("rule", ["rouge1_f >= 0.5", "length_ratio <= 2"])
@pytest.mark.parametrize(("edited", "text"), [("summary", JUNK), ("gold", "No")])
def test_an_edited_text_is_refused_and_both_fixes_work(outputs, rule, edited, text):
    gate = rl.Calibration.from_rules(rule)
    outputs.loc["a", edited] = text
    with pytest.raises(rl.RougeError, match=rf"{STALE}, in 1 row \(first: row 'a'"):
        gate.apply(outputs)
    assert not gate.apply(outputs.rouge.score())["passed"]["a"]
    assert gate.apply(outputs, allow_other_settings=True)["passed"]["a"]


@pytest.mark.parametrize(
    ("row", "text"),
    [("a", "The ferries sail today and tomorrow"), ("a", "The buses sail today"), ("b", JUNK)],
    ids=["same recall", "same length", "same score of 0"],
)
def test_an_edit_that_keeps_some_number(outputs, row, text):
    outputs.loc[row, "summary"] = text
    with pytest.raises(rl.RougeError, match=STALE):
        GATE.apply(outputs)


def test_texts_are_followed_to_the_usual_names_and_through_a_merge(outputs):
    renamed = outputs.rename(columns={"summary": "prediction", "gold": "reference"})
    merged = outputs.merge(outputs[["doc_id", "summary", "gold"]], on="doc_id")
    for frame, name in [(renamed, "prediction"), (merged, "summary_y")]:
        assert GATE.apply(frame)["passed"].tolist() == [True, False]
        with pytest.raises(rl.RougeError, match=STALE):
            GATE.apply(frame.assign(**{name: JUNK}))


def test_numbers_may_be_rounded_scaled_or_set_by_hand_and_texts_dropped(outputs):
    names = outputs.filter(regex="^rouge[12L]_").columns
    percent = outputs.assign(**{name: (100 * outputs[name]).round(1) for name in names})
    for frame in (outputs.round(3), outputs.drop(columns="gold"), outputs.assign(rouge1_f=[1, 0])):
        assert GATE.apply(frame)["passed"].tolist() == [True, False]
    judged = rl.Calibration.from_rules("rouge1_f >= 50").apply(percent)
    assert judged["passed"].tolist() == [True, False]


def test_runs_tables_and_reports_refuse_too(outputs, tmp_path):
    edited = outputs.assign(summary=JUNK)
    with pytest.raises(rl.RougeError, match=f"new run's scores are {STALE}"):
        edited.rouge.compare_runs(outputs)
    with pytest.raises(rl.RougeError, match=f"old run's scores are {STALE}"):
        outputs.rouge.compare_runs(edited)
    assert edited.rouge.compare_runs(outputs, check_texts=False).ok
    with pytest.raises(rl.RougeError, match=STALE):
        edited.rouge.table()
    partly_scored = pd.concat([edited, outputs[["summary", "gold"]][:1]], ignore_index=True)
    with pytest.raises(rl.RougeError, match=STALE):
        partly_scored.rouge.report(tmp_path / "report.html", gate=GATE)


def test_scoring_an_edited_text_leaves_it_no_support(outputs):
    backed = outputs.assign(source="The ferries sail today.").rouge.support()
    assert backed.rouge.score(stem=False)["unsupported_numbers"].tolist() == [0, 0]
    backed.loc["a", "summary"] += " for 98765 dollars"
    with pytest.warns(rl.RougeWarning, match=r"changed in 1 row.*rouge.support\(\)"):
        again = backed.rouge.score()
    gate = rl.Calibration.from_rules("unsupported_numbers <= 0")
    assert gate.apply(again)["passed"].tolist() == [pd.NA, True]
    assert gate.apply(again.rouge.support())["passed"].tolist() == [False, True]
