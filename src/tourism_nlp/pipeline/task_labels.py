"""Assigns the labels given to `fit` to tasks, and spells them as a trained model does."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from tourism_nlp.errors import InputError
from tourism_nlp.labels import (
    ASPECT_PREFIX,
    OPINION_CLASSES,
    SENTIMENTS,
    Label,
    check_aspect_classes,
    get_classes,
    is_hidden_task,
    normalize_label,
    parse_sentiment,
)
from tourism_nlp.labels.containers import unwrap_labels
from tourism_nlp.labels.normalization import (
    LabelColumn,
    infer_task_name,
    map_labels_to_classes,
    match_labels,
    normalize_labels,
    read_labels,
)

type TaskClasses = Mapping[str, list[Label]]

ASPECT_COLUMN_PREFIX = "aspect_"
_PREDICTION_PREFIXES = ("predicted_", "corrected_")
_MIN_NEW_CLASS_ROWS = 3
_NO_OPINION = "none"


def get_column_task(column: str, tasks: Collection[str]) -> str | None:
    """Return the task of a `predicted_<task>`, `corrected_<task>` or `aspect_<name>` column."""
    if column in tasks:
        return None
    for prefix in (*_PREDICTION_PREFIXES, ASPECT_COLUMN_PREFIX):
        if column.startswith(prefix) and (name := column.removeprefix(prefix)):
            return ASPECT_PREFIX + name if prefix == ASPECT_COLUMN_PREFIX else name
    return None


def parse_task_labels(
    labels: Any, row_count: int, default_task: str | None, known: TaskClasses
) -> dict[str, LabelColumn]:
    """Return `{task: labels}`, in the spelling of the `known` classes of a trained model.

    A plain sequence goes to the first `known` task that has all of its labels. Failing that, its
    task is `default_task`, or else `rating` for stars and `sentiment` for other labels.
    """
    labels = unwrap_labels(labels)
    columns = read_labels(labels, row_count, default_task)
    if not isinstance(labels, Mapping):
        [(name, column)] = columns.items()
        columns = {find_matching_task(column, known) or name: column}
    parsed: dict[str, LabelColumn] = {}
    # A correction is applied last, so that it overrides the prediction beside it.
    for name in sorted(columns, key=lambda name: name.startswith("corrected_")):
        task, column = _parse_column(name, columns[name], known)
        pairs = zip(column, parsed.get(task, column), strict=True)
        parsed[task] = [
            previous_label if label is None else label for label, previous_label in pairs
        ]
    return parsed


def merge_classes(task: str, column: LabelColumn, known: TaskClasses) -> list[Label]:
    """Return the classes of `task` after training on `column`.

    They are the `known` ones if `column` has no other, and otherwise those of `column`. Nominal
    classes that overlap are joined, so that adding one class drops none.
    """
    labels, previous = set(column) - {None}, known.get(task, [])
    if previous and labels <= set(previous):
        return previous
    is_sentiment = all(map(parse_sentiment, previous)) and not labels <= set(SENTIMENTS)
    is_joined = not (labels.isdisjoint(previous) or is_sentiment)
    return get_classes(task, [*column, *previous] if is_joined else column)


def find_matching_task(column: LabelColumn, known: TaskClasses) -> str | None:
    """Return a `known` task that has all labels of `column`, preferring `rating` for stars."""
    name = infer_task_name(column)
    for task in sorted(known, key=lambda task: task != name):
        with suppress(InputError):
            labels = set(map_labels_to_classes(known[task], column, task))
            if labels <= {*known[task], None} and not is_hidden_task(task):
                return task
    return None


def _parse_column(name: str, column: LabelColumn, known: TaskClasses) -> tuple[str, LabelColumn]:
    task = get_column_task(name, known) or name
    if task.startswith(ASPECT_PREFIX):
        # `predict --aspects` leaves a cell blank where the review gives no opinion.
        column = _parse_opinions(column, blank=_NO_OPINION if task != name else None)
        opinions = [label for label in set(column) if label is not None and label != _NO_OPINION]
        check_aspect_classes({task: opinions or OPINION_CLASSES})
        return task, column
    if task not in known:
        # pandas stores integers as floats once one of them is missing.
        if all(isinstance(label, float) and label.is_integer() for label in set(column) - {None}):
            column = [None if label is None else int(label) for label in column]
        return task, normalize_labels(task, column)
    classes = known[task]
    try:
        column = map_labels_to_classes(classes, column, task)
    except InputError:
        column = normalize_labels(task, column)
    counts = Counter(label for label in column if label is not None)
    unknown = [label for label in counts if label not in classes]
    # Beside the model's own labels, a rare unknown one is a typo and not a new class.
    rare = [label for label in unknown if counts[label] < _MIN_NEW_CLASS_ROWS]
    if rejected := unknown if task != name else match_labels(classes, counts) and rare:
        raise InputError(
            f"The label {rejected[0]!r} at index {column.index(rejected[0])} of {name!r} is not a "
            f"class of the model's task {task!r}: {', '.join(map(str, classes))}. Correct it. "
            f"A new class needs {_MIN_NEW_CLASS_ROWS} rows or more, in a column named {task!r}."
        )
    return task, column


def _parse_opinions(column: LabelColumn, blank: str | None) -> LabelColumn:
    opinions: dict[Label | None, Label | None] = {None: blank}
    for label in set(column):
        if label is not None:
            is_none = normalize_label(label) == _NO_OPINION
            opinions[label] = _NO_OPINION if is_none else parse_sentiment(label) or label
    return [opinions[label] for label in column]
