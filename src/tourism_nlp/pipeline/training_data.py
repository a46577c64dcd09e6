"""Checks and encodes the arguments of `fit`, and splits off validation rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tourism_nlp import registry
from tourism_nlp.classifier import Dataset
from tourism_nlp.errors import InputError
from tourism_nlp.labels import MISSING, Label, encode_labels
from tourism_nlp.labels.containers import unwrap_labels
from tourism_nlp.labels.normalization import LabelColumn, map_labels_to_classes, read_labels
from tourism_nlp.labels.splitting import group_duplicates, split_stratified_groups
from tourism_nlp.pipeline.task_labels import (
    TaskClasses,
    get_column_task,
    merge_classes,
    parse_task_labels,
)
from tourism_nlp.preprocessing import Preprocessor, Views
from tourism_nlp.screening import Status, screen
from tourism_nlp.screening.language_detection import get_default_preprocessor
from tourism_nlp.text import as_texts

__all__ = [
    "build_training_set",
    "build_valid_views",
    "build_validation_set",
    "get_valid_indices",
    "split_validation",
]

_MIN_ROWS_TO_SPLIT = 200
_VALIDATION_FRACTION = 0.1
_MAX_VALIDATION_ROWS = 5000


def get_valid_indices(texts: list[str]) -> list[int]:
    """Return the indices of the `texts` that are neither blank nor too long."""
    return np.flatnonzero(screen(texts, None) == Status.OK).tolist()


def choose_preprocessor(texts: list[str], requested: str | Preprocessor | None) -> Preprocessor:
    """Return the `requested` preprocessor, or else the default for the language of `texts`."""
    if isinstance(requested, Preprocessor):
        return requested
    name = requested or get_default_preprocessor(texts)
    return registry.get_component("preprocessor", name).build({})


def build_valid_views(texts: Any, preprocessor: str | Preprocessor | None) -> Views:
    """Return the `texts` that are neither blank nor too long. There must be at least one."""
    texts = as_texts(texts)
    valid_texts = [texts[index] for index in get_valid_indices(texts)]
    if not valid_texts:
        raise InputError(f"There is no text to train on: all {len(texts)} are blank or too long.")
    return Views(choose_preprocessor(valid_texts, preprocessor), valid_texts)


def build_training_set(
    preprocessor: Preprocessor,
    texts: list[str],
    labels: Any,
    default_task: str | None,
    unlabelled: Any,
    known: TaskClasses | None = None,
) -> Dataset:
    """Return the valid rows that have a label. Those with none join the `unlabelled` texts.

    `known` holds the classes of a trained model, which a task keeps where `labels` allow it.
    """
    known, rows = known or {}, get_valid_indices(texts)
    columns = parse_task_labels(labels, len(texts), default_task, known)
    columns = {task: [column[row] for row in rows] for task, column in columns.items()}
    classes = {task: merge_classes(task, column, known) for task, column in columns.items()}
    encoded = {task: encode_labels(column, classes[task]) for task, column in columns.items()}
    data = Dataset(Views(preprocessor, [texts[row] for row in rows]), encoded, classes)
    has_label = _get_label_mask(data)
    if not has_label.any():
        raise InputError(f"None of the {len(texts)} rows has both a text and a label.")
    extra_texts = data.texts.take(np.flatnonzero(~has_label)).raw
    if unlabelled is not None:
        unlabelled = as_texts(unlabelled)
        extra_texts += [unlabelled[row] for row in get_valid_indices(unlabelled)]
    extra = Views(preprocessor, extra_texts) if extra_texts else None
    return replace(data.take(np.flatnonzero(has_label)), unlabelled=extra)


def build_validation_set(
    preprocessor: Preprocessor, validation: Any, classes: dict[str, list[Label]]
) -> Dataset:
    """Encode the pair `validation = (texts, labels)` with the training set's `classes`."""
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise InputError(f"validation must be a pair (texts, labels), not {validation!r:.60}.")
    texts, labels = as_texts(validation[0]), unwrap_labels(validation[1])
    if len(classes) > 1 and not isinstance(labels, Mapping):
        raise InputError("With several tasks, validation labels must be {task: sequence} too.")
    encoded = {task: np.full(len(texts), MISSING) for task in classes}
    for name, column in read_labels(labels, len(texts), next(iter(classes))).items():
        task = get_column_task(name, classes) or name
        if task not in classes:
            raise InputError(f"The validation task {name!r} is not among {list(classes)}.")
        encoded[task] = encode_labels(_spell_labels(name, task, column, classes), classes[task])
    data = Dataset(Views(preprocessor, texts), encoded, classes).take(get_valid_indices(texts))
    rows = np.flatnonzero(_get_label_mask(data))
    if not len(rows):
        raise InputError(f"No validation text has one of the training labels, {classes}.")
    return data.take(rows)


def _spell_labels(name: str, task: str, column: LabelColumn, known: TaskClasses) -> LabelColumn:
    """Spell `column` as `known` does. A label of another class is left as it is."""
    if task != name:
        return parse_task_labels({name: column}, len(column), None, known)[task]
    return map_labels_to_classes(known[task], column, task, [*set(column) - {None}])  # type: ignore[list-item]


def split_validation(
    data: Dataset, seed: int, is_eligible: np.ndarray | None = None
) -> tuple[Dataset, Dataset | None]:
    """Split a stratified validation set off `data`, unless it has fewer than 200 labelled rows.

    Only rows where `is_eligible` is true are held out.
    """
    has_label = _get_label_mask(data)
    row_count = int(has_label.sum())
    if row_count < _MIN_ROWS_TO_SPLIT:
        return data, None
    fraction = min(_VALIDATION_FRACTION, _MAX_VALIDATION_ROWS / row_count)
    strata, groups = next(iter(data.labels.values())), group_duplicates(data.texts.raw)
    is_held_out = split_stratified_groups(strata, groups, (1 - fraction, fraction), seed) == 1
    is_held_out &= has_label if is_eligible is None else is_eligible
    for labels in data.labels.values():
        is_held_out &= np.isin(labels, labels[~is_held_out])
    if not is_held_out.any():
        return data, None
    return data.take(np.flatnonzero(~is_held_out)), data.take(np.flatnonzero(is_held_out))


def _get_label_mask(data: Dataset) -> np.ndarray:
    return np.any([labels != MISSING for labels in data.labels.values()], axis=0)
