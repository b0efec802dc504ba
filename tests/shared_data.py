"""Where the real corpora and other programs' outputs are. They are not part of the project."""

import json
import os
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("ROUGE_LAB_SHARED", ROOT.parent / "shared"))
CORPORA = SHARED / "corpora"


def read_records(path):
    # Not splitlines(): some texts hold U+2028.
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def read_corpus(name):
    """Read a JSON Lines file such as "realsumm/rows.jsonl"."""
    return pd.DataFrame(read_records(CORPORA / name))
