"""scikit-learn estimators behind the part of `Pipeline`'s interface that `compare` uses."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tourism_nlp.calibration import softmax
from tourism_nlp.errors import InputError
from tourism_nlp.labels import Label, LabelColumn


def is_estimator(model: Any) -> bool:
    """Return whether `model` has the interface of a scikit-learn classifier."""
    return not isinstance(model, type) and all(
        hasattr(model, name) for name in ("fit", "predict", "get_params")
    )


def is_fitted(estimator: Any) -> bool:
    """Return whether `estimator` has been trained."""
    return hasattr(estimator, "classes_")


class EstimatorModel:
    """An estimator of raw texts. Unless it is fitted, `fit` trains a clone for each task."""

    def __init__(self, estimator: Any, seed: int) -> None:
        self.estimator, self.seed = estimator, seed
        self._fitted: dict[str, Any] = {}

    def fit(self, texts: list[str], labels: Mapping[str, LabelColumn]) -> None:
        """Train on the labelled rows of each task, with every `random_state` set to the seed."""
        from sklearn.base import clone

        for task, column in labels.items():
            estimator = clone(self.estimator)
            names = [name for name in estimator.get_params() if name.endswith("random_state")]
            estimator.set_params(**dict.fromkeys(names, self.seed))
            rows = [row for row, label in enumerate(column) if label is not None]
            try:
                estimator.fit([texts[row] for row in rows], [column[row] for row in rows])
            except ValueError as error:
                raise InputError(
                    f"{type(estimator).__name__} cannot be trained on these texts and labels. A "
                    "scikit-learn model must take raw texts, as make_pipeline(TfidfVectorizer(), "
                    f"LinearSVC()) does. The cause: {str(error)[:200]}"
                ) from error
            self._fitted[task] = estimator

    def classes(self, task: str) -> list[Label]:
        """Return the labels of `task`, in column order."""
        return np.asarray(self._fitted.get(task, self.estimator).classes_).tolist()

    def predict_proba(self, texts: Sequence[str], task: str) -> np.ndarray:
        """Return probabilities, or else the softmax of the margins, or else one-hot labels."""
        estimator = self._fitted.get(task, self.estimator)
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(texts), float)
        if hasattr(estimator, "decision_function"):
            margins = estimator.decision_function(texts)
            return softmax(margins if margins.ndim == 2 else np.column_stack([-margins, margins]))
        return (np.asarray(estimator.predict(texts))[:, None] == estimator.classes_).astype(float)
