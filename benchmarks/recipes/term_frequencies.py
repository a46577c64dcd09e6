"""Count the terms of low-rated reviews, by which the report ranks specific topics first.

    python benchmarks/recipes/term_frequencies.py --data DIR

Writes `term_frequencies.tsv` beside each language's topic lexicon. Run it after editing a lexicon.
"""

import argparse
from pathlib import Path

import polars as pl

from tourism_nlp import registry
from tourism_nlp.report.topics.lexicon import FREQUENCY_FILE, TopicLexicon

TRAINING_FILES = {
    "zh": ["zh-attractions/train", "zh-hotels/train", "zh-taipei/train"],
    "es": ["es-reviews/train", "es-reviews/extra"],
    "en": ["en-reviews/train"],
}
MAX_REVIEWS_PER_FILE = 6000
MIN_FREQUENCY = 0.0007


def count_terms(lexicon: TopicLexicon, path: Path) -> pl.DataFrame:
    """Return the fraction of the low-rated reviews in `path` that contain each term."""
    texts = pl.read_parquet(path).filter(pl.col("sentiment") != "positive")["text"]
    texts = texts.sample(min(len(texts), MAX_REVIEWS_PER_FILE), seed=0)
    terms = lexicon.extract_terms(lexicon.split_words(lexicon.normalize(texts.to_list())))
    return (
        terms.filter(pl.col("kind").is_in(["content", "problem"]))
        .group_by("term")
        .agg(frequency=pl.col("clause").n_unique() / len(texts))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the data directory")
    data_directory = parser.parse_args().data
    for name, files in TRAINING_FILES.items():
        language = registry.get_language(name)
        lexicon = TopicLexicon(language)
        counts = [count_terms(lexicon, data_directory / f"{file}.parquet") for file in files]
        table = (
            pl.concat(counts)
            .group_by("term")
            .agg(pl.sum("frequency") / len(files))
            .filter(pl.col("frequency") >= MIN_FREQUENCY)
            .with_columns((pl.col("frequency") * 100_000).round().cast(pl.Int64))
            .sort("frequency", "term", descending=[True, False])
        )
        path = language.topic_lexicon.with_name(FREQUENCY_FILE)
        table.write_csv(path, separator="\t", include_header=False)
        print(f"Wrote {table.height:,} terms to {path}.")


if __name__ == "__main__":
    main()
