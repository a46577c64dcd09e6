"""The label parser: class names, sentiment words, stars, or a PL/NL pair of columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.labels.containers import unwrap_labels
from tourism_nlp.labels.encoding import Label, as_task_labels, normalize_label
from tourism_nlp.labels.ratings import is_star_scale, parse_stars
from tourism_nlp.labels.sentiment import SENTIMENT_OF_STARS, SENTIMENTS, parse_sentiment

LabelColumn = list[Label | None]

_SENTIMENT_OF_PAIR = {
    ("1", "0"): "positive",
    ("0", "1"): "negative",
    ("0", "0"): "neutral",
    ("1", "1"): "neutral",
}
_LABEL_MAP_HINT = "Say what the labels mean with --label-map OLD=NEW (label_map= in Python)."
_MAX_OUTLIER_FRACTION = 0.1


def parse_labels(
    labels: Any,
    row_count: int,
    default_task: str | None = None,
    label_map: Mapping[Any, Label] | None = None,
) -> dict[str, LabelColumn]:
    """Return `{task: labels}` for training, by `read_labels` and then `normalize_labels`."""
    columns = read_labels(labels, row_count, default_task, label_map)
    return {task: normalize_labels(task, column) for task, column in columns.items()}


def read_labels(
    labels: Any,
    row_count: int,
    default_task: str | None = None,
    label_map: Mapping[Any, Label] | None = None,
) -> dict[str, LabelColumn]:
    """Return `{task: labels}`, with `None` for each missing label.

    Args:
        labels: A sequence, or `{task: sequence}`. The keys `PL` and `NL` together are one task.
        row_count: The required length of each sequence.
        default_task: The task of a sequence or a PL/NL pair. By default `rating` for stars, and
            otherwise `sentiment`.
        label_map: Labels to replace, `{old: new}`.
    """
    task, labels = default_task or "sentiment", unwrap_labels(labels)
    columns = as_task_labels(labels, row_count, task)
    names = {name.upper(): name for name in columns}
    if "PL" in names and "NL" in names:
        pairs = zip(columns.pop(names["PL"]), columns.pop(names["NL"]), strict=True)
        if task in columns:
            raise InputError(f"Give the pair PL and NL or labels for {task!r}, not both.")
        columns = {task: [_parse_pair(*pair) for pair in pairs], **columns}
    if label_map:
        new_labels = {normalize_label(old): new for old, new in label_map.items()}
        for name, column in columns.items():
            mapping = {
                old: new_labels.get(normalize_label(old), old) for old in _list_unique(column)
            }
            columns[name] = _apply_mapping(column, mapping)
    if default_task is None and not isinstance(labels, Mapping):
        return {infer_task_name(columns[task]): columns[task]}
    return columns


def infer_task_name(column: LabelColumn) -> str:
    """Return the task for labels that were given no name: `rating` for stars, or `sentiment`."""
    return "rating" if is_star_scale(column) else "sentiment"


def _parse_pair(positive: Label | None, negative: Label | None) -> Label | None:
    if positive is None or negative is None:
        return None
    pl, nl = (normalize_label(int(v) if isinstance(v, bool) else v) for v in (positive, negative))
    if (pl, nl) not in _SENTIMENT_OF_PAIR:
        raise InputError(f"PL and NL must each be 0 or 1, not {positive!r} and {negative!r}.")
    return _SENTIMENT_OF_PAIR[pl, nl]


def normalize_labels(task: str, column: LabelColumn) -> LabelColumn:
    """Give each label its first spelling. For the task `sentiment`, stars become sentiments."""
    labels = _list_unique(column)
    _check_star_outliers(task, column)
    if task == "sentiment" and is_star_scale(labels):
        return _apply_mapping(column, {label: _stars_to_sentiment(label) for label in labels})
    return _apply_mapping(column, _unify_spellings(labels))


def _unify_spellings(labels: list[Label]) -> dict[Label, Label]:
    first: dict[str, Label] = {}
    return {
        label: first.setdefault(
            normalize_label(label), label.strip() if isinstance(label, str) else label
        )
        for label in labels
    }


def _stars_to_sentiment(label: Label) -> str | None:
    return SENTIMENT_OF_STARS.get(parse_stars(label) or 0)


def _check_star_outliers(task: str, column: LabelColumn) -> None:
    """Reject a total row or a typo among stars, which would become a class of its own."""
    counts = Counter(label for label in column if label is not None)
    outliers = [label for label in counts if parse_stars(label) is None]
    outlier_count = sum(counts[label] for label in outliers)
    if not 0 < outlier_count <= _MAX_OUTLIER_FRACTION * counts.total():
        return
    if not is_star_scale(counts.keys() - outliers):
        return
    # In a task of any other name, a small integer may be a rare class.
    name = normalize_label(outliers[0])
    is_rare_class = task != "rating" and name.isdecimal() and len(name) <= 2
    if task == "sentiment" or (outlier_count == 1 and not is_rare_class):
        raise InputError(
            f"The labels of {task!r} are stars from 1 to 5, but for {_format_label(outliers[0])}. "
            "Correct or remove its row."
        )


def map_labels_to_classes(
    classes: Sequence[Label], column: LabelColumn, task: str, drop: Sequence[Label] = ()
) -> LabelColumn:
    """Spell `column` as a model's `classes` do. A class that the model lacks keeps its name."""
    class_by_name = {normalize_label(label): label for label in classes}
    mapping: dict[Label, Label] = {}
    unmatched = []
    for label in _list_unique(column):
        if normalize_label(label) in class_by_name:
            mapping[label] = class_by_name[normalize_label(label)]
        else:
            unmatched.append(label)
    if all(map(parse_sentiment, classes)):
        mapping |= _map_to_sentiments(unmatched, classes)
    elif all(map(parse_stars, classes)):
        mapping |= {label: stars for label in unmatched if (stars := parse_stars(label))}
    elif mapping:
        mapping |= _unify_spellings(unmatched)
    dropped_names = set(map(normalize_label, drop))
    for label in unmatched:
        if label not in mapping and normalize_label(label) not in dropped_names:
            raise InputError(
                f"The label {_format_label(label)} does not fit the model's task {task!r}, whose "
                f"classes are {', '.join(map(str, classes))}. {_LABEL_MAP_HINT}"
            )
        mapping.setdefault(label, label)
    return _apply_mapping(column, mapping)


