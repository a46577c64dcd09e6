"""`run` and `measure`: timing contenders in interleaved rounds on one workload."""

import random
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from tourism_nlp import metrics
from tourism_nlp.bench import system_info
from tourism_nlp.bench.builder import Builder, needs_training
from tourism_nlp.bench.builtin_subjects import find_language, predicts_rating
from tourism_nlp.bench.contenders import as_contenders
from tourism_nlp.bench.results import Benchmark
from tourism_nlp.bench.subject import LabelledTexts, Subject
from tourism_nlp.bench.worker import Worker
from tourism_nlp.bench.worker_client import WorkerClient
from tourism_nlp.bench.workload import Workload, generate_reviews
from tourism_nlp.errors import InputError, check_integer
from tourism_nlp.labels import is_star_scale, map_labels_to_classes, parse_labels
from tourism_nlp.labels.splitting import factorize, group_duplicates, split_stratified_groups
from tourism_nlp.text import as_texts
from tourism_nlp.utils.parallel import get_thread_count

_GENERATED_TEST_SIZE = 5000
_GENERATED_TRAIN_SIZE = 1000
_IDLE_SECONDS = 0.05
"""Thread pools spin after a call, and would take CPU time from the next contender."""


def run(
    models: Any,
    texts: Any = None,
    labels: Any = None,
    *,
    task: str | None = None,
    language: str | None = None,
    reviews: int | None = None,
    repeats: int = 5,
    seconds: float | None = None,
    train: tuple[Any, Any] | None = None,
    time_training: bool = False,
    seed: int = 0,
    notify: Callable[[str], None] = lambda _: None,
) -> Benchmark:
    """Measure the speed, memory and accuracy of `models`.

    Args:
        models: A model or `Contender`, a list of them, or `{name: model}`.
        texts: The reviews. By default they are generated.
        labels: One per text, for macro-F1.
        task: The task to predict. By default `rating` if `labels` are stars and the trained
            models have that task, and otherwise each model's first.
        language: The language of generated reviews. By default the models'.
        reviews: The number of reviews to generate (5,000), or to sample from `texts` (all).
        repeats: The number of timed rounds, each on different reviews.
        seconds: Subsample each round of a slow model to about this duration.
        train: `(texts, labels)` for models that need training. By default half of the labelled
            reviews, which are then excluded from measurement.
        time_training: Also time `fit` on a copy of each trained model.
        seed: Seeds the sampling and the partition of the reviews.
        notify: Called with a progress message at each stage.
    """
    check_integer(1, reviews=reviews, optional=True)
    check_integer(1, repeats=repeats)
    if texts is None and labels is not None:
        raise InputError("labels were given without texts.")
    if not (train is None or (isinstance(train, tuple | list) and len(train) == 2)):
        raise InputError(f"train must be a pair (texts, labels), not {type(train).__name__}.")
    contenders, notes = as_contenders(models), []
    with tempfile.TemporaryDirectory() as temp_directory:
        subjects = [c.build_subject(Path(temp_directory, str(i))) for i, c in enumerate(contenders)]
        if not task and is_star_scale(_parse_rows(texts, labels, "rating").labels):
            task = "rating" if predicts_rating(subjects) else None
            notes.append(f"The labels are stars, compared with the task {task or 'sentiment'!r}.")
        label_task = task or "sentiment"
        training = _parse_rows(*train, label_task) if train else None
        lacks_training = not train and any(needs_training(s, time_training) for s in subjects)
        if texts is None:
            language = language or _find_common_language(subjects)
            generated = generate_reviews(language, reviews or _GENERATED_TEST_SIZE, seed)
            data = LabelledTexts(generated.texts, [])
            if lacks_training:
                generated = generate_reviews(language, _GENERATED_TRAIN_SIZE, seed + 1)
                training = _parse_rows(*generated, label_task)
        else:
            data = _parse_rows(texts, labels, label_task)
            if reviews and reviews < len(data.texts):
                data = data.take(random.Random(seed).sample(range(len(data.texts)), reviews))
            if lacks_training and data.labels:
                training, data = _split_in_half(data, seed)
        if training:
            training = training.take(i for i, y in enumerate(training.labels) if y is not None)
        benchmark = measure(
            [replace(c, model=s, name=c.title) for c, s in zip(contenders, subjects, strict=True)],
            Workload.from_texts(data.texts, data.labels, repeats, seed),
            task=task,
            seconds=seconds,
            train=training if training and training.labels else None,
            time_training=time_training,
            notify=notify,
        )
    benchmark.workload["source"] = f"generated ({language})" if texts is None else "given"
    benchmark.notes += notes
    return benchmark


