"""The child process that holds one subject and times its calls."""

import os
import pickle
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tourism_nlp.bench import system_info
from tourism_nlp.bench.subject import LabelledTexts, Subject
from tourism_nlp.errors import PluginError, TourismNLPError


class Timing(NamedTuple):
    """One timed call. `cpu_seconds` is the sum over the process's threads."""

    reviews: int
    characters: int
    seconds: float
    cpu_seconds: float


class Worker:
    """The methods that `WorkerClient.call` runs in the child process."""

    subject: Subject

    def __init__(self, import_seconds: float) -> None:
        self.import_seconds = import_seconds

    def build_subject(
        self,
        subject: Subject,
        directory: Path,
        train: LabelledTexts | None,
        validation: LabelledTexts | None,
    ) -> float:
        """Call `subject.build` and return its duration in seconds."""
        self.subject = subject
        return self._time_call(lambda _: subject.build(directory, train, validation), [])[1].seconds

    def load_subject(self, subject: Subject, text: str) -> tuple[Sequence[Any] | None, float]:
        """Load `subject` and run it on `text`. Also return the harness's overhead in seconds."""
        self.subject = subject
        subject.load()
        return self.run_batch([text])[0], 0.0 if subject.imports_core else self.import_seconds

    def tune_subject(self, texts: list[str]) -> dict[str, Any]:
        """Call `subject.tune` and return the effective settings."""
        self.subject.tune(texts)
        return {name: getattr(self.subject, name) for name in ("device", "precision", "batch_size")}

    def run_batch(self, texts: list[str]) -> tuple[Sequence[Any] | None, Timing]:
        """Return the result of `subject.run` and its timing."""
        labels, timing = self._time_call(self.subject.run, texts)
        if labels is not None and len(labels) != len(texts):
            raise ValueError(f"run returned {len(labels)} labels for {len(texts)} texts")
        return labels, timing

    def run_each(self, texts: list[str], timeout: float | None) -> list[tuple[Any, Timing]]:
        """Call `run_batch` with one text at a time, for at most `timeout` seconds."""
        results, start_time = [], time.perf_counter()
        for text in texts:
            results.append(self.run_batch([text]))
            if timeout and time.perf_counter() - start_time > timeout:
                break
        return results

    def time_preprocessing(self, texts: list[str]) -> Timing | None:
        """Return the timing of `subject.preprocess`, or `None` if there is none to measure."""
        if not texts:
            return None
        result, timing = self._time_call(self.subject.preprocess, texts)
        return None if result is None else timing

    def get_resource_usage(self) -> dict[str, Any]:
        """Return the `Result` fields for memory, disk and GPU."""
        device, path = self.subject.device, self.subject.get_model_path()
        cuda = system_info.get_cuda(device)
        return {
            "gpu": cuda and cuda.get_device_name(device),
            "peak_gpu_bytes": cuda and cuda.max_memory_reserved(device),
            "peak_ram_bytes": system_info.get_peak_ram(),
            "disk_bytes": path and system_info.get_disk_size(path),
        }

    def count_tokens(self, texts: list[str]) -> int | None:
        """Return `subject.count_tokens(texts)`."""
        return self.subject.count_tokens(texts)

    def get_classes(self) -> list[Any] | None:
        """Return `subject.get_classes()`."""
        return self.subject.get_classes()

    def _time_call(self, function: Callable[..., Any], texts: list[str]) -> tuple[Any, Timing]:
        self._synchronize_gpu()
        cpu_start, start = time.process_time(), time.perf_counter()
        result = function(texts)
        self._synchronize_gpu()
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        return result, Timing(len(texts), sum(map(len, texts)), seconds, cpu_seconds)

    def _synchronize_gpu(self) -> None:
        if cuda := system_info.get_cuda(self.subject.device):
            cuda.synchronize(self.subject.device)


def serve_requests(name: str, request_fd: int, reply_fd: int, import_seconds: float) -> None:
    """Run pickled `(method, arguments)` requests until the parent closes `request_fd`."""
    worker = Worker(import_seconds)
    with os.fdopen(request_fd, "rb") as reader, os.fdopen(reply_fd, "wb") as writer:
        while reader.peek(1):
            try:
                # The outer pickle frames the request, so a load error leaves the stream in sync.
                method, arguments = pickle.loads(pickle.load(reader))
                reply = pickle.dumps(method(worker, *arguments))
            except TourismNLPError as error:
                reply = pickle.dumps(error)
            except Exception as error:  # A plugin can raise anything.
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                reply = pickle.dumps(PluginError(f"{name} failed in the benchmark: {cause}"))
            writer.write(reply)
            writer.flush()
