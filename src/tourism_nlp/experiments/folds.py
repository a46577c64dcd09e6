"""Training and scoring one model on one split."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tourism_nlp import loading
from tourism_nlp.errors import InputError
from tourism_nlp.experiments.corpus import Corpus
from tourism_nlp.experiments.estimators import EstimatorModel
from tourism_nlp.experiments.evaluation import infer_model_task
from tourism_nlp.experiments.model_grid import ModelConfig
from tourism_nlp.experiments.predictions import TaskPredictions, project_probabilities
from tourism_nlp.experiments.splits import Split
from tourism_nlp.labels import Label, LabelColumn, map_labels_to_classes, normalize_label
from tourism_nlp.labels.splitting import group_duplicates
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.tables import match_task

Model = Pipeline | EstimatorModel

TaskMap = dict[str, tuple[str, list[Any]]]
"""For each task of the corpus: the model's task, and the corpus's classes in its spelling."""


def build_model(config: ModelConfig, seed: int, device: str) -> Model:
    """Create, load or copy the model of `config`. The caller's objects are never modified."""
    if config.classifier:
        name = config.preprocessor or "plain"
        preprocessor = loading.preprocessor(name, **config.preprocessor_options)
        options = {"seed": seed, "device": device, **config.options}
        return loading.create(config.classifier, preprocessor, **options)
    if config.is_saved:
        options = dict(config.options)
        class_offsets = options.pop("class_offsets", None)
        model = loading.load(config.model, device, **options)
        model.class_offsets = model.class_offsets if class_offsets is None else class_offsets
    elif not isinstance(config.model, Pipeline):
        return EstimatorModel(config.model, seed)
    elif config.needs_training:
        model = copy.deepcopy(config.model)
    else:
        return config.model
    if config.fine_tune and not model.classifier.can_fine_tune:
        raise InputError(
            f"{config.name}: a {type(model.base_classifier).__name__} cannot be fine-tuned. Name "
            "its classifier to train it from scratch."
        )
    classifier: Any = model.base_classifier
    model.seed = seed
    if "seed" in classifier.option_names():
        classifier.seed = seed
    return model


def map_tasks(config: ModelConfig, model: Model, corpus: Corpus) -> TaskMap:
    """Match the tasks and classes of `corpus` with those of a pretrained `model`."""
    task_map: TaskMap = {task: (task, classes) for task, classes in corpus.classes.items()}
    for task, classes in corpus.classes.items() if config.is_pretrained else ():
        tasks = model.tasks if isinstance(model, Pipeline) else [task]
        model_task = match_task(task, tasks) or infer_model_task(tasks, classes)
        try:
            labels = map_labels_to_classes(model.classes(model_task), [*classes], model_task)
        except InputError as error:
            if config.fine_tune and task not in tasks:
                continue  # Fine-tuning adds the task.
            raise InputError(f"{config.name}: {error}") from None
        if len(set(labels)) < len(labels):
            raise InputError(
                f"{config.name} predicts sentiments, and the labels of {task!r} are stars. To "
                f"compare sentiments, name the task sentiment: --label-column sentiment={task}"
            )
        task_map[task] = model_task, labels
    if len({model_task for model_task, _ in task_map.values()}) < len(task_map):
        raise InputError(
            f"Several of the tasks {list(task_map)} match one task of {config.name}. "
            "Name each as the model does, with --label-column TASK=COLUMN."
        )
    return task_map


@dataclass(frozen=True, eq=False)
class Fold:
    """A split of a corpus, with the unlabelled texts and the label map that apply to it."""

    corpus: Corpus
    split: Split
    unlabelled: list[str]
    label_map: Mapping[Any, Label]

    @cached_property
    def usable_unlabelled(self) -> list[str]:
        """The unlabelled texts, without duplicates of held-out ones."""
        held_out = self.corpus.get_texts(self._held_out_rows)
        ids = group_duplicates(held_out + self.unlabelled)
        is_leaked = np.isin(ids[len(held_out) :], ids[: len(held_out)])
        return [text for text, leaked in zip(self.unlabelled, is_leaked, strict=True) if not leaked]

    def run_model(self, config: ModelConfig, seed: int, device: str) -> list[np.ndarray]:
        """Train the model if needed. Return its probabilities on the held-out rows, by task."""
        model = build_model(config, seed, device)
        task_map = map_tasks(config, model, self.corpus)
        if config.needs_training:
            self._fit_model(model, task_map)
        texts = self.corpus.get_texts(self._held_out_rows)
        tasks = [model_task for model_task, _ in task_map.values()]
        if isinstance(model, Pipeline):
            # Without screening, every model predicts the same rows.
            probabilities = model.score(texts, tasks, screen=False).probabilities
        else:
            probabilities = {task: model.predict_proba(texts, task) for task in tasks}
        return [
            project_probabilities(
                probabilities[task], self._merge_classes(model.classes(task), labels), labels
            )
            for task, labels in task_map.values()
        ]

    def build_predictions(
        self, probabilities: Sequence[np.ndarray]
    ) -> tuple[dict[str, TaskPredictions], dict[str, TaskPredictions]]:
        """Pair the result of `run_model` with the true labels of the validation and test rows."""
        validation, test, size = {}, {}, len(self.split.validation)
        for (task, classes), values in zip(self.corpus.classes.items(), probabilities, strict=True):
            y_true = self.corpus.labels[task][self._held_out_rows]
            validation[task] = TaskPredictions(classes, y_true[:size], values[:size])
            test[task] = TaskPredictions(classes, y_true[size:], values[size:])
        return validation, test

    @property
    def _held_out_rows(self) -> np.ndarray:
        return np.r_[self.split.validation, self.split.test]

    def _fit_model(self, model: Model, task_map: TaskMap) -> None:
        def select_rows(rows: np.ndarray) -> tuple[list[str], dict[str, LabelColumn]]:
            return self.corpus.get_texts(rows), {
                model_task: np.array([*labels, None], object)[self.corpus.labels[t][rows]].tolist()
                for t, (model_task, labels) in task_map.items()
            }

        if isinstance(model, EstimatorModel):
            model.fit(*select_rows(self.split.train))
            return
        validation = select_rows(self.split.validation) if len(self.split.validation) else None
        unlabelled = self.usable_unlabelled or None
        model.fit(*select_rows(self.split.train), validation, unlabelled=unlabelled)

    def _merge_classes(self, classes: list[Label], labels: list[Label]) -> list[Label]:
        """Apply `label_map` to those of a model's `classes` that are not among `labels`."""
        new_labels = {normalize_label(old): new for old, new in self.label_map.items()}
        return [c if c in labels else new_labels.get(normalize_label(c), c) for c in classes]
