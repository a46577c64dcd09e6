"""Converts user labels to class indices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.text import as_list, is_missing

Label = str | int | float | bool

MISSING = -1
"""The class index of a row that has no label for a task."""

CLAUSE_PREFIX = "clause:"
"""Tasks named so judge single clauses. They serve `aspects`, and are not listed in `tasks`."""

CLAUSE_SENTIMENT = f"{CLAUSE_PREFIX}sentiment"
"""A clause's general opinion, whatever its aspect."""

ASPECT_PREFIX = "aspect:"
"""A task `aspect:<name>` is a review's opinion on one aspect. It is not listed in `tasks`."""

OPINION_CLASSES = ("negative", "neutral", "none", "positive")
"""The labels of an aspect task. `none` means that the review gives no opinion on the aspect."""


def is_hidden_task(task: str) -> bool:
    """Whether `task` serves `Pipeline.aspects` and is left out of `Pipeline.tasks`."""
    return task.startswith((ASPECT_PREFIX, CLAUSE_PREFIX))


def as_task_labels(labels: Any, row_count: int, default_task: str) -> dict[str, list[Label | None]]:
    """Return `{task: labels}` from a sequence or a mapping, with `None` for each missing label."""
    columns = {}
    labels_by_task = labels if isinstance(labels, Mapping) else {default_task: labels}
    for task, values in labels_by_task.items():
        if not isinstance(task, str) or not task:
            raise InputError(f"A task's name must be text, not {task!r}.")
        column = [_as_label(value) for value in as_list(values, "labels")]
        if len(column) != row_count:
            raise InputError(f"There are {row_count} texts but {len(column)} labels for {task!r}.")
        columns[task] = column
    if not columns:
        raise InputError("There are no labels: give a sequence, or {task: sequence}.")
    return columns


def _as_label(value: Any) -> Label | None:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value if value.strip() else None
    if not isinstance(value, list | tuple | np.ndarray) and is_missing(value):
        return None
    if not isinstance(value, int | float):
        raise InputError(f"A label must be text, a number or a bool, not {type(value).__name__}.")
    return value


def get_classes(task: str, column: Sequence[Label | None]) -> list[Label]:
    """Return the distinct labels of `column`, sorted. There must be at least two."""
    unique_labels = {label for label in column if label is not None}
    classes = sorted(unique_labels, key=lambda label: (isinstance(label, str), label))
    if len(classes) < 2:
        description = f"only one class, {classes[0]!r}" if classes else "no labelled text"
        raise InputError(f"Task {task!r} has {description}; training needs at least two classes.")
    return classes


def encode_labels(column: Sequence[Label | None], classes: Sequence[Label]) -> np.ndarray:
    """Return each label's index in `classes`, or `MISSING`."""
    indices: dict[Any, int] = {label: index for index, label in enumerate(classes)}
    return np.array([indices.get(label, MISSING) for label in column], np.int64)


def normalize_label(label: Label) -> str:
    """Return a comparison key for `label`, so that `5`, `5.0` and `" 5"` are equal."""
    text = " ".join(str(label).casefold().split())
    return text.removesuffix(".0") if text.removesuffix(".0").isdecimal() else text
