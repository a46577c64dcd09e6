"""This package's models and preprocessors as benchmark subjects."""

import copy
import pickle
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

from tourism_nlp import loading, registry
from tourism_nlp.bench.subject import LabelledTexts, Subject
from tourism_nlp.labels import Label
from tourism_nlp.neural import NeuralClassifier
from tourism_nlp.neural.devices import resolve_device
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.pipeline.serialization import Manifest
from tourism_nlp.preprocessing import Views

_VIEW_NAMES = ("clean", "tokens", "code_points")


@dataclass(kw_only=True)
class SavedModel(Subject):
    """A ready or saved model. `batch_size` is the number of reviews per `predict` call."""

    imports_core = True

    model: str
    task: str | None = None
    model_options: dict[str, Any] = field(default_factory=dict)

    def load_pipeline(self, device: str) -> Pipeline:
        """Return the trained model."""
        return loading.load(self.model, device, **self.model_options)

    def build(
        self, directory: Path, train: LabelledTexts | None, validation: LabelledTexts | None
    ) -> None:
        assert train
        model = self.load_pipeline(self.device)
        model.fit(train.texts, {self.task or model.tasks[0]: train.labels}, validation)
        if self.get_model_path():
            model.save(directory)

    def load(self) -> None:
        path = self.get_model_path()
        if self.precision and path and "precision" in Manifest.read(path).classifier.options:
            self.model_options = self.model_options | {"precision": self.precision}
        self.pipeline = self.load_pipeline(self.device)
        classifier = self.pipeline.classifier
        self.device = resolve_device(getattr(classifier, "device", "cpu"))
        self.precision = self.model_options.get("precision")
        if isinstance(classifier, NeuralClassifier):
            default = classifier.exported_precision if self.device == "cpu" else "fp16"
            self.precision = "fp32" if classifier.precision == "fp32" else default

    def tune(self, texts: list[str]) -> None:
        """Record which of the preprocessor's views the classifier reads."""
        preprocessor = self.pipeline.preprocessor
        self._view_names: set[str] = set()

        def record_call(name: str, *batch: Any) -> Any:
            self._view_names.add(name)
            return getattr(preprocessor, f"{name}_batch")(*batch)

        spy = copy.copy(preprocessor)
        vars(spy).update({f"{name}_batch": partial(record_call, name) for name in _VIEW_NAMES})
        self.pipeline.classifier.predict_proba(Views(spy, texts[:1]))

    def run(self, texts: list[str]) -> list[Label | None]:
        if not self.batch_size:
            return self.pipeline.predict(texts, self.task)
        batches = map(list, batched(texts, self.batch_size))
        return [label for batch in batches for label in self.pipeline.predict(batch, self.task)]

    def preprocess(self, texts: list[str]) -> Any:
        views = Views(self.pipeline.preprocessor, texts)
        if isinstance(classifier := self.pipeline.classifier, NeuralClassifier):
            return classifier.encode(views)
        return [getattr(views, name) for name in self._view_names]

    def count_tokens(self, texts: list[str]) -> int:
        if isinstance(self.pipeline.classifier, NeuralClassifier):
            return len(self.preprocess(texts).values)
        return sum(map(len, self.pipeline.preprocessor.tokens(texts)))

    def get_classes(self) -> list[Label]:
        return self.pipeline.classes(self.task)

    def get_model_path(self) -> Path | None:
        return loading.resolve_model_path(self.build_directory or self.model)


@dataclass(kw_only=True)
class PickledModel(SavedModel):
    """A pipeline that cannot be saved, because no plugin registers one of its classes."""

    payload: bytes = field(repr=False)

    def load_pipeline(self, device: str) -> Pipeline:
        return pickle.loads(self.payload)

    def get_model_path(self) -> None:
        return None


class UntrainedModel(SavedModel):
    """A classifier name. The model is trained and saved before it is timed."""

    needs_build = needs_labels = True

    def build(
        self, directory: Path, train: LabelledTexts | None, validation: LabelledTexts | None
    ) -> None:
        assert train
        model = loading.create(self.model, device=self.device, **self.model_options)
        model.fit(train.texts, {self.task or "sentiment": train.labels}, validation).save(directory)

    def load(self) -> None:
        self.model, self.model_options = str(self.build_directory), {}
        super().load()


@dataclass(kw_only=True)
class PreprocessorSubject(Subject):
    """A preprocessor without a classifier. `view` is `"tokens"` or `"clean"`."""

    imports_core = True

    name: str
    view: str = "tokens"
    preprocessor_options: dict[str, Any] = field(default_factory=dict)

    def load(self) -> None:
        super().load()
        self.check_choice("view", "tokens", "clean")
        self.preprocessor = loading.preprocessor(self.name, **self.preprocessor_options)

    def run(self, texts: list[str]) -> None:
        getattr(self.preprocessor, self.view)(texts)

    def count_tokens(self, texts: list[str]) -> int:
        return sum(map(len, self.preprocessor.tokens(texts)))


def find_language(subject: Subject) -> str | None:
    """Return the language code of `subject`'s preprocessor, if it has one."""
    preprocessor: object = None
    if isinstance(subject, PreprocessorSubject):
        preprocessor = subject.name
    elif isinstance(subject, UntrainedModel):
        preprocessor = subject.model_options.get("preprocessor")
    elif isinstance(subject, SavedModel):
        preprocessor = subject.load_pipeline("cpu").preprocessor
    if isinstance(preprocessor, str):
        preprocessor = registry.get_component("preprocessor", preprocessor).resolve()
    return getattr(preprocessor, "language", None)


def predicts_rating(subjects: list[Subject]) -> bool:
    """Return whether `subjects` include trained pipelines, and each has the task `rating`."""
    trained = [s for s in subjects if isinstance(s, SavedModel) and not s.needs_labels]
    return bool(trained) and all("rating" in s.load_pipeline("cpu").tasks for s in trained)
