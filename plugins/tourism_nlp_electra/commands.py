"""`tourism-nlp pretrain`, `distill`, `import-hf` and `export-hf`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import tourism_nlp
from tourism_nlp.cli import options as shared
from tourism_nlp.cli import training_options as training
from tourism_nlp.cli.options import parse_options, print_stderr
from tourism_nlp.pipeline import check_destination

if TYPE_CHECKING:
    from tourism_nlp.tables import ReadOptions
    from tourism_nlp_electra.compact import Shape

Output = Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where to write.")]
PreprocessorName = Annotated[
    str | None,
    Option("--preprocessor", metavar="NAME", help="By default, that of the texts' language."),
]
Backbone = Annotated[
    str | None, Option(metavar="NAME", help="An encoder to go on from: a hub name or a directory.")
]
Size = Annotated[
    list[str] | None,
    Option(
        "--shape",
        metavar="KEY=VALUE",
        help="For a new encoder: layers, width, feed_forward or vocabulary. Repeatable.",
    ),
]


@shared.add_read_options()
def pretrain(
    files: shared.Files,
    output: Output,
    backbone: Backbone = None,
    shape: Size = None,
    preprocessor: PreprocessorName = None,
    option: shared.Options = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    *,
    read_options: "ReadOptions",
) -> None:
    """Pre-train by replaced-token detection. Run again after a kill, it resumes."""
    from tourism_nlp_electra import pretraining

    checkpoints = training.get_checkpoint_directory(output)
    settings = {"seed": seed, "device": device, "checkpoint_dir": str(checkpoints)}
    pretraining.pretrain(
        read_options.read(files, notify=print_stderr).texts,
        output,
        backbone=backbone,
        preprocessor=preprocessor,
        shape=_build_shape(shape),
        **settings | parse_options(option),
    )
    shutil.rmtree(checkpoints, ignore_errors=True)
    print_stderr(
        f"Saved the encoder. Fine-tune it with: --classifier electra --option backbone={output}"
    )


@shared.add_read_options()
def distill(
    files: shared.Files,
    output: Output,
    teacher: Annotated[
        list[str], Option(metavar="NAME", help="A ready or saved model. Repeat for an ensemble.")
    ],
    label_column: training.LabelColumns = None,
    validation: training.Validation = None,
    unlabelled: training.Unlabelled = None,
    backbone: Backbone = None,
    shape: Size = None,
    first_weights: Annotated[
        str | None, Option(metavar="NAME", help="A larger encoder to start a new one from.")
    ] = None,
    cache: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="For the teachers' scores. By default, beside the output."),
    ] = None,
    preprocessor: PreprocessorName = None,
    option: shared.Options = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    *,
    read_options: "ReadOptions",
) -> None:
    """Teach a compact ELECTRA. Labels are used only where --label-column names them."""
    from tourism_nlp_electra import distillation

    training.check_output_directory(output)
    checkpoints = training.get_checkpoint_directory(output)
    settings: dict[str, Any] = {"seed": seed, "device": device, "checkpoint_dir": str(checkpoints)}
    reviews = read_options.read(files, notify=print_stderr)
    columns = (
        training.find_task_columns(reviews, label_column) if label_column or validation else {}
    )
    distillation.distill(
        [tourism_nlp.load(name) for name in teacher],
        reviews.texts,
        training.read_label_columns(reviews, columns) or None,
        training.read_validation(validation, columns, read_options),
        unlabelled=training.read_unlabelled(unlabelled, read_options),
        preprocessor=preprocessor,
        backbone=backbone,
        shape=_build_shape(shape),
        first_weights=first_weights,
        cache=cache or output.resolve().with_name("teacher-scores"),
        **settings | parse_options(option),
    ).save(output)
    shutil.rmtree(checkpoints, ignore_errors=True)
    print_stderr(f"Saved the model in {output}.")


def import_hf(
    source: Annotated[str, Argument(help="A hub name or a directory.")],
    output: Output,
    task: Annotated[str, Option(metavar="NAME", help="What to call its task.")] = "sentiment",
    label: Annotated[
        list[str] | None, Option(metavar="OLD=NEW", help="Rename a label. Repeatable.")
    ] = None,
    sample: Annotated[
        Path | None, Option(metavar="FILE", help="Reviews to check int8 on. Without them: fp32.")
    ] = None,
    option: shared.Options = None,
) -> None:
    """Turn a Hugging Face sequence classifier into a model that predicts without torch."""
    from tourism_nlp.tables import read_reviews
    from tourism_nlp_electra.exchange import import_classifier

    check_destination(output)
    renamed = {
        pair.partition("=")[0]: parse_options([f"label={pair.partition('=')[2]}"])["label"]
        for pair in label or ()
    }
    texts = read_reviews(sample, notify=print_stderr).texts if sample else None
    model = import_classifier(
        source, sample=texts, task=task, labels=renamed, **parse_options(option)
    )
    model.save(output)
    print_stderr(f"Saved the model in {output}. Its labels: {model.classes()}")


def export_hf(
    model: Annotated[str, Argument(help="A ready or saved transformer model.")],
    output: Output,
    task: Annotated[str | None, Option(metavar="NAME", help="By default, the first.")] = None,
    preprocessor: Annotated[
        bool, Option(help="Whether the exported tokenizer normalizes raw text.")
    ] = True,
) -> None:
    """Write one task of a model as a directory that transformers.pipeline opens."""
    from tourism_nlp_electra.exchange import export_classifier

    export_classifier(
        tourism_nlp.load(model, device="cpu"), output, task, include_preprocessor=preprocessor
    )
    print_stderr(f"Saved the classifier in {output}.")


def _build_shape(pairs: list[str] | None) -> "Shape | None":
    from tourism_nlp_electra.compact import Shape

    return Shape.from_options("--shape", parse_options(pairs)) if pairs else None