def _map_to_sentiments(labels: list[Label], classes: Sequence[Label]) -> dict[Label, Label]:
    stars = {parse_stars(label) or 0 for label in labels}
    if len(stars) > 1 and stars <= {1, 2, 3}:
        raise InputError(
            f"The labels {sorted(stars)} may be stars or class numbers. {_LABEL_MAP_HINT}"
        )
    class_by_sentiment: dict[str | None, Label] = {name: name for name in SENTIMENTS}
    class_by_sentiment |= {parse_sentiment(label): label for label in classes}
    return {
        label: class_by_sentiment[sentiment]
        for label in labels
        if (sentiment := parse_sentiment(label) or _stars_to_sentiment(label))
    }


def match_labels(requested: Sequence[Label], labels: Collection[Label]) -> set[Label]:
    """Return the `labels` with the spelling or the sentiment of one of `requested`."""
    keys = {parse_sentiment(label) or normalize_label(label) for label in requested}
    return {label for label in labels if (parse_sentiment(label) or normalize_label(label)) in keys}


def get_keep_mask(
    columns: Mapping[str, LabelColumn], drop: Sequence[Label], extra_labels: Collection[Label] = ()
) -> np.ndarray:
    """Return whether each row has a label and none in `drop`.

    Each label in `drop` must occur in `columns` or in `extra_labels`.
    """
    labels = [label for column in columns.values() for label in _list_unique(column)]
    for label in drop:
        if not match_labels([label], [*labels, *extra_labels]):
            names = ", ".join(map(_format_label, labels[:20]))
            raise InputError(f"There is no label {label!r} to drop. The labels: {names}.")
    dropped = match_labels(drop, labels)
    rows = zip(*columns.values(), strict=True)
    return np.array(
        [any(label is not None for label in row) and dropped.isdisjoint(row) for row in rows], bool
    )


def _list_unique(column: LabelColumn) -> list[Label]:
    return [label for label in dict.fromkeys(column) if label is not None]


def _apply_mapping(column: LabelColumn, mapping: Mapping[Label, Label | None]) -> LabelColumn:
    return [None if label is None else mapping[label] for label in column]


def _format_label(label: Label) -> str:
    return repr(label[:40] if isinstance(label, str) else label)
