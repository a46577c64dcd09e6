"""Classification metrics in NumPy, equal to scikit-learn's with `zero_division=0`.

A predicted `None` is a withheld label and counts as an error. A row with no true label is ignored.
Macro averages are over the classes in the true labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.labels import MISSING, Label, as_task_labels, encode_labels
from tourism_nlp.text import as_list

__all__ = [
    "Confusion",
    "accuracy",
    "auc",
    "calibration_error",
    "confusion",
    "macro_f1",
    "mean_absolute_error",
    "quadratic_kappa",
    "rest_mex_polarity",
    "rest_mex_score",
    "roc_curve",
]

POLARITY_TASKS = ("rating", "polarity")
"""The accepted names of Rest-Mex's 1-5 task."""


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts of shape `(..., n_classes, n_classes + 1)`: true class by predicted class.

    The last column counts withheld labels. Every result keeps the leading axes, such as bootstrap
    rounds.
    """

    counts: np.ndarray

    @classmethod
    def from_indices(cls, y_true: np.ndarray, y_pred: np.ndarray, n_classes: int) -> Self:
        """Count pairs of class indices. -1 in `y_pred` is a withheld label."""
        cells = get_cell_indices(y_true, y_pred, n_classes)
        return cls(np.bincount(cells, minlength=n_classes * (n_classes + 1)).reshape(n_classes, -1))

    @cached_property
    def support(self) -> np.ndarray:
        """The number of rows of each true class."""
        return self.counts.sum(-1)

    @property
    def precision(self) -> np.ndarray:
        """The precision of each class."""
        return _safe_divide(self._true_positives, self._predicted_counts)

    @property
    def recall(self) -> np.ndarray:
        """The recall of each class."""
        return _safe_divide(self._true_positives, self.support)

    @property
    def f1(self) -> np.ndarray:
        """The F1 of each class."""
        return _safe_divide(2 * self._true_positives, self.support + self._predicted_counts)

    @property
    def accuracy(self) -> np.ndarray:
        """The fraction of rows predicted correctly."""
        return _safe_divide(self._true_positives.sum(-1), self.support.sum(-1))

    @property
    def macro_f1(self) -> np.ndarray:
        """The mean F1 of the classes in the true labels."""
        return self.macro(self.f1)

    @property
    def rest_mex_polarity(self) -> np.ndarray:
        """Rest-Mex's ResP: the mean F1, with each class weighted by one minus its frequency."""
        frequencies = _safe_divide(self.support, self.support.sum(-1, keepdims=True))
        return _average(self.f1, (1 - frequencies) * (self.support > 0))

    def macro(self, per_class: np.ndarray) -> np.ndarray:
        """Average `per_class` over the classes in the true labels."""
        return _average(per_class, self.support > 0)

    def weighted(self, per_class: np.ndarray) -> np.ndarray:
        """Average `per_class` with the support as weights."""
        return _average(per_class, self.support)

    def compute_mae(self, values: Sequence[Any]) -> np.ndarray:
        """Return the mean absolute error of the scored rows, given each class's numeric value."""
        counts = self.counts[..., :-1]
        errors = (counts * _compute_distances(values)).sum((-2, -1))
        return _safe_divide(errors, counts.sum((-2, -1)), np.nan)

    def compute_quadratic_kappa(self, values: Sequence[Any]) -> np.ndarray:
        """Return Cohen's kappa of the scored rows, weighted by squared differences of `values`."""
        counts, weights = self.counts[..., :-1], _compute_distances(values) ** 2
        observed = (counts * weights).sum((-2, -1)) * counts.sum((-2, -1))
        expected = ((counts.sum(-1) @ weights) * counts.sum(-2)).sum(-1)
        return 1 - _safe_divide(observed, expected, np.nan)

    @cached_property
    def _true_positives(self) -> np.ndarray:
        return np.diagonal(self.counts, axis1=-2, axis2=-1)

    @cached_property
    def _predicted_counts(self) -> np.ndarray:
        return self.counts.sum(-2)[..., :-1]


def get_cell_indices(y_true: np.ndarray, y_pred: np.ndarray, n_classes: int) -> np.ndarray:
    """Return each row's index in the flattened counts of a `Confusion`."""
    return y_true * (n_classes + 1) + np.where(y_pred == MISSING, n_classes, y_pred)


def confusion(y_true: Any, y_pred: Any, classes: Sequence[Label] | None = None) -> Confusion:
    """Count pairs of labels. `classes` must contain all labels; by default they are sorted."""
    return _count_pairs(y_true, y_pred, classes)[0]


def _count_pairs(
    y_true: Any, y_pred: Any, classes: Sequence[Label] | None = None
) -> tuple[Confusion, Sequence[Label]]:
    y_true = as_list(y_true, "labels")
    columns = as_task_labels({"y_true": y_true, "y_pred": y_pred}, len(y_true), "")
    pairs = [pair for pair in zip(*columns.values(), strict=True) if pair[0] is not None]
    if not pairs:
        raise InputError("y_true has no label.")
    labels = {label for pair in pairs for label in pair if label is not None}
    if classes is None:
        classes = sorted(labels, key=lambda label: (isinstance(label, str), label))
    if unknown := labels - set(classes):
        raise InputError(f"The label {min(unknown, key=str)!r} is not among {list(classes)}.")
    true_indices, predicted_indices = (encode_labels(c, classes) for c in zip(*pairs, strict=True))
    return Confusion.from_indices(true_indices, predicted_indices, len(classes)), classes


