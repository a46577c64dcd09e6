"""Evaluation, comparison and ablation of models, with a paper's tables and figures."""

from tourism_nlp.experiments.comparison import Comparison
from tourism_nlp.experiments.config import ExperimentConfig
from tourism_nlp.experiments.evaluation import Evaluation, evaluate
from tourism_nlp.experiments.model_grid import ModelConfig
from tourism_nlp.experiments.runner import ablate, compare

__all__ = [
    "Comparison",
    "Evaluation",
    "ExperimentConfig",
    "ModelConfig",
    "ablate",
    "compare",
    "evaluate",
]
