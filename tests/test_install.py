"""The package works when installed away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.shared_data import ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder, require):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", ROOT)
    return next(folder.glob("dist/*.whl"))


def git_url(folder, require):
    require(shutil.which("git") and (ROOT / ".git").exists(), "needs git and a checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_demo_runs_without_the_compiler(tmp_path, require, source):
    site = tmp_path / "site"
    options = "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site
    run(sys.executable, "-m", "pip", "install", *options, source(tmp_path, require))
    there = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = run(sys.executable, "-c", "import rouge_lab; print(rouge_lab.__file__)", **there)
    assert where.startswith(str(site))
    assert "legislation" in run(sys.executable, site / "bin/rouge-lab", "demo", **there)
    assert not list(site.rglob("*.nbi"))
    assert (site / "rouge_lab/py.typed").exists()
    run(sys.executable, site / "bin/rouge-lab", "notebooks", "copies", **there)
    assert len(list(tmp_path.glob("copies/*.ipynb"))) == 7
