"""Fast, offline sentiment analysis of tourist reviews in Chinese, Spanish and English."""

from typing import TYPE_CHECKING, Any

from tourism_nlp.classifier import (
    Classifier,
    Dataset,
    Examples,
    FineTuningData,
    MultiTaskClassifier,
)
from tourism_nlp.errors import (
    DamagedModelError,
    DeviceError,
    InputError,
    MissingExtraError,
    MissingPluginError,
    NewerFormatError,
    NotTrainedError,
    PluginError,
    TourismNLPError,
    UnknownNameError,
)
from tourism_nlp.language import Language
from tourism_nlp.loading import create, load, preprocessor
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.preprocessing import Preprocessor, Views
from tourism_nlp.registry import Record, components, hookimpl
from tourism_nlp.text import Ragged
from tourism_nlp.utils.telemetry import disable_telemetry
from tourism_nlp.utils.version import __version__

if TYPE_CHECKING:
    from tourism_nlp.experiments import ablate, compare, evaluate
    from tourism_nlp.report import Report, build_report

# The libraries concerned are imported lazily, so this precedes them on every path.
disable_telemetry()

__all__ = [
    "Classifier",
    "DamagedModelError",
    "Dataset",
    "DeviceError",
    "Examples",
    "FineTuningData",
    "InputError",
    "Language",
    "MissingExtraError",
    "MissingPluginError",
    "MultiTaskClassifier",
    "NewerFormatError",
    "NotTrainedError",
    "Pipeline",
    "PluginError",
    "Preprocessor",
    "Ragged",
    "Record",
    "Report",
    "TourismNLPError",
    "UnknownNameError",
    "Views",
    "__version__",
    "ablate",
    "build_report",
    "compare",
    "components",
    "create",
    "evaluate",
    "hookimpl",
    "load",
    "preprocessor",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that those who only predict do not wait for it.
    if name in ("ablate", "compare", "evaluate"):
        from tourism_nlp import experiments

        return getattr(experiments, name)
    if name in ("Report", "build_report"):
        from tourism_nlp import report

        return getattr(report, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
