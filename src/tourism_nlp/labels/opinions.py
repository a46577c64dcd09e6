"""Which tasks express an opinion, and how their labels map to `OPINION_CLASSES`."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.labels.encoding import (
    ASPECT_PREFIX,
    CLAUSE_SENTIMENT,
    OPINION_CLASSES,
    Label,
    is_hidden_task,
    normalize_label,
)
from tourism_nlp.labels.sentiment import SENTIMENTS, get_polarity_scores, parse_sentiment

_NO_OPINION = "none"


def find_sentiment_task(
    classes: Mapping[str, Sequence[Label]], rating_names: Iterable[str] = ()
) -> str | None:
    """The task that gives a text's general opinion, or `None`.

    Numbers and booleans have no meaning of their own, so they count only in a task named
    `sentiment`, `rating`, `stars` or one of `rating_names`.
    """
    if CLAUSE_SENTIMENT in classes:
        return CLAUSE_SENTIMENT
    names = {"sentiment", "rating", "stars", *map(normalize_label, rating_names)}
    for task in sorted(classes, key=lambda name: name != "sentiment"):
        labels = classes[task]
        is_meaningful = normalize_label(task) in names or all(map(parse_sentiment, labels))
        if is_meaningful and not is_hidden_task(task) and get_polarity_scores(labels) is not None:
            return task
    return None


def check_aspect_classes(classes: Mapping[str, Sequence[Label]]) -> None:
    """Raise `InputError` if an `aspect:` task has a label that is not an opinion."""
    for task, labels in classes.items():
        if task.startswith(ASPECT_PREFIX):
            get_opinion_matrix(task, labels)


def get_opinion_matrix(task: str, labels: Sequence[Label]) -> np.ndarray:
    """A 0/1 matrix with a row for each of `labels` and a column for each of `OPINION_CLASSES`."""
    opinions = [label for label in labels if normalize_label(label) != _NO_OPINION]
    polarities = get_polarity_scores(opinions)
    if polarities is None:
        raise InputError(
            f"The labels of {task!r} must be among {list(OPINION_CLASSES)}, not {list(labels)}."
        )
    names = {
        label: SENTIMENTS[int(np.sign(polarity)) + 1]
        for label, polarity in zip(opinions, polarities, strict=True)
    }
    columns = [OPINION_CLASSES.index(names.get(label, _NO_OPINION)) for label in labels]
    return np.eye(len(OPINION_CLASSES))[columns]
