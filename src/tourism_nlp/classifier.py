"""The `Classifier` interface for one task, and its counterpart for several."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np

from tourism_nlp.calibration import Calibration
from tourism_nlp.component import Component
from tourism_nlp.labels import MISSING, Label
from tourism_nlp.preprocessing import Views
from tourism_nlp.text import Clauses

__all__ = ["Classifier", "Dataset", "Examples", "FineTuningData", "MultiTaskClassifier"]

_TARGET_CONFIDENCE = 0.8
_MIN_CORRECTIONS_PER_EPOCH = 160
_MAX_EPOCH_MULTIPLIER = 5
_AGREEING_ROWS_PER_CORRECTION = 4
_REPLAY_ROWS_PER_CORRECTION = 2
_REPLAY_ROW_LIMITS = (30, 500)
_REPLAY_HALF_WEIGHT_ROWS = 100


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled texts for one task. Labels are class indices from 0 to `n_classes - 1`.

    Training examples hold every class; validation examples may not.
    """

    texts: Views
    labels: np.ndarray
    n_classes: int


@dataclass(frozen=True, eq=False)
class Dataset:
    """Texts with class indices for each task; -1 marks a row with no label for that task."""

    texts: Views
    labels: dict[str, np.ndarray]
    classes: dict[str, list[Label]]
    unlabelled: Views | None = None
    """More text, for classifiers that learn embeddings or a vocabulary."""
    soft_labels: dict[str, np.ndarray] = field(default_factory=dict)
    """A teacher's probabilities, which neural classifiers and `mi` prefer to `labels`. A row's sum
    is its weight, so a row of zeros has no label."""

    def get_targets(self, task: str) -> np.ndarray:
        """Return the task's soft labels, or else its one-hot labels; zeros where there is none."""
        if task in self.soft_labels:
            return self.soft_labels[task]
        return (self.labels[task][:, None] == np.arange(len(self.classes[task]))).astype(np.float32)

    def task(self, name: str) -> Examples:
        """The rows that have a label for one task."""
        rows = np.flatnonzero(self.labels[name] != MISSING)
        texts = self.texts if len(rows) == len(self.texts) else self.texts.take(rows)
        return Examples(texts, self.labels[name][rows], len(self.classes[name]))

    def take(self, rows: Sequence[int] | np.ndarray) -> "Dataset":
        """The given rows."""
        return Dataset(
            self.texts.take(rows),
            {task: labels[rows] for task, labels in self.labels.items()},
            self.classes,
            self.unlabelled,
            {task: scores[rows] for task, scores in self.soft_labels.items()},
        )


