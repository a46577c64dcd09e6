"""Converts user input to a list of well-formed strings."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tourism_nlp.errors import InputError

MAX_CHARACTERS = 100_000
"""A longer review gets the status `too_long` and no label."""

_VALIDATION_BATCH_SIZE = 128


def is_missing(value: Any) -> bool:
    """Return whether `value` is `None`, NaN, or pandas' NA or NaT."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def as_list(values: Any, name: str) -> list[Any]:
    """Convert a sequence, iterator, array or Series to a list. `name` is for error messages."""
    if (
        isinstance(values, str | bytes | Mapping | set | frozenset)
        or len(getattr(values, "shape", (0,))) != 1
        or not isinstance(values, Iterable)
    ):
        raise InputError(
            f"The {name} must be one column: a list, an array or a Series, "
            f"not {type(values).__name__}."
        )
    for method in ("to_list", "tolist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def as_texts(values: Any) -> list[str]:
    """Return one well-formed string per value. Missing values become `""`; no row is dropped."""
    texts = [values] if isinstance(values, str) else as_list(values, "texts")
    try:
        # One pass in C finds both non-strings and lone surrogates, which the Rust libraries reject.
        for start in range(0, len(texts), _VALIDATION_BATCH_SIZE):
            "".join(texts[start : start + _VALIDATION_BATCH_SIZE]).encode("utf-32-le")
    except (TypeError, UnicodeEncodeError):
        return [_as_text(value, row) for row, value in enumerate(texts)]
    return texts


def _as_text(value: Any, row: int) -> str:
    if isinstance(value, str):
        return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if isinstance(value, bytes | list | tuple | dict | set | np.ndarray):
        raise InputError(f"Text {row} is a {type(value).__name__}; each text must be a str.")
    return "" if is_missing(value) else str(value)
