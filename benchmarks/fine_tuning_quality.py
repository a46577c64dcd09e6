"""Measure what fine-tuning a ready model learns, and what it keeps.

python benchmarks/fine_tuning_quality.py --data DIR [--quick] [MODEL ...]
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import tourism_nlp
from tourism_nlp import Pipeline
from tourism_nlp.calibration import compute_macro_f1
from tourism_nlp.labels import SENTIMENTS, encode_labels
from tourism_nlp.utils.atomic import atomic_write_text

RESULTS = Path(__file__).parent / "results"
CORRECTION_COUNT, DOMAIN_LABEL_COUNT = 50, 300
CASES = ["corrections", "50", "300", "3000", "domain"]
_DOMAIN_WORDS = "书|作者|电脑|笔记本|本本|键盘|屏幕|内存|散热|硬盘|电池|系统|驱动"
_HOTEL_WORDS = "酒店|宾馆|房间|入住|早餐|前台"


def read_opinions(data: Path, language: str, split: str) -> pl.DataFrame:
    """Return the texts and sentiments of one split of the opinion labels."""
    path = data / "opinions" / f"{language}-{split}.jsonl"
    return pl.read_ndjson(path, schema={"text": pl.String, "sentiment": pl.String})


def read_domain(data: Path, split: str) -> pl.DataFrame:
    """Return the distinct laptop and book reviews of a ChnSentiCorp split, found by keywords."""
    rows = pl.read_parquet(data / "chnsenticorp" / f"{split}.parquet")
    text = pl.col("text").str
    rows = rows.filter(text.contains(_DOMAIN_WORDS), ~text.contains(_HOTEL_WORDS))
    return rows.unique("text", maintain_order=True)


def score_sentiment(model: Pipeline, rows: pl.DataFrame) -> float:
    """Return the macro-F1 of `sentiment` on `rows`, with no text withheld."""
    predicted = model.score(rows["text"], ["sentiment"], screen=False).labels("sentiment")
    y_true, y_pred = (encode_labels(each, SENTIMENTS) for each in (rows["sentiment"], predicted))
    return compute_macro_f1(y_true, y_pred, len(SENTIMENTS))


def list_outputs(model: Pipeline, texts: pl.Series) -> dict[str, set[tuple[Any, ...]]]:
    """Return each task's `(row, label)` pairs and the `(row, aspect, sentiment)` triples."""
    result = model.score_opinions(texts, screen=False)
    outputs = {task: set(enumerate(result.predictions.labels(task))) for task in model.tasks}
    return outputs | {"aspects": set(result.opinions.select("row", "aspect", "sentiment").rows())}


