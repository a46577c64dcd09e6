"""From probabilities to one verdict per review and aspect, with the clause that is its evidence.

Probabilities have the four columns of `OPINION_CLASSES`.
"""

from typing import NamedTuple

import numpy as np

from tourism_nlp.labels import OPINION_CLASSES

NEGATIVE, NEUTRAL, NONE, POSITIVE = range(len(OPINION_CLASSES))

MIN_RELEVANCE = 0.55
"""The probability from which a clause counts as an opinion on an aspect."""

_MIN_MIXED_FRACTION = 0.4
_MIN_CLEAR_POLARITY = 0.5
_MIXED_EVIDENCE_WEIGHT = 0.25


class Verdicts(NamedTuple):
    """For one aspect: the index of each evidence clause, its class index and its confidence."""

    clause_indices: np.ndarray
    labels: np.ndarray
    confidences: np.ndarray


def select_evidence(
    review_probabilities: np.ndarray, clause_probabilities: np.ndarray, clause_rows: np.ndarray
) -> Verdicts:
    """Take each verdict from its review, and quote the clause that supports it best."""
    labels = review_probabilities.argmax(1)[clause_rows]
    indices = np.flatnonzero(labels != NONE)
    labels, rows = labels[indices], clause_rows[indices]
    # A mixed opinion has no neutral clause, so any clause with an opinion supports it a little.
    relevance = 1 - clause_probabilities[indices, NONE]
    support = clause_probabilities[indices, labels]
    best = _argmax_by_row(support + _MIXED_EVIDENCE_WEIGHT * relevance * (labels == NEUTRAL), rows)
    return Verdicts(indices[best], labels[best], review_probabilities[rows[best], labels[best]])


def aggregate_clauses(
    relevance: np.ndarray, clause_probabilities: np.ndarray, clause_rows: np.ndarray
) -> Verdicts:
    """Average each review's relevant clauses. Balanced praise and blame give `neutral`."""
    indices = np.flatnonzero(relevance >= MIN_RELEVANCE)
    relevance, rows = relevance[indices], clause_rows[indices]
    sentiments = clause_probabilities[indices]
    sentiments[:, NONE] = 0
    sentiments /= sentiments.sum(1, keepdims=True)
    is_first = np.diff(rows, prepend=-1) > 0
    firsts, groups = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    means = np.add.reduceat(sentiments * relevance[:, None], firsts)
    negative, neutral, _, positive = means.T / means.sum(1)
    # One uncertain clause is not a mixed opinion.
    polarity = sentiments[:, POSITIVE] - sentiments[:, NEGATIVE]
    is_mixed = (
        (np.maximum.reduceat(polarity, firsts) > _MIN_CLEAR_POLARITY)
        & (np.minimum.reduceat(polarity, firsts) < -_MIN_CLEAR_POLARITY)
        & (np.minimum(negative, positive) >= _MIN_MIXED_FRACTION)
    )
    is_neutral = is_mixed | (neutral >= np.maximum(negative, positive))
    labels = np.where(is_neutral, NEUTRAL, np.where(negative > positive, NEGATIVE, POSITIVE))
    quoted_labels = np.where(is_mixed, NEGATIVE, labels)[groups]
    confidences = relevance * sentiments[np.arange(len(rows)), quoted_labels]
    best = _argmax_by_row(confidences, rows)
    return Verdicts(indices[best], labels, confidences[best])


def _argmax_by_row(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The index of the first maximum of `values` in each run of equal `rows`, which are sorted."""
    return np.lexsort((-values, rows))[np.diff(rows, prepend=-1) > 0]
