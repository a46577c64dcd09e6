"""Pointwise mutual information of n-grams and classes, with the classes weighted equally."""

from collections.abc import Sequence

import numpy as np

from tourism_nlp.labels import SENTIMENT_OF_STARS, SENTIMENTS, Label

_MIN_PSEUDO_COUNT = 0.5
_ORDINAL_DAMPING = 0.5


def compute_pmi(counts: np.ndarray, shrinkage: float) -> np.ndarray:
    """Return log P(n-gram | class) / P(n-gram), smoothed by `shrinkage` pseudo-counts.

    An n-gram that occurs a few times, all in one class, therefore gets a small score.
    """
    fractions = _get_class_fractions(counts)
    prior = shrinkage * fractions + _MIN_PSEUDO_COUNT
    return np.log((counts + prior) / (counts.sum(1, keepdims=True) * fractions + prior))


def compute_relevance(counts: np.ndarray, pmi: np.ndarray, measure: str) -> np.ndarray:
    """Return each n-gram's mutual information (`"mi"`) or chi-squared (`"chi2"`) with the class."""
    lift = np.exp(pmi)
    lift /= lift.mean(1, keepdims=True)
    # The sum of the observed frequency and the frequency under equal class sizes.
    frequency = counts @ (1 + 1 / (_get_class_fractions(counts) * counts.shape[1]))
    return frequency * (lift * np.log(lift) if measure == "mi" else (lift - 1) ** 2).mean(1)


def _get_class_fractions(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(0) + 1
    return totals / totals.sum()


def build_contrasts(n_classes: int) -> np.ndarray:
    """Return the orthonormal DCT basis of class scores that sum to zero, lowest frequency first."""
    angles = np.outer(np.arange(n_classes) + 0.5, np.arange(1, n_classes)) * np.pi / n_classes
    return -np.cos(angles) * np.sqrt(2 / n_classes)


def is_ordinal(classes: Sequence[Label]) -> bool:
    """Return whether `classes` are sentiments or stars. Other numbers may be nominal codes."""
    return set(classes) <= set(SENTIMENTS) or set(classes) <= set(SENTIMENT_OF_STARS)


def get_damping(classes: Sequence[Label]) -> np.ndarray:
    """Return a factor per contrast, which makes adjacent ordinal classes share their evidence."""
    return (_ORDINAL_DAMPING if is_ordinal(classes) else 1.0) ** np.arange(len(classes) - 1)
