"""The base of every neural classifier: it trains in torch and predicts without it."""

import json
import logging
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tourism_nlp.classifier import Dataset, MultiTaskClassifier
from tourism_nlp.errors import DeviceError, MissingExtraError, require_modules
from tourism_nlp.labels import CLAUSE_PREFIX
from tourism_nlp.neural.batching import Frame, make_calibration_batches, truncate_ids
from tourism_nlp.neural.clause_pooling import assign_tokens, pool_clauses
from tourism_nlp.neural.devices import resolve_device
from tourism_nlp.neural.options import TrainingOptions
from tourism_nlp.neural.runtime import Inference, OnnxRunner, Runner
from tourism_nlp.preprocessing import Views
from tourism_nlp.text import Clauses, Ragged, get_batch_slices, get_lengths
from tourism_nlp.utils.parallel import get_thread_count

GRAPH = "model.onnx"
FLOAT_WEIGHTS = "model.safetensors"
DESCRIPTION = "network.json"

_CHARACTERS_PER_LAUNCH = 250_000
"""A quarter of what `predict_proba` is given, so a GPU works while the rest is tokenized."""

_MAX_PROBED_TEXTS = 1000
_UNBATCHED_PROBED_TEXTS = 32

logger = logging.getLogger(__name__)

Probabilities = dict[str, np.ndarray]


