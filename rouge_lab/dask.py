"""``ddf.rouge`` for Dask DataFrames. Importing this module registers it."""

import warnings
from collections.abc import Hashable, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rouge_lab.analysis.sample.columns import Names, as_names
from rouge_lab.analysis.sample.documents import text_digests
from rouge_lab.analysis.summary import summary
from rouge_lab.errors import RougeError, RougeWarning, import_extra
from rouge_lab.schema import NOTE, SIGNATURE, TOKEN_COLUMNS
from rouge_lab.scoring.advice import PRINTED_LIST
from rouge_lab.scoring.columns import reference_names, require_column, row_namer, score_columns
from rouge_lab.scoring.frame import score_rows
from rouge_lab.scoring.options import ScoringOptions
from rouge_lab.scoring.settings import metric_names

_dd: Any = import_extra("dask.dataframe", "dask", "rouge_lab.dask")

__all__ = ["DaskRougeAccessor"]


class DaskRougeAccessor:
    """Score a Dask DataFrame lazily, and summarize it without collecting its text."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def score(
        self,
        *,
        prediction: Hashable = "prediction",
        reference: Hashable | Sequence[Hashable] = "reference",
        threads: int | None = None,
        progress: bool | None = None,
        compiled: bool | None = None,
        **options: Unpack[ScoringOptions],
    ) -> Any:
        """Score each partition as `df.rouge.score` does. Bad options raise at once.

        Parameters
        ----------
        prediction, reference, compiled, **options
            As in `df.rouge.score`.
        threads : int, optional
            Per partition; one by default, since Dask already runs one partition per core.
        progress : bool, optional
            Cannot be True: Dask's own bar and dashboard show the progress.

        Returns
        -------
        dask.dataframe.DataFrame
            Not yet computed.

        Examples
        --------
        >>> import dask.dataframe as dd, rouge_lab as rl, rouge_lab.dask
        >>> ddf = dd.from_pandas(rl.datasets.load("sample"), npartitions=2)
        >>> len(ddf.rouge.score(stem=True)["rouge1_f"].compute())
        240
        """
        if progress:
            raise RougeError(
                "Workers draw no progress bar. Leave progress= out, and use Dask's dashboard or "
                "dask.diagnostics.ProgressBar."
            )
        threads = 1 if threads is None else threads
        if (metrics := options.get("metrics")) is not None:
            options["metrics"] = metric_names(metrics)  # an iterator would be used up here
        columns = {"prediction": prediction, "reference": reference}
        job = _ScorePartition({**columns, "threads": threads, "compiled": compiled, **options})
        meta = _dd.utils.clear_known_categories(job(self._frame._meta), cols=[NOTE, SIGNATURE])
        return self._frame.map_partitions(job, meta=meta)

    def summary(
        self,
        *,
        by: Names | None = None,
        score: Names | None = None,
        doc_id: str | None = None,
        reference: Names | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Compute what `df.rouge.summary` gives for the whole frame.

        Only the scores, the groups and a number that stands for each reference leave the workers.

        Parameters
        ----------
        by, score, doc_id, reference, **options
            As in `df.rouge.summary`.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> import dask.dataframe as dd, rouge_lab as rl, rouge_lab.dask
        >>> ddf = dd.from_pandas(rl.datasets.load("sample"), npartitions=2)
        >>> ddf.rouge.score().rouge.summary(by="domain", score="rouge1_f")["n"].tolist()
        [60, 60, 60, 60]
        """
        meta = self._frame._meta
        named = {"by": as_names(by), "score": as_names(score), "doc_id": as_names(doc_id)}
        texts = as_names(reference) or [name for name in ["reference"] if name in meta.columns]
        for option, names in {**named, "reference": texts}.items():
            for name in names:
                require_column(meta, name, option)
        usual = ["doc_id", "domain", "system", SIGNATURE, *TOKEN_COLUMNS]
        wanted = [*named["by"], *(named["score"] or score_columns(meta)), *named["doc_id"], *usual]
        kept = [name for name in dict.fromkeys(wanted) if name in meta.columns]
        slim = self._frame.map_partitions(
            _without_text, kept, texts, meta=_without_text(meta, kept, texts)
        )
        stand_in = _DIGEST if texts else None
        return summary(
            slim.compute(), by=by, score=score, doc_id=doc_id, reference=stand_in, **options
        )


_dd.extensions.register_dataframe_accessor("rouge")(DaskRougeAccessor)
_DIGEST = "rouge_reference_digest"


def _without_text(partition: pd.DataFrame, kept: list[str], texts: list[str]) -> pd.DataFrame:
    digests = text_digests([partition[name] for name in texts], np.arange(len(partition)))
    return partition[kept].assign(**{_DIGEST: pd.arrays.IntegerArray(digests, digests == 0)})


class _ScorePartition:
    """Holds the options, so that Dask does not take lists and tuples among them for tasks."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options

    def __call__(self, partition: pd.DataFrame, partition_info: Any = None) -> pd.DataFrame:
        place = f"Partition {partition_info['number']}: " if partition_info else ""
        try:
            self._refuse_printed_lists(partition)
            scored, findings = score_rows(partition, progress=False, **self._options)
        except RougeError as error:
            raise RougeError(f"{place}{error}") from None
        for message in findings.messages():
            _warn_client(f"{place}{message}")
        return scored

    def _refuse_printed_lists(self, partition: pd.DataFrame) -> None:
        for name in reference_names(partition, self._options["reference"]):
            column = partition.get(name)
            if not isinstance(getattr(column, "dtype", None), pd.StringDtype):
                continue
            assert column is not None
            printed = column.str.match(PRINTED_LIST.pattern).fillna(False).to_numpy(bool)
            if printed.any():
                raise RougeError(
                    f"Column {name!r}, {row_namer(partition)(int(printed.argmax()))}, holds a list "
                    "that Dask has turned into one string. Before building the Dask frame, run "
                    "dask.config.set({'dataframe.convert-string': False}), or keep one reference "
                    "per column and pass reference=[columns]. If it really is text, use "
                    "astype(object) on the column."
                )


def _warn_client(message: str) -> None:
    """Warn the user, who does not see a worker's own output."""
    try:
        from distributed import get_worker, warn

        get_worker()
    except (ImportError, ValueError):
        warnings.warn(message, RougeWarning, stacklevel=2)
    else:
        warn(message, RougeWarning)
