"""The loss and the training loop of the ready ELECTRA models."""

import logging
from collections import defaultdict
from collections.abc import Callable
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from training_data import REVIEW_TASK_ENDS, EncodedExample

from tourism_nlp_electra.network import Network

_GROUP_TOKENS = 1228
_GROUPS_PER_STEP = 3
_REVIEW_TASK_WEIGHTS = (1.0, 0.7, 0.3)
_ASPECT_WEIGHT = 0.45
_POOLED_WEIGHT = 0.1
_CLAUSE_WEIGHT = 0.1
_GENERAL_OPINION_FACTOR = 2.5
_FULL_WEIGHT_LENGTH = 32
_TOKEN_DROP_RATE = 0.04
_MATRIX_RATE = 0.006
_RESIDUAL_RATE = 0.006
_VECTOR_RATE = 0.001
_MATRIX_DECAY = 0.05
_WARMUP_FRACTION = 0.01
_DECAY_FRACTION = 0.6

logger = logging.getLogger(__name__)


def train_network(
    network: Network,
    sample_epoch: Callable[[int], list[EncodedExample]],
    epoch_count: int,
    checkpoint_path: Path,
    after_epoch: Callable[[], None],
    rate_factor: float = 1.0,
) -> None:
    """Train `network`, resuming from `checkpoint_path` if it exists."""
    optimizers, first_epoch = _create_optimizers(network), 0
    if checkpoint_path.exists():
        first_epoch, weights, states = torch.load(checkpoint_path)
        network.load_state_dict(weights)
        for optimizer, state in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(state)
    for epoch in range(first_epoch, epoch_count):
        torch.manual_seed(epoch)
        batches = make_batches(sample_epoch(epoch), np.random.default_rng(epoch))
        network.train()
        for index, batch in enumerate(batches):
            progress = (epoch + (index + 1) / len(batches)) / epoch_count
            scale = min(1, progress / _WARMUP_FRACTION, (1.01 - progress) / _DECAY_FRACTION)
            _compute_loss(network, batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            for optimizer in optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = rate_factor * scale * group["peak_rate"]
                optimizer.step()
                optimizer.zero_grad()
        states = [optimizer.state_dict() for optimizer in optimizers]
        torch.save((epoch + 1, network.state_dict(), states), checkpoint_path)
        logger.info("Epoch %d of %d: %d steps", epoch + 1, epoch_count, len(batches))
        after_epoch()


def make_batches(examples: list[EncodedExample], rng: np.random.Generator) -> list[tuple]:
    """Return shuffled steps. Each has several groups of similar length, to mix kinds of text."""
    by_length = defaultdict(list)
    for index in rng.permutation(len(examples)):
        by_length[len(examples[index].ids)].append(examples[index])
    groups = [[]]
    for length in sorted(by_length):
        for example in by_length[length]:
            if (len(groups[-1]) + 1) * length > _GROUP_TOKENS:
                groups.append([])
            groups[-1].append(example)
    groups = [groups[index] for index in rng.permutation(len(groups))]
    return list(batched(groups, _GROUPS_PER_STEP, strict=False))


def pad_examples(examples: list[EncodedExample]) -> tuple[Any, Any]:
    """Return the padded ids of `examples` and their mask."""
    rows = [torch.from_numpy(example.ids) for example in examples]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
    return ids.clamp(min=0), (ids >= 0).long()


@torch.no_grad()
def run_in_batches(network: Network, examples: list[EncodedExample]) -> Any:
    """Return the review logits of `examples`, which should be sorted by length."""
    batches = batched(examples, 32, strict=False)
    return torch.cat([network.eval()(*pad_examples(batch)) for batch in batches])


def _compute_loss(network: Network, groups: list[list[EncodedExample]]) -> Any:
    return sum(_compute_group_loss(network, group) for group in groups) / 64


def _compute_group_loss(network: Network, examples: list[EncodedExample]) -> Any:
    ids, mask = pad_examples(examples)
    length = ids.shape[1]
    if length > _FULL_WEIGHT_LENGTH // 2:
        is_dropped = torch.rand(ids.shape) < _TOKEN_DROP_RATE
        is_dropped[:, 0] = False
        ids = ids.masked_fill(is_dropped, 0)
    logits, token_logits = network.forward_with_tokens(ids, mask)
    *review_logits, aspect_logits = logits.tensor_split(REVIEW_TASK_ENDS, 1)
    weighted = zip(review_logits, _REVIEW_TASK_WEIGHTS, strict=True)
    log_probabilities = torch.cat([weight * part.log_softmax(1) for part, weight in weighted], 1)
    targets = torch.from_numpy(np.stack([example.review_targets for example in examples]))
    aspect_indices = torch.tensor([example.aspect_indices for example in examples])
    # The token head must also be right alone, or it would not point at the evidence.
    pooled = token_logits.masked_fill(mask[..., None] == 0, -1e4)[:, 1:, :-4].max(1).values
    loss = (
        -(log_probabilities * targets).sum()
        + _ASPECT_WEIGHT * _compute_opinion_losses(aspect_logits, aspect_indices).sum()
        + _POOLED_WEIGHT * _compute_opinion_losses(pooled, aspect_indices).sum()
    )
    clauses = [(row, *clause) for row, each in enumerate(examples) for clause in each.clauses]
    if clauses:
        rows, starts, ends, indices = map(torch.tensor, zip(*clauses, strict=True))
        offsets = torch.arange(int((ends - starts).max()))
        positions = torch.minimum(starts[:, None] + offsets, ends[:, None] - 1)
        losses = _compute_opinion_losses(token_logits[rows[:, None], positions].max(1)[0], indices)
        loss += _CLAUSE_WEIGHT * (
            losses[:, :-1].sum() + _GENERAL_OPINION_FACTOR * losses[:, -1].sum()
        )
    # A step holds many more short texts than long ones, and they would dominate it.
    return loss * min(1, length / _FULL_WEIGHT_LENGTH) ** 0.5


def _compute_opinion_losses(logits: Any, indices: Any) -> Any:
    """The cross-entropy of each group of four columns of `logits`."""
    grouped = logits.unflatten(1, (-1, 4)).transpose(1, 2)
    return functional.cross_entropy(grouped, indices, ignore_index=-1, reduction="none")


class _Muon(torch.optim.Optimizer):
    """Orthogonalized momentum. torch's own computes in bfloat16, which most CPUs emulate."""

    def __init__(self, matrices: list[Any]) -> None:
        super().__init__(matrices, {"lr": 0.0, "peak_rate": _MATRIX_RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            is_tall = matrix.shape[0] > matrix.shape[1]
            update = (update.T if is_tall else update) / (update.norm() + 1e-9)
            for _ in range(4):
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            scale = max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5
            matrix.mul_(1 - group["lr"] * _MATRIX_DECAY)
            matrix.add_(update.T if is_tall else update, alpha=-group["lr"] * scale)


def _create_optimizers(network: Network) -> list[Any]:
    matrices, residuals, others = [], [], []
    for name, weights in network.named_parameters():
        is_matrix = ".encoder." in name and weights.ndim == 2
        (matrices if is_matrix else residuals if "residuals" in name else others).append(weights)
    groups = [
        {"params": residuals, "peak_rate": _RESIDUAL_RATE, "weight_decay": 0.02},
        {"params": others, "peak_rate": _VECTOR_RATE, "weight_decay": 0.01},
    ]
    return [_Muon(matrices), torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)]
