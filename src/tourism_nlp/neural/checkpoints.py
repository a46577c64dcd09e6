"""The checkpoint from which a killed run resumes."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tourism_nlp.neural.options import TrainingOptions
from tourism_nlp.utils.atomic import atomic_write

_FORMAT = 2
"""Part of the file name, so that a checkpoint with other keys is not resumed."""


class Checkpoint:
    """One file, named by the run's options, data and first weights, so no other run takes it."""

    def __init__(self, options: TrainingOptions, data: list[np.ndarray], network: Any) -> None:
        self.path = None
        if options.checkpoint_dir is None:
            return
        digest = hashlib.sha256(repr((_FORMAT, options.options())).encode())
        for array in data:
            digest.update(np.ascontiguousarray(array).data)
        for weights in network.parameters():
            digest.update(weights.detach().flatten()[:64].cpu().numpy().tobytes())
        self.path = Path(options.checkpoint_dir, f"{digest.hexdigest()[:16]}.checkpoint")

    def save(self, state: Callable[[], dict[str, Any]]) -> None:
        """Replace the checkpoint, if one is being kept."""
        if self.path:
            with atomic_write(self.path) as temp_path:
                torch.save(state(), temp_path)

    def load(self) -> dict[str, Any] | None:
        """The last state saved, if any. Only tensors and plain values are read."""
        if self.path is None or not self.path.exists():
            return None
        return torch.load(self.path, map_location="cpu", weights_only=True)
