"""Fine-tunes a model for `train -m`, and prints what that changed on held-out rows."""

import copy
from typing import Any

import numpy as np

from tourism_nlp.calibration import compute_macro_f1
from tourism_nlp.cli.options import print_stderr
from tourism_nlp.labels import MISSING, encode_labels
from tourism_nlp.labels.normalization import LabelColumn
from tourism_nlp.labels.splitting import group_duplicates, split_stratified_groups
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.pipeline.task_labels import merge_classes, parse_task_labels

type Labels = dict[str, LabelColumn]

_MIN_LABELLED_ROWS = 10
_HELD_OUT_FRACTION = 0.2
_MAX_HELD_OUT_ROWS = 2000
_MAX_ACCURACY_LOSS = 0.01
_MAX_CHANGED_FRACTION = 0.1


def fine_tune_and_compare(
    model: Pipeline,
    texts: list[str],
    labels: Any,
    validation: tuple[list[str], Any] | None,
    unlabelled: list[str] | None,
) -> None:
    """Fine-tune `model` on every row, and print the accuracy before and after.

    The comparison uses `validation`. Without it, a trial run holds out a fifth of the rows, since
    the final model must learn every correction.
    """
    before, known = copy.copy(model), model.classifier.classes
    columns = parse_task_labels(labels, len(texts), None, known)
    tasks = [t for t, column in columns.items() if merge_classes(t, column, known) == known.get(t)]
    if tasks and validation is None:
        _run_trial(before, texts, {task: columns[task] for task in tasks}, unlabelled)
    model.fit(texts, columns, validation, unlabelled=unlabelled)
    if tasks and validation is not None:
        held_out = parse_task_labels(validation[1], len(validation[0]), None, known)
        _print_comparison(before, model, validation[0], {task: held_out[task] for task in tasks})
    for task in tasks:
        y_true, old, new = _predict_indices(before, model, texts, task, columns[task])
        is_correction = (y_true != MISSING) & (old != MISSING) & (old != y_true)
        learned_count = np.count_nonzero(is_correction & (new == y_true))
        print_stderr(
            f"Task {task!r}: learned {learned_count:,} of the {is_correction.sum():,} labels that "
            "differed from the model's."
        )


def _run_trial(model: Pipeline, texts: list[str], labels: Labels, unlabelled: Any) -> None:
    has_label = np.any([[v is not None for v in column] for column in labels.values()], axis=0)
    if has_label.sum() < _MIN_LABELLED_ROWS:
        print_stderr(f"With {has_label.sum()} labelled rows, none is held out for a comparison.")
        return
    fraction = min(_HELD_OUT_FRACTION, _MAX_HELD_OUT_ROWS / has_label.sum())
    groups, fractions = group_duplicates(texts), (1 - fraction, fraction)
    parts = split_stratified_groups(has_label, groups, fractions, model.seed)

    def select_part(part: int) -> tuple[list[str], Labels]:
        rows = np.flatnonzero(parts == part).tolist()
        return [texts[i] for i in rows], {t: [c[i] for i in rows] for t, c in labels.items()}

    trial = copy.copy(model).fit(*select_part(0), unlabelled=unlabelled)
    _print_comparison(model, trial, *select_part(1))


def _print_comparison(before: Pipeline, after: Pipeline, texts: list[str], labels: Labels) -> None:
    for task, column in labels.items():
        y_true, old, new = _predict_indices(before, after, texts, task, column)
        is_worse, rows = False, (y_true != MISSING) & (old != MISSING)
        if rows.any():
            accuracies = [np.mean(y_pred[rows] == y_true[rows]) for y_pred in (old, new)]
            class_count = len(before.classes(task))
            f1 = [compute_macro_f1(y_true[rows], y[rows], class_count) for y in (old, new)]
            print_stderr(
                f"Task {task!r} on {rows.sum():,} held-out labels: "
                f"accuracy {accuracies[0]:.3f} before, {accuracies[1]:.3f} after; "
                f"macro-F1 {f1[0]:.3f} before, {f1[1]:.3f} after."
            )
            is_worse = bool(accuracies[1] < accuracies[0] - _MAX_ACCURACY_LOSS)
        if (rows := (y_true == MISSING) & (old != MISSING)).any():
            changed_count = np.count_nonzero(old[rows] != new[rows])
            print_stderr(
                f"Task {task!r} on {rows.sum():,} held-out rows with no new label: "
                f"{changed_count:,} predictions changed."
            )
            is_worse |= bool(changed_count > max(1, _MAX_CHANGED_FRACTION * rows.sum()))
        if is_worse:
            print_stderr(
                f"Warning: fine-tuning made {task!r} worse on the held-out rows. Check the labels, "
                "or keep using the original model."
            )


def _predict_indices(
    before: Pipeline, after: Pipeline, texts: list[str], task: str, column: LabelColumn
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the class indices of `column`, and those that `before` and `after` predict."""
    classes = before.classes(task)
    old, new = (encode_labels(model.predict(texts, task), classes) for model in (before, after))
    return encode_labels(column, classes), old, np.where(new == MISSING, old, new)
