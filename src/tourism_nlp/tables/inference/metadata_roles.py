"""Scoring the columns that may hold a review's place, title, date, rating, author, id or label.

Each function returns the evidence that `column` has its role, or `None` to rule it out. A usual
header with fitting values scores about 3, and values alone about 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tourism_nlp.tables.inference.header_names import Concept as C
from tourism_nlp.tables.inference.profile import ColumnProfile
from tourism_nlp.tables.inference.ratings import infer_rating_scale, parse_rating

_MAX_SCRAPE_DAYS = 0.25


@dataclass(frozen=True)
class Context:
    """What a scoring function knows about the other columns."""

    columns: Sequence[ColumnProfile]
    text: ColumnProfile
    place: ColumnProfile | None
    place_keys: Sequence[ColumnProfile]
    """Columns of places' ids, URLs or mean ratings, which vary between places."""


def is_place_key(column: ColumnProfile) -> bool:
    """Return whether `column` is an attribute of a place, other than its name, that repeats."""
    header = column.header
    is_key = header.has(C.AVERAGE) or (header.has(C.PLACE) and header.has(C.ID, C.URL))
    return is_key and 1 < len(column.counts) < len(column.values)


def score_place(column: ColumnProfile, context: Context) -> float | None:
    """A place has a few distinct names that repeat."""
    header = column.header
    if "place" in header.ranks:
        return 4.5 - 1.5 * header.has(C.LOCATION) - 4 * (not column.values)
    allowed = (C.PLACE, C.LOCATION, C.NAME, C.TITLE, C.ID, C.URL, C.REVIEW, C.VISIT, C.UNKNOWN)
    if not column.values or not header.has_only(*allowed) or "label" in header.ranks:
        return None
    repeats = column.get_distinct_ratio(context.text) <= 0.5
    if header.has(C.PLACE):
        if header.has(C.ID, C.URL):
            return 1.2 if header.has(C.ID) else 0.3
        if header.has(C.UNKNOWN) and not (repeats and column.has_names):
            return None
        if header.has(C.NAME, C.TITLE):
            return 3 if header.has(C.UNKNOWN) else 4.5
        return 3.5 if repeats or column.has_names else None
    if header.has(C.REVIEW, C.ID, C.URL) or column.fill_ratio < 0.8 or not column.prose_bytes:
        return None
    has_key = any(
        column.is_constant_within(key) and key.is_constant_within(column)
        for key in context.place_keys
    )
    if header.has(C.LOCATION):
        return 2.5 + header.has(C.NAME) if repeats or has_key or column.has_place_names else None
    if header.has(C.NAME, C.TITLE) and not header.has(C.UNKNOWN):
        is_place = repeats and (column.has_names or header.has(C.NAME))
        return 2.8 if is_place or has_key or column.has_place_names else None
    if not repeats or len(column.counts) < 2 or not column.has_names or column.has_dates:
        return None
    if has_key or column.has_place_names:
        return 2.2
    return 1 if column.get_fraction(lambda value: " " in value) >= 0.7 else None


def score_title(column: ColumnProfile, context: Context) -> float | None:
    """A review's title is not the name of its place."""
    header, place = column.header, context.place
    if "title" not in header.ranks and not (
        header.has(C.TITLE) and header.has_only(C.TITLE, C.REVIEW, C.TEXT)
    ):
        return None
    if header.has(C.REVIEW):
        return 4
    repeats_place = place and column.has_names and column.is_constant_within(place)
    if repeats_place and column.get_distinct_ratio(context.text) <= 0.5:
        return None
    return 3 if "title" in header.ranks else 2 if column.prose_bytes else None


def score_date_header(column: ColumnProfile) -> float | None:
    """Return the evidence in the header alone that `column` dates the review."""
    header = column.header
    if header.has(C.REPLY, C.OWNER, C.ID, C.URL, C.COUNT, C.OTHER, C.RATING):
        return None
    if header.has(C.SCRAPE):
        # The date of a review's last edit is better than none.
        return 0 if column.span_days > 30 else None
    if header.has(C.VISIT):
        return 2
    if header.has(C.REVIEW, C.PUBLISHED):
        return 4.5
    if header.has(C.AUTHOR, C.PLACE):
        return None
    if header.has(C.DATE) or "date" in header.ranks:
        return 2 if header.has(C.UNKNOWN) else 3
    return 1


def score_date(column: ColumnProfile, context: Context) -> float | None:
    """A review's date spans months, while the time of a scrape spans minutes."""
    if not column.has_dates or (score := score_date_header(column)) is None:
        return None
    if column.is_numeric:
        is_unix_time = (
            column.mean_bytes >= 10 and len(column.counts) > 2 and column.span_days < 9000
        )
        if score == 1 and not is_unix_time:
            return None
        score -= 0.3
    if len(column.values) > 2 and column.span_days < _MAX_SCRAPE_DAYS:
        if score <= 3 and column.span_days > 0 and "date" not in column.header.ranks:
            return None
        if score <= 3 and len(column.counts) > 2:
            return None
        score -= 3.5
    elif any(
        other.has_dates and other.span_days > 30 * column.span_days for other in context.columns
    ):
        score -= 2.5 * (len(column.values) > 2 and column.span_days < 7)
    has_days = any(day and day.day > 1 for day in column.date_cells)
    return score + 0.8 * has_days - 2 * (1 - column.fill_ratio)


