"""`tourism-nlp bench`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tourism_nlp import bench as harness
from tourism_nlp import registry
from tourism_nlp.bench.results import OUTPUT_NAMES
from tourism_nlp.cli.options import Seed, add_read_options, parse_options, print_stderr
from tourism_nlp.errors import InputError
from tourism_nlp.labels import read_labels
from tourism_nlp.screening.language_detection import detect_language, get_default_model
from tourism_nlp.tables import ReadOptions, Reviews, check_output

Files = Annotated[
    list[Path] | None, Argument(metavar="[FILE]...", help="Reviews. By default they are generated.")
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model",
        "-m",
        help="A ready model, model directory, classifier, preprocessor or peer. Repeatable. "
        "By default, the language's ready model.",
    ),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A directory for JSON, table and plot.")
]
LabelColumn = Annotated[str | None, Option(help="For macro-F1; '' for none. Found by default.")]
Task = Annotated[
    str | None,
    Option(help="The task to predict. By default rating for stars, else each model's first."),
]
Language = Annotated[str | None, Option(help="Of generated reviews. By default the models'.")]
ReviewCount = Annotated[int | None, Option(min=1, help="The number to generate or sample.")]
Repeats = Annotated[int, Option(min=1, help="Timed rounds, each on different reviews.")]
Seconds = Annotated[float | None, Option(help="Subsample a slow model's rounds to this duration.")]
Devices = Annotated[list[str] | None, Option(help="auto, cpu or cuda. Repeatable.")]
Precisions = Annotated[list[str] | None, Option(help="Such as int8 or fp32. Repeatable.")]
Threads = Annotated[list[int] | None, Option(min=1, help="By default all cores. Repeatable.")]
BatchSizes = Annotated[list[int] | None, Option(min=1, help="Reviews per call. Repeatable.")]
Train = Annotated[list[Path] | None, Option(help="Labelled reviews for models that need training.")]
TimeTraining = Annotated[
    bool, Option("--time-training", help="Also time fit on a copy of each trained model.")
]
Options = Annotated[
    list[str] | None,
    Option("--option", metavar="[MODEL.]KEY=VALUE", help="For every model, or one. Repeatable."),
]


@add_read_options()
def bench(
    files: Files = None,
    models: Models = None,
    output: Output = None,
    label_column: LabelColumn = None,
    task: Task = None,
    language: Language = None,
    reviews: ReviewCount = None,
    repeats: Repeats = 5,
    seconds: Seconds = None,
    device: Devices = None,
    precision: Precisions = None,
    threads: Threads = None,
    batch_size: BatchSizes = None,
    train: Train = None,
    time_training: TimeTraining = False,
    options: Options = None,
    seed: Seed = 0,
    *,
    read_options: ReadOptions,
) -> None:
    """Measure speed, memory and accuracy, with each model in a separate process."""
    if output and output.is_file():
        raise InputError(f"{output} is a file. Name a directory for the results.")
    for path in [output / name for name in OUTPUT_NAMES] if output else ():
        check_output(path, [*(files or ()), *(train or ())])

    def read_pair(paths: list[Path]) -> tuple[list[str], list[Any] | None]:
        table = read_options.read(paths, print_stderr)
        return table.texts, _read_labels(table, label_column, task or "sentiment")

    texts, labels = read_pair(files) if files else (None, None)
    training = read_pair(train) if train else None
    if training and training[1] is None:
        raise InputError("The --train file has no labels. Name their column with --label-column.")
    benchmark = harness.run(
        harness.sweep(
            _build_contenders(models or [_find_default_model(texts, language)], options or []),
            devices=device or (),
            precisions=precision or (),
            threads=threads or (),
            batch_sizes=batch_size or (),
        ),
        texts,
        labels,
        task=task,
        language=language,
        reviews=reviews,
        repeats=repeats,
        seconds=seconds,
        train=training,
        time_training=time_training,
        seed=seed,
        notify=print_stderr,
    )
    print(benchmark)
    if output:
        written = benchmark.save(output)
        print_stderr(f"Wrote {', '.join(map(str, written))}.")
        if not any(path.suffix == ".png" for path in written):
            print_stderr('The plot needs matplotlib. Run: pip install "tourism-nlp[train]"')


def _read_labels(table: Reviews, requested: str | None, task: str) -> list[Any] | None:
    """Return the labels of `task`, or `None` if `requested` is empty or there are none."""
    if requested is not None:
        return table.labels(requested) if requested else None
    try:
        columns = table.find_label_columns((), [task])
    except InputError:  # Labels are optional here.
        return None
    labels = {name: table.labels(column) for name, column in columns.items()}
    return next(iter(read_labels(labels, len(table), task).values()))


def _find_default_model(texts: list[str] | None, code: str | None) -> str:
    language = registry.get_language(code or "zh") if texts is None else detect_language(texts)
    return get_default_model(language)


def _build_contenders(models: list[str], assignments: list[str]) -> list[harness.Contender]:
    by_model: dict[str, list[str]] = {model: [] for model in models}
    for assignment in assignments:
        owner = assignment.partition("=")[0].rpartition(".")[0]
        if owner and owner not in by_model:
            raise InputError(
                f"The option {assignment!r} is for none of the models: {', '.join(by_model)}."
            )
        for model in [owner] if owner else by_model:
            by_model[model].append(assignment.removeprefix(f"{owner}."))
    return [harness.Contender(m, options=parse_options(pairs)) for m, pairs in by_model.items()]
