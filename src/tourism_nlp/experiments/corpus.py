"""The labelled rows of a comparison, validated and encoded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.experiments.config import ExperimentConfig
from tourism_nlp.experiments.predictions import check_class_count
from tourism_nlp.labels import (
    Label,
    LabelColumn,
    encode_labels,
    get_classes,
    normalize_label,
    normalize_labels,
    read_labels,
)
from tourism_nlp.labels.normalization import get_keep_mask
from tourism_nlp.labels.splitting import factorize, group_duplicates
from tourism_nlp.screening import Status, screen
from tourism_nlp.text import as_list, as_texts, is_missing

TRAIN, VALIDATION, TEST = range(3)


@dataclass(frozen=True, eq=False)
class Corpus:
    """The usable rows of all inputs. The arrays are parallel to `texts`.

    Attributes:
        parts: `TRAIN` for the rows to be split, or the part that the caller assigned.
        duplicate_ids: Equal for texts that differ only in letter case or spacing.
        excluded_count: The number of input rows with no text, no label or a dropped label.
    """

    texts: list[str]
    labels: dict[str, np.ndarray]
    classes: dict[str, list[Label]]
    parts: np.ndarray
    duplicate_ids: np.ndarray
    group_ids: np.ndarray | None
    excluded_count: int

    @property
    def strata(self) -> np.ndarray:
        """The first task's labels, by which splits and samples are stratified."""
        return next(iter(self.labels.values()))

    def get_texts(self, rows: np.ndarray) -> list[str]:
        """Return the texts of `rows`."""
        return [self.texts[row] for row in rows.tolist()]


def build_corpus(pairs: Mapping[int, Any], groups: Any, config: ExperimentConfig) -> Corpus:
    """Join the `(texts, labels)` pairs of `TRAIN` and, if given, `VALIDATION` and `TEST`."""
    texts, columns, parts = _concatenate_parts(pairs, config)
    keep_mask = get_keep_mask(columns, config.drop) & (screen(texts, None) == Status.OK)
    rows = np.flatnonzero(keep_mask).tolist()
    columns = {task: [column[row] for row in rows] for task, column in columns.items()}
    classes = {task: get_classes(task, column) for task, column in columns.items()}
    for task in classes:
        check_class_count(task, classes[task])
    for part in set(pairs) - set(parts[keep_mask].tolist()):
        name = ("training", "validation", "test")[part]
        raise InputError(f"The {name} data has no row with both text and a label.")
    duplicate_ids = group_duplicates(texts)
    return Corpus(
        [texts[row] for row in rows],
        {task: encode_labels(columns[task], classes[task]) for task in classes},
        classes,
        parts[keep_mask],
        duplicate_ids[keep_mask],
        None if groups is None else _encode_groups(groups, parts, duplicate_ids)[keep_mask],
        len(texts) - len(rows),
    )


def _concatenate_parts(
    pairs: Mapping[int, Any], config: ExperimentConfig
) -> tuple[list[str], dict[str, LabelColumn], np.ndarray]:
    texts: list[str] = []
    columns: dict[str, LabelColumn] = {}
    parts = []
    for part, pair in pairs.items():
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("validation and test must each be a pair: (texts, labels).")
        part_texts = as_texts(pair[0])
        default_task = None if isinstance(pair[1], Mapping) else next(iter(columns), None)
        labels = read_labels(pair[1], len(part_texts), default_task, config.label_map)
        if columns and set(labels) != set(columns):
            raise InputError(f"Every part needs the tasks {list(columns)}; one has {list(labels)}.")
        columns = {task: columns.get(task, []) + labels[task] for task in columns or labels}
        texts += part_texts
        parts += [part] * len(part_texts)
    return texts, {t: normalize_labels(t, column) for t, column in columns.items()}, np.array(parts)


def _encode_groups(groups: Any, parts: np.ndarray, duplicate_ids: np.ndarray) -> np.ndarray:
    """Return a group id per row. A row with no group forms one with its duplicates."""
    names, expected_count = as_list(groups, "groups"), int((parts == TRAIN).sum())
    if len(names) != expected_count:
        raise InputError(f"There are {expected_count} texts but {len(names)} groups.")
    names += [None] * (len(parts) - expected_count)
    return factorize(
        [
            duplicate_id if is_missing(name) or not str(name).strip() else normalize_label(name)
            for name, duplicate_id in zip(names, duplicate_ids.tolist(), strict=True)
        ]
    )
