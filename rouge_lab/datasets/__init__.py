"""The bundled sample, the public corpora, and reading and writing tables."""

from rouge_lab.datasets.corpora.loading import available, load, load_or_sample
from rouge_lab.datasets.tables import read_table, write_table

__all__ = ["available", "load", "load_or_sample", "read_table", "write_table"]
