"""Unwraps labels from pandas and polars data frames and from Hugging Face datasets."""

from collections.abc import Mapping
from typing import Any


def unwrap_labels(labels: Any) -> Any:
    """Return a table of `labels` as `{column: labels}`, and `ClassLabel` indices as their names.

    Any other value is returned unchanged. None of the libraries is imported.
    """
    if isinstance(labels, Mapping):
        return {task: _decode_class_labels(column) for task, column in labels.items()}
    names = getattr(labels, "column_names", getattr(labels, "columns", None))
    if names is None:
        return _decode_class_labels(labels)
    return {name: _decode_class_labels(labels[name]) for name in names}


def _decode_class_labels(column: Any) -> Any:
    feature = getattr(column, "features", None)
    if feature is None or not hasattr(feature, "int2str"):
        return column
    # Hugging Face marks an unlabelled row with -1.
    return [None if index is None or index < 0 else feature.names[int(index)] for index in column]
