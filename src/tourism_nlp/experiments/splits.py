"""Splitting a corpus into training, validation and test rows, once or per fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.experiments.config import ExperimentConfig
from tourism_nlp.experiments.corpus import TEST, TRAIN, VALIDATION, Corpus
from tourism_nlp.labels import MISSING
from tourism_nlp.labels.splitting import factorize, split_stratified_groups

_DEFAULT_SPLIT = (6, 2, 2)
_DEFAULT_SPLIT_WITHOUT_TRAINING = (0, 2, 8)
_TRAIN_VALIDATION_SPLIT = (9, 1)
_MAX_GROUP_ASSIGNMENTS = 20_000


class Split(NamedTuple):
    """Row indices into the corpus."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def make_splits(corpus: Corpus, config: ExperimentConfig, trains: bool = True) -> list[Split]:
    """Return one split, or one per fold. `trains` says whether any model needs training rows."""
    rows, seed = np.arange(len(corpus.texts)), config.split_seed
    if (corpus.parts != TRAIN).any():
        if config.folds or config.split or TEST not in corpus.parts:
            raise InputError("Give one of: test data (with validation or not), split, or folds.")
        has_validation = VALIDATION in corpus.parts
        plans = [corpus.parts if has_validation else _split_validation(corpus, corpus.parts, seed)]
    elif config.folds:
        folds = _assign_parts(corpus, rows, [1] * min(config.folds, len(rows)), seed)
        if len(np.unique(folds)) < config.folds:
            raise InputError(f"There are too few {_name_units(corpus)} for {config.folds} folds.")
        plans = [np.where(folds == index, TEST, TRAIN) for index in range(config.folds)]
        plans = [_split_validation(corpus, _remove_leaked_rows(corpus, p), seed) for p in plans]
    else:
        sizes = config.split or (_DEFAULT_SPLIT if trains else _DEFAULT_SPLIT_WITHOUT_TRAINING)
        plans = [_remove_leaked_rows(corpus, _assign_parts(corpus, rows, sizes, seed))]
    splits = [_apply_row_limits(corpus, parts, config) for parts in plans]
    for split in splits:
        _check_split(corpus, split, trains)
    return splits


def _assign_parts(
    corpus: Corpus, rows: np.ndarray, sizes: Sequence[float], seed: int
) -> np.ndarray:
    strata = corpus.strata[rows]
    if corpus.group_ids is None:
        return split_stratified_groups(strata, corpus.duplicate_ids[rows], sizes, seed)
    return _split_large_groups(strata, corpus.group_ids[rows], np.array(sizes, float), seed)


