"""Running a network in torch, which is how the GPU is used."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch

from tourism_nlp.errors import DeviceError
from tourism_nlp.neural.batching import batch_by_token_count
from tourism_nlp.neural.devices import translate_device_errors
from tourism_nlp.neural.runtime import Logits, Padder, merge_batches


def to_device(array: np.ndarray, device: str) -> Any:
    """Copy `array` to `device` without waiting for the work already queued there."""
    tensor = torch.from_numpy(array)
    return tensor if device == "cpu" else tensor.pin_memory().to(device, non_blocking=True)


class TorchRunner:
    """Queues batches without waiting, so that the caller can tokenize the next ones meanwhile.

    Args:
        load_network: Returns a new float32 copy of the network.
        device: Where to run it.
        half: Whether to compute in float16. Rows that overflow are computed again in float32.
        batch_tokens: The maximum padded tokens per batch. It is halved when memory runs out.
    """

    def __init__(
        self, load_network: Callable[[], Any], device: str, half: bool, batch_tokens: int = 32768
    ) -> None:
        self.load_network, self.device, self.half = load_network, device, half
        self.batch_tokens = batch_tokens
        network = load_network()
        with translate_device_errors(device):
            self.network = network.to(device, torch.float16 if half else torch.float32).eval()

    def start(
        self, lengths: np.ndarray, pad: Padder, with_tokens: bool = False
    ) -> Callable[[], Logits]:
        """See `Runner.start`."""
        with translate_device_errors(self.device):
            queued = [
                result
                for rows in batch_by_token_count(lengths, self.batch_tokens)
                for result in self._run_batch(rows, lengths, pad, with_tokens)
            ]

        def wait() -> Logits:
            batches, outputs = [], []
            with translate_device_errors(self.device):
                for rows, tensors in queued:
                    arrays = [tensor.float().cpu().numpy() for tensor in tensors]
                    # float16 ends at 65,504, and a NaN would come out as the first class.
                    results = [(rows, arrays)]
                    if self.half and not np.isfinite(arrays[0]).all():
                        retried = self._float32_runner._run_batch(rows, lengths, pad, with_tokens)
                        results = [(r, [t.cpu().numpy() for t in ts]) for r, ts in retried]
                    batches += [result[0] for result in results]
                    outputs += [result[1] for result in results]
            return merge_batches(batches, outputs)

        return wait

    @cached_property
    def _float32_runner(self) -> "TorchRunner":
        return TorchRunner(self.load_network, self.device, False, self.batch_tokens)

    def _run_batch(
        self, rows: np.ndarray, lengths: np.ndarray, pad: Padder, with_tokens: bool
    ) -> list[tuple[np.ndarray, Any]]:
        """The output tensors of `rows`, in as many parts as memory requires."""
        token_count = len(rows) * int(lengths[rows].max())
        # Batches that were planned before memory ran out are halved without another failure.
        if len(rows) == 1 or token_count <= self.batch_tokens:
            try:
                with torch.inference_mode():
                    inputs = [to_device(array, self.device) for array in pad(rows)]
                    if with_tokens:
                        return [(rows, self.network.forward_with_tokens(*inputs))]
                    return [(rows, (self.network(*inputs),))]
            except torch.OutOfMemoryError:
                if len(rows) == 1:
                    message = f"{self.device} has no memory for one text. Use device='cpu'."
                    raise DeviceError(message) from None
            # Out here the exception, and the tensors that its traceback held, are gone.
            self.batch_tokens = min(self.batch_tokens, token_count // 2)
        halves = np.array_split(rows, 2)
        return [
            part for half in halves for part in self._run_batch(half, lengths, pad, with_tokens)
        ]
