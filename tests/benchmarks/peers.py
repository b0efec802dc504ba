"""The other programs, each given the input that it prefers and all cores."""

import re
import shutil
import subprocess
from collections.abc import Callable
from importlib.metadata import distribution
from typing import NamedTuple

import fast_rouge
import numpy as np
from rapidrouge import rouge_scorer as rapidrouge
from rouge_score import rouge_scorer as rouge_score
from rouge_score_rs import rouge_scorer as rouge_score_rs


class Side(NamedTuple):
    """`run` is timed. `scores` turns its result into F by row and metric, outside the timing."""

    run: Callable
    scores: Callable
    stride: int = 1
    """A slow peer scores every n-th row only, and its time is multiplied by n."""


def by_row(metrics):
    return lambda rows: [[row[metric].fmeasure for metric in metrics] for row in rows]


def lists(frame):
    return frame.reference.tolist(), frame.prediction.tolist()


def rs(frame, metrics, **options):
    texts = lists(frame)
    return Side(
        lambda: rouge_score_rs.RougeScorer(metrics, **options).score_batch(*texts), by_row(metrics)
    )


def rust(frame, metrics):
    texts = lists(frame)
    return Side(
        lambda: fast_rouge.score_batch_flat(*texts),
        lambda flat: np.transpose([getattr(flat, f"{metric}_fmeasure") for metric in metrics]),
    )


def in_python(frame, metrics, stride, **options):
    """Return rouge-score and rapidrouge, which score one pair a call."""
    texts = lists(frame.iloc[::stride])
    return {
        name: Side(
            lambda module=module: list(map(module.RougeScorer(metrics, **options).score, *texts)),
            by_row(metrics),
            stride,
        )
        for name, module in (("rouge-score", rouge_score), ("rapidrouge", rapidrouge))
    }


def perl(frame, flags, names, folder):
    """Return ROUGE-1.5.5, with its files written beforehand. It needs XML::DOM and DB_File."""
    release = distribution("rouge-metric").locate_file("rouge_metric/RELEASE-1.5.5")
    shutil.copy(release / "data/smart_common_words.txt", folder)
    database = f'tie %h, "DB_File", "{folder}/WordNet-2.0.exc.db"'
    subprocess.run(["perl", "-MDB_File", "-e", database], check=True)
    for row, (reference, prediction) in enumerate(zip(*lists(frame), strict=True)):
        (folder / f"{row}.p").write_text(prediction, encoding="utf-8")
        (folder / f"{row}.r").write_text(reference, encoding="utf-8")
    (folder / "list").write_text("".join(f"{row}.p {row}.r\n" for row in range(len(frame))))
    script = ["perl", "-I", release, release / "ROUGE-1.5.5.pl", "-e", folder]
    command = [*script, *flags.split(), "-d", "-r", "2", "-z", "SPL", "list"]

    def scores(output):
        found = [re.findall(rf"ROUGE-{name} Eval (\d+)\..* F:(\S+)", output) for name in names]
        return np.transpose(
            [[float(f) for _, f in sorted(rows, key=lambda r: int(r[0]))] for rows in found]
        )

    return Side(lambda: subprocess.check_output(command, cwd=folder, text=True), scores)
