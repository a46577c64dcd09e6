"""The clauses of a batch of reviews, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tourism_nlp.text.ragged import get_lengths


@dataclass(frozen=True, eq=False)
class Clauses:
    """Clauses in order: `texts[i]` is review `rows[i]` from `starts[i]` to `ends[i]`."""

    rows: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    texts: list[str]

    def __len__(self) -> int:
        return len(self.rows)

    def get_segments(self, reviews: Sequence[str]) -> list[str]:
        """Each clause with the punctuation that follows it, so that they cover their review."""
        starts = np.where(np.diff(self.rows, prepend=-1), 0, self.starts)
        ends = np.where(np.diff(self.rows, append=-1), get_lengths(reviews)[self.rows], 0)
        ends[:-1] += starts[1:]
        spans = zip(self.rows.tolist(), starts.tolist(), ends.tolist(), strict=True)
        return [reviews[row][start:end].rstrip() for row, start, end in spans]
