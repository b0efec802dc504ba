"""The bundled sample and the public corpora."""

from rouge_lab.datasets.loading import available, load, load_or_sample

__all__ = ["available", "load", "load_or_sample"]
