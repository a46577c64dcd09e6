"""The ready models' accuracy: opinion labels, stars, the behaviour suite and aspects.

python benchmarks/accuracy/ready_models.py --data DATA [--split validation] [MODEL ...]
"""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
import typer

import tourism_nlp
from tourism_nlp import Pipeline, metrics
from tourism_nlp.labels import SENTIMENTS

BENCHMARKS = Path(__file__).parent.parent
REVIEW_SETS = {"zh": "zh-attractions", "es": "es-reviews", "en": "en-reviews"}
READY_MODELS = [f"{kind}-{language}" for kind in ("electra", "mi") for language in REVIEW_SETS]
SEMEVAL_ASPECTS = {
    "food quality": "food",
    "food style_options": "food",
    "drinks quality": "food",
    "drinks style_options": "food",
    "food prices": "price",
    "drinks prices": "price",
    "restaurant prices": "price",
    "service general": "service",
    "ambience general": "scenery",
    "location general": "transport",
}
_RESAMPLE_COUNT = 1000

Row = dict[str, Any]


def read_jsonl(path: Path) -> list[Row]:
    """Read a JSON Lines file."""
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def bootstrap_interval(statistic: Callable[[np.ndarray], float], row_count: int) -> list[float]:
    """Return `statistic` of all rows, then its 95% percentile interval over resampled rows."""
    resamples = np.random.default_rng(0).integers(row_count, size=(_RESAMPLE_COUNT, row_count))
    bounds = np.percentile([statistic(indices) for indices in resamples], [2.5, 97.5])
    return [float(statistic(np.arange(row_count))), *bounds.tolist()]


def score_sentiment(rows: list[Row], predicted: list[str | None]) -> dict[str, Any]:
    """Score `predicted` against the opinion labels. A withheld label is an error."""
    y_true, y_pred = (
        np.array([[label == name for name in SENTIMENTS] for label in labels])
        for labels in ([row["sentiment"] for row in rows], predicted)
    )
    hits, totals = y_true & y_pred, y_true.astype(int) + y_pred
    is_polar = ~y_true[:, 1]
    return {
        "macro_f1": bootstrap_interval(
            lambda i: np.mean(2 * hits[i].sum(0) / totals[i].sum(0)), len(rows)
        ),
        "negative_recall": bootstrap_interval(
            lambda i: hits[i, 0].sum() / y_true[i, 0].sum(), len(rows)
        ),
        "accuracy_on_polar_rows": float(hits[is_polar].any(1).mean()),
    }


def score_task(model: Pipeline, texts: pl.Series, y_true: pl.Series) -> dict[str, Any]:
    """Score the task that `y_true` is named after, on the rows that have a label."""
    scored = model.score(texts.filter(y_true.is_not_null()), [y_true.name]).to_frame()
    y_true, y_pred = y_true.drop_nulls(), scored[f"predicted_{y_true.name}"]
    is_correct = (y_true == y_pred).fill_null(False).to_numpy()
    confidence = scored[f"confidence_{y_true.name}"].fill_null(0).to_numpy()
    return {
        "row_count": len(y_true),
        "macro_f1": metrics.macro_f1(y_true, y_pred),
        "calibration_error": metrics.calibration_error(is_correct, confidence),
    }


def predict_aspects(model: Pipeline, rows: list[Row]) -> list[set[tuple[str, str]]]:
    """Return the predicted pairs of aspect and sentiment of each row."""
    pairs = [set() for _ in rows]
    opinions = model.aspects([row["text"] for row in rows])
    for index, aspect, sentiment in opinions.select("row", "aspect", "sentiment").rows():
        pairs[index].add((aspect, sentiment))
    return pairs


def score_pairs(expected: list[set], predicted: list[set]) -> list[float]:
    """Return the micro-F1 of pairs of aspect and sentiment, with its interval."""
    pairs = list(zip(expected, predicted, strict=True))
    hits = np.array([len(a & b) for a, b in pairs])
    totals = np.array([len(a) + len(b) for a, b in pairs])
    return bootstrap_interval(lambda i: 2 * hits[i].sum() / totals[i].sum(), len(pairs))


