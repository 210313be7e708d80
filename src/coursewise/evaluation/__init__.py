"""How well each method works on the user's own data."""

from coursewise.evaluation.holdout import hold_out
from coursewise.evaluation.run import evaluate
from coursewise.evaluation.summary import Evaluation

__all__ = ["Evaluation", "evaluate", "hold_out"]
