"""One task's scores: initialized from pointwise mutual information, then optimized by Adagrad."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp.calibration import softmax
from tourism_nlp_mi.counting import sum_by_ngram, take_rows
from tourism_nlp_mi.pmi import build_contrasts

_MIN_STRENGTH = 0.25
_SATURATION_MASS = 200
_INITIAL_SCALE = 0.1
_TYING_WEIGHT = 0.5
_LEARNING_RATE, _BIAS_LEARNING_RATE = 0.3, 0.2
_CLASS_WEIGHT_POWER = 0.5
_MIN_BATCH_COUNT, _MAX_BATCH_SIZE = 16, 4096


def compute_norms(masses: np.ndarray) -> np.ndarray:
    """Return the divisor of each text's total, from the sum of its n-grams' squared strengths.

    Evidence grows with the square root of the mass and then saturates. Otherwise a thousand
    weakly polar words would outweigh any verdict.
    """
    return np.sqrt((1 + masses) * (1 + masses / _SATURATION_MASS))


@dataclass(frozen=True, eq=False)
class TaskScores:
    """A text's scores are `bias + sum(scores) / compute_norms(sum(strengths ** 2))`, by contrast.

    Dividing by strengths, not by length, keeps plain narrative from diluting an opinion.
    """

    scores: np.ndarray
    strengths: np.ndarray
    bias: np.ndarray

    @classmethod
    def from_pmi(cls, pmi: np.ndarray, counts: np.ndarray) -> Self:
        """Build from `pmi` by contrast. An n-gram whose entry in `counts` is 0 gets no score."""
        strengths = (np.linalg.norm(pmi, axis=1) + _MIN_STRENGTH) * (counts > 0)
        if counts.any():
            strengths /= np.sqrt(np.average(strengths**2, weights=counts))
        return cls(pmi * (counts > 0)[:, None], strengths, np.zeros(pmi.shape[1]))

    def take(self, ids: np.ndarray) -> "TaskScores":
        """Return the scores of the n-grams that `ids` indexes."""
        return TaskScores(self.scores[ids], self.strengths[ids], self.bias)

    def get_norms(self, ngram_ids: Ragged) -> np.ndarray:
        """Return the divisor of each text's total, as a column."""
        return compute_norms(ngram_ids.sum_rows(self.strengths.take(ngram_ids.values) ** 2))[
            :, None
        ]


@dataclass(frozen=True, eq=False)
class NegationTying:
    """Ties each negated n-gram's polarity to the opposite of its more frequent plain form."""

    negated_ids: np.ndarray
    plain_ids: np.ndarray

    def forward(self, parameters: np.ndarray) -> np.ndarray:
        """Return the table's scores for the learned `parameters`."""
        scores = parameters.copy()
        scores[0, self.negated_ids] -= _TYING_WEIGHT * parameters[0, self.plain_ids]
        return scores

    def backward(self, gradient: np.ndarray) -> np.ndarray:
        """Turn the scores' `gradient` into that of the parameters, in place, and return it."""
        gradient[0, self.plain_ids] -= _TYING_WEIGHT * gradient[0, self.negated_ids]
        return gradient


def optimize_scores(
    initial: TaskScores,
    ngram_ids: Ragged,
    targets: np.ndarray,
    damping: np.ndarray,
    tying: NegationTying,
    epochs: int,
    seed: int,
) -> TaskScores:
    """Minimize the cross-entropy with `targets`, so that overlapping n-grams do not count twice.

    An n-gram's step is proportional to its strength, so the counts still decide which matter.
    """
    basis, strengths = build_contrasts(len(damping) + 1), initial.strengths
    fractions = np.maximum(targets.sum(0) / targets.sum(), 1e-9)
    weights = fractions**-_CLASS_WEIGHT_POWER / np.sum(fractions ** (1 - _CLASS_WEIGHT_POWER))
    # The prior absorbs the imbalance that the weights leave, so the scores are free of it.
    prior = np.log(fractions * weights)
    parameters, bias = (_INITIAL_SCALE * initial.scores).T.copy(), initial.bias.copy()
    squares, bias_squares = np.ones_like(parameters), np.ones_like(bias)
    for rows in _iterate_batches(np.flatnonzero(targets.any(1)), epochs, seed):
        batch = take_rows(ngram_ids, rows)
        norms, scores = initial.get_norms(batch), tying.forward(parameters)
        sums = np.stack([batch.sum_rows(column.take(batch.values)) for column in scores], 1)
        probabilities = softmax((sums / norms + bias) @ basis.T + prior)
        weighted = targets[rows] * weights
        errors = (probabilities * weighted.sum(1, keepdims=True) - weighted) @ basis
        gradient = tying.backward(sum_by_ngram(batch, errors / norms, len(strengths)))
        gradient *= strengths
        squares += gradient**2
        parameters -= _LEARNING_RATE * damping[:, None] * strengths * gradient / np.sqrt(squares)
        bias_squares += errors.sum(0) ** 2
        bias -= _BIAS_LEARNING_RATE * errors.sum(0) / np.sqrt(bias_squares)
    return TaskScores(tying.forward(parameters).T, strengths, bias)


def _iterate_batches(rows: np.ndarray, epochs: int, seed: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(seed)
    batch_count = max(min(_MIN_BATCH_COUNT, len(rows)), len(rows) // _MAX_BATCH_SIZE)
    for _ in range(epochs):
        yield from np.array_split(rng.permutation(rows), batch_count)
