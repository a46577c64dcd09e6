"""Rating scales: detecting a column's maximum, and converting its ratings to stars."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tourism_nlp.labels.encoding import Label, normalize_label

RATING_SCALES = (5, 10, 50, 100)
"""The supported maximum ratings."""

_OUTLIER_QUANTILE = 0.02
_STARS_BY_NAME = {str(stars): stars for stars in range(1, 6)}


def detect_rating_scale(ratings: Sequence[float | None] | np.ndarray) -> int | None:
    """Return the smallest of `RATING_SCALES` that holds `ratings`, ignoring missing values.

    Return `None` if the numbers are not ratings: negative, above 100, or class indices from 0
    to 2. The extreme 2% at each end, and a single mistyped value such as 55, are ignored.
    """
    values = np.asarray(ratings, float)
    values = values[np.isfinite(values)]
    if np.count_nonzero(values > 10) == 1 and len(values) > 2:
        values = values[values <= 10]
    if not len(values):
        return None
    low, high = np.quantile(values, [_OUTLIER_QUANTILE, 1 - _OUTLIER_QUANTILE], method="nearest")
    if low < 0 or (low == 0 and high <= 2):
        return None
    return next((scale for scale in RATING_SCALES if high <= scale), None)


def rating_to_stars(ratings: Sequence[float | None] | np.ndarray, scale: Any) -> np.ndarray:
    """Convert `ratings` out of `scale` (one number, or one per rating) to floats from 1 to 5.

    The result is NaN for a rating that is missing, above `scale` or not positive: exports write
    0 for "not rated".
    """
    stars = np.asarray(ratings, float) * 5 / np.asarray(scale, float)
    return np.where((stars > 0) & (stars <= 5), np.maximum(stars, 1), np.nan)


def parse_stars(label: Label) -> int | None:
    """Return the integer from 1 to 5 that `label` spells, or `None`."""
    return _STARS_BY_NAME.get(normalize_label(label))


def is_star_scale(labels: Iterable[Label | None]) -> bool:
    """Return whether `labels` are integers from 1 to 5, of which one is above 3.

    Labels from 1 to 3 alone may be class indices.
    """
    stars = {parse_stars(label) for label in set(labels) if label is not None}
    return None not in stars and not stars.isdisjoint((4, 5))
