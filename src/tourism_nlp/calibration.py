"""Calibration: one offset per class, chosen for macro-F1, then one temperature."""

from dataclasses import dataclass

import numpy as np

__all__ = ["Calibration", "compute_macro_f1", "safe_log", "softmax"]

_MIN_ROWS = 30
_MIN_ROWS_PER_CLASS = 5
_SHIFTS = np.linspace(-4, 4, 81)
_TEMPERATURES = np.geomspace(0.25, 16, 85)
_SHIFT_PENALTY = 6.0
"""An offset that moves by `s` must gain the macro-F1 of about `_SHIFT_PENALTY * s ** 2` rows."""
_TEMPERATURE_PENALTY = 20.0
"""The log-likelihood that it costs to move a previous temperature by a factor of e."""


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return the probabilities along each row of `logits`."""
    # Reducing across a few long rows is many times faster than along many short ones.
    columns = np.array(logits.T, np.float64, order="C")
    columns -= columns.max(axis=0)
    np.exp(columns, out=columns)
    columns /= columns.sum(axis=0)
    return columns.T


def safe_log(probabilities: np.ndarray) -> np.ndarray:
    """Return the logarithm of `probabilities`, which is finite where they are zero."""
    return np.log(np.maximum(probabilities, 1e-30))


def compute_macro_f1(y_true: np.ndarray, y_pred: np.ndarray, n_classes: int) -> float:
    """Return the mean F1 of the class indices that occur in `y_true` or `y_pred`."""
    hits = np.bincount(y_true[y_true == y_pred], minlength=n_classes)
    totals = np.bincount(y_true, minlength=n_classes) + np.bincount(y_pred, minlength=n_classes)
    return float(np.mean(2 * hits[totals > 0] / totals[totals > 0]))


@dataclass(frozen=True)
class Calibration:
    """`softmax((log p + offsets) / temperature)`."""

    offsets: tuple[float, ...]
    temperature: float = 1.0

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the calibrated `probabilities`."""
        return softmax((safe_log(probabilities) + self.offsets) / self.temperature)

    def invert(self, calibrated: np.ndarray) -> np.ndarray:
        """Return the probabilities that `apply` maps to `calibrated`."""
        return softmax(safe_log(calibrated) * self.temperature - self.offsets)

    @classmethod
    def fit(
        cls,
        probabilities: np.ndarray,
        y_true: np.ndarray,
        previous: "Calibration | None" = None,
        *,
        class_offsets: bool = True,
    ) -> "Calibration":
        """Fit on held-out rows, moving from `previous` only as far as their number justifies.

        Args:
            probabilities: The uncalibrated probabilities of the rows.
            y_true: Their class indices.
            previous: The starting point, which is returned for fewer than 30 rows. By default
                zero offsets, with no preference for any temperature.
            class_offsets: If false, fit only the temperature.
        """
        start = previous or cls((0.0,) * probabilities.shape[1])
        if len(y_true) < _MIN_ROWS:
            return start
        logits = safe_log(probabilities) + start.offsets
        shifts = _fit_shifts(logits, y_true) if class_offsets else np.zeros(logits.shape[1])
        prior_temperature = previous.temperature if previous else None
        temperature = _fit_temperature(logits + shifts, y_true, prior_temperature)
        return cls(tuple((shifts + start.offsets).tolist()), temperature)


def _fit_shifts(logits: np.ndarray, y_true: np.ndarray) -> np.ndarray:
    """Return the shift of each column of `logits` that maximizes the penalized macro-F1."""
    n_classes = logits.shape[1]
    shifts = np.zeros(n_classes)
    candidates = _SHIFTS * max(1.0, float(np.median(np.ptp(logits, axis=1))) / 8)
    counts = np.bincount(y_true, minlength=n_classes)
    tunable = np.flatnonzero(counts >= _MIN_ROWS_PER_CLASS)
    for label in np.tile(tunable, 3):
        others = logits + shifts
        others[:, label] = -np.inf
        runner_up, gap = others.argmax(1), others.max(1) - logits[:, label]
        scores = [
            compute_macro_f1(y_true, np.where(shift > gap, label, runner_up), n_classes)
            for shift in candidates
        ]
        # A broad maximum generalizes to new data; one that a single row causes does not.
        smooth = np.convolve(np.pad(scores, 2, mode="edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
        penalty = _SHIFT_PENALTY * _SHIFTS**2 / len(y_true)
        shifts[label] = candidates[np.argmax(smooth - penalty)]
    return shifts


def _fit_temperature(logits: np.ndarray, y_true: np.ndarray, previous: float | None) -> float:
    """Return the temperature at which the top class's confidence best predicts its accuracy."""
    # Smoothed targets stop a validation set with no error from driving confidence to 1.
    targets = ((logits.argmax(1) == y_true) * len(y_true) + 1) / (len(y_true) + 2)
    losses = np.zeros(len(_TEMPERATURES))
    for index, temperature in enumerate(_TEMPERATURES):
        confidence = softmax(logits / temperature).max(1)
        losses[index] = -(targets @ safe_log(confidence) + (1 - targets) @ safe_log(1 - confidence))
    if previous is not None:
        losses += _TEMPERATURE_PENALTY * np.log(_TEMPERATURES / previous) ** 2
    return float(_TEMPERATURES[np.argmin(losses)])
