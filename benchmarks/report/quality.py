"""Measure whether the report finds simulated trends and planted problems in real reviews.

python benchmarks/report/quality.py --data DIR [--language zh] [--model NAME]
"""

import argparse
import datetime
import json
import random
import tomllib
from pathlib import Path

import numpy as np
import polars as pl

import tourism_nlp
from tourism_nlp.report.periods import DateRange
from tourism_nlp.report.trends import Timeline

DIRECTORY = Path(__file__).parent
SOURCES = {"zh": "zh-attractions/train", "es": "es-reviews/extra", "en": "en-reviews/train"}

REVIEWS_PER_YEAR = 120
HISTORY_COUNT = 1000
POOL_SIZE = 500
# Each year's share of reviews whose text is labelled negative, and the expected trend.
HISTORIES = {
    "rise": ([0.05] * 4 + [0.2], "worse"),
    "rise_after_one_year": ([0.05, 0.2], "worse"),
    "recovery": ([0.05, 0.05, 0.2, 0.2, 0.05], "better"),
    "recovery_from_one_year": ([0.05] * 3 + [0.2, 0.05], "better"),
    "steady_5": ([0.05] * 5, "steady"),
    "steady_20": ([0.2] * 5, "steady"),
}

PLACE_COUNT = 5
REVIEWS_PER_PLACE = 500
PLANTED_FRACTION = 0.02
TOP_TOPIC_COUNT = 5
MIN_PLANTED_REVIEWS = 3
# The constants of topic discovery were tuned on the first file only.
PROBLEM_FILES = {"topics": "planted_problems.toml", "held_out_topics": "held_out_problems.toml"}


def measure_trends(reviews: pl.DataFrame, model: str | None) -> dict[str, float]:
    """Return the fraction of each kind of simulated history that gets its expected trend."""
    rng = np.random.default_rng(0)
    pools = []
    for condition in (pl.col("sentiment") != "negative", pl.col("sentiment") == "negative"):
        texts = reviews.filter(condition)["text"].shuffle(0).head(POOL_SIZE).to_list()
        report = tourism_nlp.build_report(pl.DataFrame({"text": texts}), model)
        pools.append(report.evidence.reviews.select("label", "negative_probability"))
    results = {}
    for name, (shares, expected) in HISTORIES.items():
        years = np.tile(np.repeat(np.arange(len(shares)), REVIEWS_PER_YEAR), HISTORY_COUNT)
        days = years * 365 + rng.integers(0, 365, len(years))
        other, negative = (rng.integers(0, len(pool), len(years)) for pool in pools)
        is_negative = rng.random(len(years)) < np.array(shares)[years]
        predictions = pl.concat(pools)[np.where(is_negative, len(pools[0]) + negative, other)]
        histories = pl.DataFrame(
            {
                "place": np.repeat(np.arange(HISTORY_COUNT), len(years) // HISTORY_COUNT).astype(
                    str
                ),
                "date": np.datetime64("2021-01-01") + days.astype("timedelta64[D]"),
            }
        ).hstack(predictions)
        trends = Timeline(histories, DateRange(), by_place=True).periods["trend"]
        results[name] = float((trends == expected).mean())
    return results


def measure_topics(
    reviews: pl.DataFrame, language: str, model: str | None, problems_path: Path
) -> dict[str, float]:
    """Return the fraction of places at which each planted problem is among the first topics.

    The topic's name must contain a keyword, and its reviews must include planted ones.
    """
    problems = tomllib.loads(problems_path.read_text("utf-8"))[language]
    rng, separator = random.Random(0), "。" if language == "zh" else ". "
    places = reviews["place"].value_counts().sort("count", "place", descending=True)["place"]
    rows, planted_rows = [], []
    for place in places.head(PLACE_COUNT):
        texts = reviews.filter(place=place)["text"].shuffle(0).head(REVIEWS_PER_PLACE).to_list()
        for index, problem in enumerate(problems):
            planted = list(texts)
            for count, row in enumerate(
                rng.sample(range(len(texts)), round(PLANTED_FRACTION * len(texts)))
            ):
                wording = problem["wordings"][count % len(problem["wordings"])]
                planted[row] = separator.join(rng.sample([texts[row], wording], 2))
                planted_rows.append(len(rows) + row + 1)
            rows += [(f"{index} {place}", text) for text in planted]
    frame = pl.DataFrame(rows, ["place", "text"], orient="row")
    report = tourism_nlp.build_report(frame, model, group_column="place")
    keys = ["place", "topic"]
    planted_topics = report.evidence.topic_clauses.filter(pl.col("row").is_in(planted_rows)).filter(
        pl.col("row").n_unique().over(keys) >= MIN_PLANTED_REVIEWS
    )
    first_topics = report.tables["topics"].group_by("place").head(TOP_TOPIC_COUNT)
    first_topics = first_topics.join(planted_topics, on=keys, how="semi")
    results = {
        problem["keywords"][0]: first_topics.filter(
            pl.col("place").str.starts_with(f"{index} "),
            pl.col("topic").str.contains(
                ("" if language == "zh" else r"\b") + f"(?:{'|'.join(problem['keywords'])})"
            ),
        )["place"].n_unique()
        / PLACE_COUNT
        for index, problem in enumerate(problems)
    }
    return {"mean": sum(results.values()) / len(results), **results}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the data directory")
    parser.add_argument(
        "--language", choices=list(SOURCES), action="append", help="by default, all"
    )
    parser.add_argument("--model", help="a ready model or a directory; by default, the language's")
    parser.add_argument(
        "--output", type=Path, default=DIRECTORY.parent / "results/report-quality.json"
    )
    options = parser.parse_args()
    results = {"date": str(datetime.date.today()), "model": options.model or "ready"}
    for language in options.language or SOURCES:
        validation = pl.read_ndjson(options.data / f"opinions/{language}-validation.jsonl")
        places = pl.read_parquet(options.data / f"{SOURCES[language]}.parquet")
        results[language] = {
            "trends": measure_trends(validation, options.model),
            **{
                name: measure_topics(places, language, options.model, DIRECTORY / file_name)
                for name, file_name in PROBLEM_FILES.items()
            },
        }
        print(language, results[language], flush=True)
    options.output.write_text(json.dumps(results, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
