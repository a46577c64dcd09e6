"""Accuracy and cost of language identification and routing, beside py3langid if it is installed.

python benchmarks/languages/identification.py --data DIR
"""

import argparse
import importlib.util
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import tourism_nlp
from tourism_nlp import registry
from tourism_nlp.routing import Router
from tourism_nlp.screening import Status, screen
from tourism_nlp.screening.language_detection import UNASSIGNED, assign_languages
from tourism_nlp.text import Ragged

DIRECTORY = Path(__file__).parent
CORPORA = {"es": "es-reviews", "en": "en-reviews", "zh": "zh-attractions"}
CODES = list(CORPORA)
PEER_CODES = [*CODES, "pt", "it", "fr", "ca", "de", "nl", "id", "tr", "ja", "ar"]
TIMED_ROWS = 1000
PEER_ROWS = 1000
REPEATS = 3


def assign_codes(texts: list[str], main_language: str) -> np.ndarray:
    languages = [registry.get_language(code) for code in CODES]
    indices = assign_languages(texts, Ragged.from_texts(texts), languages, main_language)
    return np.where(indices == UNASSIGNED, "other", np.array(CODES)[indices])


def measure_cpu_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    """Return the median CPU time of `REPEATS` calls, after one call to warm up."""
    durations = []
    for _ in range(REPEATS + 1):
        start = time.process_time()
        function(*arguments)
        durations.append(time.process_time() - start)
    return float(np.median(durations[1:]))


def measure_accuracy(texts: list[str], expected: str) -> dict[str, float]:
    """Return the fraction of `texts` assigned to `expected`, for each main language."""
    results = {"rows": len(texts)} | {
        f"correct_if_main_is_{main}": float(np.mean(assign_codes(texts, main) == expected))
        for main in CODES
    }
    if expected in CODES:
        results["withheld_by_router"] = float(np.mean(assign_codes(texts, expected) == "other"))
        statuses = screen(texts, registry.get_language(expected))
        results["withheld_by_own_model"] = float(np.mean(statuses == Status.OTHER_LANGUAGE))
    if importlib.util.find_spec("py3langid"):
        import py3langid

        py3langid.set_languages(PEER_CODES)
        codes = [py3langid.classify(text)[0] for text in texts[:: 1 + len(texts) // PEER_ROWS]]
        is_correct = [(code if code in CODES else "other") == expected for code in codes]
        results["correct_py3langid"] = float(np.mean(is_correct))
    return results


def measure_overhead(reviews: dict[str, list[str]]) -> dict[str, float]:
    """Return the time that `Router` spends outside the ELECTRA models, on a mix of `reviews`."""
    models = {code: tourism_nlp.load(f"electra-{code}", "cpu", threads=1) for code in reviews}
    mixed = [text for texts in zip(*reviews.values(), strict=True) for text in texts]
    model_seconds = sum(
        measure_cpu_seconds(lambda code: models[code].score(reviews[code], screen=False), code)
        for code in reviews
    )
    # Without tasks to score, this screens and assigns the rows but calls no model.
    routing_seconds = measure_cpu_seconds(lambda: list(Router(models)._route(mixed, [])[1]))
    return {
        "routing_microseconds_per_review": 1e6 * routing_seconds / len(mixed),
        "fraction_of_model_time": routing_seconds / model_seconds,
    }


def run_benchmark(data_directory: Path, split: str) -> dict[str, Any]:
    accuracy, reviews = {}, {}
    for code, corpus in CORPORA.items():
        frame = pl.read_parquet(data_directory / corpus / f"{split}.parquet")
        for column in {"text", "title"}.intersection(frame.columns):
            accuracy[f"{code} {column}"] = measure_accuracy(
                frame[column].drop_nulls().to_list(), code
            )
        if registry.get_language(code).default_model:
            reviews[code] = frame["text"].sample(TIMED_ROWS, seed=0).to_list()
    others = pl.read_csv(DIRECTORY / "other-languages.tsv", separator="\t").filter(split=split)
    accuracy["other languages"] = measure_accuracy(others["text"].to_list(), "other")
    mixes = [[code] for code in reviews] + [list(reviews)]
    overhead = {"+".join(mix): measure_overhead({c: reviews[c] for c in mix}) for mix in mixes}
    return {"split": split, "accuracy": dict(sorted(accuracy.items())), "overhead": overhead}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    arguments = parser.parse_args()
    output = json.dumps(run_benchmark(arguments.data, arguments.split), indent=1)
    print(output)
    path = DIRECTORY.parent / "results" / "language-identification.json"
    path.write_text(output + "\n", encoding="utf-8")
