"""Builds the n-gram index from counts that are gathered one batch at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tourism_nlp import Ragged, Views
from tourism_nlp_mi.ngrams import Negation, NGramIndex, get_next_units, pack_keys, unpack_keys
from tourism_nlp_mi.vocabulary import BOUNDARY, FIRST_UNIT, NEGATED, Vocabulary

_BATCH_CHARACTERS = 500_000
_MAX_UNMERGED_KEYS = 4_000_000
_COUNT_BATCH_SIZE = 30_000


def count_units(vocabulary_class: type[Vocabulary], texts: Views) -> Counter[str]:
    """Return how often each unit of `vocabulary_class` occurs in `texts`."""
    counts: Counter[str] = Counter()
    for batch in texts.parts(_BATCH_CHARACTERS):
        counts.update(vocabulary_class.count_units(batch))
    return counts


def encode_batches(vocabulary: Vocabulary, texts: Views) -> list[Ragged]:
    """Return the unit ids of `texts` in batches, as int32 to halve their memory."""
    return [_cast(vocabulary.encode(batch), np.int32) for batch in texts.parts(_BATCH_CHARACTERS)]


def build_index(
    vocabulary: Vocabulary,
    batches: Sequence[Ragged],
    order: int,
    negation: Negation | None,
    min_count: int,
    known_keys: np.ndarray | None = None,
) -> NGramIndex:
    """Return an index of `known_keys`, then of the other n-grams that occur `min_count` times.

    Each length extends only the frequent shorter n-grams.
    """
    keys = np.zeros(0, np.int64) if known_keys is None else known_keys
    for length in range(1, order):
        index = NGramIndex(vocabulary, keys, length, None)
        keys = _append_frequent_keys(keys, _iterate_extensions(index, batches), min_count)
    if negation is not None:
        index = NGramIndex(vocabulary, keys, order, None)
        keys = _append_frequent_keys(keys, _iterate_negated_keys(index, batches, negation), 1)
    return NGramIndex(vocabulary, keys, order, negation)


def _iterate_extensions(index: NGramIndex, batches: Iterable[Ragged]) -> Iterator[np.ndarray]:
    for batch in batches:
        next_units = get_next_units(batch)
        last_units = next_units[index.order - 1 :]
        prefix_ids = index.lookup_ngrams(_cast(batch, np.int64))[-1][: len(last_units)]
        is_valid = (prefix_ids >= FIRST_UNIT) & (last_units >= BOUNDARY)
        if index.order > 1:
            is_valid &= next_units[index.order - 2 :][: len(last_units)] != BOUNDARY
        yield pack_keys(prefix_ids[is_valid], last_units[is_valid])


def _iterate_negated_keys(
    index: NGramIndex, batches: Iterable[Ragged], negation: Negation
) -> Iterator[np.ndarray]:
    for batch in (_cast(batch, np.int64) for batch in batches):
        scope = negation.find_scope(batch.values, get_next_units(batch))
        ids = np.concatenate([each[scope] for each in index.lookup_ngrams(batch)])
        yield pack_keys(ids[ids >= FIRST_UNIT], NEGATED)


def _cast(batch: Ragged, dtype: type) -> Ragged:
    return Ragged(batch.values.astype(dtype), batch.offsets)


def _append_frequent_keys(
    known_keys: np.ndarray, batches: Iterable[np.ndarray], min_count: int
) -> np.ndarray:
    tallies = []
    for batch in batches:
        tallies.append(np.unique(batch, return_counts=True))
        if sum(len(keys) for keys, _ in tallies[1:]) > _MAX_UNMERGED_KEYS:
            tallies = [_merge_tallies(tallies)]
    keys, counts = _merge_tallies(tallies)
    keys = keys[counts >= min_count]
    return np.concatenate([known_keys, keys[~np.isin(keys, known_keys)]])


def _merge_tallies(tallies: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    keys, counts = map(np.concatenate, zip(*tallies, strict=True))
    distinct_keys, inverse = np.unique(keys, return_inverse=True)
    return distinct_keys, np.bincount(inverse, counts)


def collect_ngram_ids(index: NGramIndex, batches: Iterable[Ragged]) -> Ragged:
    """Return the distinct n-gram ids of every text of `batches`."""
    parts = [index.find_distinct_ngrams(_cast(batch, np.int64)) for batch in batches]
    values = np.concatenate([part.values for part in parts], dtype=np.int32, casting="unsafe")
    return Ragged.from_lengths(values, np.concatenate([part.lengths for part in parts]))


def take_rows(ngram_ids: Ragged, rows: np.ndarray) -> Ragged:
    """Return the given `rows` of `ngram_ids`, with values of NumPy's index type."""
    starts = ngram_ids.offsets[rows]
    positions = Ragged.from_ranges(starts, ngram_ids.offsets[rows + 1] - starts)
    return Ragged(ngram_ids.values.take(positions.values).astype(np.intp), positions.offsets)


def count_by_class(ngram_ids: Ragged, targets: np.ndarray, ngram_count: int) -> np.ndarray:
    """Return the sum of the `targets` rows of the texts that contain each n-gram."""
    counts = np.zeros((ngram_count, targets.shape[1]))
    for start in range(0, len(targets), _COUNT_BATCH_SIZE):
        rows = slice(start, start + _COUNT_BATCH_SIZE)
        counts += sum_by_ngram(ngram_ids[rows], targets[rows], ngram_count).T
    counts[:FIRST_UNIT] = 0
    return counts


def sum_by_ngram(ngram_ids: Ragged, row_values: np.ndarray, ngram_count: int) -> np.ndarray:
    """Scatter-add each text's `row_values` to its n-grams. Shape: (columns, `ngram_count`)."""
    ids, lengths = ngram_ids.values.astype(np.intp, copy=False), ngram_ids.lengths
    return np.array([np.bincount(ids, each.repeat(lengths), ngram_count) for each in row_values.T])


def prune_index(index: NGramIndex, is_selected: np.ndarray) -> tuple[NGramIndex, np.ndarray]:
    """Return an index of all units, the selected n-grams and their prefixes, and its keep mask."""
    prefix_ids, last_units = unpack_keys(index.keys)
    keep_mask = is_selected.copy()
    keep_mask[: index.unit_count] = True
    key_mask = keep_mask[index.unit_count :]
    for _ in range(index.order):
        keep_mask[prefix_ids[key_mask]] = True
    new_ids = np.cumsum(keep_mask) - 1
    keys = pack_keys(new_ids[prefix_ids[key_mask]], last_units[key_mask])
    return NGramIndex(index.vocabulary, keys, index.order, index.negation), keep_mask
