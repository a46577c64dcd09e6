"""Our training loop against transformers.Trainer, on one backbone and the same reviews."""

import gc
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import tourism_nlp
from timing import reference_encoders
from timing.context import Context, Measure, Section, compute_ratios, get_native_precisions
from tourism_nlp import bench
from tourism_nlp.bench import Subject, Workload
from tourism_nlp.bench.workload import select_representative
from tourism_nlp.pipeline import training_data

MAX_LENGTH, BATCH_SIZE, LEARNING_RATE = 128, 22, 3e-5
_STEP_COUNT, _ROUND_COUNT = 12, 2


def _make_labels(texts: list[str]) -> list[int]:
    """Return arbitrary labels, which do not affect the duration of a step."""
    return [row % 3 for row in range(len(texts))]


@dataclass(kw_only=True)
class TrainingLoop(Subject):
    """What `fit` does between building the network and exporting it."""

    source: str

    def load(self) -> None:
        options: dict[str, Any] = {
            "max_length": MAX_LENGTH,
            "long_texts": "cut",
            "batch_size": BATCH_SIZE,
            "epochs": 1,
        }
        self.model: Any = tourism_nlp.create(
            "electra", "plain", device="cpu", backbone=self.source,
            mixed_precision=self.precision == "bf16", **options,
        )  # fmt: skip
        data = self._build_dataset(["a", "b", "c"])
        classifier: Any = self.model.classifier
        classifier.classes = data.classes
        self.network = classifier.prepare(data)

    def run(self, texts: list[str]) -> None:
        from tourism_nlp.neural import training
        from tourism_nlp.neural.batching import truncate_ids
        from tourism_nlp.neural.objective import ClassificationObjective

        # The cold start sends one text, and training needs every class.
        classifier, data = (
            self.model.classifier,
            self._build_dataset(texts * (3 if len(texts) < 3 else 1)),
        )
        ids = truncate_ids(
            classifier.encode(data.texts), MAX_LENGTH - classifier.frame.size, keep_end=False
        )
        objective = ClassificationObjective(
            classifier.frame, (data, ids), None, classifier.imbalance
        )
        training.train(self.network, objective, classifier, LEARNING_RATE)

    def _build_dataset(self, texts: list[str]) -> Any:
        return training_data.build_training_set(
            self.model.preprocessor, texts, _make_labels(texts), "task", None
        )


@dataclass(kw_only=True)
class Trainer(Subject):
    """`transformers.Trainer` on the texts in the order given, with no logging or saving."""

    source: str
    padding: str

    def load(self) -> None:
        import transformers

        transformers.utils.logging.set_verbosity_error()
        transformers.utils.logging.disable_progress_bar()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(self.source)
        self.temp_directory = tempfile.TemporaryDirectory()
        settings = transformers.TrainingArguments(
            self.temp_directory.name,
            per_device_train_batch_size=BATCH_SIZE,
            num_train_epochs=1,
            learning_rate=LEARNING_RATE,
            train_sampling_strategy="sequential",
            bf16=self.precision == "bf16",
            use_cpu=True,
            save_strategy="no",
            logging_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        self.trainer = transformers.Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(self.source),
            settings,
            transformers.DataCollatorWithPadding(self.tokenizer, self.padding, MAX_LENGTH),
        )
        self.trainer.remove_callback(transformers.PrinterCallback)
        # Each `train` starts with a full collection, which a real run pays for only once.
        gc.freeze()

    def run(self, texts: list[str]) -> None:
        rows = self.tokenizer(texts, truncation=True, max_length=MAX_LENGTH)["input_ids"]
        pairs = zip(rows, _make_labels(texts), strict=True)
        self.trainer.train_dataset = [{"input_ids": ids, "label": label} for ids, label in pairs]
        self.trainer.train()


def _select_grouped_batches(texts: list[str], source: Path, steps: int) -> list[list[str]]:
    """Return representative batches from Trainer's length grouping of the whole split.

    Grouping only a dozen batches' reviews would leave it far more padding than a real run has.
    """
    import torch
    import transformers
    from transformers.trainer_pt_utils import get_length_grouped_indices

    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    lengths = [
        len(ids) for ids in tokenizer(texts, truncation=True, max_length=MAX_LENGTH)["input_ids"]
    ]
    order = get_length_grouped_indices(
        lengths, BATCH_SIZE, generator=torch.Generator().manual_seed(0)
    )
    batches = [
        order[start : start + BATCH_SIZE]
        for start in range(0, len(order) - BATCH_SIZE + 1, BATCH_SIZE)
    ]
    widths = np.array([max(lengths[row] for row in batch) for batch in batches])
    per_round, rounds = steps // _ROUND_COUNT, []
    # Each round samples a different subset of the batches, so all have the same mix of widths.
    for offset in range(_ROUND_COUNT):
        indices = select_representative(widths[offset::_ROUND_COUNT], per_round)
        rounds.append(
            [texts[row] for index in indices for row in batches[offset::_ROUND_COUNT][index]]
        )
    return rounds


def prepare_fine_tuning(context: Context) -> Measure:
    """At the paper's fixed padding and with dynamic padding, in fp32 and in bfloat16."""
    source = reference_encoders.build_random_classifier(context, "small", "zh")
    warm_up, *texts = dict.fromkeys(context.read_stars("zh").texts)
    rounds = _select_grouped_batches(texts, source, 2 if context.tiny else _STEP_COUNT)

    def measure() -> Section:
        runs = []
        # Without the instructions our loop stays in fp32, and Trainer would emulate bfloat16.
        for precision in get_native_precisions():
            common: dict[str, Any] = {
                "source": str(source),
                "precision": precision,
                "batch_size": BATCH_SIZE,
            }
            contenders = {
                f"our loop, {precision}": TrainingLoop(**common),
                f"Trainer, padded to 128, {precision}": Trainer(padding="max_length", **common),
                f"Trainer, grouped by length, {precision}": Trainer(padding="longest", **common),
            }
            runs.append(bench.measure(contenders, Workload([warm_up], rounds)))
        method = (
            f"ELECTRA-small's shape with random weights: {_STEP_COUNT} steps of {BATCH_SIZE} test "
            f"reviews truncated at {MAX_LENGTH} tokens, with tokenization and without loading or "
            "export. The batches represent Trainer's length grouping of the whole split."
        )
        rows = [row for run in runs for row in compute_ratios(run.results[:1], run.results[1:])]
        return Section(method, rows, runs)

    return measure
