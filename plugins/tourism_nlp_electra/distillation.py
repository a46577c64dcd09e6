"""Teaching a compact ELECTRA what larger models know."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import tourism_nlp
from tourism_nlp import Dataset, InputError, Pipeline, Preprocessor, Views
from tourism_nlp.labels import MISSING, Label, as_task_labels, encode_labels
from tourism_nlp.pipeline import training_data
from tourism_nlp.text import as_texts
from tourism_nlp_electra import backbones, compact
from tourism_nlp_electra.teacher_scores import compute_teacher_scores, get_shared_classes

__all__ = ["distill"]

Teacher = Pipeline | str | os.PathLike[str]

# The teacher's probabilities already allow for rare classes.
STUDENT_DEFAULTS: dict[str, Any] = {"learning_rate": 5e-4, "imbalance": "none"}


def distill(
    teachers: Teacher | Sequence[Teacher],
    texts: Any,
    labels: Any = None,
    validation: Any = None,
    *,
    unlabelled: Any = None,
    preprocessor: str | Preprocessor | None = None,
    backbone: backbones.Backbone | None = None,
    shape: compact.Shape | None = None,
    first_weights: backbones.Backbone | None = None,
    label_weight: float = 0.3,
    cache: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Pipeline:
    """Train a compact ELECTRA on its teachers' probabilities.

    Args:
        teachers: A model or several, as pipelines, names or directories. An ensemble is averaged.
        texts: Reviews.
        labels: Their labels, as for `fit`, if there are any.
        validation: `(texts, labels)`. By default a fraction of `texts` is held out.
        unlabelled: More reviews for the teachers to score.
        preprocessor: The student's. By default it goes by language.
        backbone: An encoder to use as the student, such as one from `pretrain`.
        shape: Without a `backbone`, the size of the new student.
        first_weights: Without a `backbone`, a larger encoder to take first weights from.
        label_weight: Where a row has a label, the fraction of its target that the label makes up.
        cache: A directory in which the teachers' scores are kept.
        **options: The options of `electra`.
    """
    if backbone and (shape or first_weights):
        raise InputError(
            f"backbone={backbone!r} cannot be combined with shape={shape!r} or "
            f"first_weights={first_weights!r}."
        )
    if not 0 <= label_weight <= 1:
        raise InputError(f"label_weight must be from 0 to 1, not {label_weight}.")
    teacher_list = [teachers] if isinstance(teachers, Pipeline | str | os.PathLike) else teachers
    models = [t if isinstance(t, Pipeline) else tourism_nlp.load(t) for t in teacher_list]
    if not models:
        raise InputError("Distillation needs at least one teacher.")
    classes = get_shared_classes(models)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temp_directory:
        start = backbone or Path(temp_directory, "student")
        student = tourism_nlp.create("electra", backbone=start, **STUDENT_DEFAULTS | options)
        data = _build_dataset(as_texts(texts), labels, unlabelled, preprocessor, classes)
        text_preprocessor = data.texts.preprocessor
        held_out = (
            None
            if validation is None
            else training_data.build_validation_set(text_preprocessor, validation, classes)
        )
        scores = compute_teacher_scores(models, data.texts.raw, cache)
        data = replace(data, soft_labels=blend_labels(scores, data.labels, label_weight))
        if held_out is None:
            data, held_out = training_data.split_validation(data, student.seed)
        if not backbone:
            shape = shape or compact.Shape()
            encoder = compact.create_encoder(
                data.texts, shape, first_weights, student.seed, options.get("device", "auto")
            )
            backbones.save_pretrained(*encoder, Path(start))
        return student.fit_dataset(data, held_out)


def blend_labels(
    scores: dict[str, np.ndarray], labels: dict[str, np.ndarray], label_weight: float
) -> dict[str, np.ndarray]:
    """The teachers' probabilities, moved towards the true label where a row has one."""
    blended = {}
    for task, probabilities in scores.items():
        is_true = labels[task][:, None] == np.arange(probabilities.shape[1])
        fraction = label_weight * is_true.any(1, keepdims=True)
        blended[task] = (1 - fraction) * probabilities + fraction * is_true
    return blended


def _build_dataset(
    texts: list[str],
    labels: Any,
    unlabelled: Any,
    preprocessor: str | Preprocessor | None,
    classes: dict[str, list[Label]],
) -> Dataset:
    columns = {} if labels is None else as_task_labels(labels, len(texts), next(iter(classes)))
    all_texts = texts + ([] if unlabelled is None else as_texts(unlabelled))
    encoded = {task: np.full(len(all_texts), MISSING) for task in classes}
    for task, column in columns.items():
        if task not in classes:
            raise InputError(
                f"No teacher has the task {task!r}. Their tasks: {', '.join(classes)}."
            )
        if unknown := set(column) - {None, *classes[task]}:
            raise InputError(f"The label {unknown.pop()!r} is not among {task}'s, {classes[task]}.")
        encoded[task][: len(texts)] = encode_labels(column, classes[task])
    text_preprocessor = training_data.build_valid_views(all_texts, preprocessor).preprocessor
    return Dataset(Views(text_preprocessor, all_texts), encoded, classes).take(
        training_data.get_valid_indices(all_texts)
    )