def score_behaviour(model: Pipeline, language: str) -> dict[str, float]:
    """Return the fraction of cases that pass, overall and by kind."""
    cases = read_jsonl(BENCHMARKS / "behaviour" / f"{language}.jsonl")
    scored = model.analyze([case["text"] for case in cases])
    outputs = scored.select("predicted_sentiment", "review_status").rows()
    passed = [
        (case.get("sentiment", sentiment), case["status"]) == (sentiment, status)
        and set(case.get("aspects", {}).items()) <= pairs
        for case, (sentiment, status), pairs in zip(
            cases, outputs, predict_aspects(model, cases), strict=True
        )
    ]
    results = pl.DataFrame({"kind": [case["kind"] for case in cases], "passed": passed})
    return {
        "all": np.mean(passed),
        **dict(results.group_by("kind", maintain_order=True).mean().rows()),
    }


def score_semeval(model: Pipeline, rows: list[Row]) -> list[float]:
    """Score the five aspects that both schemes have. Opinions that differ make one neutral."""
    expected = []
    for row in rows:
        opinions = [o for o in row["opinions"] if o["category"] in SEMEVAL_ASPECTS]
        pairs = {(SEMEVAL_ASPECTS[o["category"]], o["polarity"]) for o in opinions}
        counts = Counter(aspect for aspect, _ in pairs)
        expected.append(
            {(a, "neutral" if counts[a] > 1 or p == "conflict" else p) for a, p in pairs}
        )
    predicted = [
        {pair for pair in pairs if pair[0] in SEMEVAL_ASPECTS.values()}
        for pairs in predict_aspects(model, rows)
    ]
    return score_pairs(expected, predicted)


def score_model(model: Pipeline, data_directory: Path, split: str) -> dict[str, Any]:
    """Return every figure of one model. The behaviour suite counts as part of `test`."""
    language = model.screen_language.name
    rows = read_jsonl(data_directory / "opinions" / f"{language}-{split}.jsonl")
    texts = pl.Series([row["text"] for row in rows])
    y_true = pl.Series("sentiment", [row["sentiment"] for row in rows])
    reviews = pl.read_parquet(data_directory / REVIEW_SETS[language] / f"{split}.parquet")
    expected_aspects = [set(row["aspects"].items()) for row in rows]
    results = {
        "sentiment": score_task(model, texts, y_true) | score_sentiment(rows, model.predict(texts)),
        "aspect_f1": score_pairs(expected_aspects, predict_aspects(model, rows)),
        **{task: score_task(model, reviews["text"], reviews[task]) for task in model.tasks[1:]},
    }
    is_polar = (y_true != "neutral").to_numpy()
    negative, _, positive = model.predict_proba(texts)[is_polar].T
    is_positive = (y_true == "positive").to_numpy()[is_polar]
    is_correct = np.where(is_positive, positive > negative, negative > positive)
    results["sentiment"]["two_class_accuracy"] = is_correct.mean()
    if split == "test":
        results["behaviour"] = score_behaviour(model, language)
        if language == "es":
            sentences = read_jsonl(data_directory / "aspects" / "es-semeval2016-test.jsonl")
            results["semeval_f1"] = score_semeval(model, sentences)
    return results


def write_results(results: dict[str, Any], path: Path | None) -> None:
    """Print `results` to four decimals, and write them to `path` if there is one."""
    rounded = json.loads(json.dumps(results), parse_float=lambda digits: round(float(digits), 4))
    for name, figures in rounded.items():
        print(name, json.dumps(figures))
    if path:
        path.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


def main(
    data: Annotated[Path, typer.Option(help="The directory that docs/results/data.md describes.")],
    models: Annotated[list[str] | None, typer.Argument(help="By default, the ready ones.")] = None,
    split: str = "test",
) -> None:
    """Measure models. The default run writes benchmarks/results/accuracy.json."""
    results = {
        name: score_model(tourism_nlp.load(name, device="cpu"), data, split)
        for name in models or READY_MODELS
    }
    is_default = not models and split == "test"
    write_results(results, BENCHMARKS / "results" / "accuracy.json" if is_default else None)


if __name__ == "__main__":
    typer.run(main)
