"""Decides which texts get a label."""

from tourism_nlp.screening.language_detection import detect_language, get_default_preprocessor
from tourism_nlp.screening.status import STATUS_NAMES, Status, filter_scorable, screen

__all__ = [
    "STATUS_NAMES",
    "Status",
    "detect_language",
    "filter_scorable",
    "get_default_preprocessor",
    "screen",
]
