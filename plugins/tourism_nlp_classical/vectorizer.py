"""Texts as sparse vectors of n-gram weights, using only NumPy."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Self

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp.text import get_lengths

TokenRows = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A CSR matrix: `weights` is parallel to `columns.values`."""

    columns: Ragged
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.columns)

    def normalize_rows(self) -> "SparseMatrix":
        """Return a copy whose rows have unit L2 norm."""
        norms = np.sqrt(self.columns.sum_rows(self.weights**2))
        return SparseMatrix(self.columns, self.weights / np.repeat(norms, self.columns.lengths))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The column index of each n-gram: words first, then longer n-grams by length.

    `keys[n - 2]` is the sorted array of the n-grams of length n, each encoded as
    `prefix_column * len(words) + last_word_column`.
    """

    words: dict[str, int]
    keys: list[np.ndarray]

    @classmethod
    def from_texts(cls, texts: TokenRows, order: int, min_count: int) -> Self:
        """Collect the n-grams of up to `order` words that occur at least `min_count` times."""
        word_counts = Counter(chain.from_iterable(texts))
        frequent = (word for word, count in word_counts.items() if count >= min_count)
        vocabulary = cls({word: column for column, word in enumerate(frequent)}, [])
        word_ids = vocabulary._encode_words(texts)
        for length in range(1, order):
            *_, prefixes = vocabulary._find_ngram_columns(word_ids)
            keys = vocabulary._extend_ngrams(prefixes, word_ids, length)
            keys, counts = np.unique(keys[keys >= 0], return_counts=True)
            vocabulary.keys.append(keys[counts >= min_count])
        return vocabulary

    def __len__(self) -> int:
        return len(self.words) + sum(map(len, self.keys))

    def count_ngrams(self, texts: TokenRows) -> SparseMatrix:
        """Return the count of each n-gram in each of `texts`."""
        word_ids = self._encode_words(texts)
        row_starts = np.arange(len(word_ids) + 1) * len(self)
        starts = np.repeat(row_starts[:-1], word_ids.lengths)
        cells = [(starts + columns)[columns >= 0] for columns in self._find_ngram_columns(word_ids)]
        unique_cells, counts = np.unique(np.concatenate(cells), return_counts=True)
        offsets = np.searchsorted(unique_cells, row_starts)
        columns = Ragged(unique_cells % max(1, len(self)), offsets)
        return SparseMatrix(columns, counts.astype(np.float32))

    def save(self, directory: Path) -> None:
        """Write the words as JSON and the keys as arrays."""
        words = json.dumps(list(self.words), ensure_ascii=False)
        (directory / "words.json").write_text(words, encoding="utf-8")
        np.savez_compressed(directory / "ngrams.npz", *self.keys)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the files that `save` wrote."""
        words = json.loads((directory / "words.json").read_text(encoding="utf-8"))
        with np.load(directory / "ngrams.npz") as keys:
            return cls({word: column for column, word in enumerate(words)}, list(keys.values()))

    def _encode_words(self, texts: TokenRows) -> Ragged:
        columns = map(self.words.get, chain.from_iterable(texts), repeat(-1))
        return Ragged.from_lengths(np.fromiter(columns, np.int64), get_lengths(texts))

    def _find_ngram_columns(self, word_ids: Ragged) -> Iterator[np.ndarray]:
        """Yield, for each length, the column of the n-gram that starts at each word, or -1."""
        columns, offset = word_ids.values, len(self.words)
        yield columns
        for length, known_keys in enumerate(self.keys, 1):
            # A binary search is several times faster when its queries are sorted too.
            extended = self._extend_ngrams(columns, word_ids, length)
            keys, inverse = np.unique(extended, return_inverse=True)
            indices = np.searchsorted(known_keys, keys)
            is_known = np.append(known_keys, -2)[indices] == keys
            columns = np.where(is_known, indices + offset, -1)[inverse]
            offset += len(known_keys)
            yield columns

    def _extend_ngrams(self, prefixes: np.ndarray, word_ids: Ragged, length: int) -> np.ndarray:
        """Return the key of each n-gram in `prefixes` followed by its next word, or -1."""
        indices = np.arange(len(prefixes)) + length
        next_ids = word_ids.values.take(indices, mode="clip")
        in_text = indices < np.repeat(word_ids.offsets[1:], word_ids.lengths)
        is_valid = in_text & (prefixes >= 0) & (next_ids >= 0)
        return np.where(is_valid, prefixes * len(self.words) + next_ids, -1)
