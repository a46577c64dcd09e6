"""Token ids into padded batches of similar length."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tourism_nlp.text import Ragged

_SORT_BUFFER_ROWS = 2048
_MIN_CALIBRATION_TOKENS = 1000
_MAX_CALIBRATION_TOKENS = 16_000
_CALIBRATION_BATCH_TOKENS = 256


@dataclass(frozen=True)
class Frame:
    """The ids that a network expects around a text, and the id that pads a batch."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    padding: int = 0

    @property
    def size(self) -> int:
        """How many positions the frame takes."""
        return len(self.before) + len(self.after)

    def pad(
        self, values: np.ndarray, starts: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Framed ids and their mask, both int64, for spans of `values`.

        An empty text with no frame is one unmasked padding id, so no row is all masked.
        """
        width = max(1, int(lengths.max()) + self.size)
        indices = np.arange(width) - len(self.before)
        ids = np.full((len(starts), width), self.padding, np.int64)
        inside = (indices >= 0) & (indices < lengths[:, None])
        ids[inside] = values[(starts[:, None] + indices)[inside]]
        ids[:, : len(self.before)] = self.before
        for offset, token in enumerate(self.after):
            ids[np.arange(len(starts)), len(self.before) + lengths + offset] = token
        mask = np.arange(width) < np.maximum(1, lengths + self.size)[:, None]
        return ids, mask.astype(np.int64)


def truncate_ids(ids: Ragged, size: int, keep_end: bool) -> Ragged:
    """Cut rows to `size`: to their start or, with `keep_end`, to their two ends."""
    lengths = ids.lengths
    indices = np.arange(len(ids.values)) - np.repeat(ids.offsets[:-1], lengths)
    head = size // 2 if keep_end else size
    keep_mask = (indices < head) | (indices >= np.repeat(lengths, lengths) - (size - head))
    return Ragged.from_lengths(ids.values[keep_mask], np.minimum(lengths, size))


def batch_by_token_count(lengths: np.ndarray, budget: int) -> list[np.ndarray]:
    """Rows in batches of at most `budget` padded tokens, longest first."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        size = max(1, budget // max(1, int(lengths[order[start]])))
        batches.append(order[start : start + size])
        start += size
    return batches


def make_calibration_batches(frame: Frame, ids: Ragged) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Padded batches of evenly spaced rows of `ids`; none if they are too few to show a range."""
    if len(ids.values) < _MIN_CALIBRATION_TOKENS:
        return
    rows = np.arange(0, len(ids), -(-len(ids.values) // _MAX_CALIBRATION_TOKENS))
    starts, lengths = ids.offsets[rows], ids.lengths[rows]
    for batch in batch_by_token_count(lengths + frame.size, _CALIBRATION_BATCH_TOKENS):
        yield frame.pad(ids.values, starts[batch], lengths[batch])


def make_training_batches(
    rows: np.ndarray, lengths: np.ndarray, size: int, budget: int | None, rng: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled batches of `rows` that each hold texts of similar length."""
    rows = rng.permutation(rows)
    pool_size = size * max(8, max(_SORT_BUFFER_ROWS, budget or 0) // size)
    batches = []
    for start in range(0, len(rows), pool_size):
        pool = rows[start : start + pool_size]
        if budget:
            batches += [pool[batch] for batch in batch_by_token_count(lengths[pool], budget)]
        else:
            pool = pool[np.argsort(-lengths[pool], kind="stable")]
            batches += np.split(pool, range(size, len(pool), size))
    return [batches[index] for index in rng.permutation(len(batches))]
