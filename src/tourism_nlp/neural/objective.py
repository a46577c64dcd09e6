"""Training a network to classify: several tasks, missing labels, soft labels and imbalance."""

from typing import Any

import numpy as np
import torch

from tourism_nlp.calibration import Calibration, compute_macro_f1, safe_log, softmax
from tourism_nlp.classifier import Dataset
from tourism_nlp.labels import (
    ASPECT_PREFIX,
    CLAUSE_PREFIX,
    CLAUSE_SENTIMENT,
    MISSING,
    OPINION_CLASSES,
    find_sentiment_task,
    get_opinion_matrix,
)
from tourism_nlp.neural.batching import Frame, batch_by_token_count
from tourism_nlp.neural.export import has_token_head
from tourism_nlp.neural.torch_runner import to_device
from tourism_nlp.neural.training import Objective
from tourism_nlp.text import Ragged

__all__ = ["compute_cross_entropy", "make_batch_tensors", "pool_token_logits"]

_VALIDATION_TOKENS = 4096
_MASKED_LOGIT = -1e4


def make_batch_tensors(device: str, frame: Frame, ids: Ragged, rows: np.ndarray) -> tuple[Any, Any]:
    """The ids and mask of some rows, as tensors."""
    starts = ids.offsets[rows]
    padded, mask = frame.pad(ids.values, starts, ids.offsets[rows + 1] - starts)
    return to_device(padded, device), to_device(mask, device)


def pool_token_logits(token_logits: Any, mask: Any, frame: Frame) -> Any:
    """Return the maximum of `token_logits` over each text's tokens, without padding and `frame`."""
    # The frame is in no clause, and position 0 would learn every label.
    positions = torch.arange(mask.shape[1], device=mask.device)
    ends = mask.sum(1, keepdim=True) - len(frame.after)
    is_excluded = (positions < len(frame.before)) | (positions >= ends)
    return token_logits.float().masked_fill(is_excluded[..., None], _MASKED_LOGIT).amax(1)


def compute_cross_entropy(logits: Any, targets: np.ndarray, sizes: list[int] | None = None) -> Any:
    """Return the sum over rows, and over column groups of these `sizes` (by default one group)."""
    parts = logits.float().split(sizes or [logits.shape[1]], 1)
    weights = to_device(np.ascontiguousarray(targets, np.float32), str(logits.device))
    return -(torch.cat([part.log_softmax(1) for part in parts], 1) * weights).sum()


class ClassificationObjective(Objective):
    """Cross-entropy of a network whose logits hold every task's classes side by side.

    A token head gets a second cross-entropy, on the maximum of its logits over the text's tokens.
    That teaches it which tokens are the evidence for a review's label.
    """

    def __init__(
        self,
        frame: Frame,
        train: tuple[Dataset, Ragged],
        validation: tuple[Dataset, Ragged] | None,
        imbalance: str,
        class_offsets: bool = True,
    ) -> None:
        data, self.ids = train
        self.frame, self.validation, self.class_offsets = frame, validation, class_offsets
        self.lengths = self.ids.lengths + frame.size
        self.sizes = [len(labels) for labels in data.classes.values()]
        targets = [data.get_targets(task) for task in data.classes]
        self.repeats = _compute_row_weights(targets[0], 1.0) if imbalance == "oversample" else None
        if imbalance == "weights":
            # Full inverse weights make a few rare rows dominate; calibration does the rest.
            targets = [part * _compute_row_weights(part, 0.5)[:, None] for part in targets]
        self.targets = np.hstack(targets).astype(np.float32)
        token_targets = _get_token_targets(data, dict(zip(data.classes, targets, strict=True)))
        self.token_sizes = [part.shape[1] for part in token_targets]
        self.token_targets = np.hstack(token_targets).astype(np.float32)

    def data(self) -> list[np.ndarray]:
        return [self.ids.values, self.ids.offsets, self.targets]

    def epoch_rows(self, rng: np.random.Generator) -> np.ndarray:
        rows = super().epoch_rows(rng)
        if self.repeats is None:
            return rows
        repeats = np.maximum(1, self.repeats / self.repeats[self.repeats > 0].min())
        return np.repeat(rows, (repeats + rng.random(len(rows))).astype(np.int64))

    def loss(self, network: Any, rows: np.ndarray, device: str) -> Any:
        ids, mask = make_batch_tensors(device, self.frame, self.ids, rows)
        targets = self.targets[rows]
        if not has_token_head(network):
            return compute_cross_entropy(network(ids, mask), targets, self.sizes)
        logits, token_logits = network.forward_with_tokens(ids, mask)
        pooled = pool_token_logits(token_logits, mask, self.frame)
        # Most reviews have a clause with no opinion, so a sentiment label says nothing of `none`.
        none = OPINION_CLASSES.index("none") - len(OPINION_CLASSES)
        pooled = torch.cat([pooled[:, :none], pooled[:, none + 1 :]], 1)
        token_loss = compute_cross_entropy(pooled, self.token_targets[rows], self.token_sizes)
        return compute_cross_entropy(logits, targets, self.sizes) + token_loss

    def validate(self, network: Any, device: str) -> float | None:
        """Macro-F1 as it will be after calibration, averaged over the tasks."""
        if self.validation is None:
            return None
        data, ids = self.validation
        logits = np.empty((len(ids), sum(self.sizes)), np.float32)
        for rows in batch_by_token_count(ids.lengths + self.frame.size, _VALIDATION_TOKENS):
            logits[rows] = (
                network(*make_batch_tensors(device, self.frame, ids, rows)).float().cpu().numpy()
            )
        parts = np.split(logits, np.cumsum(self.sizes)[:-1], axis=1)
        scores = [
            self._compute_score(softmax(part[labels != MISSING]), labels[labels != MISSING])
            for part, (task, labels) in zip(parts, data.labels.items(), strict=True)
            if (labels != MISSING).any() and not task.startswith(CLAUSE_PREFIX)
        ]
        return float(np.mean(scores)) if scores else None

    def _compute_score(self, probabilities: np.ndarray, y_true: np.ndarray) -> float:
        calibration = Calibration.fit(probabilities, y_true, class_offsets=self.class_offsets)
        predicted = calibration.apply(probabilities).argmax(1)
        likelihood = float(safe_log(probabilities[np.arange(len(y_true)), y_true]).mean())
        # The likelihood only breaks ties, which are frequent in small validation sets.
        return compute_macro_f1(y_true, predicted, probabilities.shape[1]) + 1e-4 * likelihood


def _get_token_targets(data: Dataset, targets: dict[str, np.ndarray]) -> list[np.ndarray]:
    """The targets of each aspect task, then those of the general opinion without `none`."""
    general = np.zeros((len(next(iter(targets.values()))), len(OPINION_CLASSES)))
    task = find_sentiment_task(data.classes)
    if task is not None and task != CLAUSE_SENTIMENT:
        general = targets[task] @ get_opinion_matrix(task, data.classes[task])
    aspects = [part for name, part in targets.items() if name.startswith(ASPECT_PREFIX)]
    return [*aspects, np.delete(general, OPINION_CLASSES.index("none"), 1)]


def _compute_row_weights(targets: np.ndarray, power: float) -> np.ndarray:
    """A weight per row that grows as its class gets rarer, and averages 1 over labelled rows."""
    weights = targets @ np.maximum(targets.sum(0), 1e-9) ** -power
    return weights * targets.sum() / weights.sum()
