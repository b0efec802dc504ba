"""The jobs of the speed benchmark that each start a new process, as a notebook or a shell does."""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import rouge_lab as rl
from tests.benchmarks import pairs
from tests.shared_data import read_corpus

# Each program finds `frame` loaded, and leaves in `result` what must be equal.
TIMED = """
import json, sys, time
import pandas as pd
frame = pd.read_parquet("rows.parquet")
{setup}
start = time.perf_counter()
{code}
seconds = time.perf_counter() - start
print(json.dumps([seconds, {result}]))
"""


@contextmanager
def folder_with(frame):
    compileall.compile_dir(Path(rl.__file__).parent, quiet=1)  # as pip does on installing
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(f"{folder}/rows.parquet")
        yield Path(folder)


def python(folder, *arguments):
    """Run Python with caches that only this job has filled, and return what it printed."""
    caches = dict.fromkeys(["NUMBA_CACHE_DIR", "ROUGE_LAB_CACHE"], str(folder / "cache"))
    command = [sys.executable, "-W", "ignore", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | caches, check=True, capture_output=True, text=True
    )
    return done.stdout


def timed(folder, code, result="None", setup=""):
    return json.loads(python(folder, "-c", TIMED.format(code=code, result=result, setup=setup)))


def in_turns(title, sides, repeats=5):
    """Print each side's median seconds, also as a multiple of the last side's."""
    times = np.array([[run() for run in sides.values()] for _ in range(repeats)])
    print(title)
    for name, seconds in zip(sides, medians := np.median(times, axis=0), strict=True):
        print(f"  {name:34}{seconds:9.3f} s {seconds / medians[-1]:9.2f}x", flush=True)


def ten_calls():
    """Each call has new texts. Both sides' imports count, and each gets the input it prefers."""
    parts = "parts = [frame[n : n + 2500] for n in range(0, 25_000, 2500)]"
    own = {
        "setup": parts,
        "code": "import rouge_lab\nall = [p.rouge.score(scorer='rouge-score') for p in parts]",
        "result": "[[one[f'rouge{m}_f'].tolist() for m in '12L'] for one in all]",
    }
    peer = {
        "setup": f"{parts}\nparts = [(p.reference.tolist(), p.prediction.tolist()) for p in parts]",
        "code": "import fast_rouge\nall = [fast_rouge.score_batch_flat(*part) for part in parts]",
        "result": "[[list(getattr(one, f'rouge{m}_fmeasure')) for m in '12L'] for one in all]",
    }
    with folder_with(pairs.news(25_000)) as folder:
        python(folder, "-m", "rouge_lab.scoring.batch.precompile")
        np.testing.assert_allclose(timed(folder, **own)[1], timed(folder, **peer)[1], atol=1e-12)
        imported = {**own, "setup": f"import rouge_lab\n{parts}"}
        sides = {"rouge-lab": own, "rouge-lab, once imported": imported, "rouge-rust": peer}
        runs = {name: lambda side=side: timed(folder, **side)[0] for name, side in sides.items()}
        in_turns("Ten calls on 2,500 news pairs, from a fresh process", runs, repeats=7)


def german():
    def call(option):
        code = f"scored = frame.rouge.score(language='de', {option}=True)"
        return timed(folder, code, "scored.rouge1_f.tolist()", "import rouge_lab")

    with folder_with(read_corpus("multi_summeval/rows.jsonl").query("language == 'de'")) as folder:
        first, scores = call("compounds")
        assert call("compounds")[1] == scores
        runs = {name: lambda name=name: call(name)[0] for name in ("compounds", "lemmatize")}
        in_turns("The first German call of a process", runs, repeats=3)
        print(f"  {'compounds, once after installing':34}{first:9.3f} s")


def felt():
    steps = {
        "import rouge_lab": ("import rouge_lab", ""),
        "one pair": ("rl.score(prediction='a b', reference='a')", "import rouge_lab as rl"),
        "2,500 news pairs": ("frame[:2500].rouge.score()", "import rouge_lab"),
        "50,000 news pairs": ("frame.rouge.score()", "import rouge_lab"),
    }
    with folder_with(pairs.news()) as folder:
        for title in ("First process after installing", "A later process"):
            print(title)
            for name, (code, setup) in steps.items():
                print(f"  {name:34}{timed(folder, code, setup=setup)[0]:9.3f} s", flush=True)


def many_small_calls():
    """With nothing compiled yet, no call may stall."""
    code = """
times = []
for n in range(200):
    begun = time.perf_counter()
    frame[200 * n : 200 * n + 2000].rouge.score()
    times.append(time.perf_counter() - begun)
"""
    with folder_with(pairs.news()) as folder:
        times = timed(folder, code, "times", "import rouge_lab")[1]
    print("200 calls on 2,000 news pairs, in the first process after installing")
    spans = {
        "first": times[:1],
        "next ten": times[1:11],
        "slowest": [max(times)],
        "last ten": times[-10:],
    }
    for name, own in spans.items():
        print(f"  {name:34}{statistics.median(own):9.3f} s")


def command(folder, *arguments):
    start = time.perf_counter()
    python(folder, "-m", "rouge_lab", *arguments)
    return time.perf_counter() - start


def report():
    news = read_corpus("realsumm/rows.jsonl")
    with folder_with(news.assign(domain=news["doc_id"].map("group {}".format))) as folder:
        seconds = statistics.median(command(folder, "report", "rows.parquet") for _ in range(3))
        size = (folder / "report.html").stat().st_size / 1e6
    print(f"rouge-lab report\n  {'100 groups of 25 systems':34}{seconds:9.3f} s {size:5.1f} MB")


def csv():
    """Split the command's time into reading and the rest, by the clock and on all cores."""
    setup = """
from rouge_lab.cli import score
from rouge_lab.cli.app import app
spent = {"reading": 0.0, "scoring": 0.0}
def clocked(name, function, *arguments):
    begun = time.perf_counter()
    try:
        return function(*arguments)
    finally:
        spent[name] += time.perf_counter() - begun
def batches(*arguments, read=score.gathered_batches):
    found = read(*arguments)
    return iter(lambda: clocked("reading", next, found, None), None)
score.gathered_batches = batches
score.score_plan = lambda *arguments, run=score.score_plan: clocked("scoring", run, *arguments)
score.emit = lambda text: None
frame[:50_000].rouge.score()
"""
    code = "app(['score', 'rows.csv'], standalone_mode=False)"
    with folder_with(frame := pairs.news(300_000)) as folder:
        rl.write_table(frame, folder / "rows.csv")
        runs = [timed(folder, code, "spent", setup)[1] for _ in range(5)]
        print(
            f"rouge-lab score on a CSV file of {(folder / 'rows.csv').stat().st_size / 1e6:.0f} MB"
        )
    reading, scoring = (statistics.median(run[name] for run in runs) for name in runs[0])
    for name, seconds in (("reading", reading), ("scoring", scoring)):
        print(f"  {name:34}{seconds:9.3f} s {seconds / scoring:9.2f}x")


JOBS = (ten_calls, german, felt, many_small_calls, report, csv)
