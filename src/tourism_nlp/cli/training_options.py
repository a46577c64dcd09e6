"""What the commands that train share: their options, their labels and their output directory."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tourism_nlp.cli.options import print_stderr
from tourism_nlp.errors import InputError
from tourism_nlp.labels import infer_task_name, is_hidden_task
from tourism_nlp.pipeline import serialization
from tourism_nlp.pipeline.task_labels import find_matching_task, get_column_task

if TYPE_CHECKING:
    from tourism_nlp.tables import ReadOptions, Reviews

__all__ = [
    "LabelColumns",
    "Unlabelled",
    "Validation",
    "check_output_directory",
    "find_task_columns",
    "get_checkpoint_directory",
    "read_label_columns",
    "read_unlabelled",
    "read_validation",
]

LabelColumns = Annotated[
    list[str] | None,
    Option(metavar="[TASK=]NAME", help="A column of labels. Repeat it for several tasks."),
]
Validation = Annotated[
    Path | None,
    Option(metavar="FILE", help="Labelled rows to tune on. By default, some are held out."),
]
Unlabelled = Annotated[Path | None, Option(metavar="FILE", help="More text, with no labels.")]

_MAX_CLASSES = 1000
_MAX_LISTED_CLASSES = 12


def get_checkpoint_directory(output: Path) -> Path:
    """Return the checkpoint directory for `output`, which the same command finds again."""
    return output.resolve().with_name(f".{output.resolve().name}.checkpoints")


def check_output_directory(output: Path) -> None:
    """Raise `InputError` before training if saving to `output` would fail after it."""
    serialization.check_destination(output)
    parent = next(parent for parent in output.resolve().parents if parent.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise InputError(f"Cannot save in {output}: {parent} is not a writable directory.")


def find_task_columns(
    reviews: "Reviews", requested: list[str] | None, known: Mapping[str, list[Any]] | None = None
) -> dict[str, str]:
    """Return `{task: column}` for the `requested` columns, or else for the labels or the stars.

    A single column that names no task goes to the `known` task of a trained model that has its
    labels. If it was found and not requested, it is otherwise `rating` or `sentiment`.
    """
    from tourism_nlp.tables import match_task

    known = known or {}
    tasks = [task for task in known if not is_hidden_task(task)]
    label_columns = reviews.find_label_columns(requested or (), tasks)
    if {name.upper() for name in label_columns} >= {"PL", "NL"}:
        return label_columns
    columns: dict[str, str] = {}
    for name, column in label_columns.items():
        if not requested:
            labels = reviews.labels(column)
            task = match_task(column, tasks) or find_matching_task(labels, known)
            task = task or infer_task_name(labels)
        elif requested == [name] and not (match_task(name, tasks) or get_column_task(name, tasks)):
            task = find_matching_task(reviews.labels(column), known) or name
        else:
            task = match_task(name, tasks) or name
        columns[task] = column
    return columns


def read_label_columns(reviews: "Reviews", columns: Mapping[str, str]) -> dict[str, list[Any]]:
    """Return the labels of each task in `columns`, and print their counts."""
    labels = {task: reviews.labels(column) for task, column in columns.items()}
    for task, column in columns.items():
        _print_label_counts(task, column, labels[task])
    return labels


def _print_label_counts(task: str, column: str, labels: list[Any]) -> None:
    """Print how often each of `labels` occurs. Raise `InputError` for over 1,000 classes."""
    counts = Counter(label for label in labels if label is not None)
    if len(counts) > _MAX_CLASSES:
        raise InputError(
            f"Column {column!r} has {len(counts):,} different labels, and the limit is "
            f"{_MAX_CLASSES:,}. Check --label-column."
        )
    summaries = [
        f"{str(label)[:30]} ({n:,})" for label, n in counts.most_common(_MAX_LISTED_CLASSES)
    ]
    if len(counts) > _MAX_LISTED_CLASSES:
        summaries.append("...")
    print_stderr(f"Task {task!r} from column {column!r}: {', '.join(summaries) or 'no labels'}")


def read_validation(
    file: Path | None, columns: Mapping[str, str], read_options: "ReadOptions"
) -> tuple[list[str], dict[str, list[Any]]] | None:
    """Return the pair `(texts, labels)` of `file` that `fit` takes."""
    if file is None:
        return None
    reviews = read_options.read(file, notify=print_stderr)
    return reviews.texts, {task: reviews.labels(column) for task, column in columns.items()}


def read_unlabelled(file: Path | None, read_options: "ReadOptions") -> list[str] | None:
    """Return the texts of `file`, which often has other headers than the labelled files."""
    if file is None:
        return None
    try:
        return read_options.read(file, notify=print_stderr).texts
    except InputError as error:
        if read_options == (defaults := type(read_options)()):
            raise
        print_stderr(f"{error} So {file} is read without the options for the labelled files.")
    return defaults.read(file, notify=print_stderr).texts
