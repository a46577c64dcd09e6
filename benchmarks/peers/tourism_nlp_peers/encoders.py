"""Hugging Face sequence classifiers, run as their own documentation recommends."""

import json
import time
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tourism_nlp import InputError
from tourism_nlp.bench import LabelledTexts, Subject
from tourism_nlp.labels import Label
from tourism_nlp.neural.devices import resolve_device
from tourism_nlp.utils.parallel import get_thread_count

_CPU_BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64)
_GPU_BATCH_SIZES = (32, 64, 128, 256, 512)
_TRIAL_SECONDS = 0.15
_DTYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}


@dataclass(kw_only=True)
class _Encoder(Subject):
    """Sorts by length, and searches for its batch size unless it is given one.

    Attributes:
        source: A hub name or a directory that holds a sequence classifier.
        max_length: Longer reviews are truncated to this many tokens.
    """

    source: str = ""
    max_length: int = 512

    def __post_init__(self) -> None:
        if not self.source:
            raise InputError("This peer needs the option source: a hub name or a directory.")

    @abstractmethod
    def run_sorted(self, texts: list[str], batch_size: int) -> list[Label]:
        """Return the labels of `texts`, which are sorted by decreasing length."""

    def run(self, texts: list[str]) -> list[Label]:
        order = np.argsort([-len(text) for text in texts], kind="stable")
        labels = self.run_sorted([texts[row] for row in order], self.batch_size or 1)
        return [labels[row] for row in order.argsort()]

    def tune(self, texts: list[str]) -> None:
        if self.batch_size:
            return
        # Copies of one text of mean length stand for a sorted batch, which has little padding.
        mean = np.mean([len(text) for text in texts])
        text = min(texts, key=lambda text: abs(len(text) - mean))
        best_rate, misses = 0.0, 0
        for size in _CPU_BATCH_SIZES if self.device == "cpu" else _GPU_BATCH_SIZES:
            rate = self._measure_rate([text] * size)
            misses = 0 if rate > 1.03 * best_rate else misses + 1
            if rate > best_rate:
                best_rate, self.batch_size = rate, size
            if misses == 2:
                break

    def _measure_rate(self, batch: list[str]) -> float:
        """Return the best rate in a short trial; the first call with a new shape is slow."""
        times: list[float] = []
        while sum(times) < _TRIAL_SECONDS:
            start_time = time.perf_counter()
            self.run_sorted(batch, len(batch))
            times.append(time.perf_counter() - start_time)
        return len(batch) / min(times)


class TransformersPipeline(_Encoder):
    """`transformers.pipeline`. `precision` is fp32, bf16 or fp16; on a GPU, fp16 by default."""

    def load(self) -> None:
        import torch
        import transformers

        transformers.utils.logging.disable_progress_bar()
        transformers.utils.logging.set_verbosity_error()
        self.device = resolve_device(self.device)
        if self.precision not in _DTYPES:
            self.precision = "fp32" if self.device == "cpu" else "fp16"
        self.pipeline = transformers.pipeline(
            "text-classification",
            self.source,
            device=self.device,
            dtype=getattr(torch, _DTYPES[self.precision]),
        )
        self.truncation = {"truncation": True, "max_length": self.max_length}

    def run_sorted(self, texts: list[str], batch_size: int) -> list[Label]:
        return [
            row["label"] for row in self.pipeline(texts, batch_size=batch_size, **self.truncation)
        ]

    def preprocess(self, texts: list[str]) -> Any:
        return [self.pipeline.preprocess(text, **self.truncation) for text in texts]

    def count_tokens(self, texts: list[str]) -> int:
        rows = self.pipeline.tokenizer(texts, add_special_tokens=False, **self.truncation)[
            "input_ids"
        ]
        return sum(map(len, rows))

    def get_classes(self) -> list[Label]:
        return list(self.pipeline.model.config.id2label.values())

    def get_model_path(self) -> Path | None:
        from transformers.utils import cached_file

        return Path(cached_file(self.source, "config.json", local_files_only=True)).parent


class OnnxInt8(_Encoder):
    """ONNX Runtime's transformer optimizer, then its dynamic int8. It runs without torch."""

    needs_build = True

    def build(
        self, directory: Path, train: LabelledTexts | None, validation: LabelledTexts | None
    ) -> None:
        from tourism_nlp_peers.onnx_export import export_int8

        export_int8(self.source, directory)

    def load(self) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        assert self.build_directory
        directory = Path(self.build_directory)
        self.device, self.precision = "cpu", "int8"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = get_thread_count()
        self.session = onnxruntime.InferenceSession(
            directory / "model.onnx", options, ["CPUExecutionProvider"]
        )
        self.tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_length)
        config = json.loads((directory / "config.json").read_bytes())
        self.labels, self.padding = config["labels"], config["padding"]

    def run_sorted(self, texts: list[str], batch_size: int) -> list[Label]:
        rows = self.preprocess(texts)
        lengths = np.array([len(row) for row in rows])
        order, best = np.argsort(-lengths, kind="stable"), np.empty(len(rows), np.int64)
        for batch in np.split(order, range(batch_size, len(rows), batch_size)):
            mask = np.arange(lengths[batch[0]]) < lengths[batch, None]
            ids = np.full(mask.shape, self.padding, np.int64)
            ids[mask] = np.concatenate([rows[row] for row in batch])
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            inputs = {name: array.astype(np.int32) for name, array in feed.items()}
            best[batch] = self.session.run(None, inputs)[0].argmax(1)
        return [self.labels[column] for column in best]

    def preprocess(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]

    def count_tokens(self, texts: list[str]) -> int:
        special = self.tokenizer.num_special_tokens_to_add(False)
        return sum(len(row) - special for row in self.preprocess(texts))

    def get_classes(self) -> list[Label]:
        return self.labels
