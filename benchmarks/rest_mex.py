"""The Rest-Mex task on es-reviews: one model for polarity, type and country, from title and text.

python benchmarks/rest_mex.py --data DATA [--synonyms mythes|wordnet|FILE]
"""

import argparse
from pathlib import Path

import polars as pl

import tourism_nlp
from tourism_nlp.metrics import macro_f1, rest_mex_polarity, rest_mex_score

TASKS = ("rating", "type", "country")

Split = tuple[pl.Series, dict[str, pl.Series]]


def read_split(data: Path, part: str) -> Split:
    """Return a split's texts, each joined to its title, and its labels."""
    rows = pl.read_parquet(data / "es-reviews" / f"{part}.parquet")
    texts = rows.select(pl.concat_str("title", "text", separator="\n", ignore_nulls=True))
    return texts.to_series(), {task: rows[task] for task in TASKS}


def print_row(name: str, model: tourism_nlp.Pipeline, split: Split) -> None:
    """Print one row of the Markdown table."""
    texts, y_true = split
    scores = model.score(texts)
    y_pred = {task: scores.labels(task) for task in TASKS}
    values = [
        rest_mex_polarity(y_true["rating"], y_pred["rating"]),
        *(macro_f1(y_true[task], y_pred[task]) for task in TASKS),
        rest_mex_score(y_true, y_pred),
    ]
    print(f"| {name} | " + " | ".join(f"{value:.3f}" for value in values) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the data directory")
    parser.add_argument("--synonyms", default="mythes", help="the thesaurus for mi-paper")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    arguments = parser.parse_args()
    train, validation, test = (
        read_split(arguments.data, p) for p in ("train", "validation", arguments.split)
    )
    models = {
        "`mi`": tourism_nlp.create("mi", "es"),
        "`mi`, counts alone (`passes=0`)": tourism_nlp.create("mi", "es", passes=0),
        "`mi-paper`": tourism_nlp.create("mi-paper", "es-paper"),
        "`mi-paper`, synonyms": tourism_nlp.create(
            "mi-paper", "es-paper", synonyms=arguments.synonyms
        ),
    }
    print("| Model | ResP | Rating macro-F1 | Type macro-F1 | Country macro-F1 | Rest-Mex score |")
    print("|---|---|---|---|---|---|")
    for name, model in models.items():
        print_row(name, model.fit(*train, validation), test)
        if name.startswith("`mi-paper`"):
            model.calibrate(None)
            print_row(f"{name}, no class offsets (as published)", model, test)


if __name__ == "__main__":
    main()
