"""Sequence classifiers from Hugging Face's format, and back into it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

import tourism_nlp
from tourism_nlp import InputError, Pipeline, Views
from tourism_nlp.labels import ASPECT_PREFIX, Label
from tourism_nlp.text import as_texts
from tourism_nlp_electra import backbones
from tourism_nlp_electra.classifier import Transformer
from tourism_nlp_electra.network import Network, get_output_names
from tourism_nlp_electra.tokenizer_normalization import add_normalization

__all__ = ["export_classifier", "import_classifier"]


def import_classifier(
    source: backbones.Backbone,
    *,
    sample: Any = None,
    task: str = "sentiment",
    labels: Mapping[str, Label] | None = None,
    preprocessor: str = "plain",
    **options: Any,
) -> Pipeline:
    """A trained Hugging Face sequence classifier as a model that predicts without torch.

    Args:
        source: A hub name or a directory.
        sample: Real reviews, on which int8 is calibrated and checked. Without them it stays fp32.
        task: What to call its task.
        labels: New names for its labels, such as `{"LABEL_0": "negative"}`.
        preprocessor: By default it gets the text as written, as it does in transformers.
        **options: The options of `bert`. `max_length` defaults to the encoder's limit.
    """
    model, tokenizer, missing = backbones.load_backbone(
        source, "AutoModelForSequenceClassification"
    )
    config = model.config
    if missing:
        raise InputError(
            f"{source} has no trained head. Fine-tune it: create('bert', backbone=...)."
        )
    if config.num_labels < 2 or config.problem_type in ("regression", "multi_label_classification"):
        raise InputError(
            f"{source} does not choose one label of several, so it cannot be imported."
        )
    names = [config.id2label[index] for index in range(config.num_labels)]
    classes = [(labels or {}).get(name, name) for name in names]
    if len(set(classes)) < len(classes) or set(labels or ()) - set(names):
        raise InputError(f"labels must give distinct new names to some of {names}.")
    options.setdefault("max_length", 512)
    texts = [] if sample is None else [text for text in as_texts(sample) if text.strip()]
    if sample is not None and not texts:
        raise InputError("sample has no text on which to check int8.")
    pipeline = tourism_nlp.create("bert", preprocessor, **options)
    classifier, network = _get_transformer(pipeline), Network(model)
    classifier.classes = {task: classes}
    network.set_output(
        network.output.weight.data, network.output.bias.data, get_output_names(classifier.classes)
    )
    classifier.set_tokenizer(config, tokenizer)
    precision = classifier.precision
    if precision == "auto" and not texts:
        classifier.precision = "fp32"
    classifier.export_network(network, Views(pipeline.preprocessor, texts or ["a"]))
    classifier.precision = precision  # "fp32" would also rule out half precision on a GPU.
    pipeline.calibrate(None)
    return pipeline


def export_classifier(
    pipeline: Pipeline,
    folder: str | os.PathLike[str],
    task: str | None = None,
    *,
    include_preprocessor: bool = True,
) -> None:
    """Write one task, with its calibration, as a directory that `transformers.pipeline` opens.

    Args:
        pipeline: An `electra`, `bert` or `roberta` model.
        folder: A new or empty directory.
        task: By default, the first.
        include_preprocessor: Whether the tokenizer normalizes raw text as the preprocessor does.
            If not, the exported model needs the output of `pipeline.preprocessor.clean`.
    """
    classifier, labels = _get_transformer(pipeline), pipeline.classes(task)
    task = task or next(iter(pipeline.tasks or classifier.classes))
    if task.startswith(ASPECT_PREFIX):
        raise InputError(
            f"task={task!r} needs the token head, which a Hugging Face sequence classifier does "
            f"not have. Choose one of {pipeline.tasks}."
        )
    backbones.check_destination(Path(folder))
    network = classifier.network()
    tasks = list(classifier.classes)
    first = sum(len(classifier.classes[name]) for name in tasks[: tasks.index(task)])
    rows, calibration = slice(first, first + len(labels)), pipeline.calibration[task]
    bias = network.output.bias.data[rows] + torch.tensor(calibration.offsets)
    weight = network.output.weight.data[rows]
    names = [str(label) for label in labels]
    network.set_output(weight / calibration.temperature, bias / calibration.temperature, names)
    tokenizer = backbones.rebuild_tokenizer(classifier.files)
    tokenizer.model_max_length = classifier.max_length
    if include_preprocessor:
        add_normalization(tokenizer, pipeline.preprocessor)
    backbones.save_pretrained(network.model, tokenizer, Path(folder))


def _get_transformer(pipeline: Pipeline) -> Transformer:
    if not isinstance(pipeline.classifier, Transformer):
        raise InputError("Only electra, bert and roberta models hold a Hugging Face encoder.")
    return pipeline.classifier
