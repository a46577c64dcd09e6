"""Variable-length rows in one array, and batching by length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Ragged:
    """Concatenated rows of integers: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: np.ndarray) -> Self:
        """Split `values` into rows of the given `lengths`."""
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(values, offsets)

    @classmethod
    def from_texts(cls, texts: Sequence[str]) -> Self:
        """Return the code points of each of `texts`, as uint32."""
        joined = "".join(texts)
        # NumPy stores a string as code points, and copies it three times as fast as a codec.
        code_points = np.array([joined]).view(np.uint32)[: len(joined)]
        return cls.from_lengths(code_points, get_lengths(texts))

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Self:
        """Concatenate `rows` of token ids, as int32."""
        lengths = get_lengths(rows)
        values = np.fromiter(chain.from_iterable(rows), np.int32, int(lengths.sum()))
        return cls.from_lengths(values, lengths)

    @classmethod
    def from_ranges(cls, starts: np.ndarray, lengths: np.ndarray) -> Self:
        """Return the row `range(start, start + length)` for each of `starts` and `lengths`."""
        offsets = cls.from_lengths(starts, lengths).offsets
        return cls(np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: slice) -> "Ragged":
        """Return a view of consecutive `rows`."""
        start, stop, _ = rows.indices(len(self))
        offsets = self.offsets[start : stop + 1]
        return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    @property
    def lengths(self) -> np.ndarray:
        """The length of each row."""
        return self.offsets[1:] - self.offsets[:-1]

    def sum_rows(self, per_value: np.ndarray, dtype: Any = None) -> np.ndarray:
        """Sum `per_value`, which is aligned with `values`, within each row."""
        is_nonempty = self.lengths > 0
        if len(is_nonempty) and is_nonempty.all():
            return np.add.reduceat(per_value, self.offsets[:-1], axis=0, dtype=dtype)
        sums = np.add.reduceat(per_value, self.offsets[:-1][is_nonempty], axis=0, dtype=dtype)
        result = np.zeros((len(self), *per_value.shape[1:]), sums.dtype)
        result[is_nonempty] = sums
        return result

    def get_row_indices(self, positions: np.ndarray) -> np.ndarray:
        """Return the row that contains each of these `positions` in `values`."""
        return np.searchsorted(self.offsets, positions, "right") - 1

    def splice(self, starts: np.ndarray, ends: np.ndarray, replacements: "Ragged") -> "Ragged":
        """Return a copy with each `values[start:end]` replaced by a row of `replacements`.

        The ranges must be sorted, and none may span two rows.
        """
        if not len(starts):
            return self
        segments: list[np.ndarray] = []
        position, bounds = 0, pairwise(replacements.offsets.tolist())
        for start, end, (first, last) in zip(starts.tolist(), ends.tolist(), bounds, strict=True):
            segments += self.values[position:start], replacements.values[first:last]
            position = end
        shifts = replacements.offsets - Ragged.from_lengths(starts, ends - starts).offsets
        offsets = self.offsets + shifts[np.searchsorted(starts, self.offsets)]
        return Ragged(np.concatenate([*segments, self.values[position:]]), offsets)

    def without(self, rows: np.ndarray) -> "Ragged":
        """Return a copy without the sorted indices `rows`. Fast when they are few."""
        empty_rows = Ragged.from_lengths(self.values, np.zeros(len(rows), np.int64))
        spliced = self.splice(self.offsets[rows], self.offsets[rows + 1], empty_rows)
        return Ragged(spliced.values, np.delete(spliced.offsets, rows))

    def to_texts(self) -> list[str]:
        """Decode each row of code points; the inverse of `from_texts`."""
        joined = self.values.astype("<u4", copy=False).tobytes().decode("utf-32-le")
        return [joined[start:end] for start, end in pairwise(self.offsets.tolist())]


def get_lengths(rows: Sequence[Any]) -> np.ndarray:
    """Return the `len` of each of `rows`."""
    return np.fromiter(map(len, rows), np.int64, len(rows))


def get_batch_slices(lengths: np.ndarray, size: int, threads: int = 1) -> list[slice]:
    """Partition rows of these `lengths` into consecutive batches of about `size` characters.

    Batches shrink, down to `size / 4`, so that their number is a multiple of `threads`.
    """
    ends = np.cumsum(lengths + 1)
    if threads > 1 and len(ends):
        batch_count = threads * math.ceil(ends[-1] / (size * threads))
        size = max(size // 4, math.ceil(ends[-1] / batch_count))
    batch_indices = (ends - 1) // size
    bounds = [0, *(np.flatnonzero(np.diff(batch_indices)) + 1).tolist(), len(lengths)]
    return [slice(start, end) for start, end in pairwise(bounds) if end > start]
