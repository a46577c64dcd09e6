"""What to measure: a model at one device, precision, thread count and batch size."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import cloudpickle

from tourism_nlp import loading, registry
from tourism_nlp.bench.builtin_subjects import (
    PickledModel,
    PreprocessorSubject,
    SavedModel,
    UntrainedModel,
)
from tourism_nlp.bench.subject import Subject
from tourism_nlp.errors import InputError, UnknownNameError, check_integer
from tourism_nlp.pipeline import Pipeline

MAX_CONTENDERS = 32
"""All are in memory at once, so that their rounds can be interleaved."""

_COMPONENT_KINDS: tuple[registry.Kind, ...] = ("model", "peer", "classifier", "preprocessor")


@dataclass(frozen=True)
class Contender:
    """One row of a benchmark. A setting of `None` keeps the model's default.

    Attributes:
        model: The name of a ready model, peer, classifier or preprocessor; a model directory; a
            trained `Pipeline`; or a `Subject`.
        options: Keyword arguments for `load`, `create`, `preprocessor` or the peer.
    """

    model: str | os.PathLike[str] | Pipeline | Subject
    name: str = ""
    device: str | None = None
    precision: str | None = None
    threads: int | None = None
    batch_size: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.model, str | os.PathLike | Pipeline | Subject):
            raise InputError(
                "model must be a name, a directory, a Pipeline or an instance of Subject, "
                f"not {type(self.model).__name__}."
            )
        check_integer(1, threads=self.threads, batch_size=self.batch_size, optional=True)

    @property
    def title(self) -> str:
        """`name`, or else the model's name or class."""
        if isinstance(self.model, str | os.PathLike):
            return self.name or os.fspath(self.model)
        return self.name or type(getattr(self.model, "classifier", self.model)).__name__

    def build_subject(self, temp_path: Path, task: str | None = None) -> Subject:
        """Return the subject to send to a worker. A `Pipeline` is saved at `temp_path`."""
        subject = self.model
        if isinstance(subject, Pipeline):
            try:
                subject.save(temp_path)
                subject = temp_path
            except InputError:  # Its classifier or preprocessor is not registered.
                subject = PickledModel(model=self.title, payload=cloudpickle.dumps(subject))
        if not isinstance(subject, Subject):
            subject = _resolve_subject(subject, dict(self.options))
        settings = {name: getattr(self, name) for name in ("device", "precision", "batch_size")}
        if isinstance(subject, SavedModel):
            settings["task"] = task
        return replace(subject, **{k: v for k, v in settings.items() if v is not None})


def _resolve_subject(model: str | os.PathLike[str], options: dict[str, Any]) -> Subject:
    name = os.fspath(model)
    records = [record for kind in _COMPONENT_KINDS for record in registry.components(kind)]
    kind = next((r.kind for r in records if model in (r.name, r.qualified_name)), None)
    if kind is None and not Path(name).expanduser().exists():
        raise UnknownNameError(
            f"{name!r} is neither a directory nor one of: {', '.join(r.name for r in records)}."
        )
    if kind in (None, "model"):
        source = name if kind else str(loading.resolve_model_path(model).resolve())
        return SavedModel(model=source, model_options=options, device="auto")
    record = registry.get_component(kind, name)
    record.check_needs()
    if kind == "peer":
        return record.build(options)
    if kind == "classifier":
        return UntrainedModel(model=name, model_options=options, device="auto")
    view = options.pop("view", "tokens")
    return PreprocessorSubject(name=name, view=view, preprocessor_options=options)


def as_contenders(models: Any) -> list[Contender]:
    """Convert one model, a list of models or `{name: model}`."""
    if isinstance(models, Mapping):
        models = [replace(as_contenders(model)[0], name=name) for name, model in models.items()]
    elif not isinstance(models, list | tuple):
        models = [models]
    if not 1 <= len(models) <= MAX_CONTENDERS:
        raise InputError(f"Give 1 to {MAX_CONTENDERS} models and settings, not {len(models)}.")
    return [model if isinstance(model, Contender) else Contender(model) for model in models]


def sweep(
    models: Any,
    *,
    devices: Sequence[str] = (),
    precisions: Sequence[str] = (),
    threads: Sequence[int] = (),
    batch_sizes: Sequence[int] = (),
) -> list[Contender]:
    """Return a contender for each of `models` at each combination of the settings."""
    axes: dict[str, Any] = {
        "device": devices,
        "precision": precisions,
        "threads": threads,
        "batch_size": batch_sizes,
    }
    axes = {setting: values for setting, values in axes.items() if values}
    return as_contenders(
        [
            replace(contender, **dict(zip(axes, values, strict=True)))
            for contender in as_contenders(models)
            for values in product(*axes.values())
        ]
    )
