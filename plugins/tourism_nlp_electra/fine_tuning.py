"""Continues training a transformer, with its frozen copy as the teacher of what must not change."""

import copy
import math
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from tourism_nlp import FineTuningData, Ragged
from tourism_nlp.calibration import softmax
from tourism_nlp.labels import (
    ASPECT_PREFIX,
    MISSING,
    OPINION_CLASSES,
    find_sentiment_task,
    get_opinion_matrix,
)
from tourism_nlp.neural import Frame, TrainingOptions
from tourism_nlp.neural.objective import (
    compute_cross_entropy,
    make_batch_tensors,
    pool_token_logits,
)
from tourism_nlp.neural.training import Objective, train
from tourism_nlp_electra.embedding_offsets import OffsetEmbeddings, measure_rarities
from tourism_nlp_electra.network import Network

_EPOCHS = 4
_MIN_NEW_TASK_STEPS = 300
"""A new head starts from random weights, so a few epochs of small data do not train it."""
_TOKENS_PER_BATCH_ROW = 32
"""Epochs are small, so batches of a fixed number of rows would be mostly padding."""
_RATE_FACTOR, _SMALL_DATA_RATE_FACTOR = 0.2, 0.04
_MAX_SMALL_ROW_COUNT = 200
_MAX_FULL_STEP_CORRECTIONS = 100
"""More corrections cover most of the vocabulary, so its embeddings take smaller steps."""
_EMBEDDING_STEP = 0.15
"""The step of the rarest tokens' embeddings, relative to the standard deviation of the table."""
_DRIFT_WEIGHT = 0.1
_REPLAY_WEIGHT = 0.5
_ERROR_WEIGHT_GROWTH = 1.15
"""A correction's weight grows by this factor in each epoch in which it is still mispredicted."""
_MAX_ERROR_WEIGHT = 10.0
_POLAR_COLUMNS = [index for index, label in enumerate(OPINION_CLASSES) if label != "none"]
"""Most reviews have a clause with no opinion, so their sentiment says nothing about `none`."""
_GENERAL_OPINION = ""
"""The key of the token head's last columns, which belong to no task."""


def select_outputs(network: Network, data: FineTuningData) -> None:
    """Resize the heads of `network` for `data.classes`, copying each class's source row."""
    weight, bias = network.output.weight.data, network.output.bias.data
    previous_columns = _get_task_columns(data.previous_classes)
    network.set_tasks(data.classes)
    for task, columns in _get_task_columns(data.classes).items():
        if task in data.source_classes:
            rows = [previous_columns[task].start + index for index in data.source_classes[task]]
            network.output.weight.data[columns] = weight[rows]
            network.output.bias.data[columns] = bias[rows]


def train_network(
    network: Network,
    data: FineTuningData,
    frame: Frame,
    ids: Ragged,
    options: TrainingOptions,
    default_learning_rate: float,
) -> None:
    """Fine-tune `network` in place on `data`, whose texts have the token `ids`.

    The layers move slowly and the embeddings of rare tokens fast. Few other texts hold those
    tokens, so corrections are learned with little change to other predictions.
    """
    has_new_task = data.classes.keys() != data.source_classes.keys()
    options = _build_options(options, data, has_new_task)
    objective = FineTuningObjective(network, data, frame, ids)
    table = network.model.get_input_embeddings()
    if not (isinstance(table, torch.nn.Embedding) and table.weight.requires_grad):
        train(network, objective, options, options.learning_rate or default_learning_rate)
        return
    if not has_new_task:
        is_small = data.has_label.sum() < _MAX_SMALL_ROW_COUNT
        default_learning_rate *= _SMALL_DATA_RATE_FACTOR if is_small else _RATE_FACTOR
    learning_rate = options.learning_rate or default_learning_rate
    step = _EMBEDDING_STEP * min(1, _MAX_FULL_STEP_CORRECTIONS / data.is_correction.sum())
    scale = step * float(table.weight.detach().std()) / max(learning_rate, default_learning_rate)
    token_ids, rarities = measure_rarities(data, ids)
    embeddings = OffsetEmbeddings(table, token_ids, scale * rarities)
    network.model.set_input_embeddings(embeddings)
    train(network, objective, options, learning_rate)
    network.model.set_input_embeddings(embeddings.merge_offsets())