def _split_large_groups(
    strata: np.ndarray, group_ids: np.ndarray, sizes: np.ndarray, seed: int
) -> np.ndarray:
    """Return the best of several random assignments of groups, by fit of each class to `sizes`.

    `split_stratified_groups` suits many small groups; a few large ones can leave a part empty.
    """
    group_ids, strata = factorize(group_ids.tolist()), factorize(strata.tolist())
    counts = np.zeros((group_ids.max() + 1, strata.max() + 1))
    np.add.at(counts, (group_ids, strata), 1)
    rng = np.random.default_rng(seed)
    trial_count = int(np.clip(_MAX_GROUP_ASSIGNMENTS // len(counts), 1, 100))
    assignments = [_assign_groups(counts.sum(1), sizes, rng) for _ in range(trial_count)]

    def compute_error(parts: np.ndarray) -> float:
        fractions = np.eye(len(sizes))[parts].T @ counts / counts.sum(0)
        return float(((fractions - sizes[:, None] / sizes.sum()) ** 2).sum())

    return min(assignments, key=compute_error)[group_ids]


def _assign_groups(
    group_sizes: np.ndarray, part_sizes: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Assign each group, in random order, to the part with the lowest relative load."""
    parts, loads = np.zeros(len(group_sizes), np.int64), np.where(part_sizes > 0, 0, np.inf)
    for group in rng.permutation(len(group_sizes)):
        parts[group] = part = loads.argmin()
        loads[part] += group_sizes[group] / part_sizes[part]
    return parts


def _split_validation(corpus: Corpus, parts: np.ndarray, seed: int) -> np.ndarray:
    """Return `parts` with a tenth of the training rows moved to validation."""
    parts, rows = parts.copy(), np.flatnonzero(parts == TRAIN)
    if len(rows):
        parts[rows] = _assign_parts(corpus, rows, _TRAIN_VALIDATION_SPLIT, seed)
    return _remove_leaked_rows(corpus, parts, [VALIDATION])


def _remove_leaked_rows(
    corpus: Corpus, parts: np.ndarray, held_out: Sequence[int] = (TEST, VALIDATION)
) -> np.ndarray:
    """Return `parts` without the duplicates, in earlier parts, of texts in `held_out` parts.

    Only a split by group has any. Merging the groups that have a text in common would not work:
    one frequent phrase links nearly all of them.
    """
    parts = parts.copy()
    for part in held_out:
        is_duplicate = np.isin(corpus.duplicate_ids, corpus.duplicate_ids[parts == part])
        parts[is_duplicate & (parts < part)] = MISSING
    return parts


def _apply_row_limits(corpus: Corpus, parts: np.ndarray, config: ExperimentConfig) -> Split:
    limits = (config.max_train_rows, config.max_validation_rows, config.max_test_rows)
    selected = []
    for part, limit in enumerate(limits):
        rows = np.flatnonzero(parts == part)
        if limit is not None and limit < len(rows):
            rows = np.random.default_rng([config.split_seed, part]).permutation(rows)
            priorities = _compute_priorities(corpus.strata[rows], config.balance and part == TRAIN)
            rows = np.sort(rows[np.argsort(priorities, kind="stable")[:limit]])
        selected.append(rows)
    return Split(*selected)


def _compute_priorities(strata: np.ndarray, balance: bool) -> np.ndarray:
    """Return a sampling priority per row: round-robin over classes, or proportional to size."""
    priorities = np.zeros(len(strata))
    for stratum, size in zip(*np.unique(strata, return_counts=True), strict=True):
        priorities[strata == stratum] = np.arange(size) / (1 if balance else size)
    return priorities


def _check_split(corpus: Corpus, split: Split, trains: bool) -> None:
    for task, labels in corpus.labels.items():
        if trains and len(set(labels[split.train].tolist()) - {MISSING}) < 2:
            problem = "fewer than two classes to train on"
        elif (labels[split.test] == MISSING).all():
            problem = "no labelled row to test on"
        else:
            continue
        raise InputError(
            f"The split leaves the task {task!r} {problem}. Give more {_name_units(corpus)}."
        )


def _name_units(corpus: Corpus) -> str:
    return "different texts of each class" if corpus.group_ids is None else "groups"


def describe_splits(corpus: Corpus, splits: Sequence[Split], config: ExperimentConfig) -> str:
    """Return the rows and seeds in a few sentences, for a table's notes."""
    sizes = np.mean([list(map(len, split)) for split in splits], 0)
    rows = "{:,.0f} training, {:,.0f} validation and {:,.0f} test rows".format(*sizes)
    sentences = [f"{len(splits)} folds, each of about {rows}." if config.folds else f"{rows}."]
    if corpus.group_ids is not None:
        sentences.append("Split by group.")
    if config.balance:
        sentences.append("Training rows rebalanced.")
    if corpus.excluded_count:
        dropped = "".join(f", {label}" for label in config.drop)
        sentences.append(f"Rows left out (no text, no label{dropped}): {corpus.excluded_count:,}.")
    train_ids, test_ids = (corpus.duplicate_ids[r] for r in (splits[0].train, splits[0].test))
    if duplicate_count := int(np.isin(test_ids, train_ids).sum()):
        sentences.append(f"Given test rows that repeat a training text: {duplicate_count:,}.")
    return " ".join([*sentences, f"Seeds: {', '.join(map(str, config.seeds))}."])