def measure(
    models: Any,
    workload: Workload,
    *,
    task: str | None = None,
    seconds: float | None = None,
    train: LabelledTexts | None = None,
    validation: LabelledTexts | None = None,
    time_training: bool = False,
    notify: Callable[[str], None] = lambda _: None,
) -> Benchmark:
    """Measure `models` on a prepared `workload`. The other parameters are those of `run`."""
    if seconds is not None and not seconds > 0:
        raise InputError(f"seconds must be greater than 0, not {seconds!r}.")
    contenders, hardware = as_contenders(models), system_info.get_hardware()
    with ExitStack() as stack:
        temp_directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        subjects = [
            c.build_subject(temp_directory / str(i), task) for i, c in enumerate(contenders)
        ]
        builder = Builder(temp_directory, train, validation, time_training, notify)
        client_by_key: dict[str, WorkerClient] = {}
        for contender, subject in zip(contenders, subjects, strict=True):
            name, thread_count = contender.title, contender.threads or get_thread_count()
            built_subject, training_rate = builder.build_subject(name, subject, thread_count)
            notify(f"Starting {name}")
            client = stack.enter_context(WorkerClient(name, thread_count))
            client.load_subject(built_subject, workload.warm_up_texts)
            client.training_rate = training_rate
            # Keyed by effective settings: one that does not apply would duplicate a row.
            options = replace(subject, device="cpu", precision=None, batch_size=None)
            if client_by_key.setdefault(repr((name, options, client.settings)), client) is client:
                client.warm_up(workload.warm_up_texts)
            else:
                client.close()
        clients = list(client_by_key.values())
        _run_rounds(clients, workload, seconds, notify)
        texts = workload.timed_texts
        description = {
            "timed_reviews": len(texts),
            "characters_per_review": sum(map(len, texts)) / len(texts),
            "rounds": len(workload.rounds),
        }
        benchmark = Benchmark([], hardware, system_info.get_versions(), description)
        for client in clients:
            result = client.collect_result(workload, seconds)
            if workload.labelled and client.label_by_text:
                try:
                    result.macro_f1 = _compute_macro_f1(client, workload, task or "sentiment")
                except InputError as error:
                    benchmark.notes.append(f"{client.name} has no macro-F1. {error}")
            result.withheld = client.count_withheld()
            if client is not clients[0]:
                result.agreement = _compute_agreement(client, clients[0])
            benchmark.results.append(result)
    return benchmark


def _run_rounds(
    clients: list[WorkerClient],
    workload: Workload,
    time_limit: float | None,
    notify: Callable[[str], None],
) -> None:
    for index, texts in enumerate(workload.rounds):
        notify(f"Round {index + 1} of {len(workload.rounds)}")
        # The order rotates, so that no contender always runs first.
        offset = index % len(clients)
        for client in clients[offset:] + clients[:offset]:
            time.sleep(_IDLE_SECONDS)
            client.run_round(texts, time_limit)
    for client in clients:
        if (count := client.count_withheld()) > len(client.label_by_text) / 2:
            raise InputError(
                f"{client.name} withheld its label from {count:,} of "
                f"{len(client.label_by_text):,} reviews, which would inflate its throughput. "
                "Measure it on reviews in its language."
            )


def _compute_macro_f1(client: WorkerClient, workload: Workload, task: str) -> float:
    """Return macro-F1 over every labelled row. A withheld label counts as an error."""
    assert workload.labelled
    if len(client.timed_texts) < len(workload.timed_texts):
        raise InputError("It ran on a subsample of the reviews, because of the time limit.")
    texts, labels = workload.labelled
    if classes := client.call(Worker.get_classes):
        labels = map_labels_to_classes(classes, labels, task)
    texts, y_true = LabelledTexts(texts, labels).take(
        index for index, label in enumerate(labels) if label is not None
    )
    if unscored := [text for text in dict.fromkeys(texts) if text not in client.label_by_text]:
        client.run_batch(unscored)
    return metrics.macro_f1(y_true, [client.label_by_text[text] for text in texts])


def _compute_agreement(first: WorkerClient, second: WorkerClient) -> float | None:
    """Return the fraction of equal labels on common texts, or `None` if the classes differ."""
    texts = first.label_by_text.keys() & second.label_by_text.keys()
    classes = [set(client.call(Worker.get_classes) or ()) for client in (first, second)]
    if not texts or classes[0] != classes[1]:
        return None
    return sum(first.label_by_text[t] == second.label_by_text[t] for t in texts) / len(texts)


def _parse_rows(texts: Any, labels: Any, task: str) -> LabelledTexts:
    texts = [] if texts is None else as_texts(texts)
    if labels is None:
        return LabelledTexts(texts, [])
    return LabelledTexts(texts, parse_labels({task: labels}, len(texts))[task])


def _split_in_half(data: LabelledTexts, seed: int) -> tuple[LabelledTexts, LabelledTexts]:
    """Split `data` by class, keeping duplicate texts together."""
    parts = split_stratified_groups(
        factorize(data.labels), group_duplicates(data.texts), (0.5, 0.5), seed
    )
    return data.take((parts == 0).nonzero()[0]), data.take((parts == 1).nonzero()[0])


def _find_common_language(subjects: list[Subject]) -> str:
    languages = sorted(filter(None, set(map(find_language, subjects))))
    if len(languages) > 1:
        raise InputError(
            f"These models are for different languages ({', '.join(languages)}). "
            "Measure each language in a separate run."
        )
    return languages[0] if languages else "zh"