def score_rating(column: ColumnProfile, context: Context) -> float | None:
    """A reviewer's overall rating is neither a count, a subscore nor the place's mean."""
    header = column.header
    is_usual = "rating" in header.ranks
    excluded = (C.COUNT, C.AVERAGE, C.SUBSCORE, C.LOCATION, C.ID, C.DATE, C.REPLY, C.OTHER)
    if (header.has(*excluded) and not is_usual) or column.get_fraction(parse_rating) <= 0.5:
        return None
    ratings = [rating for rating in column.rating_cells if rating]
    if not infer_rating_scale(ratings):
        return None
    values = [rating.value for rating in ratings]
    if not (is_usual or header.has(C.RATING) or header.concepts == {C.OVERALL}):
        return _score_unnamed_rating(column, values)
    is_constant = len(column.counts) == 1 or (
        context.place is not None
        and column.is_constant_within(context.place)
        and len(context.place.counts) < len(column.values)
    )
    is_constant = is_constant and len(values) > 1
    is_mean = any(value % 0.5 for value in values) and len(context.text.counts) > 2
    if is_constant and (is_mean or header.has(C.PLACE)) and not header.has(C.REVIEW, C.AUTHOR):
        return None
    score = 3.0 if is_usual or not header.has(C.UNKNOWN, C.PLACE) else 1.5
    score += 1.2 * header.has(C.REVIEW, C.AUTHOR) + 1.0 * header.has(C.OVERALL)
    return score + 0.2 * column.is_numeric - 2.5 * is_constant - 2 * (1 - column.fill_ratio)


def _score_unnamed_rating(column: ColumnProfile, values: list[float]) -> float | None:
    header, distinct = column.header, set(values)
    if "label" in header.ranks and column.is_numeric:
        # Classes numbered from 1 are stars only if they go beyond 3.
        return 1.8 if 4 <= max(distinct) <= 5 else None
    if not header.has_only(C.UNKNOWN, C.REVIEW, C.VISIT) or "label" in header.ranks:
        return None
    if all(rating.is_explicit for rating in column.rating_cells if rating):
        return 1.8
    # Counts are mostly low, and ratings mostly high.
    is_stars = any(
        column.is_numeric and distinct <= set(range(step, 6 * step, step)) and 5 * step in distinct
        for step in (1, 10)
    )
    is_skewed_high = fmean(values) > 0.6 * max(distinct)
    return 0.5 if is_stars and is_skewed_high and 2 < len(distinct) < len(values) else None


def score_author(column: ColumnProfile, context: Context) -> float | None:
    """An author's name, id or URL has many distinct values."""
    header = column.header
    allowed = (C.AUTHOR, C.NAME, C.TITLE, C.ID, C.URL, C.REVIEW, C.UNKNOWN)
    if not column.values or not header.has_only(*allowed) or "label" in header.ranks:
        return None
    distinct_ratio = column.get_distinct_ratio(context.text)
    if header.has(C.AUTHOR) and not header.has(C.UNKNOWN):
        return 3 if distinct_ratio > 0.2 or header.has(C.NAME, C.ID, C.URL) else None
    if header.has(C.REVIEW, C.TITLE) or distinct_ratio < 0.8 or column.has_dates:
        return None
    if header.has(C.NAME, C.AUTHOR):
        return 2
    is_identifier = column.mean_bytes >= 6 if column.is_numeric else column.mean_bytes < 40
    is_identifier &= column.has_names or column.get_fraction(lambda value: " " in value) < 0.5
    is_varied = len(column.counts) >= max(3, 0.5 * len(column.values))
    return 1 if is_identifier and is_varied and not header.has(C.ID, C.URL) else None


def score_id(column: ColumnProfile, context: Context) -> float | None:
    """A review's id or URL belongs to one text."""
    header = column.header
    if not header.has(C.ID, C.URL) or not header.has_only(C.ID, C.URL, C.REVIEW):
        return None
    # A spreadsheet rounds long ids, which makes different ones equal.
    if column.get_fraction(lambda value: "e+" in value.lower()) > 0.5:
        return None
    is_named = header.has(C.REVIEW)
    if not column.values or column.get_distinct_ratio(context.text) < (0.6 if is_named else 0.9):
        return None
    if not header.has(C.ID) and not is_named and len(context.text.counts) < 3:
        return None
    return 2 + 2 * is_named + header.has(C.ID)


def score_label(column: ColumnProfile, context: Context) -> float | None:
    """A label column is known only by its header."""
    return 3 * bool(column.values) if "label" in column.header.ranks else None


def score_source(column: ColumnProfile, context: Context) -> float | None:
    """The platform of each row, in a file that combines several."""
    is_named = column.header.has(C.SOURCE) and column.header.has_only(C.SOURCE, C.REVIEW, C.NAME)
    return 3 if is_named and len(column.counts) > 1 else None
