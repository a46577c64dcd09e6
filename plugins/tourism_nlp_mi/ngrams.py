"""The index of n-grams, and their lookup in encoded texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp_mi.perfect_hash import PerfectHashMap
from tourism_nlp_mi.vocabulary import BOUNDARY, FIRST_UNIT, NEGATED, Vocabulary

_UNIT_BITS = 24


def pack_keys(prefix_ids: np.ndarray, last_units: np.ndarray | int) -> np.ndarray:
    """Return the keys of n-grams, from the id of each one's prefix and its last unit."""
    keys = prefix_ids << _UNIT_BITS
    keys |= last_units
    return keys


def unpack_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the prefix ids and last units that `pack_keys` was given."""
    return keys >> _UNIT_BITS, keys & ((1 << _UNIT_BITS) - 1)


def get_next_units(unit_ids: Ragged) -> np.ndarray:
    """Return the unit after each one. A text's last unit is followed by `BOUNDARY`."""
    next_units = np.empty(len(unit_ids.values) + 1, np.int64)
    next_units[:-1] = unit_ids.values
    next_units[unit_ids.offsets] = BOUNDARY
    return next_units[1:]


@dataclass(frozen=True, eq=False)
class Negation:
    """The scope of negators: the next `reach` units, up to a boundary."""

    is_negator: np.ndarray
    """By unit id."""
    exceptions: np.ndarray
    """The keys of the bigrams that begin with a negator and negate nothing."""
    reach: int

    @classmethod
    def from_phrases(
        cls, unit_count: int, negators: Ragged, exceptions: Ragged, reach: int
    ) -> Self:
        """Build from encoded phrases. Only `negators` of one unit and `exceptions` of two match."""
        is_negator = np.zeros(unit_count, bool)
        is_negator[negators.values[negators.offsets[:-1][negators.lengths == 1]]] = True
        is_negator[:FIRST_UNIT] = False
        starts = exceptions.offsets[:-1][exceptions.lengths == 2]
        starts = starts[exceptions.values[starts + 1] >= FIRST_UNIT]
        keys = pack_keys(exceptions.values[starts], exceptions.values[starts + 1])
        return cls(is_negator, keys, reach)

    def find_scope(self, units: np.ndarray, next_units: np.ndarray) -> np.ndarray:
        """Return the positions in `units` that are negated."""
        positions = np.flatnonzero(self.is_negator.take(units, mode="clip"))
        bigrams = pack_keys(units[positions], next_units[positions])
        positions = positions[(bigrams != self.exceptions[:, None]).all(0)]
        scope = []
        for _ in range(self.reach):
            positions = positions[next_units[positions] != BOUNDARY] + 1
            scope.append(positions)
            positions = positions[~self.is_negator[units[positions]]]
        return np.concatenate(scope)


class NGramIndex:
    """Ids for n-grams: the units of `vocabulary` first, then `keys` in order.

    No n-gram continues past a boundary. One in the scope of a negator is a separate entry, whose
    last unit is `NEGATED`.
    """

    def __init__(
        self, vocabulary: Vocabulary, keys: np.ndarray, order: int, negation: Negation | None
    ) -> None:
        self.vocabulary, self.keys, self.order, self.negation = vocabulary, keys, order, negation
        self.unit_count = len(vocabulary)
        self._map = PerfectHashMap(keys, np.arange(len(keys)) + self.unit_count)

    def __len__(self) -> int:
        return self.unit_count + len(self.keys)

    def lookup_ngrams(self, unit_ids: Ragged) -> list[np.ndarray]:
        """Return, for each length, the id of the n-gram that starts at each position, or 0."""
        next_units = get_next_units(unit_ids)
        ids_by_length = [unit_ids.values * (unit_ids.values != BOUNDARY)]
        for length in range(1, self.order):
            keys = ids_by_length[-1] << _UNIT_BITS
            last_units = next_units[length - 1 :]
            keys[: len(last_units)] |= last_units
            ids_by_length.append(self._map.lookup_keys(keys))
        if self.negation:
            scope = self.negation.find_scope(unit_ids.values, next_units)
            for ids in ids_by_length:
                ids[scope] = self._map.lookup_keys(pack_keys(ids[scope], NEGATED))
        return ids_by_length

    def deduplicate_ids(self, ids_by_length: Sequence[np.ndarray], lengths: np.ndarray) -> Ragged:
        """Return each text's distinct ids from `lookup_ngrams`. They may include 0."""
        bits = len(self).bit_length()
        # Sorting is most of the cost, and takes half as long on 32 bits.
        dtype: Any = np.uint32 if (len(lengths) + 1) << bits < 2**32 else np.int64
        row_tags = np.arange(len(lengths) + 1, dtype=dtype) << bits
        tagged = np.array(ids_by_length, dtype)
        tagged |= np.repeat(row_tags[:-1], lengths)
        tagged = tagged.ravel()
        tagged.sort()
        is_first = np.ones(len(tagged), bool)
        np.not_equal(tagged[1:], tagged[:-1], out=is_first[1:])
        tagged = tagged.take(np.flatnonzero(is_first), mode="clip")
        offsets = np.searchsorted(tagged, row_tags)
        tagged &= (1 << bits) - 1
        return Ragged(tagged, offsets)

    def find_distinct_ngrams(self, unit_ids: Ragged) -> Ragged:
        """Return the distinct n-gram ids of each text."""
        return self.deduplicate_ids(self.lookup_ngrams(unit_ids), unit_ids.lengths)

    def get_negation_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids of the negated n-grams, and the id of the plain form of each."""
        prefix_ids, last_units = unpack_keys(self.keys)
        is_negated = last_units == NEGATED
        return np.flatnonzero(is_negated) + self.unit_count, prefix_ids[is_negated]

    def find_phrases(self, unit_ids: Ragged, units: Sequence[str]) -> dict[int, str]:
        """Return the first occurrence of each n-gram of one text, starting at its negator."""
        starts = np.arange(len(units))
        if self.negation:
            scope = self.negation.find_scope(unit_ids.values, get_next_units(unit_ids))
            for position in np.sort(scope).tolist():
                follows_negator = self.negation.is_negator[unit_ids.values[position - 1]]
                starts[position] = position - 1 if follows_negator else starts[position - 1]
        phrases: dict[int, str] = {}
        for length, ids in enumerate(self.lookup_ngrams(unit_ids), 1):
            for position in np.flatnonzero(ids).tolist():
                end = min(position + length, len(units))
                end -= unit_ids.values[end - 1] == BOUNDARY
                phrase = self.vocabulary.separator.join(units[int(starts[position]) : end])
                phrases.setdefault(int(ids[position]), phrase)
        return phrases

    def format_ngrams(self, ids: Iterable[int]) -> list[str]:
        """Return n-grams as text. `.` marks the end of a clause, and `¬` a negated n-gram."""
        prefix_ids, last_units = unpack_keys(self.keys)

        def format_ngram(ngram_id: int) -> str:
            if ngram_id < self.unit_count:
                return self.vocabulary.units[ngram_id - FIRST_UNIT]
            prefix = format_ngram(prefix_ids[ngram_id - self.unit_count])
            unit = last_units[ngram_id - self.unit_count]
            if unit < FIRST_UNIT:
                return f"¬{prefix}" if unit == NEGATED else f"{prefix}."
            return prefix + self.vocabulary.separator + format_ngram(unit)

        return [format_ngram(ngram_id) for ngram_id in ids]
