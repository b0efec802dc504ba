"""What the profiles do beyond the golden vectors: flags, refusals and reports."""

import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl


@pytest.mark.parametrize(
    ("flags", "metrics"),
    [
        ("", "1 2 Lsum"),
        ("-m -c 95 -r 1000 -a -d -t 0", "1 2 Lsum"),
        ("-n3 -xm", "1 2 3"),
        ("-w 1.2", "Lsum W"),
        ("-x -2 -1 -U", "S SU"),
        (["-n", "1", "-2", "4", "-u"], "1 Lsum SU4"),
        ("-x -2 4 -U -u", "SU4"),
        ("-x -2 10", "S10"),
    ],
)
def test_perl_metrics(flags, metrics):
    assert rl.profiles.perl(flags).metrics == tuple(f"rouge{name}" for name in metrics.split())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-3 HM", "-3 is not supported"),
        ("-z SPL", "-z is not supported"),
        ("-t 1", "-t 1"),
        ("-n", "-n needs a value"),
        ("-n two", "-n takes a number"),
        ("-l 1.5", "whole number"),
        ("-l 5 -b 5", "only one"),
        ("-l 5 -l 6", "Keep one"),
        ("-u", "Add a gap"),
        ("-x", "no other metric"),
        ("-f C", "-f takes A"),
        ("-p 2", "-p takes a number"),
        ("-m config.xml", "not a flag"),
        ("-e nowhere", "does not exist"),
    ],
)
def test_bad_perl_flags(flags, message):
    with pytest.raises(rl.RougeError, match=message):
        rl.profiles.perl(flags)


def test_perl_alpha():
    scores = rl.profiles.perl("-p 0.2").score(prediction="a", reference="a b c")
    assert scores["rouge1"] == (1, 0.33333, round(0.33333 / (0.8 + 0.2 * 0.33333), 5))


def test_own_word_lists_reach_the_score_and_the_signature(tmp_path, monkeypatch):
    words = tmp_path / "smart_common_words.txt"
    words.write_text("fox\n")
    scorer = rl.profiles.perl(["-s", "-e", str(tmp_path)])
    assert scorer.pipeline.tokenize("the fox") == ["the"]
    assert scorer.signature != rl.profiles.perl("-s").signature
    monkeypatch.setenv("ROUGE_EVAL_HOME", str(tmp_path))
    assert rl.profiles.perl("-s") == scorer
    words.write_text("the\n")
    stored = rl.profiles.perl("-s").signature
    words.write_text("other\n")
    with pytest.raises(rl.RougeError, match="have changed"):
        rl.score(prediction="a", reference="a", scorer=stored)
    with pytest.raises(rl.RougeError, match=r"Cannot read .*adj\.exc"):
        rl.profiles.perl("-m")


@pytest.mark.parametrize("name", ["perl", "py-rouge", "pltrdy", "billsum", "debatesum"])
def test_rouge_l_is_refused_where_the_program_has_none(name):
    with pytest.raises(rl.RougeError, match="Ask for 'rougeLsum'"):
        rl.score(prediction="a", reference="a", scorer=name, metrics="rougeL")


def test_pltrdy_keeps_its_quirks_but_not_its_crashes():
    scorer = rl.profiles.pltrdy()
    assert scorer.score(prediction="a b", reference=["a b"]) == scorer.score(
        prediction="a b", reference="a b"
    )
    with pytest.raises(rl.RougeError, match="takes one reference"):
        scorer.score(prediction="a", reference=["a", "b"])
    with pytest.warns(rl.RougeWarning, match="empty prediction"):
        assert scorer.score(prediction="...", reference="a")["rougeLsum"] == (0, 0, 0)
    with pytest.warns(rl.RougeWarning, match="empty reference"):
        assert np.isnan(scorer.score(prediction="a", reference=".")["rouge1"].f)
    long = " ".join(map(str, range(3000)))
    assert scorer.score(prediction=long, reference=long)["rougeLsum"].recall == 1


def test_a_profile_gives_its_programs_zero_but_not_for_a_missing_reference():
    frame = pd.DataFrame({"prediction": ["a", "a"], "reference": ["", None]})
    with pytest.warns(rl.RougeWarning, match="scores anyway"):
        np.testing.assert_array_equal(
            frame.rouge.score(scorer="rouge-score")["rouge1_f"], [0, np.nan]
        )


def test_truncation_is_reported():
    frame = pd.DataFrame(
        {"prediction": ["a b", "a b\nc", "a"], "reference": ["a b\n", "a", "a b c"]}
    )
    with pytest.warns(rl.RougeWarning, match=r"2 rows \(first: row 1\) have text that .* cut"):
        scored = frame.rouge.score(scorer=rl.profiles.perl("-l 2"))
    assert (scored["rouge_note"] == "truncated").tolist() == [False, True, True]


def test_compare_scorers():
    frame = rl.datasets.load("sample").query("language == 'en'")
    table = frame.rouge.compare_scorers().set_index("scorer")
    assert len(table) == 9
    for name in ("rouge-score-stem", "perl", "billsum"):
        mean = frame.rouge.score(scorer=name)["rouge2_f"].mean()
        assert table.loc[name, "rouge2_f"] == pytest.approx(mean)
    assert np.isnan(table.loc["perl", "rougeL_f"])
    assert table.loc["perl", "note"] == "has no rougeL"
    several = frame.rouge.compare_scorers(["pltrdy", "py-rouge"], reference=["reference", "source"])
    assert several["n"].tolist() == [0, len(frame)]
    assert several["note"][0] == "takes one reference only"
    assert several["truncated"][1] > 0
