"""The one training loop."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tourism_nlp.errors import InputError
from tourism_nlp.neural.batching import make_training_batches
from tourism_nlp.neural.checkpoints import Checkpoint
from tourism_nlp.neural.devices import resolve_device, translate_device_errors
from tourism_nlp.neural.options import TrainingOptions
from tourism_nlp.utils.progress import progress_bar

__all__ = ["Objective", "autocast", "fork_rng", "get_half_dtype", "train"]

CHECKPOINT_SECONDS = 120.0
_WARMUP_FRACTION = 0.06
_MAX_DEFAULT_EPOCHS = 50

logger = logging.getLogger(__name__)


class Objective(ABC):
    """What a network is trained to do."""

    lengths: np.ndarray
    """Tokens per training row, for bucketing."""

    @abstractmethod
    def loss(self, network: Any, rows: np.ndarray, device: str) -> Any:
        """The loss summed over `rows`."""

    @abstractmethod
    def data(self) -> list[np.ndarray]:
        """The arrays that it trains on, so that no checkpoint of other data is resumed."""

    def epoch_rows(self, rng: np.random.Generator) -> np.ndarray:
        """The rows of one epoch."""
        return np.arange(len(self.lengths))

    def validate(self, network: Any, device: str) -> float | None:
        """A score, higher being better, or `None` where nothing is held out."""
        return None


@contextmanager
def fork_rng(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed the generators of the CPU and of `device`, and restore their states afterwards.

    No other device is touched: a GPU whose driver is unusable must not stop training on the CPU.
    """
    with torch.random.fork_rng(devices=[] if device == "cpu" else [device], device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        if device != "cpu":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


@dataclass
class _TrainerState:
    step: int = 0
    best_score: float = -math.inf
    stale_epochs: int = 0
    best_weights: dict[str, Any] | None = None


def train(
    network: Any, objective: Objective, options: TrainingOptions, learning_rate: float
) -> None:
    """Train in place, and leave the best epoch's weights on the CPU in evaluation mode."""
    device = resolve_device(options.device)
    remedy = "Lower batch_size or max_length if memory ran out, or use device='cpu'."
    with translate_device_errors(device, remedy), fork_rng(options.seed, device):
        _Trainer(network, objective, options, learning_rate).train()
    network.zero_grad()
    network.cpu().eval()


class _Trainer:
    def __init__(
        self, network: Any, objective: Objective, options: TrainingOptions, learning_rate: float
    ) -> None:
        self.objective, self.options, self.learning_rate = objective, options, learning_rate
        self.checkpoint = Checkpoint(options, objective.data(), network)
        self.device = resolve_device(options.device)
        self.network = network.to(self.device)
        self.trainable = {n: p for n, p in network.named_parameters() if p.requires_grad}
        matrices = [p for p in self.trainable.values() if p.ndim > 1]
        vectors = [p for p in self.trainable.values() if p.ndim <= 1]
        self.optimizer = torch.optim.AdamW(
            [{"params": matrices}, {"params": vectors, "weight_decay": 0.0}],
            weight_decay=options.weight_decay,
            fused=True,
        )
        self.half_dtype = get_half_dtype(self.device) if options.mixed_precision else None
        # Under autocast cuDNN runs an LSTM in float16, even where bfloat16 was asked for.
        has_rnn = any(isinstance(module, torch.nn.RNNBase) for module in network.modules())
        uses_float16 = self.half_dtype is torch.float16 or (has_rnn and self.half_dtype is not None)
        self.scaler = torch.amp.GradScaler(enabled=uses_float16 and self.device != "cpu")
        self.epochs = _plan_epochs(objective, options)
        self.total_steps = sum(map(len, self.epochs))
        self.rows_per_step = sum(map(len, self.epochs[0])) / len(self.epochs[0])
        self.state = _TrainerState()

    def train(self) -> None:
        self._resume()
        state, saved_at = self.state, time.monotonic()
        batches = [batch for epoch in self.epochs for batch in epoch]
        epoch_ends = set(np.cumsum([len(epoch) for epoch in self.epochs]).tolist())
        with progress_bar("Training", self.total_steps, state.step) as advance:
            for rows in batches[state.step :]:
                self._run_step(rows)
                advance(1)
                if state.step in epoch_ends and len(self.epochs) > 1 and self._validate_epoch():
                    break
                if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    logger.info("step %d of %d", state.step, self.total_steps)
                    self.checkpoint.save(self._get_checkpoint)
                    saved_at = time.monotonic()
        if state.best_weights is not None:
            self.network.load_state_dict(state.best_weights, strict=False)
        if not all(p.isfinite().all() for p in self.trainable.values()):
            raise InputError(
                f"Training diverged with learning_rate={self.learning_rate}. Lower it."
            )

    def _run_step(self, rows: np.ndarray) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate * self._get_rate_factor()
        self.network.train()
        with autocast(self.device, self.half_dtype):
            loss = self.objective.loss(self.network, rows, self.device) / self.rows_per_step
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.trainable.values(), 1.0, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.state.step += 1

    def _get_rate_factor(self) -> float:
        if self.options.schedule == "constant":
            return 1.0
        step, warm_up = self.state.step, _WARMUP_FRACTION * self.total_steps
        return min(
            1, (step + 1) / warm_up, (self.total_steps - step) / (self.total_steps - warm_up)
        )

    def _validate_epoch(self) -> bool:
        """Keep the weights if they are the best so far. Return whether to stop early."""
        self.network.eval()
        with torch.no_grad(), autocast(self.device, self.half_dtype):
            score = self.objective.validate(self.network, self.device)
        if score is None:
            return False
        state = self.state
        logger.info("step %d of %d: validation %.4f", state.step, self.total_steps, score)
        if score > state.best_score:
            state.best_score, state.stale_epochs = score, 0
            state.best_weights = {
                name: value.detach().to("cpu", copy=True)
                for name, value in self._get_trained_tensors().items()
            }
        elif state.step >= self.options.min_steps:
            state.stale_epochs += 1
        return state.stale_epochs >= (self.options.patience or math.inf)

    def _get_trained_tensors(self) -> dict[str, Any]:
        return {**self.trainable, **dict(self.network.named_buffers())}

    def _get_checkpoint(self) -> dict[str, Any]:
        return {
            "state": vars(self.state),
            "weights": self._get_trained_tensors(),
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
            "random": torch.get_rng_state(),
            "cuda_random": None if self.device == "cpu" else torch.cuda.get_rng_state(self.device),
        }

    def _resume(self) -> None:
        if (saved := self.checkpoint.load()) is None:
            return
        self.state = _TrainerState(**saved["state"])
        self.network.load_state_dict(saved["weights"], strict=False)
        self.optimizer.load_state_dict(saved["optimizer"])
        if saved["scaler"]:
            self.scaler.load_state_dict(saved["scaler"])
        torch.set_rng_state(saved["random"])
        if self.device != "cpu" and saved["cuda_random"] is not None:
            torch.cuda.set_rng_state(saved["cuda_random"], self.device)
        logger.info("resuming at step %d", self.state.step)


def _plan_epochs(objective: Objective, options: TrainingOptions) -> list[list[np.ndarray]]:
    rng = np.random.default_rng(options.seed)

    def epoch() -> list[np.ndarray]:
        rows = objective.epoch_rows(rng)
        return make_training_batches(
            rows, objective.lengths, options.batch_size, options.batch_tokens, rng
        )

    first = epoch()
    min_epochs = min(_MAX_DEFAULT_EPOCHS, math.ceil(options.min_steps / len(first)))
    count = options.epochs or max(options.default_epochs, min_epochs)
    return [first, *(epoch() for _ in range(count - 1))]


def get_half_dtype(device: str) -> Any:
    """The 16-bit type that a device computes faster in, or `None`."""
    if device != "cpu":
        with torch.cuda.device(device):
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    features = torch.cpu.get_capabilities()
    return torch.bfloat16 if features.get("avx512_bf16") or features.get("amx_bf16") else None


def autocast(device: str, precision: Any) -> Any:
    """A context that computes in a 16-bit type or, given `None`, changes nothing."""
    return torch.autocast(torch.device(device).type, precision, enabled=precision is not None)
