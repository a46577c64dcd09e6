"""`Pipeline`, its predictions, its training data and its saved format."""

from tourism_nlp.pipeline.explanation import Contribution
from tourism_nlp.pipeline.model import Pipeline
from tourism_nlp.pipeline.opinions import OpinionResult
from tourism_nlp.pipeline.predictions import Predictions
from tourism_nlp.pipeline.serialization import check_destination, is_model

__all__ = [
    "Contribution",
    "OpinionResult",
    "Pipeline",
    "Predictions",
    "check_destination",
    "is_model",
]
