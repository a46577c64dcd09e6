"""Splitting a long text into windows, and combining the windows' probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tourism_nlp.labels import Label, get_polarity_scores

_SHARPNESS = 6.0
_LAST_WINDOW_BONUS = 0.5
_MIN_WINDOWS_FOR_ENDING = 3


@dataclass(frozen=True, eq=False)
class Windows:
    """Spans of rows. Row `i` has the windows from `firsts[i]` up to those of the next row."""

    rows: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    firsts: np.ndarray
    is_ending: np.ndarray
    """True for the windows that `with_endings` added, which overlap the others."""

    @classmethod
    def cover(cls, lengths: np.ndarray, size: int) -> "Windows":
        """The fewest equal windows of at most `size` that cover each row; one for an empty row."""
        counts = np.maximum(1, -(-lengths // size))
        firsts = np.cumsum(counts) - counts
        rows = np.repeat(np.arange(len(lengths)), counts)
        indices = np.arange(len(rows)) - firsts[rows]
        starts = indices * lengths[rows] // counts[rows]
        ends = (indices + 1) * lengths[rows] // counts[rows]
        return cls(rows, starts, ends - starts, firsts, np.zeros(len(rows), bool))

    def with_endings(self, size: int) -> "Windows":
        """Add a window of the last `size` units to each row that has three or more windows.

        A closing verdict shares its window with narrative, and is then too weak to outweigh the
        others. In shorter reviews, scoring the last words alone costs accuracy.
        """
        lasts = np.flatnonzero(np.diff(self.rows, append=-1))
        long = lasts[lasts - self.firsts + 1 >= _MIN_WINDOWS_FOR_ENDING]
        ends = self.starts[long] + self.lengths[long]
        rows = np.insert(self.rows, long + 1, self.rows[long])
        return Windows(
            rows,
            np.insert(self.starts, long + 1, ends - size),
            np.insert(self.lengths, long + 1, size),
            np.flatnonzero(np.diff(rows, prepend=-1)),
            np.insert(self.is_ending, long + 1, True),
        )

    def combine(
        self, probabilities: np.ndarray, classes: Sequence[Label], sharpness: float = _SHARPNESS
    ) -> np.ndarray:
        """One row of probabilities per text, from one per window.

        A window's weight grows with its absolute polarity or, for labels with no polarity, with
        the model's confidence. The last window, where the verdict often is, weighs a little more.
        """
        if len(self.rows) == len(self.firsts):
            return probabilities
        scores = get_polarity_scores(classes)
        strength = probabilities.max(1) if scores is None else np.abs(probabilities @ scores)
        is_last = np.diff(self.rows, append=-1) != 0
        weights = np.exp(sharpness * strength + _LAST_WINDOW_BONUS * is_last)
        totals = np.add.reduceat(probabilities * weights[:, None], self.firsts)
        return np.asarray(totals / totals.sum(1, keepdims=True))

    def combine_opinions(self, probabilities: np.ndarray, classes: Sequence[Label]) -> np.ndarray:
        """`combine` for an aspect task: an opinion in any window is the review's opinion.

        Praise in one window and blame in another make the review `neutral` on that aspect.
        """
        if len(self.rows) == len(self.firsts) or "none" not in classes:
            return self.combine(probabilities, classes)
        none = classes.index("none")
        opinions = np.maximum.reduceat(probabilities, self.firsts)
        opinions[:, none] = 0
        if {"negative", "neutral", "positive"} <= set(classes):
            polar = [classes.index("negative"), classes.index("positive")]
            # The two maxima add up to more than 1 only where windows contradict each other.
            mixed = np.maximum(0, opinions[:, polar].sum(1, keepdims=True) - 1)
            opinions[:, polar] = np.maximum(0, opinions[:, polar] - mixed)
            opinions[:, [classes.index("neutral")]] += mixed
        no_opinion = np.minimum.reduceat(probabilities[:, none], self.firsts)
        opinions *= ((1 - no_opinion) / np.maximum(opinions.sum(1), 1e-300))[:, None]
        opinions[:, none] = no_opinion
        return np.asarray(opinions)
