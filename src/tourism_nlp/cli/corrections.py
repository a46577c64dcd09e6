"""Finds the labels that a user corrected in the output of `predict` or of `report`."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tourism_nlp.cli.options import print_stderr
from tourism_nlp.cli.training_options import find_task_columns, read_label_columns
from tourism_nlp.errors import InputError
from tourism_nlp.labels import ASPECT_PREFIX, encode_labels
from tourism_nlp.labels.normalization import LabelColumn
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.pipeline.task_labels import get_column_task, parse_task_labels
from tourism_nlp.screening import Status
from tourism_nlp.tables import Reviews

_TIE_TOLERANCE = 0.02
"""A label this close in probability to the prediction may have been predicted in another batch."""


def find_correction_sheet(files: Sequence[Path]) -> str | None:
    """Return the sheet with a `corrected_<task>` column, if the first of `files` is a workbook."""
    import fastexcel

    if not (files and files[0].suffix.lower() == ".xlsx" and files[0].is_file()):
        return None
    try:
        workbook = fastexcel.read_excel(files[0])
        for name in workbook.sheet_names:
            columns = workbook.load_sheet(name, n_rows=0).available_columns()
            if any(column.name.startswith("corrected_") for column in columns):
                return name
    except fastexcel.FastExcelError:
        pass  # Reading the file reports the cause.
    return None


def read_training_labels(
    model: Pipeline, reviews: Reviews, requested: list[str] | None
) -> tuple[dict[str, str], dict[str, LabelColumn]]:
    """Return `{task: column}` and `{task: labels}` for training `model`, which may be trained.

    With no `requested` column, the first of these that the file has is used: `corrected_<task>`,
    a label column, edits in `predicted_<task>`, stars. `aspect_<name>` columns are added to it.
    """
    known = model.classifier.classes if model.calibration else {}
    corrected, predicted, aspects = (
        {} if requested else _find_output_columns(reviews, prefix)
        for prefix in ("corrected_", "predicted_", "aspect_")
    )
    corrected = {name: c for name, c in corrected.items() if any(reviews.labels(c))}
    has_labels = bool(requested) or (not corrected and reviews.column("label") is not None)
    outputs = aspects if has_labels else predicted | corrected | aspects
    if known:
        labels = _read_edits(model, reviews, outputs) if outputs else {}
        columns = {get_column_task(name, known) or name: c for name, c in outputs.items()}
        columns = {task: column for task, column in columns.items() if task in labels}
        if outputs and not (labels or has_labels):
            raise InputError(
                f"No label in {', '.join(map(repr, outputs.values()))} differs from the model's "
                "prediction. Edit the wrong ones, or name another column with --label-column."
            )
    else:
        columns, labels = outputs, read_label_columns(reviews, outputs)
    has_stars = not (known or predicted or corrected) and reviews.column("rating") is not None
    if has_labels or has_stars or not outputs:
        label_columns = find_task_columns(reviews, requested, known)
        columns, labels = (
            label_columns | columns,
            read_label_columns(reviews, label_columns) | labels,
        )
    return columns, labels


def _find_output_columns(reviews: Reviews, prefix: str) -> dict[str, str]:
    """Return `{name: column}` for the columns whose names start with `prefix`.

    A second `predict` appends `_2` to the names of its columns, which then replace the first's.
    """
    columns: dict[str, str] = {}
    for column in reviews.table.columns:
        if column.startswith(prefix) and column != prefix:
            name = re.sub(r"_\d+$", "", column)
            columns[name if name in columns else column] = column
    return columns


def _read_edits(
    model: Pipeline, reviews: Reviews, columns: dict[str, str]
) -> dict[str, LabelColumn]:
    """Return `{task: labels}` for the edited ones of the output `columns`.

    A cell that still holds the prediction of `model` is no label, and neither is a cell of a row
    that `model` does not score. A `corrected_` cell always is, and so is all of a new aspect.
    """
    known, texts = model.classifier.classes, reviews.texts
    has_aspects = any(name.startswith("aspect_") for name in columns)
    result = model.score_opinions(texts) if has_aspects else None
    predictions = result.predictions if result else model.score(texts)
    is_scored = predictions.statuses == Status.OK
    edits: dict[str, LabelColumn] = {}
    skipped = np.zeros(len(texts), bool)
    for name, column in sorted(columns.items(), key=lambda item: item[0].startswith("corrected_")):
        task = get_column_task(name, known) or name
        if not (task in known or task.startswith(ASPECT_PREFIX)):
            continue
        labels = parse_task_labels({name: reviews.labels(column)}, len(texts), None, known)[task]
        is_label = np.array([label is not None for label in labels])
        if result and task.startswith(ASPECT_PREFIX):
            aspect = task.removeprefix(ASPECT_PREFIX)
            rows = result.opinions.filter(aspect=aspect).select("row", "sentiment").rows()
            opinions = dict(rows)
            is_edited = np.array([v != opinions.get(row, "none") for row, v in enumerate(labels)])
            is_label = is_edited if task in known else is_label & (is_edited & is_scored).any()
        elif name.startswith("corrected_"):
            skipped |= is_label & ~is_scored
        else:
            values, indices = predictions.probabilities[task], encode_labels(labels, known[task])
            is_label &= values[np.arange(len(texts)), indices] < values.max(1) - _TIE_TOLERANCE
        if (is_label := is_label & is_scored).any():
            previous_edits = edits.get(task, [None] * len(texts))
            edits[task] = [
                labels[i] if is_label[i] else previous_edits[i] for i in range(len(texts))
            ]
            print_stderr(
                f"Task {task!r} from column {column!r}: {is_label.sum():,} labels to learn"
            )
    if skipped.any():
        print_stderr(
            f"Skipped {skipped.sum():,} corrected rows that this model gives no label, such as row "
            f"{skipped.argmax() + 1}. Those in another language need that language's model."
        )
    return edits
