"""Recognizing a web page that was pasted as lines, with names and dates between the reviews."""

import polars as pl

from tourism_nlp.tables.inference.dates import is_relative_date, parse_date
from tourism_nlp.tables.inference.profile import ColumnProfile
from tourism_nlp.tables.inference.ratings import parse_rating

_MAX_METADATA_BYTES = 40
_MIN_METADATA_FRACTION = 0.12
_MAX_LABEL_BYTES = 25


def find_non_review_line(lines: pl.Series) -> str | None:
    """Return a date or rating from `lines` if most lines are those, names or other labels."""
    values = ColumnProfile(lines).values[:200]
    metadata = [value for value in values if _is_metadata(value)]
    label_count = sum(len(v.encode()) < _MAX_LABEL_BYTES or v in metadata for v in values)
    is_pasted = len(metadata) >= max(2, _MIN_METADATA_FRACTION * len(values))
    return metadata[0] if is_pasted and 2 * label_count > len(values) else None


def _is_metadata(line: str) -> bool:
    if len(line.encode()) > _MAX_METADATA_BYTES:
        return False
    has_number = any(character.isdigit() or character == "★" for character in line)
    return bool(
        is_relative_date(line)
        or parse_date(line, "day_first")
        or (has_number and parse_rating(line))
    )
