"""``rouge-lab demo``."""

from typing import Annotated

from typer import Option

from rouge_lab.analysis.summary import summary
from rouge_lab.cli.console import emit
from rouge_lab.cli.report import report_sample
from rouge_lab.datasets import load
from rouge_lab.scoring.frame import score_frame


def demo(
    report: Annotated[
        str | None, Option(metavar="FILE", help="Also write the sample's HTML report.")
    ] = None,
) -> None:
    """Score the bundled sample, and show how the scores differ by domain.

    Example:
      rouge-lab demo --report report.html
    """
    scored = score_frame(load("sample"))
    names = ["rouge1_f", "rouge2_f", "rougeL_f"]
    means = summary(scored, by="domain", score=names)
    means["shown"] = list(
        map("{:.2f} ({:.2f} to {:.2f})".format, *means[["mean", "low", "high"]].to_numpy().T)
    )
    table = means.pivot_table("shown", ["domain", "n"], "score", aggfunc="first")
    table = table.reset_index().rename(columns={"n": "rows"})
    emit(
        f"The bundled sample: {len(scored)} invented, model-written summaries.\n"
        "Mean F by domain, with 95% intervals:\n\n"
        f"{table.to_string(index=False)}\n\n"
        f"Signature: {scored['rouge_signature'].iloc[0]}\n\n"
        "To score your own: rouge-lab score FILE --prediction COLUMN --reference COLUMN"
    )
    if report is not None:
        report_sample(scored, report)
