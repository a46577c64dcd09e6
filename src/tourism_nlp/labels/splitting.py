"""Seeded, stratified splits that keep duplicate texts together."""

from collections.abc import Hashable, Sequence

import numpy as np

__all__ = ["factorize", "group_duplicates", "split_stratified_groups"]


def group_duplicates(texts: Sequence[str]) -> np.ndarray:
    """Return a group id per text, shared by `texts` that differ only in case or whitespace."""
    return factorize(["".join(text.casefold().split()) for text in texts])


def factorize(values: Sequence[Hashable]) -> np.ndarray:
    """Return an id for each of `values`, numbered in order of first appearance."""
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(value, len(ids)) for value in values], np.int64)


def split_stratified_groups(
    strata: np.ndarray, groups: np.ndarray, fractions: Sequence[float], seed: int
) -> np.ndarray:
    """Return each row's split index, dividing each of the `strata` in proportion to `fractions`.

    Rows with one id in `groups` share a split, and count toward the stratum of the first of
    them. Split 0 gets the first group of every stratum.
    """
    _, first_rows, group_indices, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    boundaries = np.cumsum(fractions)[:-1] / np.sum(fractions)
    order = np.random.default_rng(seed).permutation(len(sizes))
    splits = np.zeros(len(sizes), np.int64)
    for stratum in np.unique(strata):
        members = order[strata[first_rows[order]] == stratum]
        offsets = np.cumsum(sizes[members]) - sizes[members]
        splits[members] = np.searchsorted(boundaries * sizes[members].sum(), offsets + 1e-9)
    return splits[group_indices]
