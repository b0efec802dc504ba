"""The package works when installed away from the checkout."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution, distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.shared_data import ROOT

# The packages whose names are not those of their distributions.
OTHER_NAMES = {
    "iso639-lang": {"iso639"},
    "markdown-it-py": {"markdown_it"},
    "matplotlib": {"mpl_toolkits", "pylab"},
    "pillow": {"pil"},
    "pystemmer": {"stemmer"},
    "python-dateutil": {"dateutil"},
    "setuptools": {"_distutils_hack", "pkg_resources"},
}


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


def required(package, extras=()):
    return [
        needed
        for needed in map(Requirement, package.requires or ())
        if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in ("", *extras))
    ]


def stray_packages(package):
    name = canonicalize_name(package.name)
    sources = [file.parts[0] for file in package.files if file.suffix == ".py"]
    top_level = {part.removesuffix(".py").lower() for part in sources if part != ".."}
    return top_level - {name.replace("-", "_"), *OTHER_NAMES.get(name, ())}


def test_a_plain_install_brings_no_stray_top_level_package(tmp_path, require):
    [built] = distributions(path=[str(wheel(tmp_path, require))])
    assert {file.parts[0].split("-")[0] for file in built.files} == {"rouge_lab"}
    waiting, strays = required(built), {}
    assert "3.9" not in next(needed for needed in waiting if needed.name == "nltk").specifier
    while waiting:
        needed = waiting.pop()
        if (package := distribution(needed.name)).name not in strays:
            strays[package.name] = stray_packages(package)
            waiting += required(package, needed.extras)
    assert "thinc" in strays  # which only spaCy asks for
    assert {name: found for name, found in strays.items() if found} == {}
    assert "rouge-metric" in [needed.name for needed in required(built, ["perl"])]
    assert "tests" in stray_packages(distribution("rouge-metric"))
