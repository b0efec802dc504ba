"""The BillSum evaluation (Kornilova and Eidelman 2019)."""

from collections.abc import Iterable

import pandas as pd

from rouge_lab.benchmarks.evaluation import Evaluation, evaluate
from rouge_lab.errors import RougeError
from rouge_lab.scoring.scorer import Scorer
from rouge_lab.scoring.sequences import parallel_frame

_PUBLISHED = [  # from the authors' results notebook
    ("TextRank", "US test", 34.35, 17.77, 27.80),
    ("DOC+SUM", "US test", 40.80, 23.83, 33.73),
    ("TextRank", "California test", 35.81, 18.10, 29.97),
    ("DOC+SUM", "California test", 39.65, 21.41, 34.05),
]


def billsum(
    *,
    predictions: Iterable[str | None],
    references: Iterable[str | None],
    split: str | Iterable[str] | None = None,
    scorer: Scorer | str = "billsum",
) -> Evaluation:
    """Evaluate summaries of bills as the BillSum paper does.

    Parameters
    ----------
    predictions, references : iterable of str
        One of each per bill.
    split : str or iterable of str, optional
        Each row's label, such as "test" (US) or "ca_test" (California). The result's keys stay
        pooled, and its ``table`` reports the labels apart.
    scorer : Scorer or str
        By default the paper's, `rouge` 0.3.2: distinct n-grams, case-sensitive.

    Returns
    -------
    Evaluation
        Mean F in percent under the keys ``rouge1``, ``rouge2`` and ``rougeLsum``.

    Examples
    --------
    >>> import rouge_lab as rl
    >>> result = rl.benchmarks.billsum(predictions=["Funds the ferry."], references=["Funds it."])
    >>> round(result["rouge1"], 1)
    40.0
    """
    if split is None or isinstance(split, str):
        frame = parallel_frame(predictions=predictions, references=references)
        frame["split"] = split or "all"
    else:
        frame = parallel_frame(predictions=predictions, references=references, split=split)
        if (unlabelled := pd.isna(frame["split"])).any():
            raise RougeError(f"split has no label at position {unlabelled.argmax()}. Give it one.")
    frame.columns = pd.Index(["prediction", "reference", "split"])
    return evaluate("BillSum", frame, scorer, _PUBLISHED)
