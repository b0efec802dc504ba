"""The evaluations of the BillSum and DebateSum papers."""

from rouge_lab.benchmarks.debate import debatesum, gold_labels, token_scores
from rouge_lab.benchmarks.evaluation import Evaluation, billsum

__all__ = ["Evaluation", "billsum", "debatesum", "gold_labels", "token_scores"]
