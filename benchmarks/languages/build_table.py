"""Build the word table of language identification. Needs `pip install wordfreq`.

    python benchmarks/languages/build_table.py --data DIR

A word's probability in each language comes from wordfreq, mixed for Spanish and English with its
frequency in their training reviews.
"""

import argparse
import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import wordfreq

from tourism_nlp.folding import plain_form
from tourism_nlp.text import Ragged
from tourism_nlp.text.language_identification import (
    MAX_SUFFIX_SCORE,
    MAX_WORD_SCORE,
    TABLE_LANGUAGES,
    TABLE_PATH,
    UNITS_PER_NAT,
)
from tourism_nlp.text.word_keys import WordKeys, encode_letters

WORDFREQ_CODES = {"hr": "sh"}
VOCABULARY_SIZES = {"en": 16_000, "es": 22_000} | dict.fromkeys(
    ("pt", "fr", "it", "de", "ca", "nl", "id", "tr"), 12_000
)
DEFAULT_VOCABULARY_SIZE = 2_500
COMMON_WORD_COUNT = 20_000
MIN_PROBABILITY = 1e-8
UNACCENTED_FRACTION = 0.15
"""How often a word is typed without its accents."""
REVIEW_WEIGHT = 0.7
MAX_DOMAIN_RATIO = 30
NAME_WEIGHT = 0.25
"""Scales the margins of names: a place's name says little about a review's language."""
MIN_CHINESE_COUNT = 10
WORD = r"[a-zA-ZÀ-ÖØ-öø-ɏḀ-ỿ]+"


def read_reviews(path: Path) -> pl.Series:
    frame = pl.read_parquet(path)
    columns = [name for name in ("title", "text") if name in frame.columns]
    return frame.select(pl.concat_str(columns, separator=". ", ignore_nulls=True)).to_series()


def count_matches(texts: pl.Series, pattern: str) -> Counter[str]:
    matches = texts.str.extract_all(pattern).explode().drop_nulls()
    return Counter(dict(matches.str.extract(f"({WORD})$").str.to_lowercase().value_counts().rows()))


def get_general_frequencies(language: str) -> Counter[str]:
    frequencies: Counter[str] = Counter()
    entries = wordfreq.get_frequency_dict(WORDFREQ_CODES.get(language, language))
    for entry, frequency in entries.items():
        if frequency < 10 * MIN_PROBABILITY:
            break
        for word in re.findall(WORD, unicodedata.normalize("NFC", entry)):
            frequencies[word] += frequency
            if not word.isascii():
                unaccented = "".join(map(plain_form, word)).replace("ı", "i")
                frequencies[unaccented] += UNACCENTED_FRACTION * frequency
    return frequencies


def hash_words(words: list[str]) -> WordKeys:
    keys = WordKeys.from_letters(encode_letters(Ragged.from_texts([" ".join(words)]).values))
    assert len(keys.keys) == len(words)
    return keys


def compute_margins(probabilities: np.ndarray, max_score: float) -> np.ndarray:
    """Return each log probability minus the highest other one in its row, clipped."""
    logs = np.log(probabilities)
    second, best = np.sort(logs)[:, -2:].T[:, :, None]
    return (logs - np.where(logs == best, second, best)).clip(-max_score, max_score)


def build_table(data_directory: Path) -> dict[str, np.ndarray]:
    latin_languages = TABLE_LANGUAGES[:-1]
    general = {language: get_general_frequencies(language) for language in latin_languages}
    reviews = {
        language: read_reviews(data_directory / f"{language}-reviews/train.parquet")
        for language in ("en", "es")
    }
    counts = {language: count_matches(texts, WORD) for language, texts in reviews.items()}
    vocabulary = {
        word
        for language, frequencies in [*general.items(), *counts.items()]
        for word, _ in frequencies.most_common(
            VOCABULARY_SIZES.get(language, DEFAULT_VOCABULARY_SIZE)
        )
    }
    chinese = read_reviews(data_directory / "zh-attractions/train.parquet")
    chinese = chinese.append(read_reviews(data_directory / "zh-taipei/train.parquet"))
    chinese = chinese.filter(chinese.str.count_matches(r"\p{Han}") * 2 > chinese.str.len_chars())
    chinese_words = {w for w, n in count_matches(chinese, WORD).items() if n >= MIN_CHINESE_COUNT}
    words = sorted(word for word in vocabulary | chinese_words if re.fullmatch(WORD, word))

    def look_up(frequencies: Counter[str]) -> np.ndarray:
        return np.array([frequencies[word] for word in words], float)

    probabilities = np.stack([look_up(general[code]) for code in latin_languages], 1)
    probabilities += MIN_PROBABILITY
    in_reviews = np.stack([look_up(count) / count.total() for count in counts.values()], 1)
    mixed = REVIEW_WEIGHT * in_reviews + (1 - REVIEW_WEIGHT) * probabilities[:, :2]
    # Reviews in other languages use a shared word, such as "comida", more than general text too.
    source = np.arange(len(words)), mixed.argmax(1)
    domain_ratios = (mixed[source] / probabilities[source]).clip(1, MAX_DOMAIN_RATIO)
    is_shared = probabilities[source][:, None] > 0.01 * probabilities
    probabilities *= np.where(is_shared, domain_ratios[:, None], 1)
    probabilities[:, :2] = mixed

    margins = compute_margins(probabilities, MAX_WORD_SCORE)
    capitalized, lower_case = (
        sum(look_up(count_matches(texts, rf"\p{{Ll}} {first}{WORD}")) for texts in reviews.values())
        for first in (r"[A-ZÁÉÍÓÚ]", r"[a-záéíóú]")
    )
    margins[(capitalized > 2 * lower_case) & (capitalized >= 3)] *= NAME_WEIGHT
    chinese_margins = np.where([word in chinese_words for word in words], -1, -MAX_WORD_SCORE)
    margins = np.column_stack([margins, chinese_margins])

    # Of words with the same key, the most frequent is kept.
    order = np.argsort(-probabilities.max(1), kind="stable")
    word_keys, first = np.unique(hash_words(words).keys[order], return_index=True)
    common_rows = np.argsort(first)[:COMMON_WORD_COUNT][::-1]

    # An unknown word is rare, so each word of a language counts once towards its suffix.
    suffix_lists = [
        hash_words([w for w, _ in general[code].most_common(30_000) if re.fullmatch(WORD, w)])
        for code in latin_languages
    ]
    suffixes, totals = np.unique(
        np.concatenate([keys.suffixes for keys in suffix_lists]), return_counts=True
    )
    suffix_counts = np.stack(
        [
            np.bincount(np.searchsorted(suffixes, keys.suffixes), minlength=len(suffixes))
            for keys in suffix_lists
        ],
        1,
    )
    is_frequent = totals >= 20
    suffix_margins = compute_margins(suffix_counts[is_frequent] + 2.0, 2 * MAX_SUFFIX_SCORE) / 2
    suffix_margins = np.pad(suffix_margins, ((0, 0), (0, 1)), constant_values=-MAX_SUFFIX_SCORE)

    rows = np.vstack([margins[order[first]], suffix_margins, np.zeros(len(TABLE_LANGUAGES))])
    return {
        "word_keys": word_keys,
        "suffixes": suffixes[is_frequent],
        "margins": np.rint(rows * UNITS_PER_NAT).astype(np.int8),
        "common_rows": common_rows.astype(np.int32),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    table = build_table(parser.parse_args().data)
    # Uncompressed, because it is read at every cold start. The wheel compresses it.
    np.savez(TABLE_PATH, **table)
    print({name: array.shape for name, array in table.items()})