def accuracy(y_true: Any, y_pred: Any) -> float:
    """Return the fraction of labelled rows predicted correctly."""
    return float(confusion(y_true, y_pred).accuracy)


def macro_f1(y_true: Any, y_pred: Any) -> float:
    """Return the mean F1 of the classes in `y_true`."""
    return float(confusion(y_true, y_pred).macro_f1)


def mean_absolute_error(y_true: Any, y_pred: Any) -> float:
    """Return the mean absolute difference of numeric labels. Withheld rows are ignored."""
    matrix, classes = _count_pairs(y_true, y_pred)
    return float(matrix.compute_mae(classes))


def quadratic_kappa(y_true: Any, y_pred: Any) -> float:
    """Return the quadratic weighted kappa of numeric labels. Withheld rows are ignored."""
    matrix, classes = _count_pairs(y_true, y_pred)
    return float(matrix.compute_quadratic_kappa(classes))


def rest_mex_polarity(y_true: Any, y_pred: Any) -> float:
    """Return `sum(w * F1) / sum(w)`, where a class with `n` of `N` rows has `w = 1 - n / N`."""
    return float(confusion(y_true, y_pred).rest_mex_polarity)


def rest_mex_score(y_true: Mapping[str, Any], y_pred: Mapping[str, Any]) -> float:
    """Return `(2 * ResP + type macro-F1 + country macro-F1) / 4`.

    Each argument is `{task: labels}` for `rating` (or `polarity`), `type` and `country`.
    """
    tasks = find_rest_mex_tasks([task for task in y_true if task in y_pred])
    if tasks is None:
        raise InputError("The Rest-Mex score needs the tasks rating (or polarity), type, country.")
    return float(compute_rest_mex_score(*(confusion(y_true[t], y_pred[t]) for t in tasks)))


def find_rest_mex_tasks(tasks: Sequence[str]) -> tuple[str, str, str] | None:
    """Return the polarity, type and country tasks among `tasks`, or `None` if one is missing."""
    by_name = {task.casefold(): task for task in tasks}
    polarity = next((by_name[name] for name in POLARITY_TASKS if name in by_name), None)
    if polarity is None or not {"type", "country"} <= set(by_name):
        return None
    return polarity, by_name["type"], by_name["country"]


def compute_rest_mex_score(polarity: Confusion, type_: Confusion, country: Confusion) -> np.ndarray:
    """Return the Rest-Mex score from the three tasks' confusion matrices."""
    return (2 * polarity.rest_mex_polarity + type_.macro_f1 + country.macro_f1) / 4


def roc_curve(is_positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return false and true positive rates from (0, 0) to (1, 1), one point per distinct score."""
    counts = np.vstack([(0, 0), _count_by_rank(encode_ranks(is_positive, scores)).cumsum(0)])
    false_positive_rates, true_positive_rates = _safe_divide(counts, counts[-1]).T
    return false_positive_rates, true_positive_rates


def auc(is_positive: np.ndarray, scores: np.ndarray) -> float:
    """Return the area under the ROC curve; NaN unless there are positive and negative rows."""
    return compute_auc_from_ranks(encode_ranks(is_positive, scores))


def encode_ranks(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return `2 * rank + is_positive` for each row, so that a bootstrap sorts only once."""
    ranks = np.unique(-np.asarray(scores), return_inverse=True)[1]
    return 2 * ranks + np.asarray(is_positive, bool)


def compute_auc_from_ranks(ranks: np.ndarray) -> float:
    """Return the AUC of any sample of the result of `encode_ranks`."""
    negatives, positives = _count_by_rank(ranks).T
    area = negatives @ (2 * positives.cumsum() - positives) / 2
    return float(_safe_divide(area, negatives.sum() * positives.sum(), np.nan))


def _count_by_rank(ranks: np.ndarray) -> np.ndarray:
    return np.bincount(ranks, minlength=ranks.max(initial=0) // 2 * 2 + 2).reshape(-1, 2)


def calibration_error(is_correct: np.ndarray, confidence: np.ndarray, bins: int = 10) -> float:
    """Return the expected calibration error, over `bins` confidence bins of equal width."""
    if not len(is_correct):
        return float("nan")
    bin_indices = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], confidence)
    return float(np.abs(np.bincount(bin_indices, is_correct - confidence)).sum() / len(is_correct))


def _compute_distances(values: Sequence[Any]) -> np.ndarray:
    try:
        numbers = np.array(values, float)
    except ValueError:
        raise InputError(f"This metric needs numeric labels, not {list(values)}.") from None
    return np.abs(numbers[:, None] - numbers)


def _safe_divide(numerator: np.ndarray, denominator: np.ndarray, default: float = 0) -> np.ndarray:
    return np.where(denominator == 0, default, numerator / np.where(denominator, denominator, 1))


def _average(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _safe_divide((values * weights).sum(-1), weights.sum(-1))