@dataclass(kw_only=True, eq=False)
class NeuralClassifier(TrainingOptions, MultiTaskClassifier):
    """A subclass supplies a vocabulary and a network; training, export and inference are shared.

    The network maps int64 `ids` and `mask`, each (batch, length), to the logits of every task's
    classes side by side. What it computes for a text must not depend on padding. A network
    with a `token_head` also has `forward_with_tokens`, as in `tourism_nlp_electra.network`.

    Attributes:
        max_length: Tokens in one window.
        long_texts: `"windows"` reads all of a longer text; `"ends"` its start and its end, as
            one window; `"cut"` only its start.
        imbalance: `"weights"`, `"oversample"` or `"none"`.
        precision: `"auto"` exports int8 if it agrees with fp32; `"int8"` and `"fp32"` insist.
            On a GPU, anything but `"fp32"` runs in half precision.
        threads: Cores for prediction. By default, all.
    """

    unsaved_options: ClassVar[frozenset[str]] = TrainingOptions.unsaved_options | {"threads"}

    max_length: int = 128
    long_texts: str = "windows"
    imbalance: str = "weights"
    precision: str = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(4, "max_length")
        self.check_integer(1, "threads", optional=True)
        self.check_choice("long_texts", "windows", "ends", "cut")
        self.check_choice("imbalance", "weights", "oversample", "none")
        self.check_choice("precision", "auto", "int8", "fp32")
        resolve_device(self.device)
        self.frame = Frame()
        self.exported_precision: str | None = None
        self.has_token_head = False
        self.files: dict[str, bytes] = {}
        """The saved files by name. A subclass adds its own, such as a vocabulary."""

    @abstractmethod
    def prepare(self, train: Dataset) -> Any:
        """Put a vocabulary in `files`, set `frame`, and return the network to train."""

    @abstractmethod
    def build_network(self) -> Any:
        """A network of the trained one's shape, from `files` and the options alone."""

    @abstractmethod
    def encode(self, texts: Views) -> Ragged:
        """Each text's token ids, whole and with no frame."""

    def default_learning_rate(self, network: Any) -> float:
        """The rate to use when the user gives none."""
        return 1e-3

    def measure_clauses(
        self, ids: Ragged, clauses: Views, clause_rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The size of each of `ids.values` and of each of `clauses`, in one unit.

        By default the unit is a token, which tokenizes the text a second time.
        """
        return np.ones(len(ids.values)), self.encode(clauses).lengths

    @property
    def n_outputs(self) -> int:
        """The width of the network's logits."""
        return sum(map(len, self.classes.values()))

    def fit(self, train: Dataset, validation: Dataset | None) -> None:
        require_modules("Training a neural model", "torch", "onnx", "safetensors")
        from tourism_nlp.neural import export, training
        from tourism_nlp.neural.objective import ClassificationObjective

        self.files = dict(self.files)
        with training.fork_rng(self.seed):
            network = self.prepare(train)

        def attach_ids(data: Dataset) -> tuple[Dataset, Ragged]:
            return data, self._truncate_ids(self.encode(data.texts))

        held_out = attach_ids(validation) if validation else None
        objective = ClassificationObjective(
            self.frame, attach_ids(train), held_out, self.imbalance, self.class_offsets
        )
        # An encoder that cannot be exported is refused now, not after training.
        export.export_graph(network, self.frame, objective.ids.values, self._window)
        rate = self.learning_rate or self.default_learning_rate(network)
        training.train(network, objective, self, rate)
        self.export_network(network, (validation or train).texts)

    def export_network(self, network: Any, sample: Views, float_type: str = "float32") -> None:
        """Store a trained network's weights as `float_type`, and export it to ONNX.

        The texts of `sample` calibrate int8 and, with `precision="auto"`, decide whether to use it.
        """
        import safetensors.torch
        import torch

        from tourism_nlp.neural import export

        stride = -(-len(sample) // _MAX_PROBED_TEXTS)
        ids = self.encode(sample.take(np.arange(0, len(sample), stride)))
        tasks = [task for task in self.classes if not task.startswith(CLAUSE_PREFIX)] or None

        def probe(graph: bytes, unbatched: bool) -> Probabilities:
            runner, texts = OnnxRunner(graph, self._threads), ids
            if unbatched:
                runner.batch_tokens, texts = 1, ids[:_UNBATCHED_PROBED_TEXTS]
            inference = Inference(runner, self.frame, texts, self._window)
            return inference.get_probabilities(self.classes, tasks)

        float_graph = export.export_graph(network, self.frame, ids.values, self._window)
        batches = make_calibration_batches(self.frame, self._truncate_ids(ids))
        graph, self.exported_precision = export.choose_graph(
            float_graph, self.precision, probe, batches
        )
        self.has_token_head = export.has_token_head(network)
        description = {
            "before": self.frame.before,
            "after": self.frame.after,
            "padding": self.frame.padding,
            "precision": self.exported_precision,
            "token_head": self.has_token_head,
        }
        weights = {
            name: value.to(getattr(torch, float_type)) if value.is_floating_point() else value
            for name, value in network.state_dict().items()
        }
        self.files = self.files | {
            GRAPH: graph,
            FLOAT_WEIGHTS: safetensors.torch.save({n: v.contiguous() for n, v in weights.items()}),
            DESCRIPTION: json.dumps(description).encode(),
        }
        vars(self).pop("_runner", None)

    def network(self) -> Any:
        """A new copy of the trained network, in torch."""
        require_modules("Reading a model's float weights", "torch", "safetensors")
        import safetensors.torch

        network = self.build_network()
        network.load_state_dict(safetensors.torch.load(self.files[FLOAT_WEIGHTS]))
        return network.eval()

    def predict_proba(self, texts: Views) -> Probabilities:
        return self.predict_tasks(texts, list(self.classes))

    def predict_tasks(self, texts: Views, tasks: Sequence[str]) -> Probabilities:
        def predict() -> Probabilities:
            started = self._start_inference(texts, with_tokens=False)
            return _concatenate([run.get_probabilities(self.classes, tasks) for *_, run in started])

        return self._run_with_fallback(predict)

    def predict_clauses(
        self, texts: Views, clauses: Clauses
    ) -> tuple[Probabilities, Probabilities] | None:
        if not self.has_token_head:
            return None
        segments = clauses.get_segments(texts.raw)

        def predict() -> tuple[Probabilities, Probabilities]:
            review_parts, clause_parts = [], []
            for part, ids, run in self._start_inference(texts, with_tokens=True):
                span = slice(*np.searchsorted(clauses.rows, [part.start, part.stop]))
                rows = clauses.rows[span] - part.start
                sizes = self.measure_clauses(ids, Views(texts.preprocessor, segments[span]), rows)
                indices = Ragged(assign_tokens(ids, *sizes, rows), ids.offsets)
                if self.long_texts != "windows":
                    indices = self._truncate_ids(indices)
                review_parts.append(run.get_probabilities(self.classes))
                clause_parts.append(
                    pool_clauses(run.get_token_logits(), indices.values, len(rows), self.classes)
                )
            return _concatenate(review_parts), _concatenate(clause_parts)

        return self._run_with_fallback(predict)

    def save(self, directory: Path) -> None:
        for name, content in self.files.items():
            (directory / name).write_bytes(content)

    def load(self, directory: Path) -> None:
        self.files = {
            path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()
        }
        description = json.loads(self.files[DESCRIPTION])
        self.frame = Frame(
            tuple(description["before"]), tuple(description["after"]), description["padding"]
        )
        self.exported_precision = description["precision"]
        self.has_token_head = description.get("token_head", False)
        # One empty text shows now, and not in the middle of a job, that the parts fit together.
        empty = Ragged.from_rows([[]])
        self._run_with_fallback(
            lambda: Inference(
                self._runner, self.frame, empty, self._window, self.has_token_head
            ).get_probabilities(self.classes, tasks=[])
        )

    def __getstate__(self) -> dict[str, Any]:
        """Leave out cached properties: sessions and tokenizers are rebuilt from `files`."""
        cached = {
            n for n in vars(self) if isinstance(getattr(type(self), n, None), cached_property)
        }
        return {name: value for name, value in vars(self).items() if name not in cached}

    def _start_inference(
        self, texts: Views, with_tokens: bool
    ) -> list[tuple[slice, Ragged, Inference]]:
        """For each launch: its rows of `texts`, their untruncated ids, and its `Inference`."""
        started = []
        parts = get_batch_slices(get_lengths(texts.raw), _CHARACTERS_PER_LAUNCH)
        for part in parts:
            ids = self.encode(
                texts if len(parts) == 1 else texts.take(range(part.start, part.stop))
            )
            inputs = ids if self.long_texts == "windows" else self._truncate_ids(ids)
            run = Inference(self._runner, self.frame, inputs, self._window, with_tokens)
            started.append((part, ids, run))
        return started

    def _run_with_fallback[Result](self, predict: Callable[[], Result]) -> Result:
        """Call `predict`. With `device="auto"`, move to the CPU for good if the GPU fails."""
        try:
            return predict()
        except (DeviceError, MissingExtraError) as error:
            # torch may be installed without the rest of the `train` extra.
            if self.device != "auto" or resolve_device(self.device) == "cpu":
                raise
            logger.warning("Predicting on the CPU, because the GPU cannot be used: %s", error)
        self._runner = self._build_cpu_runner()
        return predict()

    def _truncate_ids(self, ids: Ragged) -> Ragged:
        return truncate_ids(ids, self._window, keep_end=self.long_texts != "cut")

    @property
    def _window(self) -> int:
        return self.max_length - self.frame.size

    @property
    def _threads(self) -> int:
        return self.threads or get_thread_count()

    @cached_property
    def _runner(self) -> Runner:
        device = resolve_device(self.device)
        if device == "cpu":
            return self._build_cpu_runner()
        from tourism_nlp.neural.torch_runner import TorchRunner

        return TorchRunner(self.network, device, half=self.precision != "fp32")

    def _build_cpu_runner(self) -> Runner:
        graph = self.files[GRAPH]
        if self.precision == "fp32" and self.exported_precision != "fp32":
            require_modules("precision='fp32' for a model saved in int8", "torch", "onnx")
            from tourism_nlp.neural.export import to_onnx

            graph = to_onnx(self.network(), self.frame)
        return OnnxRunner(graph, self._threads)


def _concatenate(parts: list[Probabilities]) -> Probabilities:
    return {task: np.concatenate([part[task] for part in parts]) for task in parts[0]}
