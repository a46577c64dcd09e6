"""Parsing ratings in numbers or words, and inferring their scale."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tourism_nlp.labels import RATING_SCALES, detect_rating_scale
from tourism_nlp.tables.inference.terms import fold_text, get_export_terms, get_pattern, split_words
from tourism_nlp.tables.inference.values import normalize_digits, parse_number

_MAX_RATING_LENGTH = 40
_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"


class Rating(NamedTuple):
    """One parsed cell."""

    value: float
    scale: int | None = None
    """The maximum, if the cell states it."""
    is_explicit: bool = False
    """Whether the cell shows that it is a rating, by a unit, a scale or a word."""


def parse_rating(cell: str) -> Rating | None:
    """Parse `4`, `8,5`, `8/10`, `4 stars`, `★★★★☆`, `bubble_40` or `Excellent`."""
    if len(cell) > _MAX_RATING_LENGTH:
        return None
    if stars := _index_rating_words().get(fold_text(cell)):
        return Rating(stars, 5, is_explicit=True)
    text = normalize_digits(cell)
    if match := _compile_rating_pattern().fullmatch(text):
        number, scale, percent, unit = match.groups()
        maximum = 100 if percent else int(scale or 0) or None
        return Rating(float(number.replace(",", ".")), maximum, bool(scale or unit))
    value = parse_number(text)
    return None if value is None else Rating(value, None, text[0] in "★⭐")


def is_verdict(cell: str) -> bool:
    """Return whether `cell` is only a word for a score, such as `Excellent`."""
    return fold_text(cell) in _get_verdicts()


def get_header_scale(header: str) -> int | None:
    """Return the maximum that a header such as `Score (1-10)` or `Score /10` states."""
    scales = "|".join(map(str, RATING_SCALES))
    before = rf"[01]\s*(?:[-–~]|[a-z]{{1,2}})|/|\b{get_pattern('rating_divider')}"
    match = re.search(rf"(?:{before})\s*({scales})(?!\d)", fold_text(header).replace("_", " "))
    return int(match[1]) if match else None


def infer_rating_scale(ratings: Sequence[Rating]) -> int | None:
    """Return the scale of the `ratings` that state none, or `None` if they are not ratings."""
    # Some exports write -1 for a missing rating.
    values = [rating.value for rating in ratings if rating.scale is None and rating.value >= 0]
    if values:
        return detect_rating_scale(values)
    return next((rating.scale for rating in ratings if rating.scale), None)


@cache
def _index_rating_words() -> dict[str, int]:
    return {
        word: stars
        for terms in get_export_terms()
        for stars, word_list in terms.rating_words.items()
        for word in split_words(word_list)
    }


@cache
def _get_verdicts() -> frozenset[str]:
    titles = (word for terms in get_export_terms() for word in split_words(terms.score_titles))
    return frozenset((*titles, *_index_rating_words()))


@cache
def _compile_rating_pattern() -> re.Pattern[str]:
    """A label or CSS class, the number, then an optional scale and unit."""
    unit = get_pattern("rating_unit")
    return re.compile(
        rf"(?:[^\W\d][^\d]*?[\s:_]|[a-z_ -]*sta?r)?{_NUMBER}\s*(?:{unit}\s*(?=\S))??"
        rf"(?:(?:/|{get_pattern('rating_divider')})\s*(\d{{1,3}})(?:[.,]0)?|(%))?\s*({unit}|[★⭐*])?"
    )
