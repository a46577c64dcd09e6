"""Each command and public method, by model, language, review length and review count."""

import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

import tourism_nlp
from timing.context import DATASETS, Context, Measure, Section
from tourism_nlp import Pipeline, TourismNLPError
from tourism_nlp.routing import Router

_REVIEW_LENGTHS = {"zh": (20, 400), "es": (120, 1500), "en": (120, 1500)}
"""Of short and long reviews, in characters."""

_PLACE_COUNT = 20
_MIN_TRAINING_SIZE = 500
_QUICK_MAX_SECONDS = 3

_METHODS: dict[str, Callable[[Pipeline, Router, pl.DataFrame], Any]] = {
    "predict": lambda model, _, rows: model.predict(rows["text"]),
    "predict_proba": lambda model, _, rows: model.predict_proba(rows["text"]),
    "analyze": lambda model, _, rows: model.analyze(rows["text"]),
    "aspects": lambda model, _, rows: model.aspects(rows["text"]),
    "explain": lambda model, _, rows: [model.explain(text) for text in rows["text"]],
    "Router.analyze": lambda _, router, rows: router.analyze(rows["text"]),
    "evaluate": lambda model, _, rows: tourism_nlp.evaluate(model, rows["text"], rows["rating"]),
    "build_report": lambda model, _, rows: tourism_nlp.build_report(rows, model=model),
}
_MODEL_COMMANDS = {
    "predict": "predict in.csv -m {language}={model} -o out.csv",
    "predict --aspects": "predict in.csv -m {language}={model} --aspects -o out.csv",
    "report": "report in.csv -m {language}={model} -o out.html",
    "evaluate": "evaluate in.csv -m {language}={model}",
    "train -m": "train in.csv -m {model} --label-column rating -o out",
}
_TRAINING_COMMANDS = {
    "train": "train in.csv --classifier mi --label-column rating -o out",
    "compare": "compare in.csv -c mi,svm --label-column rating --figures none",
    "ablate": "ablate in.csv -c mi -p plain --label-column rating --figures none",
    "bench": "bench in.csv -m {model} --repeats 1",
    "features": "features in.csv -o out.csv",
}
"""These need more than one review, and run with the `mi` models only."""


@dataclass(frozen=True)
class Operation:
    """A method or command. `run` takes the reviews and returns wall and CPU seconds."""

    name: str
    run: Callable[[pl.DataFrame], tuple[float, float]]
    min_size: int = 1
    is_command: bool = False


def prepare_operations(context: Context) -> Measure:
    """Every operation that matches `--match`, at each of `--sizes`."""
    max_seconds = context.max_seconds or (_QUICK_MAX_SECONDS if context.quick else math.inf)
    sizes = [1, 20] if context.tiny else sorted(context.sizes)

    def measure() -> Section:
        rows, failures, warmed_up = [], [], set()
        for language, kind in product(DATASETS, ("electra", "mi")):
            model_name = f"{kind}-{language}"
            for label, length in zip(("short", "long"), _REVIEW_LENGTHS[language], strict=True):
                operations = [
                    operation
                    for operation in _list_operations(model_name, label, context.quick)
                    if re.search(context.match, f"{model_name} {label} {operation.name}")
                ]
                if not operations:
                    continue
                reviews = _build_reviews(context, language, length, sizes[-1] + _MIN_TRAINING_SIZE)
                for operation in operations:
                    key = {"model": model_name, "characters": length, "operation": operation.name}
                    try:
                        # Once per command is enough to fill the bytecode and page caches.
                        if not operation.is_command or operation.name not in warmed_up:
                            operation.run(reviews.tail(operation.min_size))
                            warmed_up.add(operation.name)
                        for result in _time_sizes(operation, reviews, sizes, max_seconds):
                            rows.append(key | result)
                            print(*rows[-1].values(), file=sys.stderr, flush=True)
                    except TourismNLPError as error:
                        failures.append(f" {model_name} {label} {operation.name} failed: {error}")
        method = (
            "One run each, on distinct excerpts of real reviews with stars, dates and "
            f"{_PLACE_COUNT} places. Methods have the model loaded and warmed up. Commands include "
            "process start, routing by language, and reading and writing CSV."
        )
        if max_seconds < math.inf:
            method += f" A job projected to take over {max_seconds:g} s is skipped."
        return Section(method + "".join(failures), rows)

    return measure


