"""A model's probabilities paired with the true labels, and the metrics computed from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tourism_nlp import metrics
from tourism_nlp.errors import InputError
from tourism_nlp.labels import MISSING, Label, is_star_scale

MAX_CLASSES = 100
"""More classes nearly always means that a column of text or ids was given as labels."""

ScoreKey = tuple[str, str]
"""A task and a measure, such as `("sentiment", "macro_f1")` or `("rating", "recall:5")`."""

_ALL_ROWS = slice(None)


@dataclass(frozen=True, eq=False)
class TaskPredictions:
    """One task's true class indices (-1 if unlabelled) and probabilities (NaN if withheld)."""

    classes: list[Label]
    y_true: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join the rows of several folds."""
        y_true = np.concatenate([part.y_true for part in parts])
        return cls(parts[0].classes, y_true, np.vstack([part.probabilities for part in parts]))

    @cached_property
    def y_pred(self) -> np.ndarray:
        """The predicted class indices, -1 if withheld."""
        return np.where(np.isnan(self.probabilities[:, 0]), MISSING, self.probabilities.argmax(1))

    @property
    def cell_count(self) -> int:
        """The size of the confusion matrix."""
        return len(self.classes) * (len(self.classes) + 1)

    @cached_property
    def cells(self) -> np.ndarray:
        """Each row's index in the flattened confusion matrix; `cell_count` if unlabelled."""
        cells = metrics.get_cell_indices(self.y_true, self.y_pred, len(self.classes))
        return np.where(self.y_true == MISSING, self.cell_count, cells)

    def count_confusion(self, rows: np.ndarray | slice = _ALL_ROWS) -> np.ndarray:
        """Return the confusion matrix of `rows`, with a last column for withheld labels."""
        counts = np.bincount(self.cells[rows], minlength=self.cell_count + 1)
        return counts[:-1].reshape(len(self.classes), -1)

    def compute_roc_curves(self) -> dict[Label, tuple[np.ndarray, np.ndarray]]:
        """Return the one-versus-rest curve of each class that has positive and negative rows."""
        y_true, probabilities = self.y_true[self._is_scored], self.probabilities[self._is_scored]
        return {
            label: metrics.roc_curve(y_true == index, probabilities[:, index])
            for index, label in enumerate(self.classes)
            if 0 < (y_true == index).sum() < len(y_true)
        }

    def compute_probability_scores(self, rows: np.ndarray | slice = _ALL_ROWS) -> dict[str, float]:
        """Return AUC and calibration error over those of `rows` that are labelled and scored."""
        indices = np.arange(len(self.y_true))[rows][self._is_scored[rows]]
        areas = [metrics.compute_auc_from_ranks(ranks[indices]) for ranks in self._ranks]
        is_correct = self.y_pred[indices] == self.y_true[indices]
        return {
            "auc": float(np.mean([area for area in areas if not np.isnan(area)] or np.nan)),
            "calibration_error": metrics.calibration_error(is_correct, self._confidence[indices]),
            **{f"auc:{label}": area for label, area in zip(self.classes, areas, strict=True)},
        }

    @cached_property
    def _is_scored(self) -> np.ndarray:
        return (self.y_true != MISSING) & (self.y_pred != MISSING)

    @cached_property
    def _confidence(self) -> np.ndarray:
        return self.probabilities.max(1)

    @cached_property
    def _ranks(self) -> list[np.ndarray]:
        columns = enumerate(self.probabilities.T)
        return [metrics.encode_ranks(self.y_true == index, scores) for index, scores in columns]


def check_class_count(task: str, classes: Sequence[Label]) -> None:
    """Raise `InputError` if there are more than `MAX_CLASSES`."""
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"Task {task!r} has {len(classes):,} different labels; the limit is {MAX_CLASSES}. "
            "Check that this is the label column."
        )


def is_ordinal(classes: Sequence[Label]) -> bool:
    """Return whether `classes` are ratings: stars, or three or more numbers."""
    are_numbers = all(type(label) in (int, float) for label in classes)
    return is_star_scale(classes) or (are_numbers and len(classes) > 2)


def compute_count_scores(
    predictions: Mapping[str, TaskPredictions], counts: Mapping[str, np.ndarray]
) -> dict[ScoreKey, np.ndarray]:
    """Return the measures derived from each task's confusion matrices, keeping leading axes."""
    matrices = {task: metrics.Confusion(matrix) for task, matrix in counts.items()}
    scores = {}
    for task, matrix in matrices.items():
        classes = predictions[task].classes
        scores[task, "accuracy"] = matrix.accuracy
        for name in ("precision", "recall", "f1"):
            values = getattr(matrix, name)
            scores[task, f"macro_{name}"] = matrix.macro(values)
            scores[task, f"weighted_{name}"] = matrix.weighted(values)
            values = np.where(matrix.support > 0, values, np.nan)
            scores |= {(task, f"{name}:{c}"): values[..., i] for i, c in enumerate(classes)}
        if is_ordinal(classes):
            scores[task, "mae"] = matrix.compute_mae(classes)
            scores[task, "quadratic_kappa"] = matrix.compute_quadratic_kappa(classes)
        if task.casefold() in metrics.POLARITY_TASKS:
            scores[task, "rest_mex_polarity"] = matrix.rest_mex_polarity
    if tasks := metrics.find_rest_mex_tasks(list(matrices)):
        parts = (matrices[task] for task in tasks)
        scores[tasks[0], "rest_mex_score"] = metrics.compute_rest_mex_score(*parts)
    return scores


def compute_scores(predictions: Mapping[str, TaskPredictions]) -> dict[ScoreKey, float]:
    """Return every measure of every task; NaN for a task that has no labelled row."""
    counts = {task: part.count_confusion() for task, part in predictions.items()}
    scores = {key: float(v) for key, v in compute_count_scores(predictions, counts).items()}
    for task, part in predictions.items():
        scores |= {(task, name): v for name, v in part.compute_probability_scores().items()}
    return {key: value if counts[key[0]].any() else np.nan for key, value in scores.items()}


def project_probabilities(
    probabilities: np.ndarray, classes: Sequence[Label], target_classes: Sequence[Label]
) -> np.ndarray:
    """Convert columns of `classes` to columns of `target_classes`.

    Equal classes are summed, and a class that the model lacks gets 0. If a class is left out, the
    rows are renormalized.
    """
    weights = np.array([[a == b for b in target_classes] for a in classes], float)
    result = probabilities @ weights
    if weights.any(1).all():
        return result
    result += 1e-300  # A row's whole probability may have been on a class that is left out.
    return result / result.sum(1, keepdims=True)
