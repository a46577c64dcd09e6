"""Peers on the test splits: linear models trained on the same labels, and a general English model.

python benchmarks/accuracy/peers.py --data DATA
"""

import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

import polars as pl
import typer
from ready_models import BENCHMARKS, REVIEW_SETS, read_jsonl, score_sentiment, write_results

sys.path += [str(BENCHMARKS / "recipes"), str(BENCHMARKS / "peers")]

from corpora import SENTIMENT_TARGETS, Corpus
from tourism_nlp_peers.linear import FastText, TfIdf

from tourism_nlp import metrics
from tourism_nlp.bench import LabelledTexts
from tourism_nlp.labels import SENTIMENTS

ENGLISH_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def train_and_predict(peer: Any, splits: list[pl.DataFrame], task: str) -> list:
    """Train `peer` on the first of `splits`, tune it on the second, and predict the third."""
    train, validation = (
        LabelledTexts(rows["text"].to_list(), rows[task].to_list()) for rows in splits[:2]
    )
    with tempfile.TemporaryDirectory() as directory:
        peer.build_directory = Path(directory)
        peer.build(peer.build_directory, train, validation)
        peer.load()
        return peer.run(splits[2]["text"].to_list())


def score_language(data_directory: Path, language: str) -> dict[str, Any]:
    """Score each peer's sentiment against the opinion labels, and its rating against stars."""
    corpus = Corpus(data_directory, language)
    sentiments = {sign: SENTIMENTS[target.index(1)] for sign, target in SENTIMENT_TARGETS.items()}
    train = corpus.reviews.drop_nulls("label")
    train = train.with_columns(sentiment=pl.col("label").str.head(1).replace_strict(sentiments))
    opinions = [train, corpus.read_opinions("validation"), corpus.read_opinions("test")]
    stars = [
        corpus.read_source(f"{REVIEW_SETS[language]}/{split}").drop_nulls("rating")
        for split in ("train", "validation", "test")
    ]
    rows = read_jsonl(data_directory / "opinions" / f"{language}-test.jsonl")
    return {
        f"{name}-{language}": {
            "sentiment": score_sentiment(rows, train_and_predict(peer(), opinions, "sentiment")),
            "rating_macro_f1": metrics.macro_f1(
                stars[2]["rating"], train_and_predict(peer(), stars, "rating")
            ),
        }
        for name, peer in {"tfidf": TfIdf, "fasttext": FastText}.items()
    }


def score_english_model(data_directory: Path) -> dict[str, float]:
    """Score `ENGLISH_MODEL`, which has no `neutral`, on the negative and positive rows."""
    import transformers

    rows = read_jsonl(data_directory / "opinions" / "en-test.jsonl")
    rows = [row for row in rows if row["sentiment"] != "neutral"]
    classifier = transformers.pipeline("text-classification", ENGLISH_MODEL, truncation=True)
    predicted = [output["label"].lower() for output in classifier([row["text"] for row in rows])]
    return {
        "accuracy_on_polar_rows": metrics.accuracy([row["sentiment"] for row in rows], predicted)
    }


def main(
    data: Annotated[Path, typer.Option(help="The directory that docs/results/data.md describes.")],
) -> None:
    """Write benchmarks/results/accuracy-peers.json."""
    results = {ENGLISH_MODEL: score_english_model(data)}
    for language in REVIEW_SETS:
        results |= score_language(data, language)
    write_results(results, BENCHMARKS / "results" / "accuracy-peers.json")


if __name__ == "__main__":
    typer.run(main)
