"""scikit-learn estimators over raw texts. They need scikit-learn, from the `train` extra."""

from typing import Any, Self

import numpy as np

from tourism_nlp import loading, registry
from tourism_nlp.errors import InputError, check_choice, require_modules
from tourism_nlp.labels import encode_labels, get_classes, infer_task_name
from tourism_nlp.labels.containers import unwrap_labels
from tourism_nlp.labels.encoding import as_task_labels
from tourism_nlp.pipeline import training_data
from tourism_nlp.pipeline.task_labels import find_matching_task, parse_task_labels
from tourism_nlp.preprocessing import Preprocessor
from tourism_nlp.screening import Status
from tourism_nlp.text import as_texts

require_modules("tourism_nlp.sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

__all__ = ["ReviewClassifier", "ReviewPreprocessor"]


class _TextEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags


class ReviewClassifier(ClassifierMixin, _TextEstimator):
    """A classifier of raw texts, with one task.

    Every text gets a label, as scikit-learn requires. A blank or overlong one gets the class
    frequencies of the training labels as its probabilities.

    Args:
        classifier: An installed classifier's name. Or a ready model's name or a saved model's
            directory, which `fit` then fine-tunes.
        preprocessor: A name or an instance. By default, that of the texts' language.
        options: The classifier's options. `set_params(options__passes=5)` sets one of them.
        random_state: The seed of the held-out rows and of the classifier.

    Attributes:
        classes_: The sorted labels, in the order of the columns of `predict_proba`.
        model_: The trained `Pipeline`, which can be saved.
    """

    def __init__(
        self,
        classifier: str = "mi",
        preprocessor: str | Preprocessor | None = None,
        options: dict[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.classifier = classifier
        self.preprocessor = preprocessor
        self.options = options
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `options__<name>` sets one option, so that a grid can vary it."""
        names = [name for name in params if name.startswith("options__")]
        changes = {name.removeprefix("options__"): params.pop(name) for name in names}
        super().set_params(**params)
        if changes:
            self.options = (self.options or {}) | changes
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the texts `X` and the labels `y`. A row with a missing label is left out."""
        texts = _get_texts(X)
        [labels] = as_task_labels({"y": unwrap_labels(_flatten(y))}, len(texts), "y").values()
        classes = get_classes("y", labels)
        indices = encode_labels(labels, classes)
        options: dict[str, Any] = {"seed": self.random_state or 0} | (self.options or {})
        names = {
            name for r in registry.components("classifier") for name in (r.name, r.qualified_name)
        }
        if self.classifier in names:
            model, known = loading.create(self.classifier, self.preprocessor, **options), {}
        elif self.preprocessor is not None:
            raise InputError(
                f"preprocessor={self.preprocessor!r} cannot be combined with the trained model "
                f"{self.classifier!r}, which has its own."
            )
        else:
            model = loading.load(self.classifier, **options)
            known = model.classifier.classes
        task = find_matching_task(labels, known) or infer_task_name(labels)
        model.fit(texts, {task: labels})
        model_labels = parse_task_labels(
            {task: labels}, len(labels), None, model.classifier.classes
        )
        label_of = dict(zip(labels, model_labels[task], strict=True))
        self.model_, self._task = model, task
        self._columns = encode_labels([label_of[label] for label in classes], model.classes(task))
        self.classes_ = np.array(classes, None if len(set(map(type, classes))) == 1 else object)
        self.class_prior_ = np.bincount(indices[indices >= 0]) / np.count_nonzero(indices >= 0)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return one row per text of `X` and one column per entry of `classes_`."""
        check_is_fitted(self)
        predictions = self.model_.score(_get_texts(X), [self._task], screen=False)
        probabilities = predictions.probabilities[self._task][:, self._columns] + 1e-30
        # A class whose training texts were all blank has no column.
        probabilities[:, self._columns < 0] = 0
        probabilities[predictions.statuses != Status.OK] = self.class_prior_
        return probabilities / probabilities.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable entry of `classes_` for each text of `X`."""
        indices = self.predict_proba(X).argmax(1)
        return self.classes_[indices]


class ReviewPreprocessor(TransformerMixin, _TextEstimator):
    """A preprocessor as a transformer from raw texts to clean ones, for a vectorizer to follow.

    Args:
        preprocessor: A name or an instance. By default, that of the language of `fit`'s texts.
        output: `"tokens"` joins the preprocessor's words with spaces; `"clean"` is its clean text.
        options: The options of a preprocessor that is given by name.
    """

    def __init__(
        self,
        preprocessor: str | Preprocessor | None = None,
        output: str = "tokens",
        options: dict[str, Any] | None = None,
    ) -> None:
        self.preprocessor = preprocessor
        self.output = output
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the preprocessor. Nothing is learned from `X` but its language."""
        check_choice(("tokens", "clean"), output=self.output)
        if isinstance(self.preprocessor, str):
            self.preprocessor_ = loading.preprocessor(self.preprocessor, **self.options or {})
        elif self.options:
            raise InputError(f"options={self.options!r} need a preprocessor's name.")
        else:
            self.preprocessor_ = training_data.choose_preprocessor(_get_texts(X), self.preprocessor)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return one string per text of `X`. A missing text gives an empty string."""
        check_is_fitted(self)
        texts = _get_texts(X)
        if self.output == "clean":
            return np.array(self.preprocessor_.clean(texts), object)
        return np.array([" ".join(words) for words in self.preprocessor_.tokens(texts)], object)


def _flatten(column: Any) -> Any:
    """Return the one column of a two-dimensional `column`, such as a DataFrame's."""
    shape: tuple[int, ...] = getattr(column, "shape", ())
    return np.asarray(column)[:, 0] if shape[1:] == (1,) else column


def _get_texts(texts: Any) -> list[str]:
    if isinstance(texts, str):
        raise InputError(f"X must be a sequence of texts, not the one str {texts[:40]!r}.")
    return as_texts(_flatten(texts))
