"""The invented sample that ships with the package. data/README.md describes its files."""

import tomllib

import pandas as pd

from rouge_lab.resources import bundled

_DOMAINS = ("news", "legislation", "debate", "news-de")


def read_sample() -> pd.DataFrame:
    """Return one row for each output of each document."""
    rows = []
    for domain in _DOMAINS:
        file = tomllib.loads(bundled(f"data/sample/{domain}.toml").read_text(encoding="utf-8"))
        rows += [
            {
                "doc_id": document["doc_id"],
                "domain": domain,
                "language": file["language"],
                "system": system,
                "kind": kind,
                "source": document["source"],
                "reference": document["reference"],
                "prediction": document[system]["prediction"],
                "human": document[system]["human"],
            }
            for document in file["documents"]
            for system, kind in file["systems"].items()
        ]
    return pd.DataFrame(rows)
