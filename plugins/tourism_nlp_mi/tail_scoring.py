"""Scores the tail of a long text separately, because the verdict is often there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp.calibration import softmax
from tourism_nlp_mi.ngrams import NGramIndex

_MAX_SHORT_TEXT_UNITS = 200
_SIGMOID_SLOPE = 16.0


@dataclass(frozen=True, eq=False)
class Tails:
    """The rows of a batch's long texts, and the distinct n-gram ids of each one's last units."""

    rows: np.ndarray
    ngram_ids: Ragged
    is_new: np.ndarray
    """False where the tail only repeats earlier n-grams, so that repetition changes nothing."""

    @classmethod
    def from_lookup(
        cls,
        index: NGramIndex,
        ids_by_length: Sequence[np.ndarray],
        unit_ids: Ragged,
        ngram_ids: Ragged,
        size: int,
    ) -> Self | None:
        """Build from a batch's `lookup_ngrams` and `deduplicate_ids`; `None` if no text is long."""
        rows = np.flatnonzero(unit_ids.lengths > max(_MAX_SHORT_TEXT_UNITS, size))
        if not (size and len(rows)):
            return None

        def find_ngrams(starts: np.ndarray, ends: np.ndarray) -> Ragged:
            positions = Ragged.from_ranges(starts, ends - starts).values
            ids = [each.take(positions) for each in ids_by_length]
            return index.deduplicate_ids(ids, ends - starts)

        starts, ends = unit_ids.offsets[rows], unit_ids.offsets[rows + 1]
        is_new = find_ngrams(starts, ends - size).lengths < ngram_ids.lengths[rows]
        return cls(rows, find_ngrams(ends - size, ends), is_new)

    def get_weights(
        self, text_logits: np.ndarray, tail_logits: np.ndarray, polarities: np.ndarray
    ) -> np.ndarray:
        """Return each tail's weight from 0 to 1, which is high where it is the more polar."""
        lead = np.abs(softmax(tail_logits) @ polarities) - np.abs(softmax(text_logits) @ polarities)
        return self.is_new / (1 + np.exp(-_SIGMOID_SLOPE * lead))
