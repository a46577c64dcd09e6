"""What neural plugins share: one training loop and one runtime.

Importing this package imports no torch; `training`, `objective`, `export` and `torch_runner` do.
"""

from tourism_nlp.neural.batching import Frame, batch_by_token_count
from tourism_nlp.neural.classifier import NeuralClassifier
from tourism_nlp.neural.devices import resolve_device
from tourism_nlp.neural.options import TrainingOptions
from tourism_nlp.neural.runtime import ATTENTION_OPERATOR
from tourism_nlp.neural.windows import Windows

__all__ = [
    "ATTENTION_OPERATOR",
    "Frame",
    "NeuralClassifier",
    "TrainingOptions",
    "Windows",
    "batch_by_token_count",
    "resolve_device",
]
