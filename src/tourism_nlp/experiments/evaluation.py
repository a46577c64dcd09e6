"""`evaluate`: the scores of one trained model on labelled reviews."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.experiments.config import ensure_list
from tourism_nlp.experiments.output.files import EVALUATION_FILE, replace_results
from tourism_nlp.experiments.output.plots import plot_evaluation
from tourism_nlp.experiments.output.table import Table, format_tables
from tourism_nlp.experiments.output.table_definitions import build_evaluation_tables
from tourism_nlp.experiments.predictions import (
    ScoreKey,
    TaskPredictions,
    check_class_count,
    compute_scores,
    project_probabilities,
)
from tourism_nlp.experiments.statistics import compute_intervals
from tourism_nlp.labels import (
    Label,
    LabelColumn,
    detect_rating_scale,
    encode_labels,
    is_star_scale,
    map_labels_to_classes,
    parse_sentiment,
    rating_to_stars,
    read_labels,
)
from tourism_nlp.labels.normalization import get_keep_mask, match_labels
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.routing import Router
from tourism_nlp.text import as_texts
from tourism_nlp.utils.atomic import atomic_write_text

MAX_BOOTSTRAP_ROUNDS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`str` gives the tables, and `result["macro_f1"]` or `result[task, "f1:negative"]` a score.

    Attributes:
        notes: For each task whose labels were ratings, how they were interpreted.
    """

    predictions: dict[str, TaskPredictions]
    scores: dict[ScoreKey, float]
    intervals: dict[ScoreKey, tuple[float, float]]
    notes: dict[str, str]

    def __getitem__(self, measure: str | ScoreKey) -> float:
        return self.scores[self._get_key(measure)]

    def interval(self, measure: str | ScoreKey) -> tuple[float, float]:
        """Return the 95% bootstrap interval of `measure`."""
        return self.intervals[self._get_key(measure)]

    def __repr__(self) -> str:
        return format_tables(self.tables())

    def tables(self) -> list[Table]:
        """Return, for each task, the summary, the scores by class and the confusion matrix."""
        arguments = self.predictions, self.scores, self.intervals, self.notes
        return list(build_evaluation_tables(*arguments))

    def to_dict(self) -> dict[str, Any]:
        """Return all results by task, as JSON values. An undefined score is `None`."""
        result: dict[str, Any] = {}
        for task, predictions in self.predictions.items():
            counts = predictions.count_confusion()
            result[task] = {
                "rows": int(counts.sum()),
                "withheld": int(counts[:, -1].sum()),
                "classes": predictions.classes,
                "confusion": counts[:, :-1].tolist(),
                "scores": {},
                "intervals": {},
            }
        for (task, name), value in self.scores.items():
            result[task]["scores"][name] = None if math.isnan(value) else value
        for (task, name), bounds in self.intervals.items():
            result[task]["intervals"][name] = None if math.isnan(bounds[0]) else list(bounds)
        return result

    def save(self, directory: str | os.PathLike[str], figures: str | None = "png") -> None:
        """Write the tables, `evaluation.json`, and figures in the format `figures` unless `None`.

        An earlier evaluation in `directory` is replaced as a whole.
        """
        with replace_results(directory, EVALUATION_FILE) as temp_directory:
            for table in self.tables():
                table.save(temp_directory)
            content = json.dumps(self.to_dict(), ensure_ascii=False, indent=1)
            atomic_write_text(temp_directory / EVALUATION_FILE, content)
            if figures is not None:
                plot_evaluation(self.predictions, temp_directory, figures)

    def _get_key(self, measure: str | ScoreKey) -> ScoreKey:
        if not isinstance(measure, str):
            return measure
        return next((key for key in self.scores if key[1] == measure), ("", measure))


