"""`tourism-nlp evaluate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tourism_nlp import experiments
from tourism_nlp.cli import experiment_options as shared
from tourism_nlp.cli.options import Device, Files, Models, Seed, add_read_options, print_stderr
from tourism_nlp.errors import InputError
from tourism_nlp.experiments.evaluation import infer_model_task
from tourism_nlp.experiments.output.files import EVALUATION_FILE, check_output_directory
from tourism_nlp.labels import parse_sentiment, read_labels
from tourism_nlp.routing import Router, parse_model_options
from tourism_nlp.tables import ReadOptions, Reviews, match_task


@add_read_options()
def evaluate(
    files: Files,
    model: Models = None,
    label_columns: shared.LabelColumns = None,
    task: Annotated[str | None, Option(help="The model's task that the labels are for.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A directory for tables and figures.")
    ] = None,
    label_map: shared.LabelMap = None,
    drop: shared.Drop = None,
    rounds: Annotated[int, Option(help="Bootstrap rounds; 0 for no intervals.")] = 1000,
    seed: Seed = 0,
    figures: shared.Figures = "png",
    device: Device = "auto",
    *,
    read_options: ReadOptions,
) -> None:
    """Score a model on a labelled file. Labels may be names, stars, or the columns PL and NL."""
    router = Router(parse_model_options(model), device)
    reviews = read_options.read(files, print_stderr, languages=router.language_names)
    if output:
        check_output_directory(output, EVALUATION_FILE, files)
    mapping, drop = shared.parse_label_map(label_map), drop or []
    tasks = [task] if task else router.tasks
    columns = _match_columns(reviews, label_columns or [], tasks, mapping, drop)
    print_stderr("Labels: " + ", ".join(f"{t} from {column!r}" for t, column in columns.items()))
    labels = {name: reviews.labels(column) for name, column in columns.items()}
    result = experiments.evaluate(
        router, reviews.texts, labels, task, label_map=mapping, drop=drop, rounds=rounds, seed=seed
    )
    shared.write_result(result, output, figures)


def _match_columns(
    reviews: Reviews,
    requested: list[str],
    tasks: Sequence[str],
    label_map: Mapping[str, Any],
    drop: list[str],
) -> dict[str, str]:
    """Return `{task: column}`. Without `TASK=`, a column's header or else its values decide."""
    label_columns = reviews.find_label_columns(requested, tasks)
    columns: dict[str, str] = {}
    for name, column in label_columns.items():
        header_task = match_task(column, tasks)
        if "rating" in tasks and column == reviews.column("rating") and not label_map:
            header_task = "rating"  # Also for a scale of 10, or with no star above 3.
        if header_task == "rating" and len(label_columns) == 1 and any(map(parse_sentiment, drop)):
            header_task = None
        if name.upper() in ("PL", "NL") or (requested and name != column):
            task = match_task(name, tasks) or name
        else:
            [labels] = read_labels(reviews.labels(column), len(reviews), None, label_map).values()
            task = header_task or infer_model_task(tasks, labels, drop)
        if columns.setdefault(task, column) != column:
            raise InputError(
                f"The columns {columns[task]!r} and {column!r} both match the task {task!r}. "
                "Name each task with --label-column TASK=COLUMN."
            )
    return columns
