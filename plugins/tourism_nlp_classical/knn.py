"""`knn`: exact nearest neighbors by cosine, using only NumPy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp_classical.base import BagOfWords, NamedArrays
from tourism_nlp_classical.vectorizer import SparseMatrix

_MAX_DENSE_COLUMNS = 128
_MAX_DENSE_CELLS = 1 << 24
_MAX_BLOCK_CELLS = 1 << 22
_TIE_TOLERANCE = 1e-5
_SMOOTHING = 0.05


class _InvertedIndex:
    """The training vectors by column.

    The most frequent columns, which account for most of the work, form a dense matrix. Each of
    the others has a posting list.
    """

    def __init__(self, vectors: SparseMatrix, column_count: int) -> None:
        self.row_count = len(vectors)
        columns = vectors.columns.values
        rows = np.repeat(np.arange(self.row_count), vectors.columns.lengths)
        counts = np.bincount(columns, minlength=column_count)
        dense_count = min(_MAX_DENSE_COLUMNS, _MAX_DENSE_CELLS // self.row_count)
        dense_columns = np.argsort(-counts)[:dense_count]
        self._dense_index = np.full(column_count, -1)
        self._dense_index[dense_columns] = np.arange(len(dense_columns))
        self._dense = np.zeros((len(dense_columns), self.row_count), np.float32)
        is_dense = self._dense_index[columns] >= 0
        cells = self._dense_index[columns[is_dense]], rows[is_dense]
        self._dense[cells] = vectors.weights[is_dense]
        sparse = np.flatnonzero(~is_dense)
        sparse = sparse[np.argsort(columns[sparse], kind="stable")]
        counts[dense_columns] = 0
        self._postings, self._lengths = Ragged.from_lengths(rows[sparse], counts), counts
        self._weights = vectors.weights[sparse]

    def compute_similarities(self, queries: SparseMatrix, start: int, end: int) -> np.ndarray:
        """Return the dot products of `queries[start:end]` with every training vector."""
        offsets = queries.columns.offsets[start : end + 1]
        span = slice(offsets[0], offsets[-1])
        columns, weights = queries.columns.values[span], queries.weights[span]
        rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        dense_index = self._dense_index[columns]
        is_dense = dense_index >= 0
        dense_queries = np.zeros((len(offsets) - 1, len(self._dense)), np.float32)
        dense_queries[rows[is_dense], dense_index[is_dense]] = weights[is_dense]
        products = dense_queries @ self._dense
        lengths = self._lengths[columns]
        indices = Ragged.from_ranges(self._postings.offsets[columns], lengths).values
        cells = self._postings.values.take(indices) + np.repeat(rows * self.row_count, lengths)
        terms = self._weights.take(indices) * np.repeat(weights, lengths)
        np.add.at(products.ravel(), cells, terms)
        return products


@dataclass(kw_only=True)
class NearestNeighbours(BagOfWords):
    """A vote of the nearest training texts, weighted by cosine. The model stores their vectors.

    Args:
        k: The number of neighbors. Ties with the k-th are included.
    """

    order: int = 1
    k: int = 25

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(1, "k")

    def fit_parameters(
        self, vectors: SparseMatrix, labels: np.ndarray, row_weights: np.ndarray
    ) -> NamedArrays:
        vars(self).pop("_index", None)
        return {
            "columns": vectors.columns.values.astype(np.int32),
            "offsets": vectors.columns.offsets,
            "weights": vectors.normalize_rows().weights,
            "labels": labels,
            "votes": row_weights,
        }

    def compute_probabilities(self, vectors: SparseMatrix) -> np.ndarray:
        queries, block_size = (
            vectors.normalize_rows(),
            max(1, _MAX_BLOCK_CELLS // self._index.row_count),
        )
        votes = np.zeros((len(queries), int(self.parameters["labels"].max()) + 1))
        for start in range(0, len(queries), block_size):
            rows, neighbors, cosines = self._find_neighbors(
                self._index.compute_similarities(queries, start, start + block_size)
            )
            cells = (start + rows, self.parameters["labels"][neighbors])
            np.add.at(votes, cells, cosines * self.parameters["votes"][neighbors])
        votes += _SMOOTHING * np.maximum(votes.mean(1, keepdims=True), _TIE_TOLERANCE)
        return votes / votes.sum(1, keepdims=True)

    def _find_neighbors(self, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        k = min(self.k, cosines.shape[1])
        # Including near ties makes the result independent of batch-dependent rounding.
        thresholds = np.array([np.partition(row, -k)[-k] for row in cosines]) - _TIE_TOLERANCE
        cells = np.flatnonzero(cosines >= np.maximum(thresholds, _TIE_TOLERANCE)[:, None])
        rows, neighbors = np.divmod(cells, cosines.shape[1])
        return rows, neighbors, cosines.ravel()[cells]

    @cached_property
    def _index(self) -> _InvertedIndex:
        columns = Ragged(self.parameters["columns"], self.parameters["offsets"])
        return _InvertedIndex(
            SparseMatrix(columns, self.parameters["weights"]), len(self.vocabulary)
        )
