"""The columns that a refusal suggests. A wrong hint is worse than none."""

import pandas as pd
import pytest

import rouge_lab as rl


def refusal(run, header):
    row = ",".join("x" * len(header.split(",")))
    return run("score -", stdin=f"{header}\n{row}\n", status=2).stderr


@pytest.mark.parametrize(
    ("header", "hint"),
    [
        ("article,gold_summary,summary_t5", "--prediction summary_t5 --reference gold_summary"),
        (
            "ID,Dialogue,Reference Summary,Automatic Summary",
            "--prediction 'Automatic Summary' --reference 'Reference Summary'",
        ),
        (
            "human_summaries,machine_summaries",
            "--prediction machine_summaries --reference human_summaries",
        ),
        ("text,summary,generated_summary", "--prediction generated_summary --reference summary"),
        ("expected_output,output", "--prediction output --reference expected_output"),
        ("question,answer,ground_truth", "--prediction answer --reference ground_truth"),
        ("instruction,output,prediction", "--reference output"),
        ("decoded,references,reference_id", "--prediction decoded --reference references"),
    ],
)
def test_names_that_settle_it_are_suggested(run, header, hint):
    assert refusal(run, header).endswith(f" Try {hint}\n")


@pytest.mark.parametrize(
    "header",
    [
        "instruction,input,output",
        "article,highlights,id",
        "text,summary,title",
        "summary,model_summary",
        "output,response",
        "peer_summary,model_summary",
        "gold_summary,summary_bart,summary_t5",
        "prediction,ref_a,ref_b",
        "prediction,inference,preference",
        "prediction,reference_article",
        "prediction,target_language,reference_count",
        "prediction,abstract,extract",
        "reference,description,generated_question",
        "gold,predicted_reference",
    ],
)
def test_other_names_are_only_listed(run, header):
    told = refusal(run, header)
    assert ", ".join(map(repr, header.split(","))) in told
    assert "Name the texts with --" in told
    assert "Try" not in told


def test_python_suggests_only_a_slip_of_the_hand():
    with pytest.raises(rl.RougeError, match=r"no column 'reference'\. The columns are"):
        pd.DataFrame({"prediction": ["a"], "inference": "a"}).rouge.score()
    with pytest.raises(rl.RougeError, match="Did you mean 'references'"):
        pd.DataFrame({"prediction": ["a"], "references": "a"}).rouge.score()