def _build_options(
    requested: TrainingOptions, data: FineTuningData, has_new_task: bool
) -> TrainingOptions:
    options = copy.copy(requested)
    options.epochs = (requested.epochs or _EPOCHS) * data.epoch_multiplier
    options.weight_decay = 0.0
    if not has_new_task:
        options.batch_tokens = options.batch_tokens or options.batch_size * _TOKENS_PER_BATCH_ROW
    elif requested.epochs is None:
        row_count = len(data.sample_epoch_rows(np.random.default_rng(0)))
        step_count = math.ceil(row_count / options.batch_size)
        options.epochs = max(options.epochs, _MIN_NEW_TASK_STEPS // step_count)
    return options


class FineTuningObjective(Objective):
    """Cross-entropy for the given tasks, and squared error from the initial logits for the rest."""

    def __init__(self, network: Network, data: FineTuningData, frame: Frame, ids: Ragged) -> None:
        self.fine_tuning_data, self.frame, self.ids = data, frame, ids
        self.lengths = ids.lengths + frame.size
        self.row_weights = np.ones(len(ids))
        self.teacher = copy.deepcopy(network).eval().requires_grad_(False)
        self.columns = _get_task_columns(data.classes)
        aspects = {t: c for t, c in data.classes.items() if t.startswith(ASPECT_PREFIX)}
        general = {_GENERAL_OPINION: OPINION_CLASSES} if aspects else {}
        token_columns = _get_task_columns(aspects | general)
        trained_tasks = set(data.train.labels)
        if not aspects.keys() & data.previous_classes.keys():
            trained_tasks.add(_GENERAL_OPINION)
        self.trained_token_columns = {t: c for t, c in token_columns.items() if t in trained_tasks}
        self.drift_weights = _build_drift_weights(self.columns, trained_tasks)
        self.token_drift_weights = _build_drift_weights(token_columns, trained_tasks)

    def data(self) -> list[np.ndarray]:
        return [self.ids.values, self.ids.offsets, *self.fine_tuning_data.train.labels.values()]

    def epoch_rows(self, rng: np.random.Generator) -> np.ndarray:
        return self.fine_tuning_data.sample_epoch_rows(rng)

    def loss(self, network: Any, rows: np.ndarray, device: str) -> Any:
        data = self.fine_tuning_data
        ids, mask = make_batch_tensors(device, self.frame, self.ids, rows)
        # Dropout would move the outputs that already equal the teacher's.
        logits, token_logits = network.eval().forward_with_tokens(ids, mask)
        with torch.no_grad():
            initial, initial_tokens = self.teacher.to(device).forward_with_tokens(ids, mask)
        loss = _compute_drift(logits, initial, self.drift_weights).sum()
        initial_logits = initial.float().cpu().numpy()

        def get_targets(task: str) -> np.ndarray:
            return data.get_targets(task, rows, softmax(initial_logits[:, self.columns[task]]))

        targets = {}
        for task, labels in data.train.labels.items():
            task_logits, distributions = logits[:, self.columns[task]], get_targets(task)
            weights = np.where(labels[rows] == MISSING, _REPLAY_WEIGHT, self.row_weights[rows])
            targets[task] = distributions * weights[:, None] * data.get_weights(task, rows)
            loss += compute_cross_entropy(task_logits, targets[task])
            if task in data.calibration:
                self._update_row_weights(task, rows, task_logits)
        if token_logits is None:
            return loss
        drift = _compute_drift(token_logits, initial_tokens, self.token_drift_weights)
        loss += ((drift * mask).sum(1) / mask.sum(1)).sum()
        # A loss on the pooled token logits teaches the token head which tokens are the evidence.
        for task, columns in self.trained_token_columns.items():
            pooled = pool_token_logits(token_logits[..., columns], mask, self.frame)
            if task != _GENERAL_OPINION:
                loss += compute_cross_entropy(pooled, targets[task])
            elif source := find_sentiment_task(data.classes):
                opinions = get_targets(source) @ get_opinion_matrix(source, data.classes[source])
                loss += compute_cross_entropy(
                    pooled[:, _POLAR_COLUMNS], opinions[:, _POLAR_COLUMNS]
                )
        return loss

    def _update_row_weights(self, task: str, rows: np.ndarray, logits: Any) -> None:
        data = self.fine_tuning_data
        calibrated = data.calibration[task].apply(softmax(logits.detach().float().cpu().numpy()))
        labels = data.train.labels[task][rows]
        rows = rows[
            data.is_correction[rows] & (labels != MISSING) & (calibrated.argmax(1) != labels)
        ]
        grown = self.row_weights[rows] * _ERROR_WEIGHT_GROWTH
        self.row_weights[rows] = np.minimum(grown, _MAX_ERROR_WEIGHT)


def _build_drift_weights(task_columns: dict[str, slice], trained_tasks: set[str]) -> np.ndarray:
    """Return a weight per column, which is 0 for `trained_tasks` and averages within the others."""
    weights = []
    for task, columns in task_columns.items():
        size = columns.stop - columns.start
        weights += [0.0 if task in trained_tasks else _DRIFT_WEIGHT / size] * size
    return np.array(weights, np.float32)


def _compute_drift(logits: Any, initial: Any, weights: np.ndarray) -> Any:
    """Return the sum of the squared changes over the last axis, weighted by `weights`."""
    squares = (logits.float() - initial.float()).square()
    return (squares * torch.from_numpy(weights).to(logits.device)).sum(-1)


def _get_task_columns(classes: dict[str, Any]) -> dict[str, slice]:
    offsets = np.cumsum([0, *map(len, classes.values())]).tolist()
    return {task: slice(*pair) for task, pair in zip(classes, pairwise(offsets), strict=True)}
