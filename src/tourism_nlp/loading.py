"""Factories: a ready or saved pipeline, an untrained one, or a preprocessor."""

import os
from pathlib import Path
from typing import Any

from tourism_nlp import registry
from tourism_nlp.errors import (
    DeviceError,
    InputError,
    UnknownNameError,
)
from tourism_nlp.pipeline import Pipeline, serialization
from tourism_nlp.pipeline.manifest import Manifest, translate_load_errors
from tourism_nlp.pipeline.serialization import deserialize_component, get_saved_component
from tourism_nlp.preprocessing import Preprocessor
from tourism_nlp.utils.atomic import get_backup_path

__all__ = ["create", "load", "preprocessor"]


def preprocessor(name: str, **options: Any) -> Preprocessor:
    """Create an installed preprocessor, such as `preprocessor("zh-paper", negation=False)`."""
    return registry.get_component("preprocessor", name).build(options)


def create(
    classifier: str,
    preprocessor: str | Preprocessor | None = None,
    *,
    language: str | None = None,
    seed: int = 0,
    device: str = "auto",
    class_offsets: bool = True,
    **options: Any,
) -> Pipeline:
    """Create an untrained model.

    Args:
        classifier: An installed classifier's name.
        preprocessor: A name or an instance. By default `fit` picks one by the texts' language.
        language: An installed language, such as `"es"`. If given, platform filler and texts in
            other languages get no label, and its preprocessor is the default.
        seed: Fixes the held-out rows and the classifier's randomness.
        device: `"auto"`, `"cpu"` or `"cuda"`, for classifiers that can use a GPU.
        class_offsets: If false, calibration fits only a temperature and so changes no label.
        **options: The classifier's options.
    """
    record = registry.get_component("classifier", classifier)
    record.check_needs()
    if language is not None:
        default_preprocessor = registry.get_language(language).default_preprocessor
        preprocessor = preprocessor or default_preprocessor
    if isinstance(preprocessor, str):
        preprocessor = registry.get_component("preprocessor", preprocessor).build({})
    component = record.build(_select_common_options(record, seed=seed, device=device) | options)
    return Pipeline(
        component, preprocessor, language=language, seed=seed, class_offsets=class_offsets
    )


def load(model: str | os.PathLike[str], device: str = "auto", **options: Any) -> Pipeline:
    """Load a ready model by name, or a saved model's directory. Nothing is downloaded.

    Args:
        model: A name such as `"electra-zh"`, or a path. Write `./name` for a directory that
            shares a ready model's name.
        device: `"auto"`, `"cpu"` or `"cuda"`, for classifiers that can use a GPU.
        **options: Classifier options to change, such as `threads=1`, or `epochs=2` before `fit`.
    """
    directory = resolve_model_path(model)
    manifest = Manifest.read(directory)
    with translate_load_errors(directory):
        serialization.verify_checksums(directory, manifest)
        classifier_record = get_saved_component("classifier", manifest.classifier.name)
        preprocessor_record = get_saved_component("preprocessor", manifest.preprocessor.name)
        overrides = _select_common_options(classifier_record, device=device) | options
        pipeline = Pipeline(
            deserialize_component(classifier_record, manifest.classifier, overrides),
            deserialize_component(preprocessor_record, manifest.preprocessor, {}),
            seed=options.get("seed", manifest.seed),
            class_offsets=manifest.class_offsets,
        )
        if manifest.language:
            pipeline.language = get_saved_component("language", manifest.language).qualified_name
        pipeline.languages = manifest.languages
        pipeline.calibration = manifest.calibration
        pipeline.classifier.classes = manifest.classes
        pipeline.classifier.load(directory / serialization.WEIGHTS_DIRECTORY)
    return pipeline


def resolve_model_path(model: str | os.PathLike[str]) -> Path:
    """Return the directory of `model`, which is a ready model's name or a path."""
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"Give a model's name or directory, not {type(model).__name__}.")
    records = registry.components("model")
    if isinstance(model, str) and any(model in (r.name, r.qualified_name) for r in records):
        return Path(registry.get_component("model", model).resolve())
    directory = Path(model).expanduser()
    if directory.exists():
        return directory
    if directory.name and serialization.is_model(get_backup_path(directory)):
        return get_backup_path(directory)
    names = ", ".join(sorted(record.name for record in records))
    raise UnknownNameError(f"{str(model)!r} is neither a directory nor a ready model ({names}).")


def _select_common_options(record: registry.Record, **common: Any) -> dict[str, Any]:
    """Return the subset of `common` that the classifier of `record` accepts."""
    names = record.resolve().option_names()
    if "device" not in names and common["device"] not in ("auto", "cpu"):
        raise DeviceError(f"The classifier {record.name!r} runs on the CPU only; use device='cpu'.")
    return {name: value for name, value in common.items() if name in names}
