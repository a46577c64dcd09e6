"""The base class of `svm` and `knn`: options, vectorization and saved files."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tourism_nlp import Classifier, Examples, InputError, Views
from tourism_nlp_classical.vectorizer import SparseMatrix, TokenRows, Vocabulary

_MIN_TEXTS_TO_PRUNE = 1000
_MAX_ORDER = 8

NamedArrays = dict[str, np.ndarray]


@dataclass(kw_only=True)
class BagOfWords(Classifier):
    """A classifier of n-gram vectors.

    Args:
        weighting: `"tfidf"` (sublinear counts, L2-normalized rows) or plain `"frequency"`.
        unit: `"word"` for the preprocessor's words, or `"character"`.
        order: The maximum n-gram length.
        min_count: Rarer n-grams are dropped. By default 2, or 1 below 1,000 texts.
        imbalance: `"weights"` or `"oversample"` balances the classes; `"none"` does not.
    """

    weighting: str = "tfidf"
    unit: str = "word"
    order: int = 2
    min_count: int | None = None
    imbalance: str = "weights"
    seed: int = 0

    def __post_init__(self) -> None:
        self.check_choice("weighting", "tfidf", "frequency")
        self.check_choice("unit", "word", "character")
        self.check_choice("order", *range(1, _MAX_ORDER + 1))
        self.check_choice("imbalance", "weights", "oversample", "none")
        self.check_integer(1, "min_count", optional=True)

    @abstractmethod
    def fit_parameters(
        self, vectors: SparseMatrix, labels: np.ndarray, row_weights: np.ndarray
    ) -> NamedArrays:
        """Train on `vectors` and return the arrays to save."""

    @abstractmethod
    def compute_probabilities(self, vectors: SparseMatrix) -> np.ndarray:
        """Return class probabilities for `vectors`, from `self.parameters`."""

    def fit(self, train: Examples, validation: Examples | None) -> None:
        texts = self._get_units(train.texts)
        min_count = self.min_count or (2 if len(texts) >= _MIN_TEXTS_TO_PRUNE else 1)
        self.vocabulary = Vocabulary.from_texts(texts, int(self.order), min_count)
        if not len(self.vocabulary):
            raise InputError(f"No word occurs {min_count} or more times. Lower min_count.")
        counts = self.vocabulary.count_ngrams(texts)
        document_counts = np.bincount(counts.columns.values, minlength=len(self.vocabulary))
        self.parameters = {
            "idf": np.log((1 + len(texts)) / (1 + document_counts), dtype=np.float32) + 1
        }
        self.parameters |= self.fit_parameters(
            self._weight_counts(counts), train.labels, self._compute_row_weights(train)
        )

    def predict_proba(self, texts: Views) -> np.ndarray:
        counts = self.vocabulary.count_ngrams(self._get_units(texts))
        return self.compute_probabilities(self._weight_counts(counts))

    def save(self, directory: Path) -> None:
        self.vocabulary.save(directory)
        np.savez_compressed(directory / "learned.npz", allow_pickle=False, **self.parameters)

    def load(self, directory: Path) -> None:
        self.vocabulary = Vocabulary.load(directory)
        with np.load(directory / "learned.npz") as arrays:
            self.parameters = dict(arrays)

    def _get_units(self, texts: Views) -> TokenRows:
        return texts.tokens if self.unit == "word" else texts.clean

    def _weight_counts(self, counts: SparseMatrix) -> SparseMatrix:
        if self.weighting == "frequency":
            return counts
        weights = (1 + np.log(counts.weights)) * self.parameters["idf"][counts.columns.values]
        return SparseMatrix(counts.columns, weights).normalize_rows()

    def _compute_row_weights(self, train: Examples) -> np.ndarray:
        class_counts = np.bincount(train.labels)
        weights = np.ones(len(train.labels))
        if self.imbalance == "weights":
            return (class_counts.mean() / class_counts)[train.labels]
        if self.imbalance == "oversample":
            # A row weight is equivalent to duplicating the row, and needs no memory.
            rng = np.random.default_rng(self.seed)
            for label, count in enumerate(class_counts):
                copies = rng.choice(
                    np.flatnonzero(train.labels == label), class_counts.max() - count
                )
                np.add.at(weights, copies, 1)
        return weights
