"""The parent's handle on a worker process, and the measurements taken through it."""

import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Concatenate, Self

import cloudpickle
import numpy as np

from tourism_nlp.bench.results import Result
from tourism_nlp.bench.subject import Subject
from tourism_nlp.bench.worker import Timing, Worker
from tourism_nlp.bench.workload import Workload, subsample_by_length
from tourism_nlp.errors import PluginError, TourismNLPError
from tourism_nlp.utils.parallel import get_thread_environment

# A plain subprocess, because multiprocessing would run the user's script again in every worker.
# The pipes move off the standard streams first, so that a library's prints cannot corrupt them.
_WORKER_PROGRAM = """
import json, os, signal, sys, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
request_fd, reply_fd = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
name, sys.path[:] = json.loads(sys.argv[1])
import numpy
start_time = time.perf_counter()
from tourism_nlp.bench.worker import serve_requests
serve_requests(name, request_fd, reply_fd, time.perf_counter() - start_time)
"""
_EXIT_TIMEOUT = 10
_WARM_UP_SECONDS = 0.3
_SUBSAMPLE_BATCH_SIZE = 8
"""Used for subjects that have no `batch_size`."""


class WorkerClient:
    """A context manager for a new interpreter limited to `thread_count` threads.

    It records the timing of each round, and every label that the subject has predicted.
    """

    def __init__(self, name: str, thread_count: int) -> None:
        self.name = name
        self.settings: dict[str, Any] = {"threads": thread_count}
        self.label_by_text: dict[str, Any] = {}
        self.timed_texts: list[str] = []
        self.training_rate: float | None = None
        self._timings: list[Timing] = []
        self._characters_per_second = 0.0
        self._start_time = time.perf_counter()
        argument = json.dumps([name, list(map(str, sys.path))])
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER_PROGRAM, argument],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | get_thread_environment(thread_count),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.close(timeout=0 if error else _EXIT_TIMEOUT)

    def close(self, timeout: float = _EXIT_TIMEOUT) -> None:
        """Let the worker exit, and kill it after `timeout` seconds."""
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()

    def call[T](self, method: Callable[Concatenate[Worker, ...], T], *arguments: Any) -> T:
        """Run a `Worker` method in the child process, and return or raise its outcome."""
        # cloudpickle serializes by value the classes of a script or notebook, which the worker
        # cannot import.
        request = cloudpickle.dumps((method, arguments))
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            reply = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise PluginError(
                f"The process of {self.name} ended with status {self._process.wait()}. "
                "If memory ran out, measure fewer models or reviews at once."
            ) from None
        if isinstance(reply, TourismNLPError):
            raise reply
        return reply

    def load_subject(self, subject: Subject, warm_up_texts: list[str]) -> None:
        """Measure the cold start up to the first label, then tune the subject."""
        labels, overhead = self.call(Worker.load_subject, subject, warm_up_texts[0])
        self._cold_start_seconds = time.perf_counter() - self._start_time - overhead
        self._record_labels(warm_up_texts[:1], labels)
        self.settings |= self.call(Worker.tune_subject, warm_up_texts)

    def warm_up(self, texts: list[str]) -> None:
        """Run batches of increasing size, until one is slow enough to estimate the throughput."""
        start, size = 1, 4
        while batch := texts[start : start + size]:
            if self.run_batch(batch).seconds > _WARM_UP_SECONDS:
                break
            start, size = start + size, 3 * size

    def run_batch(self, texts: list[str]) -> Timing:
        """Run the subject on `texts`, and record its labels."""
        labels, timing = self.call(Worker.run_batch, texts)
        self._record_labels(texts, labels)
        rate = timing.characters / timing.seconds
        self._characters_per_second = max(self._characters_per_second, rate)
        return timing

    def run_round(self, texts: list[str], time_limit: float | None) -> None:
        """Time `texts`, or a subsample that should take `time_limit` seconds."""
        if time_limit and self._characters_per_second:
            fraction = time_limit * self._characters_per_second / sum(map(len, texts))
            batch_size = self.settings["batch_size"] or _SUBSAMPLE_BATCH_SIZE
            texts = subsample_by_length(texts, round(fraction * len(texts)), batch_size)
        self._timings.append(self.run_batch(texts))
        self.timed_texts += texts

    def count_withheld(self) -> int:
        """Return the number of distinct texts for which the subject returned `None`."""
        return sum(label is None for label in self.label_by_text.values())

    def collect_result(self, workload: Workload, time_limit: float | None) -> Result:
        """Measure latency, preprocessing and memory, and summarize the rounds."""
        latencies = self._measure_latencies(workload.latency_texts, time_limit)
        preprocessing = self.call(Worker.time_preprocessing, workload.preprocessing_texts)
        # Before counting tokens, which may load a segmenter that the model does not use.
        resource_usage = self.call(Worker.get_resource_usage)
        token_count = self.call(Worker.count_tokens, self.timed_texts)
        total = Timing(*map(sum, zip(*self._timings, strict=True)))
        rates = [timing.reviews / timing.seconds for timing in self._timings]
        rate = float(np.median(rates))
        fraction = None
        if preprocessing and total.cpu_seconds:
            scale = total.characters / preprocessing.characters
            fraction = min(1.0, scale * preprocessing.cpu_seconds / total.cpu_seconds)
        return Result(
            name=self.name,
            reviews=total.reviews,
            characters_per_review=total.characters / total.reviews,
            reviews_per_second=rate,
            spread=(max(rates) - min(rates)) / rate,
            tokens_per_second=token_count and rate * token_count / total.reviews,
            preprocessing_share=fraction,
            cold_start_seconds=self._cold_start_seconds,
            training_per_second=self.training_rate,
            rounds=[timing._asdict() for timing in self._timings],
            **self.settings | latencies | resource_usage,
        )

    def _measure_latencies(self, texts: list[str], timeout: float | None) -> dict[str, Any]:
        runs = self.call(Worker.run_each, texts, timeout)
        for text, (labels, _) in zip(texts, runs, strict=False):
            self._record_labels([text], labels)
        milliseconds = [1000 * timing.seconds for _, timing in runs]
        return {"latency_reviews": len(runs)} | {
            f"p{q}_ms": float(np.percentile(milliseconds, q)) for q in (50, 95, 99) if runs
        }

    def _record_labels(self, texts: list[str], labels: Any) -> None:
        if labels is not None:
            self.label_by_text.update(zip(texts, labels, strict=True))
