"""Scoring the columns that may hold a review's text, or its liked or disliked part."""

import math
from collections.abc import Sequence

from tourism_nlp.tables.inference.header_names import Concept as C
from tourism_nlp.tables.inference.profile import ColumnProfile
from tourism_nlp.tables.inference.ratings import parse_rating

MIN_NAMED_SCORE = 2.0
"""The header score from which a header is taken to name review text."""
_METADATA = (C.DATE, C.RATING, C.COUNT, C.ID, C.URL, C.NAME, C.SOURCE, C.OTHER, C.LOCATION)
_MIN_UNNAMED_BYTES = 8
_MIN_SENTENCE_BYTES = 20
_MIN_LONG_TEXT_BYTES = 60


def get_part_role(column: ColumnProfile) -> str | None:
    """Return `"liked"` or `"disliked"` if `column` holds that part of a review."""
    header = column.header
    if header.has(C.RATING, C.COUNT, C.DATE, C.ID, C.URL, C.REPLY, C.TRANSLATION):
        return None
    if column.values and not column.prose_bytes:
        return None
    return "disliked" if header.has(C.DISLIKED) else "liked" if header.has(C.LIKED) else None


def score_text_header(column: ColumnProfile) -> float | None:
    """Return the evidence in the header that `column` is review text; `None` rules it out."""
    header = column.header
    if "text" in header.ranks:
        return 4
    if header.has(C.REPLY, C.OWNER):
        # In a survey, a bare `response` is the visitor's.
        return None if header.has(C.OWNER, C.PLACE, C.DATE) or column.is_formulaic else -1.5
    if header.has(C.TRANSLATION, C.TITLE) or "title" in header.ranks:
        return -4
    if header.has(*_METADATA):
        return -1 if column.mean_bytes > _MIN_LONG_TEXT_BYTES and not column.has_names else None
    if header.has(C.TEXT):
        return 4 if header.has(C.REVIEW) or header.has_only(C.TEXT) else 3
    if header.has(C.REVIEW) and not column.has_names:
        return 3 if header.has(C.UNKNOWN, C.PLACE) else 3.5
    if header.ranks or header.has(C.AUTHOR, C.PLACE):
        min_bytes = _MIN_SENTENCE_BYTES if header.has(C.UNKNOWN) else _MIN_LONG_TEXT_BYTES
        return -0.5 if column.mean_bytes > min_bytes and not column.has_names else None
    return 3 if header.has_only(C.REVIEW) and header.concepts else 0


def score_text_columns(columns: Sequence[ColumnProfile]) -> dict[ColumnProfile, float]:
    """Score each of `columns` that may be the review text, by its header and its values."""
    header_scores = {
        column: score
        for column in columns
        if (score := score_text_header(column)) is not None
        if score >= MIN_NAMED_SCORE or has_free_text(column)
    }
    volumes = [c.prose_bytes for c, s in header_scores.items() if s >= 0 and not c.is_formulaic]
    max_volume = max([*volumes, 1])
    scores = {}
    for column, score in header_scores.items():
        if not column.values:
            # An export of ratings without comments must not have another column scored instead.
            scores[column] = score - 3
        elif not column.prose_bytes:
            scores[column] = score - 12
        else:
            volume = min(1, column.prose_bytes / max_volume)
            scores[column] = (
                score + max(-2.5, 1.5 * math.log10(volume)) - _get_penalty(column, score)
            )
    return scores


def may_be_second_part(column: ColumnProfile) -> bool:
    """Return whether `column` looks like a disliked part: varied remarks, and often empty."""
    is_unnamed = column.header.has_only(C.UNKNOWN) and not column.name.startswith("column_")
    is_varied = len(column.counts) > 1 and not (column.is_formulaic or column.has_place_names)
    return is_unnamed and is_varied and column.fill_ratio < 0.9


def has_free_text(column: ColumnProfile) -> bool:
    """Return whether `column` holds prose that is neither a date nor a category."""
    if not column.prose_bytes or column.has_dates:
        return False
    is_title = "title" in column.header.ranks
    return is_title or (column.mean_bytes >= _MIN_UNNAMED_BYTES and not column.is_category)


def _get_penalty(column: ColumnProfile, header_score: float) -> float:
    is_named = header_score >= MIN_NAMED_SCORE
    penalty = 0.0
    if column.is_formulaic:
        has_stock_phrases = column.get_match_fraction("reply_formula") >= 0.5
        penalty += 6 if has_stock_phrases else 2 if is_named else 4
    if column.is_category:
        penalty += 1.5 if column.get_fraction(parse_rating) < 0.9 else 3
    if not is_named and (column.mean_bytes < _MIN_SENTENCE_BYTES or column.has_place_names):
        penalty += 4 if column.has_names else 2
    return penalty
