"""Partitioning reviews so that no text is timed after a model has seen it."""

import random
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from tourism_nlp import registry
from tourism_nlp.bench.subject import LabelledTexts
from tourism_nlp.errors import InputError
from tourism_nlp.pipeline.training_data import get_valid_indices
from tourism_nlp.testing.synthetic import made_up
from tourism_nlp.text import get_lengths

MAX_GENERATED_REVIEWS = 1_000_000

_MAX_UNTIMED_SIZES = (200, 200, 2000)
"""Of `warm_up_texts`, `latency_texts` and `preprocessing_texts`."""


@dataclass(frozen=True)
class Workload:
    """Disjoint lists of unique texts.

    Attributes:
        warm_up_texts: Not timed, except that the first ends the cold start.
        rounds: Each is one timed call per contender.
        latency_texts: Sent one per call.
        preprocessing_texts: Used to time preprocessing alone.
        labelled: All input rows, duplicates included, for macro-F1.
    """

    warm_up_texts: list[str]
    rounds: list[list[str]]
    latency_texts: list[str] = field(default_factory=list)
    preprocessing_texts: list[str] = field(default_factory=list)
    labelled: LabelledTexts | None = None

    def __post_init__(self) -> None:
        if not (self.warm_up_texts and self.rounds and all(self.rounds)):
            raise InputError("A workload's warm_up_texts and each of its rounds must have texts.")
        texts = self.warm_up_texts + self.timed_texts + self.latency_texts
        texts += self.preprocessing_texts
        if duplicate_count := len(texts) - len(set(texts)):
            raise InputError(
                f"The workload has {duplicate_count} duplicate texts. Texts must be unique, so "
                "that caching cannot inflate throughput."
            )

    @property
    def timed_texts(self) -> list[str]:
        """The texts of all rounds."""
        return list(chain.from_iterable(self.rounds))

    @classmethod
    def from_texts(
        cls, texts: list[str], labels: list[Any] | None = None, repeats: int = 5, seed: int = 0
    ) -> Self:
        """Partition the unique, valid `texts` into `repeats` rounds of equal length profile."""
        unique_texts = list(dict.fromkeys(texts[index] for index in get_valid_indices(texts)))
        if len(unique_texts) < repeats + 3:
            raise InputError(
                f"{repeats} repeats need at least {repeats + 3} different reviews, because none "
                f"is timed twice. There are {len(unique_texts)}."
            )
        rng = random.Random(seed)
        rng.shuffle(unique_texts)
        size, remaining = max(1, (len(unique_texts) - repeats) // 15), iter(unique_texts)
        warm_up, *others = (list(islice(remaining, min(size, n))) for n in _MAX_UNTIMED_SIZES)
        sorted_texts = sorted(remaining, key=len)
        rounds = [sorted_texts[offset::repeats] for offset in range(repeats)]
        for round_texts in rounds:
            rng.shuffle(round_texts)
        labelled = LabelledTexts(texts, labels) if labels else None
        return cls(warm_up, rounds, others[0], others[1], labelled)


def generate_reviews(language: str, count: int, seed: int = 0) -> LabelledTexts:
    """Return `count` synthetic reviews of realistic length, labelled with stars."""
    if count > MAX_GENERATED_REVIEWS:
        raise InputError(f"At most {MAX_GENERATED_REVIEWS:,} reviews are generated, not {count:,}.")
    templates = registry.get_language(language).review_templates
    clauses = templates.typical_clause_count if templates else 3
    return LabelledTexts(*made_up(language, count, seed, clauses=clauses))


def select_representative(sizes: np.ndarray, count: int) -> list[int]:
    """Return the indices of `count` items with about the mean and variance of `sizes`."""
    strata = np.array_split(np.argsort(sizes, kind="stable"), min(count, len(sizes)))
    return [int(rows[np.abs(sizes[rows] - sizes[rows].mean()).argmin()]) for rows in strata]


def subsample_by_length(texts: list[str], count: int, batch_size: int) -> list[str]:
    """Return about `count` of `texts`, with the same mean length, as length-bucketed batches.

    A small random sample would need more padding than the sorted full set, and so would
    understate a slow model's throughput.
    """
    if max(count, batch_size) >= len(texts):
        return texts
    ordered = sorted(texts, key=len, reverse=True)
    batches = [ordered[start : start + batch_size] for start in range(0, len(texts), batch_size)]
    mean_lengths = np.array([get_lengths(batch).mean() for batch in batches])
    indices = select_representative(mean_lengths, max(1, round(count / batch_size)))
    return [text for index in indices for text in batches[index]]
