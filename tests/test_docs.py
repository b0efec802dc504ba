"""Every example in the README and the docs runs, and every link leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.shared_data import CORPORA, ROOT

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def script_of(page):
    """Join a page's Python blocks and its rouge-lab commands into one program."""
    parts = []
    for kind, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "python":
            parts.append(code)
        else:
            lines = code.replace("\\\n", " ").splitlines()
            commands = [line for line in lines if line.startswith("rouge-lab")]
            parts += [
                f"__import__('subprocess').run({c!r}, shell=True, check=True)" for c in commands
            ]
    return "\n".join(parts)


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, request):
    script = script_of(page)
    if re.search(r'load\("(realsumm|billsum|debatesum)"', script):
        request.getfixturevalue("corpora")
    env = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "MPLBACKEND": "Agg",
        "ROUGE_LAB_DATA": str(CORPORA),
        "ROUGE_LAB_CACHE": str(tmp_path / "cache"),
        "ROUGE_LAB_MIRROR": "http://127.0.0.1:9",
    }
    command = [
        sys.executable,
        "-W",
        "error::UserWarning",
        "-W",
        "error::RuntimeWarning",
        "-c",
        script,
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
