"""The evaluations of the BillSum and DebateSum papers."""

from rouge_lab.scoring.evaluations.billsum import billsum
from rouge_lab.scoring.evaluations.debatesum import debatesum, gold_labels, token_scores
from rouge_lab.scoring.evaluations.result import Evaluation

__all__ = ["Evaluation", "billsum", "debatesum", "gold_labels", "token_scores"]
