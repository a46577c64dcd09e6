"""Lists the n-grams with the highest scores for each class."""

from collections.abc import Callable, Iterable

import numpy as np

from tourism_nlp import MultiTaskClassifier, NotTrainedError, UnknownNameError
from tourism_nlp.errors import check_integer
from tourism_nlp.labels import Label

TopWords = dict[Label, list[tuple[str, float]]]


def resolve_task(classifier: MultiTaskClassifier, task: str | None) -> str:
    """Return `task` if `classifier` has it, or its first task if `task` is `None`."""
    if not hasattr(classifier, "classes"):
        raise NotTrainedError("This model is not trained. Call fit() first.")
    if task is not None and task not in classifier.classes:
        tasks = ", ".join(classifier.classes)
        raise UnknownNameError(f"This model has no task {task!r}. Its tasks: {tasks}.")
    return task or next(iter(classifier.classes))


def select_top_words(
    scores: np.ndarray,
    classes: list[Label],
    format_ngrams: Callable[[Iterable[int]], list[str]],
    n: int,
) -> TopWords:
    """Return the `n` n-grams with the highest positive score in each column of `scores`."""
    check_integer(1, n=n)
    top_words = {}
    for label, column in zip(classes, scores.T, strict=True):
        ids = np.argsort(-column, kind="stable")[:n]
        ids = ids[column[ids] > 0]
        top_words[label] = list(zip(format_ngrams(ids), column[ids].tolist(), strict=True))
    return top_words
