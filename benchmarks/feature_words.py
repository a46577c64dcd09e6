"""Feature words against TF-IDF and TextRank, by the number of words selected from each sentence.

    python benchmarks/feature_words.py --data DATA

The data is DATA/aspects/zh-restaurant-terms.parquet, with the columns `text`, `split` and
`opinions`, a list of records whose `aspect` is a term or `NULL`. The lists are drafted from all
of the text, with no labels and no editing. A word is correct if it equals an annotated term.
"""

import argparse
import logging
from pathlib import Path

import jieba.analyse
import polars as pl

import tourism_nlp
from tourism_nlp.utils import plotting
from tourism_nlp.utils.atomic import atomic_write
from tourism_nlp_neural.features import find_feature_words

BENCHMARKS_DIRECTORY = Path(__file__).parent
COUNTS = range(1, 11)
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
NOUN_TAGS = ("n", "nr", "ns", "nt", "nz", "ng", "vn")


def compute_scores(
    extracted: list[list[str]], expected: list[set[str]], count: int
) -> dict[str, float]:
    """Return micro-averaged scores of the first `count` words of each sentence."""
    selected = [set(words[:count]) for words in extracted]
    n_correct = sum(len(words & terms) for words, terms in zip(selected, expected, strict=True))
    n_selected, n_true = sum(map(len, selected)), sum(map(len, expected))
    return {
        "precision": n_correct / max(1, n_selected),
        "recall": n_correct / n_true,
        "f1": 2 * n_correct / (n_selected + n_true),
    }


def extract_words(corpus: pl.Series, texts: list[str]) -> dict[str, list[list[str]]]:
    """Return each method's words for each of `texts`."""
    max_count, analyse = max(COUNTS), jieba.analyse
    return {
        "Feature words": find_feature_words(corpus).extract(texts),
        "TF-IDF": [analyse.extract_tags(text, max_count) for text in texts],
        "TF-IDF, nouns only": [
            analyse.extract_tags(text, max_count, allowPOS=NOUN_TAGS) for text in texts
        ],
        "TextRank": [analyse.textrank(text, max_count) for text in texts],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds aspects/")
    parser.add_argument("--split", default="test")
    parser.add_argument(
        "--table", type=Path, default=BENCHMARKS_DIRECTORY / "results" / "feature-words.csv"
    )
    parser.add_argument(
        "--figure",
        type=Path,
        default=BENCHMARKS_DIRECTORY.parent / "docs" / "images" / "feature-words.png",
    )
    arguments = parser.parse_args()

    jieba.setLogLevel(logging.WARNING)
    preprocessor = tourism_nlp.preprocessor("zh")
    data = pl.read_parquet(arguments.data / "aspects" / "zh-restaurant-terms.parquet")
    aspect = pl.element().struct["aspect"]
    terms = pl.col("opinions").list.eval(aspect.filter(aspect != "NULL"))
    rows = data.filter(pl.col("split") == arguments.split, terms.list.len() > 0).select(
        "text", terms
    )
    expected = [set(preprocessor.clean(words)) for words in rows["opinions"]]
    methods = extract_words(data["text"], preprocessor.clean(rows["text"]))
    table = pl.DataFrame(
        {"method": method, "words": count, **compute_scores(extracted, expected, count)}
        for method, extracted in methods.items()
        for count in COUNTS
    )
    with atomic_write(arguments.table) as temp_path:
        table.write_csv(temp_path, float_precision=4)
    curves = {
        title: {
            name: (list(COUNTS), table.filter(method=name)[measure].to_list()) for name in methods
        }
        for measure, title in MEASURES.items()
    }
    plotting.plot_sweep(arguments.figure, "Words per sentence, at most", curves)
    print(
        f"{len(rows):,} sentences with {sum(map(len, expected)):,} terms. Wrote {arguments.table}."
    )


if __name__ == "__main__":
    main()