def find_errors(model: Pipeline, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the first `CORRECTION_COUNT` of `rows` whose sentiment `model` gets wrong."""
    errors = rows.clear()
    for batch in rows.iter_slices(200):
        errors.extend(batch.filter(pl.Series(model.predict(batch["text"])) != batch["sentiment"]))
        if len(errors) >= CORRECTION_COUNT:
            break
    return errors.head(CORRECTION_COUNT)


def fine_tune(name: str, rows: pl.DataFrame, seed: int) -> tuple[Pipeline, dict[str, float]]:
    """Return the model `name` after `fit` on `rows`, and the time that took."""
    model = tourism_nlp.load(name, seed=seed)
    started, cpu_started = time.perf_counter(), time.process_time()
    model.fit(rows["text"], rows["sentiment"])
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    return model, {"seconds": seconds, "cpu_seconds": cpu_seconds}


def measure_retention(
    name: str, data: Path, split: str, cases: list[str], seed_count: int
) -> Iterator[dict[str, Any]]:
    """Fine-tune on opinion labels, and compare with the ready model on `split`."""
    ready = tourism_nlp.load(name)
    language = str(ready.preprocessor.language)
    pool, held_out = (read_opinions(data, language, part) for part in ("train", split))
    ready_f1, expected = score_sentiment(ready, held_out), list_outputs(ready, held_out["text"])
    for seed in range(seed_count):
        shuffled = pool.sample(3000, shuffle=True, seed=seed)
        for case in cases:
            if case == "corrections":
                rows = find_errors(ready, shuffled)
            else:
                rows = shuffled.head(int(case))
            was_wrong = pl.Series(ready.predict(rows["text"])) != rows["sentiment"]
            model, timing = fine_tune(name, rows, seed)
            is_correct = pl.Series(model.predict(rows["text"])) == rows["sentiment"]
            actual = list_outputs(model, held_out["text"])
            yield {
                "model": name,
                "case": case,
                "seed": seed,
                "ready_macro_f1": ready_f1,
                "macro_f1_change": score_sentiment(model, held_out) - ready_f1,
                "correction_count": int(was_wrong.sum()),
                "corrections_learned": is_correct.filter(was_wrong).mean(),
                "has_every_task": model.classifier.classes == ready.classifier.classes,
                **{
                    f"{key}_unchanged": len(rows & actual[key]) / max(len(rows), len(actual[key]))
                    for key, rows in expected.items()
                },
                **timing,
            }


def measure_domain(name: str, data: Path, split: str, seed_count: int) -> Iterator[dict[str, Any]]:
    """Compare accuracy on laptops and books with the ready model's and with TF-IDF's."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    held_out = read_domain(data, split)
    pool = read_domain(data, "train").join(held_out, on="text", how="anti", maintain_order="left")
    texts, y_true = held_out["text"].to_list(), held_out["sentiment"].to_numpy()

    def predict(model: Pipeline, key: str) -> dict[str, Any]:
        scores = model.score(texts, ["sentiment"], screen=False)
        negative, _, positive = scores.probabilities["sentiment"].T
        binary = np.where(positive > negative, "positive", "negative")
        return {key: scores.labels("sentiment"), f"{key}_without_neutral": binary}

    ready = predict(tourism_nlp.load(name), "ready")
    for seed in range(seed_count):
        rows = pool.sample(DOMAIN_LABEL_COUNT, seed=seed)
        vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True)
        tfidf = make_pipeline(vectorizer, LinearSVC()).fit(rows["text"], rows["sentiment"])
        model, timing = fine_tune(name, rows, seed)
        predictions = ready | {"tfidf": tfidf.predict(texts)} | predict(model, "fine_tuned")
        accuracies = {f"{k}_accuracy": float(np.mean(v == y_true)) for k, v in predictions.items()}
        yield {"model": name, "case": "domain", "seed": seed, **accuracies, **timing}


def main() -> None:
    """Print one line per run, and write all runs as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="default: every ready model")
    parser.add_argument("--data", type=Path, required=True, help="the directory of data sets")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--seeds", type=int, default=3, help="the number of seeds")
    parser.add_argument("--quick", action="store_true", help="one seed, and no 50 or 3,000 labels")
    parser.add_argument("--output", type=Path, default=RESULTS / "fine-tuning-quality.json")
    arguments = parser.parse_args()
    seed_count = 1 if arguments.quick else arguments.seeds
    cases = [case for case in arguments.cases if not (arguments.quick and case in ("50", "3000"))]
    runs = []
    for name in arguments.models or [record.name for record in tourism_nlp.components("model")]:
        measurements = []
        if opinion_cases := [case for case in cases if case != "domain"]:
            measurements.append(
                measure_retention(name, arguments.data, arguments.split, opinion_cases, seed_count)
            )
        if "domain" in cases and tourism_nlp.load(name).preprocessor.language == "zh":
            measurements.append(measure_domain(name, arguments.data, arguments.split, seed_count))
        for run in (run for measurement in measurements for run in measurement):
            runs.append({k: round(v, 3) if isinstance(v, float) else v for k, v in run.items()})
            print(" ".join(f"{key}={value}" for key, value in runs[-1].items()), flush=True)
    results = {"split": arguments.split, "runs": runs}
    atomic_write_text(arguments.output, json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
