"""Parsing dates, and inferring the order of their day, month and year."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import Literal, NamedTuple

from tourism_nlp.tables.inference.terms import compile_pattern, get_export_terms, split_words

type DateOrder = Literal["day_first", "month_first", "year_first"]

DATE_ORDERS: tuple[DateOrder, ...] = ("day_first", "month_first", "year_first")
CLOCK = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?(?:\s*[-+]\d{4})?")
_YEAR = r"(?<!\d)((?:19|20)\d\d)"
_COMPACT = re.compile(rf"{_YEAR}(\d\d)(\d\d)?(?:t?\d{{6}})?")
_THREE_FIELDS = re.compile(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")
_MONTH_YEAR = re.compile(rf"(\d\d?)[-/.]{_YEAR}")
_SPREADSHEET_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_MAX_TYPO_FRACTION = 0.02
_MIN_CELLS_FOR_SPREAD = 8


class OrderInference(NamedTuple):
    """The result of `infer_date_order`."""

    order: DateOrder | None
    """`None` if the cells are ambiguous."""
    is_guess: bool = False
    example: str = ""
    """A cell whose meaning depends on the order."""


def parse_date(cell: str, order: DateOrder) -> date | None:
    """Return the date in `cell`, or `None`. A month with no day gives its first day."""
    text = _normalize(cell)
    try:
        if match := _THREE_FIELDS.search(text):
            first, _, second, last = match.groups()
            if order == "year_first":
                return date(_expand_year(first), int(second), int(last))
            day, month = (first, second) if order == "day_first" else (second, first)
            return date(_expand_year(last), int(month), int(day)) if len(last) > 1 else None
        patterns = _compile_year_first_patterns()
        match = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
        if match := match or _COMPACT.fullmatch(text):
            return date(_expand_year(match[1]), int(match[2]), int(match[3] or 1))
        if match := _MONTH_YEAR.fullmatch(text):
            return date(int(match[2]), int(match[1]), 1)
        return _parse_serial_number(text) or _parse_month_name(text)
    except ValueError:
        return None


def is_relative_date(cell: str) -> bool:
    """Return whether `cell` is a date such as `2 months ago`."""
    return bool(compile_pattern("relative_date").search(_normalize(cell)))


def is_in_future(value: date | None) -> bool:
    """Return whether `value` is later than today in every time zone."""
    return value is not None and value > date.today() + timedelta(1)


def infer_date_order(cells: Iterable[str], prefer_year_first: bool) -> OrderInference:
    """Infer how to read the `cells` that are like `01/02/24`.

    An order is certain if no other gives valid dates. Otherwise it is guessed from dates in the
    future, from which field varies like a year, from `prefer_year_first`, or from dots.
    """
    matches = {m[0]: m for cell in cells if (m := _THREE_FIELDS.search(_normalize(cell)))}
    readings = {order: [parse_date(text, order) for text in matches] for order in DATE_ORDERS}
    rows = dict(zip(matches, zip(*readings.values(), strict=True), strict=True))
    example = next((text for text, row in rows.items() if len(set(row) - {None}) > 1), "")
    valid_count = sum(map(any, rows.values()))
    orders = [
        order
        for order, dates in readings.items()
        if sum(map(bool, dates)) >= (1 - _MAX_TYPO_FRACTION) * valid_count
    ]
    if not example or len(orders) == 1:
        return OrderInference((orders or DATE_ORDERS)[0])
    future_counts = {order: sum(map(is_in_future, readings[order])) for order in orders}
    orders = [order for order in orders if future_counts[order] == min(future_counts.values())]
    if "year_first" in orders and len(orders) > 1:
        is_year_first = _is_first_field_year(list(matches.values()), prefer_year_first)
        orders = [order for order in orders if (order == "year_first") == is_year_first]
    if len(orders) > 1 and all(match[2] == "." for match in matches.values()):
        orders = ["day_first"]
    if len(orders) > 1 and readings[orders[0]] == readings[orders[1]]:
        orders.pop()
    return OrderInference(orders[0] if len(orders) == 1 else None, True, example)


def _is_first_field_year(matches: list[re.Match[str]], default: bool) -> bool:
    """Reviews cover a few years and all days of the month, so the year has the smaller range."""
    first, last = ([int(match[group]) for match in matches] for group in (1, 4))
    first_range, last_range = max(first) - min(first), max(last) - min(last)
    is_clear = max(first_range, last_range) > 2 * min(first_range, last_range) + 2
    return (
        first_range < last_range if is_clear and len(matches) >= _MIN_CELLS_FOR_SPREAD else default
    )


def _normalize(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell[:100]).strip().lower()


def _expand_year(digits: str) -> int:
    if len(digits) == 3:
        return int(digits) + max(terms.short_year_offset for terms in get_export_terms())
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 70 else 1900)


@cache
def _compile_year_first_patterns() -> list[re.Pattern[str]]:
    """Patterns whose groups are the year, the month and the day, if any."""
    marks = re.escape("".join(terms.date_separators for terms in get_export_terms()))
    separator = rf"\s*[-/.{marks}]\s*"
    patterns = [rf"{_YEAR}{separator}(\d\d?)(?:{separator}(\d\d?))?(?!\d)"]
    short_year = r"\d\d"
    if any(terms.short_year_offset for terms in get_export_terms()):
        patterns.append(rf"^\D*(1[0-2]\d){separator}(\d\d?){separator}(\d\d?)(?![\d.])")
        short_year = r"1[0-2]\d|\d\d"
    if marks:
        patterns.append(rf"(?<!\d)({short_year})\s*[{marks}]\s*(\d\d?)\s*[{marks}]\s*(\d\d?)?")
    return list(map(re.compile, patterns))


def _parse_serial_number(text: str) -> date | None:
    """Parse a spreadsheet's day number, or Unix time in seconds or milliseconds."""
    if re.fullmatch(r"\d([,. ]\d{3}){3,4}", text):
        text = re.sub(r"\D", "", text)
    if match := re.fullmatch(r"([3-5]\d{4})([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(match[1]))
    if match := re.fullmatch(r"([12]\d{9})(\d{3})?(\.\d+)?", text):
        return _UNIX_EPOCH + timedelta(seconds=int(match[1]))
    return None


@cache
def _index_month_names() -> dict[str, int]:
    return {
        name[:length]: month
        for terms in get_export_terms()
        for month, word_list in enumerate(terms.months, 1)
        for name in split_words(word_list)
        for length in (3, 4, None)
    }


def _parse_month_name(text: str) -> date | None:
    numbers = re.findall(r"\d+", CLOCK.sub("", text))
    years = [number for number in numbers if len(number) == 4]
    # `15-mar-24` and `mar-24` are how spreadsheets show a day and a month.
    if not years and re.fullmatch(r"(\d\d?[-/ ][a-z]+\.?[-/ ]|[a-z]+\.?-)\d\d", text):
        years = [numbers.pop()]
    if not years:
        return None
    names = _index_month_names()
    words = split_words(re.sub(r"[\W\d_]+", ",", text))
    months = [names[word] for word in words if word in names]
    days = [number for number in numbers if len(number) < 3]
    # The last, because `mar` is also short for the weekday `martes`.
    return date(_expand_year(years[0]), months[-1], int(days[0]) if days else 1) if months else None
