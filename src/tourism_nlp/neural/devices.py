"""Choosing a device without importing torch on a machine that has no GPU."""

import importlib.util
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tourism_nlp.errors import DeviceError, require_modules

_CUDA_MESSAGE = re.compile(r"CUDA|cuDNN|CUBLAS|NVIDIA|HIP")


def resolve_device(device: str) -> str:
    """`"cpu"`, or a CUDA device that exists."""
    if device == "cpu":
        return device
    if device == "auto":
        return "cuda" if _may_have_gpu() and _count_gpus() else "cpu"
    match = re.fullmatch(r"cuda(?::(\d+))?", str(device))
    if not match:
        raise DeviceError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', not {device!r}.")
    require_modules("Running on a GPU", "torch")
    if int(match[1] or 0) >= _count_gpus():
        raise DeviceError(
            f"device={device!r} was asked for, but torch sees {_count_gpus()} GPUs. "
            "Use device='auto', or install a CUDA build of torch on a machine with a GPU."
        )
    return device


@contextmanager
def translate_device_errors(device: str, remedy: str = "Use device='cpu'.") -> Iterator[None]:
    """Raise `DeviceError` for a failure of the GPU, its driver or its libraries."""
    import torch

    try:
        yield
    except RuntimeError as error:
        # cuBLAS, cuDNN and the driver's initialization raise a plain `RuntimeError`.
        is_typed = isinstance(error, torch.OutOfMemoryError | torch.AcceleratorError)
        if not is_typed and not (device != "cpu" and _CUDA_MESSAGE.search(str(error))):
            raise
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
        raise DeviceError(f"The device {device!r} failed ({cause}). {remedy}") from error


def _may_have_gpu() -> bool:
    if sys.modules.get("torch"):
        return True
    has_driver = shutil.which("nvidia-smi") or any(
        Path(sign).exists() for sign in ("/dev/nvidiactl", "/dev/kfd")
    )
    return bool(has_driver and importlib.util.find_spec("torch"))


def _count_gpus() -> int:
    import torch

    return int(torch.cuda.device_count()) if torch.cuda.is_available() else 0