def evaluate(
    model: Any,
    texts: Any,
    labels: Any,
    task: str | None = None,
    *,
    label_map: Mapping[Any, Label] | None = None,
    drop: Sequence[Label] = (),
    rounds: int = 1000,
    seed: int = 0,
) -> Evaluation:
    """Score a trained model. A withheld label counts as an error.

    Args:
        model: A `Pipeline`, a ready model's name or a model directory. To route each row by its
            language: `None` for the ready models, `{language: model}`, or a `Router`.
        texts: The reviews.
        labels: Names or stars, one per text; `{task: labels}`; or `{"PL": ..., "NL": ...}`.
        task: The task of a sequence or of the PL/NL pair. By default `rating` for stars if the
            model has that task, and otherwise the model's first.
        label_map: Labels to replace, such as `{0: "negative", 1: "positive"}`.
        drop: Classes to remove from both the rows and the model's predictions.
        rounds: The number of bootstrap rounds; 0 for no intervals.
        seed: Seeds the bootstrap.
    """
    if not 0 <= rounds <= MAX_BOOTSTRAP_ROUNDS or seed < 0:
        raise InputError(
            f"rounds must be from 0 to {MAX_BOOTSTRAP_ROUNDS:,} and seed at least 0, "
            f"not {rounds} and {seed}."
        )
    model = model if isinstance(model, Pipeline | Router) else Router(model)
    texts, drop = as_texts(texts), ensure_list(drop)
    columns = read_labels(labels, len(texts), task or model.tasks[0], label_map)
    if task is None and not isinstance(labels, Mapping):
        [column] = columns.values()
        columns = {infer_model_task(model.tasks, column, drop): column}
    model_classes = {name: model.classes(name) for name in columns}
    notes = {}
    for name, classes in model_classes.items():
        column, notes[name] = _convert_ratings(name, classes, columns[name])
        columns[name] = map_labels_to_classes(classes, column, name, drop)
    all_classes = [label for classes in model_classes.values() for label in classes]
    rows = np.flatnonzero(get_keep_mask(columns, drop, all_classes)).tolist()
    columns = {name: [column[row] for row in rows] for name, column in columns.items()}
    task_classes = {n: _get_classes(n, model_classes[n], columns[n], drop) for n in columns}
    probabilities = model.score([texts[row] for row in rows], list(columns)).probabilities
    predictions = {
        name: TaskPredictions(
            classes,
            encode_labels(columns[name], classes),
            project_probabilities(probabilities[name], model_classes[name], classes),
        )
        for name, classes in task_classes.items()
    }
    intervals = compute_intervals(predictions, rounds, seed)
    notes = {name: note for name, note in notes.items() if note}
    return Evaluation(predictions, compute_scores(predictions), intervals, notes)


def infer_model_task(
    tasks: Sequence[str], labels: Sequence[Label | None], drop: Sequence[Label] = ()
) -> str:
    """Return the task for unnamed `labels`: `rating` for stars, and otherwise the first.

    Dropping a sentiment, as in `drop=["neutral"]`, asks for stars to be read as sentiments.
    """
    is_rating = is_star_scale(labels) and not any(map(parse_sentiment, drop))
    return "rating" if is_rating and "rating" in tasks else tasks[0]


def _convert_ratings(
    task: str, classes: list[Label], column: LabelColumn
) -> tuple[LabelColumn, str]:
    """Rescale ratings out of 10, 50 or 100 to stars. Also return a note if `column` is ratings."""
    if is_star_scale(column) and all(map(parse_sentiment, classes)):
        return column, f"Stars were read as {task}: 1-2 negative, 3 neutral, 4-5 positive."
    if task != "rating" or not is_star_scale(classes):
        return column, ""
    note = "The labels are stars, so they are compared with the task 'rating', not 'sentiment'."
    if any(isinstance(label, str) for label in column):
        return column, note
    ratings = np.array(column, float)
    if (scale := detect_rating_scale(ratings) or 5) == 5:
        return column, note
    stars = np.floor(rating_to_stars(ratings, scale) + 0.5)
    note = f"Ratings out of {scale} were rounded to stars and compared with the task 'rating'."
    return [None if np.isnan(value) else int(value) for value in stars], note


def _get_classes(
    task: str, model_classes: list[Label], column: LabelColumn, drop: Sequence[Label]
) -> list[Label]:
    """Return `model_classes` without `drop`, followed by the other labels in `column`."""
    labels = [label for label in column if label is not None]
    if not labels:
        raise InputError(f"No row has a label for the task {task!r}.")
    dropped = match_labels(drop, model_classes)
    remaining = [label for label in model_classes if label not in dropped]
    if len(remaining) < 2:
        raise InputError(f"Dropping {list(drop)} leaves the task {task!r} fewer than two classes.")
    classes = list(dict.fromkeys([*remaining, *labels]))
    check_class_count(task, classes)
    return classes
