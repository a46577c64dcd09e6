"""`svm`: trained by scikit-learn, and run without it."""

from dataclasses import dataclass

import numpy as np

from tourism_nlp.calibration import softmax
from tourism_nlp.errors import check_option, require_modules
from tourism_nlp_classical.base import BagOfWords, NamedArrays
from tourism_nlp_classical.vectorizer import SparseMatrix

_MARGIN_TO_LOGIT = 2.0


@dataclass(kw_only=True)
class SupportVectorMachine(BagOfWords):
    """A linear SVM, one class against the rest.

    Args:
        c: The inverse regularization strength.
    """

    c: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option(
            "c", self.c, isinstance(self.c, int | float) and self.c > 0, "a number above 0"
        )

    def fit_parameters(
        self, vectors: SparseMatrix, labels: np.ndarray, row_weights: np.ndarray
    ) -> NamedArrays:
        require_modules("Training an SVM", "sklearn", "scipy")
        from scipy.sparse import csr_array
        from sklearn.svm import LinearSVC

        indices = (
            vectors.columns.values.astype(np.int32),
            vectors.columns.offsets.astype(np.int32),
        )
        matrix = csr_array((vectors.weights, *indices), (len(vectors), len(self.vocabulary)))
        model = LinearSVC(C=self.c, random_state=self.seed, tol=1e-3, max_iter=5000)
        model.fit(matrix, labels, row_weights)
        weights, bias = model.coef_.T, model.intercept_
        if len(bias) == 1:
            weights, bias = np.c_[-weights, weights], np.r_[-bias, bias]
        return {"weights": weights.astype(np.float32, order="C"), "bias": bias}

    def compute_probabilities(self, vectors: SparseMatrix) -> np.ndarray:
        terms = self.parameters["weights"].take(vectors.columns.values, axis=0)
        margins = (
            vectors.columns.sum_rows(terms * vectors.weights[:, None]) + self.parameters["bias"]
        )
        return softmax(_MARGIN_TO_LOGIT * margins)
