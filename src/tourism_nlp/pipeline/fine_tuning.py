"""Prepares the labels for continuing from a trained classifier's weights."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from tourism_nlp.calibration import Calibration
from tourism_nlp.classifier import Dataset, FineTuningData, MultiTaskClassifier
from tourism_nlp.errors import InputError
from tourism_nlp.labels import MISSING, Label, is_hidden_task, reconcile_rating
from tourism_nlp.pipeline.replay import build_replay_texts
from tourism_nlp.pipeline.training_data import split_validation
from tourism_nlp.preprocessing import Views

_ADDED_CLASS_OFFSET = -4.0
"""An added class starts as a copy of an existing one. This keeps it from winning their ties."""
_MIN_RENAMED_ACCURACY = 0.6
_REPLAY_TEXT_COUNT = 2000


def check_retraining(name: str, previous_tasks: Collection[str], tasks: Collection[str]) -> None:
    """Warn that the classifier `name` restarts, or raise `InputError` if that drops a task."""
    cause = f"{name} cannot continue from its trained weights"
    if dropped := [task for task in previous_tasks if task not in tasks]:
        raise InputError(
            f"{cause}, and training it on {list(tasks)} would drop its tasks {dropped}. "
            "Give labels for every task, or train a new model from tourism_nlp.create()."
        )
    warnings.warn(f"{cause}, so fit() replaces them and uses only these rows.", stacklevel=3)


def build_fine_tuning_data(
    classifier: MultiTaskClassifier,
    calibration: Mapping[str, Calibration],
    train: Dataset,
    validation: Dataset | None,
    seed: int,
) -> tuple[FineTuningData, Dataset | None]:
    """Compare `train` with the predictions of `classifier`, and return it with validation rows.

    Rows are held out only to calibrate a new task. The other tasks keep their `calibration`, and
    each of their corrections must be trained on.
    """
    classes = classifier.classes | train.classes
    raw = classifier.predict_proba(train.texts)
    sources, calibrations, probabilities = {}, {}, {}
    for task, previous in classifier.classes.items():
        indices: list[int] | None = list(range(len(previous)))
        if classes[task] != previous:
            calibrated = calibration[task].apply(raw[task])
            indices = _find_source_classes(task, previous, train, calibrated)
        if indices is not None:
            sources[task] = indices
            calibrations[task] = _select_offsets(
                calibration[task], indices, previous, classes[task]
            )
            probabilities[task] = calibrations[task].apply(raw[task][:, indices])
    unreconciled = {task: values.argmax(1) for task, values in probabilities.items()}
    reconcile_rating(probabilities, {task: classes[task] for task in probabilities})

    def find_corrections(task: str) -> np.ndarray:
        labels = train.labels[task]
        # A rating that only the reconciliation with the sentiment rules out is already learned.
        is_predicted = (labels == probabilities[task].argmax(1)) | (labels == unreconciled[task])
        return (labels != MISSING) & ~is_predicted

    is_correction = np.zeros(len(train.texts), bool)
    for task in train.labels.keys() & sources.keys():
        is_correction |= find_corrections(task)
        if classes[task] != classifier.classes[task]:
            # The classifier must run to change its outputs, even where it predicts every label.
            is_correction[np.argmax(train.labels[task] != MISSING)] = True
    new_tasks = [task for task in train.labels if task not in sources]
    if new_tasks and validation is None:
        corrected_texts = set(train.texts.take(np.flatnonzero(is_correction)).raw)
        new_labels = {task: train.labels[task] for task in new_tasks}
        train = replace(train, labels=new_labels | train.labels)
        train, validation = split_validation(train, seed, ~is_correction)
        is_correction = np.array([text in corrected_texts for text in train.texts.raw])
        # These rows were selected for agreeing with the model, so they cannot calibrate its tasks.
        if validation is not None:
            validation = replace(validation, labels={t: validation.labels[t] for t in new_tasks})
    replay = build_replay_texts(
        train, is_correction, _REPLAY_TEXT_COUNT, np.random.default_rng(seed)
    )
    for task in new_tasks:
        is_correction |= train.labels[task] != MISSING
    train = Dataset(
        Views(train.texts.preprocessor, train.texts.raw + replay),
        {t: np.append(labels, [MISSING] * len(replay)) for t, labels in train.labels.items()},
        train.classes,
    )
    is_correction = np.pad(is_correction, (0, len(replay)))
    data = FineTuningData(train, is_correction, classifier.classes, sources, calibrations)
    return data, validation


def _find_source_classes(
    task: str, previous: list[Label], train: Dataset, probabilities: np.ndarray
) -> list[int] | None:
    """Return the index of the `previous` class that each new class of `task` starts from.

    That is the class of the same name, or else the one most predicted for its rows. The result is
    `None` if the new classes are unrelated to the `previous` ones.
    """
    if is_hidden_task(task):
        return None
    classes, labels = train.classes[task], train.labels[task]
    totals = train.get_targets(task).T @ probabilities
    indices = [
        previous.index(label) if label in previous else int(row.argmax())
        for label, row in zip(classes, totals, strict=True)
    ]
    if any(label in previous for label in classes):
        return indices
    is_correct = (probabilities[:, indices].argmax(1) == labels)[labels != MISSING]
    is_renaming = len(set(indices)) == len(indices) and is_correct.mean() >= _MIN_RENAMED_ACCURACY
    return indices if is_renaming else None


def _select_offsets(
    calibration: Calibration, indices: list[int], previous: list[Label], classes: list[Label]
) -> Calibration:
    offsets = [
        calibration.offsets[index]
        + (_ADDED_CLASS_OFFSET if indices.count(index) > 1 and label not in previous else 0)
        for index, label in zip(indices, classes, strict=True)
    ]
    return Calibration(tuple(offsets), calibration.temperature)