@dataclass(frozen=True, eq=False)
class FineTuningData:
    """New labels for a trained classifier, compared with what it predicts."""

    train: Dataset
    """The labels and classes of the given tasks only. Rows with no label at all are replay texts,
    on which the predictions should not change."""
    is_correction: np.ndarray
    """True for each row with a label that the model does not predict, or with a new task's."""
    previous_classes: dict[str, list[Label]]
    source_classes: dict[str, list[int]]
    """For each task that continues, the index in `previous_classes` that each class starts from.
    Any other task of `train` starts untrained."""
    calibration: dict[str, Calibration]
    """The calibration of each task that continues."""

    @property
    def classes(self) -> dict[str, list[Label]]:
        """The classes of every task of the fine-tuned model. New tasks come last."""
        return self.previous_classes | self.train.classes

    @property
    def has_label(self) -> np.ndarray:
        """False for each replay row."""
        return np.any([labels != MISSING for labels in self.train.labels.values()], axis=0)

    def get_targets(self, task: str, rows: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Return the distributions to train `rows` toward, given the initial `probabilities`.

        A target is the nearest distribution that gives the label a calibrated probability of 0.8.
        So a row that is unlabelled or confidently right holds the model where it is. For a task
        that starts untrained, the targets are one-hot, or zeros where there is no label.
        """
        if task not in self.train.labels:
            return probabilities
        labels = self.train.labels[task][rows]
        one_hot = labels[:, None] == np.arange(probabilities.shape[1])
        if task not in self.calibration:
            return one_hot.astype(np.float64)
        calibrated = self.calibration[task].apply(probabilities)
        error = np.where(labels == MISSING, 0, (calibrated * ~one_hot).sum(1))
        scale = (1 - _TARGET_CONFIDENCE) / np.maximum(error, 1 - _TARGET_CONFIDENCE)[:, None]
        return self.calibration[task].invert(scale * calibrated + (1 - scale) * one_hot)

    def get_weights(self, task: str, rows: np.ndarray) -> np.ndarray:
        """Return the weight of each of `rows` in the loss of a given `task`, as a column.

        Corrections alone are a biased sample, which unlabelled rows offset. The more labels agree
        with the model, the less those rows count, so that a new domain can be learned.
        """
        has_label = self.train.labels[task] != MISSING
        agreeing_count = np.count_nonzero(has_label & ~self.is_correction)
        replay_weight = 1 / (1 + (agreeing_count / _REPLAY_HALF_WEIGHT_ROWS) ** 2)
        return np.where(has_label[rows], 1.0, replay_weight)[:, None]

    @property
    def epoch_multiplier(self) -> int:
        """How many times the usual number of epochs it takes to learn so few corrections."""
        multiplier = _MIN_CORRECTIONS_PER_EPOCH // int(self.is_correction.sum())
        return min(max(multiplier, 1), _MAX_EPOCH_MULTIPLIER)

    def sample_epoch_rows(self, rng: np.random.Generator) -> np.ndarray:
        """Return the rows of one epoch: every correction, and samples of agreeing and replay rows.

        The samples are proportional to the corrections, so that a few edits in a large file count.
        """
        corrections, has_label = np.flatnonzero(self.is_correction), self.has_label
        agreeing = rng.permutation(np.flatnonzero(has_label & ~self.is_correction))
        agreeing = agreeing[: len(corrections) * _AGREEING_ROWS_PER_CORRECTION]
        replay_count = np.clip(len(corrections) * _REPLAY_ROWS_PER_CORRECTION, *_REPLAY_ROW_LIMITS)
        replay = rng.permutation(np.flatnonzero(~has_label))[:replay_count]
        return np.concatenate([corrections, agreeing, replay])


class Classifier(Component, ABC):
    """A model of one task. The core adds several tasks, calibration, blanks and explanations.

    `predict_proba` may be called from several threads at once.
    """

    @abstractmethod
    def fit(self, train: Examples, validation: Examples | None) -> None:
        """Learn from `train`. `validation` is for early stopping and may be ignored."""

    @abstractmethod
    def predict_proba(self, texts: Views) -> np.ndarray:
        """One row per text and one column per class; each row sums to 1."""

    @abstractmethod
    def save(self, directory: Path) -> None:
        """Write what was learned into an empty directory. Options are saved for you."""

    @abstractmethod
    def load(self, directory: Path) -> None:
        """Read what `save` wrote, into an instance built with the saved options."""


class MultiTaskClassifier(Component, ABC):
    """A model that handles all of its tasks itself, such as with one encoder pass."""

    batch_characters: ClassVar[int] = 1_000_000
    """About how much text to give one `predict_proba`."""

    can_fine_tune: ClassVar[bool] = False
    """Whether `fine_tune` is implemented."""

    classes: dict[str, list[Label]]
    """Each task's labels in column order. The pipeline sets this before `fit` and `load`."""

    class_offsets: bool = True
    """Whether calibration will fit class offsets. The pipeline sets this before `fit`."""

    @abstractmethod
    def fit(self, train: Dataset, validation: Dataset | None) -> None:
        """Learn every task in `train`.

        This runs on a shallow copy, so that a failure leaves the model as it was: replace
        attributes, and do not change their contents.
        """

    @abstractmethod
    def predict_proba(self, texts: Views) -> dict[str, np.ndarray]:
        """For each task, one row per text and one column per class."""

    @abstractmethod
    def save(self, directory: Path) -> None:
        """Write what was learned into an empty directory."""

    @abstractmethod
    def load(self, directory: Path) -> None:
        """Read what `save` wrote. The directory may be gone afterwards."""

    def fine_tune(self, data: FineTuningData) -> None:
        """Learn `data` from the trained weights, and keep the predictions of the other tasks.

        Like `fit`, this runs on a shallow copy whose `classes` are already `data.classes`.
        """
        raise NotImplementedError(f"{type(self).__name__}.can_fine_tune is false.")

    def predict_tasks(self, texts: Views, tasks: Sequence[str]) -> dict[str, np.ndarray]:
        """`predict_proba` for at least these tasks. Override where fewer tasks take less time."""
        return self.predict_proba(texts)

    def prefers_raw_text(self, texts: list[str]) -> bool:
        """Whether to train on `texts` with the preprocessor `plain`, where the user names none."""
        return False

    def predict_clauses(
        self, texts: Views, clauses: Clauses
    ) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]] | None:
        """`predict_proba(texts)` and, from the same pass, each clause's probabilities in context.

        The second result has the `aspect:` tasks, and may have `clause:sentiment` over
        `OPINION_CLASSES`. `None` leaves it to the core, which scores each clause on its own.
        """
        return None

    def explain(self, text: Views, task: str, label: int) -> list[tuple[str, float]] | None:
        """Exact signed weights of the words of one text for a class.

        `None` leaves it to the core, which removes one word at a time.
        """
        return None

    def set_runtime_options(self, **options: object) -> None:
        """Set those of `options`, such as `threads` and `device`, that this classifier has."""
        _set_known_options(self, options)


def _set_known_options(component: Component, options: Mapping[str, object]) -> None:
    for name in options.keys() & component.option_names():
        setattr(component, name, options[name])


class PerTaskClassifier(MultiTaskClassifier):
    """Gives a one-task classifier several tasks, by training a copy for each."""

    def __init__(self, untrained: Classifier) -> None:
        self.untrained = untrained
        self.members: dict[str, Classifier] = {}

    def fit(self, train: Dataset, validation: Dataset | None) -> None:
        self.members = {task: copy.deepcopy(self.untrained) for task in self.classes}
        for task, member in self.members.items():
            held_out = validation.task(task) if validation else None
            member.fit(train.task(task), held_out if held_out and len(held_out.texts) else None)

    def predict_proba(self, texts: Views) -> dict[str, np.ndarray]:
        return self.predict_tasks(texts, list(self.members))

    def predict_tasks(self, texts: Views, tasks: Sequence[str]) -> dict[str, np.ndarray]:
        return {task: self.members[task].predict_proba(texts) for task in tasks}

    def set_runtime_options(self, **options: object) -> None:
        for member in (self.untrained, *self.members.values()):
            _set_known_options(member, options)

    def save(self, directory: Path) -> None:
        # Numbered, because a task's name need not be a valid file name.
        for number, member in enumerate(self.members.values()):
            (directory / str(number)).mkdir()
            member.save(directory / str(number))

    def load(self, directory: Path) -> None:
        self.members = {task: copy.deepcopy(self.untrained) for task in self.classes}
        for number, member in enumerate(self.members.values()):
            member.load(directory / str(number))
