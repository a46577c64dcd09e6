"""`tourism-nlp train`."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tourism_nlp import loading, registry
from tourism_nlp.cli import training_options as shared
from tourism_nlp.cli.options import (
    Device,
    Files,
    Options,
    Seed,
    add_read_options,
    parse_options,
    print_stderr,
)
from tourism_nlp.errors import InputError
from tourism_nlp.pipeline import Pipeline, serialization
from tourism_nlp.pipeline.manifest import Manifest

if TYPE_CHECKING:
    from tourism_nlp.tables import ReadOptions


@add_read_options()
def train(
    files: Files,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIRECTORY", help="Where to save the model.")
    ],
    classifier: Annotated[
        str | None, Option(metavar="NAME", help="What to train; `plugins` lists the choices.")
    ] = None,
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="NAME", help="Or a ready or saved model to fine-tune."),
    ] = None,
    preprocessor: Annotated[
        str | None, Option(metavar="NAME", help="By default, that of the texts' language.")
    ] = None,
    label_column: shared.LabelColumns = None,
    validation: shared.Validation = None,
    unlabelled: shared.Unlabelled = None,
    option: Options = None,
    preprocessor_option: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="An option of the preprocessor. Repeatable."),
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
    *,
    read_options: "ReadOptions",
) -> None:
    """Train a model on labelled reviews, or fine-tune one on labels or corrected predictions.

    A neural model resumes from its checkpoint if the same command is run again after a kill.
    """
    # Deferred, so that --help does not import polars.
    from tourism_nlp.cli import before_after, corrections

    shared.check_output_directory(output)
    checkpoint_directory = shared.get_checkpoint_directory(output)
    options = {"seed": seed, "device": device} | parse_options(option)
    preprocessor_options = parse_options(preprocessor_option)
    if model is None:
        pipeline = _create_model(
            classifier, preprocessor, preprocessor_options, options, checkpoint_directory
        )
    elif classifier or preprocessor or preprocessor_options:
        raise InputError("--model brings its own classifier and preprocessor; give neither.")
    else:
        pipeline = _load_model(model, options, checkpoint_directory)

    sheet = read_options.sheet or corrections.find_correction_sheet(files)
    reviews = replace(read_options, sheet=sheet).read(files, notify=print_stderr)
    columns, labels = corrections.read_training_labels(pipeline, reviews, label_column)
    held_out = shared.read_validation(validation, columns, read_options)
    extra_texts = shared.read_unlabelled(unlabelled, read_options)
    if model is None:
        pipeline.fit(reviews.texts, labels, held_out, unlabelled=extra_texts)
    else:
        before_after.fine_tune_and_compare(pipeline, reviews.texts, labels, held_out, extra_texts)
    pipeline.save(output)
    shutil.rmtree(checkpoint_directory, ignore_errors=True)
    print_stderr(f"Saved the model in {output}. Use it with: tourism-nlp predict FILE -m {output}")


def _create_model(
    classifier: str | None,
    preprocessor: str | None,
    preprocessor_options: dict[str, Any],
    options: dict[str, Any],
    checkpoint_directory: Path,
) -> Pipeline:
    if classifier is None:
        names = ", ".join(sorted(record.name for record in registry.components("classifier")))
        raise InputError(f"Give --classifier ({names}), or --model to fine-tune a trained one.")
    if preprocessor_options and preprocessor is None:
        raise InputError("--preprocessor-option needs --preprocessor.")
    record = registry.get_component("classifier", classifier)
    options = _add_checkpoint_option(record, options, checkpoint_directory)
    preprocessor_instance = (
        loading.preprocessor(preprocessor, **preprocessor_options) if preprocessor else None
    )
    return loading.create(record.qualified_name, preprocessor_instance, **options)


def _load_model(model: str, options: dict[str, Any], checkpoint_directory: Path) -> Pipeline:
    name = Manifest.read(loading.resolve_model_path(model)).classifier.name
    record = serialization.get_saved_component("classifier", name)
    options = _add_checkpoint_option(record, options, checkpoint_directory)
    if not getattr(record.resolve(), "can_fine_tune", False):
        raise InputError(
            f"The classifier {record.name!r} of {model} cannot continue from its trained weights. "
            f"Train a new model on all of your labels with --classifier {record.name}."
        )
    seed = options["seed"] if "seed" in record.resolve().option_names() else options.pop("seed")
    pipeline = loading.load(model, **options)
    pipeline.seed = seed
    return pipeline


def _add_checkpoint_option(
    record: registry.Record, options: dict[str, Any], directory: Path
) -> dict[str, Any]:
    record.check_needs()
    has_checkpoints = "checkpoint_dir" in record.resolve().option_names()
    return ({"checkpoint_dir": str(directory)} if has_checkpoints else {}) | options