def _list_operations(model_name: str, length_label: str, quick: bool) -> Iterator[Operation]:
    kind, language = model_name.split("-")
    models: list[Any] = []

    def time_method(method: Callable[..., Any], reviews: pl.DataFrame) -> tuple[float, float]:
        if not models:
            model = tourism_nlp.load(model_name, "cpu")
            models.extend([model, Router({language: model}, "cpu")])
        cpu_start, start = time.process_time(), time.perf_counter()
        method(*models, reviews)
        return time.perf_counter() - start, time.process_time() - cpu_start

    for name, method in _METHODS.items():
        yield Operation(name, partial(time_method, method))
    commands = _MODEL_COMMANDS | (_TRAINING_COMMANDS if kind == "mi" else {})
    for name, template in commands.items():
        trains = name in _TRAINING_COMMANDS or name == "train -m"
        is_slow = trains and (length_label == "long" or kind == "electra")
        if (name == "features" and language != "zh") or (quick and is_slow):
            continue
        arguments = template.format(model=model_name, language=language).split()
        min_size = _MIN_TRAINING_SIZE if trains else 2 if quick and length_label == "long" else 1
        yield Operation(f"tourism-nlp {name}", partial(_time_command, arguments), min_size, True)


def _time_sizes(
    operation: Operation, reviews: pl.DataFrame, sizes: list[int], max_seconds: float
) -> Iterator[dict[str, Any]]:
    """Yield a result per size. The previous sizes project the duration of the next."""
    startup_seconds, seconds_per_review = 0.0, 0.0
    for size in (size for size in sizes if size >= operation.min_size):
        seconds = cpu_seconds = None
        if startup_seconds + size * seconds_per_review <= max_seconds:
            seconds, cpu_seconds = operation.run(reviews.head(size))
            if size == 1 and operation.name != "explain":  # `explain` takes one text per call.
                startup_seconds = seconds
            else:
                # The floor keeps noise in the startup time from hiding the cost per review.
                seconds_per_review = max(seconds - startup_seconds, seconds / 50) / size
        yield {
            "reviews": size,
            "seconds": seconds and round(seconds, 4),
            "cpu_seconds": cpu_seconds and round(cpu_seconds, 4),
            "reviews_per_second": seconds and round(size / seconds, 1),
        }


def _time_command(arguments: list[str], reviews: pl.DataFrame) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as directory:
        reviews.write_csv(Path(directory, "in.csv"))
        command = [sys.executable, "-m", "tourism_nlp", *arguments]
        cpu_start, start = sum(os.times()[2:4]), time.perf_counter()
        process = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")
        seconds, cpu_seconds = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_start
    if process.returncode:
        raise TourismNLPError(f"{' '.join(arguments)}: {process.stderr.strip()}")
    return seconds, cpu_seconds


def _build_reviews(context: Context, language: str, length: int, count: int) -> pl.DataFrame:
    """Return `count` excerpts of `length` characters, since no data set has 100,000 reviews."""
    rng = random.Random(0)
    data = pl.DataFrame(context.read_stars(language, "train")._asdict())
    # Joining the reviews of each rating keeps an excerpt's stars learnable.
    joined = data.group_by("labels").agg(pl.col("texts").str.join(" "), pl.len()).sort("labels")
    rows = []
    for stars, text, _ in rng.choices(joined.rows(), joined["len"].to_list(), k=count):
        start = rng.randrange(max(1, len(text) - length))
        day = date(2023, 1, 1) + timedelta(rng.randrange(730))
        rows.append((text[start : start + length], stars, f"P{rng.randrange(_PLACE_COUNT)}", day))
    return pl.DataFrame(rows, ["text", "rating", "place", "date"], orient="row")
