"""The one inference runtime: windows, length-sorted batches, and ONNX Runtime on the CPU."""

import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from tourism_nlp.calibration import softmax
from tourism_nlp.labels import ASPECT_PREFIX, Label
from tourism_nlp.neural.batching import Frame, batch_by_token_count
from tourism_nlp.neural.windows import Windows
from tourism_nlp.text import Ragged
from tourism_nlp.utils.parallel import map_threads

Padder = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Returns the ids and the mask of a batch of rows."""

OUTPUT_NAMES = ("logits", "token_logits")

ATTENTION_OPERATOR = "tourism_nlp::Attention"
"""A network may trace to this: ONNX's `Attention` of query, key, value and unpadded lengths."""

_LARGE_GRAPH_BYTES = 40_000_000
_ENDING_FRACTION = 8


class Logits(NamedTuple):
    """A network's outputs for some rows."""

    rows: np.ndarray
    """Shape (rows, classes of all tasks), in row order."""
    tokens: np.ndarray | None = None
    """Shape (positions, token columns), if requested."""
    token_starts: np.ndarray | None = None
    """The index in `tokens` of each row's first position."""


class Runner(Protocol):
    """Runs a network."""

    def start(
        self, lengths: np.ndarray, pad: Padder, with_tokens: bool = False
    ) -> Callable[[], Logits]:
        """Start on rows of these `lengths`. The returned function blocks until they are done."""


def merge_batches(batches: Sequence[np.ndarray], outputs: Sequence[Sequence[Any]]) -> Logits:
    """Join the `outputs` of each batch of rows: its logits and, optionally, its token logits."""
    order = np.concatenate(batches)
    logits = np.empty((len(order), outputs[0][0].shape[1]), np.float32)
    logits[order] = np.concatenate([output[0] for output in outputs])
    if len(outputs[0]) == 1:
        return Logits(logits)
    tokens = [output[1] for output in outputs]
    widths = np.repeat([part.shape[1] for part in tokens], list(map(len, batches)))
    starts = np.empty(len(order), np.int64)
    starts[order] = np.cumsum(widths) - widths
    flat = [part.reshape(-1, part.shape[2]) for part in tokens]
    return Logits(logits, np.concatenate(flat, dtype=np.float32), starts)


class OnnxRunner:
    """Runs an exported network on every core.

    Each core takes a batch of its own, which avoids synchronizing after every operator. Only a
    large network with fewer batches than cores, as for one review, shares a batch between cores.
    """

    def __init__(self, graph: bytes, threads: int, batch_tokens: int = 512) -> None:
        self.graph, self.threads, self.batch_tokens = graph, threads, batch_tokens
        self._sessions: dict[int, Any] = {}

    def start(
        self, lengths: np.ndarray, pad: Padder, with_tokens: bool = False
    ) -> Callable[[], Logits]:
        is_large = len(self.graph) > _LARGE_GRAPH_BYTES
        batches = batch_by_token_count(
            lengths, self.batch_tokens // 2 if is_large else self.batch_tokens
        )
        threads_per_batch = self.threads if is_large and len(batches) < self.threads else 1
        # Before the workers start, or each would load its own.
        session = self._get_session(threads_per_batch)
        names = OUTPUT_NAMES if with_tokens else OUTPUT_NAMES[:1]
        outputs = map_threads(
            lambda rows: run_session(session, *pad(rows), names),
            batches,
            self.threads // threads_per_batch,
        )
        return lambda: merge_batches(batches, outputs)

    def run(self, ids: np.ndarray, mask: np.ndarray) -> Any:
        """The logits of one padded batch."""
        return run_session(self._get_session(1), ids, mask, OUTPUT_NAMES[:1])[0]

    def _get_session(self, threads: int) -> Any:
        if threads not in self._sessions:
            if threads > 1:
                _THREADED_RUNNERS.add(self)
            self._sessions[threads] = create_session(self.graph, threads)
        return self._sessions[threads]


_THREADED_RUNNERS: weakref.WeakSet[OnnxRunner] = weakref.WeakSet()


def _close_threaded_sessions() -> None:
    """A forked child has none of a session's threads, and would wait for them forever at exit."""
    for runner in _THREADED_RUNNERS:
        runner._sessions = {n: session for n, session in runner._sessions.items() if n == 1}


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_threaded_sessions)


def create_session(graph: bytes, threads: int) -> Any:
    """An ONNX Runtime session on the CPU that runs each batch on this many `threads`."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Memory patterns are kept per input shape, and shapes here seldom repeat.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def run_session(session: Any, ids: np.ndarray, mask: np.ndarray, outputs: Sequence[str]) -> Any:
    """The named `outputs` for one padded batch. The exporter drops `mask` if it is unused."""
    arrays = {"ids": ids, "mask": mask}
    return session.run(outputs, {node.name: arrays[node.name] for node in session.get_inputs()})


class Inference:
    """One run of `runner` over `ids`, in windows of at most `window` tokens.

    It starts when constructed. On a GPU it continues in the background until a result is read.
    """

    def __init__(
        self, runner: Runner, frame: Frame, ids: Ragged, window: int, with_tokens: bool = False
    ) -> None:
        windows = Windows.cover(ids.lengths, window)
        if len(windows.rows) > len(ids):
            windows = windows.with_endings(max(1, window // _ENDING_FRACTION))
        starts = ids.offsets[windows.rows] + windows.starts
        self.frame, self.windows = frame, windows
        self._logits: Logits | None = None
        self._wait = runner.start(
            windows.lengths + frame.size,
            lambda rows: frame.pad(ids.values, starts[rows], windows.lengths[rows]),
            with_tokens,
        )

    def get_probabilities(
        self, classes: Mapping[str, Sequence[Label]], tasks: Sequence[str] | None = None
    ) -> dict[str, np.ndarray]:
        """`{task: array of shape (texts, classes)}` for `tasks`; by default, for all `classes`."""
        logits, probabilities, start = self._get_logits().rows, {}, 0
        if logits.shape[1] != sum(map(len, classes.values())):
            raise ValueError(f"the network's {logits.shape[1]} outputs do not match its labels")
        for task, labels in classes.items():
            if tasks is None or task in tasks:
                is_aspect = task.startswith(ASPECT_PREFIX)
                combine = self.windows.combine_opinions if is_aspect else self.windows.combine
                probabilities[task] = combine(
                    softmax(logits[:, start : start + len(labels)]), labels
                )
            start += len(labels)
        return probabilities

    def get_token_logits(self) -> np.ndarray:
        """One row for each of `ids.values`. It requires `with_tokens`."""
        _, tokens, starts = self._get_logits()
        assert tokens is not None
        assert starts is not None
        keep = ~self.windows.is_ending
        first_tokens = starts[keep] + len(self.frame.before)
        return tokens.take(Ragged.from_ranges(first_tokens, self.windows.lengths[keep]).values, 0)

    def _get_logits(self) -> Logits:
        if self._logits is None:
            self._logits = self._wait()
        return self._logits
