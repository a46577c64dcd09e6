"""The current period of a group of reviews, and the earlier periods that it is compared with.

A group's periods depend on its own dates alone, so other places cannot change its trend.
"""

import calendar
import datetime
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.report.statistics import MIN_PERIOD_REVIEWS, SMALL_SAMPLE

type DateLike = str | int | datetime.date

_DAY = np.timedelta64(1, "D")
_YEAR = 12
_MIN_BASELINE_MONTHS = 6
_LONG_BASELINE_EXTRA_MONTHS = 24
_DATE_PATTERN = re.compile(r"([12]\d{3})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2}))?)?")


@dataclass(frozen=True)
class DateRange:
    """The current period that the user asked for. Both bounds are inclusive and optional."""

    since: datetime.date | None = None
    until: datetime.date | None = None

    @classmethod
    def parse(cls, since: DateLike | None, until: DateLike | None) -> "DateRange":
        """Read each bound as a date, or as the first or last day of `YYYY` or `YYYY-MM`."""
        first = None if since is None else _parse_bound("since", since)
        last = None if until is None else _parse_bound("until", until)
        if first and last and first > last:
            raise InputError(f"since ({first}) is later than until ({last}).")
        return cls(first, last)

    def check_overlap(self, dates: pl.Series) -> None:
        """Raise `InputError` if a bound is set and none of `dates` is within the range."""
        if not (self.since or self.until):
            return
        if not dates.count():
            raise InputError(
                "--since and --until need dated reviews. Name their column with --date-column."
            )
        bounds = (self.since or datetime.date.min, self.until or datetime.date.max)
        if not dates.is_between(*bounds).any():
            raise InputError(
                "No review is in the period given by --since and --until. "
                f"The reviews run from {dates.min()!s} to {dates.max()!s}."
            )


class _Periods(NamedTuple):
    current_from: np.datetime64
    current_to: np.datetime64
    later_from: np.datetime64
    """Equals `current_from`, unless a short history had to be split in half."""
    earlier_from: np.datetime64
    long_earlier_from: np.datetime64
    includes_undated: bool


def select_periods(reviews: pl.DataFrame, date_range: DateRange) -> pl.DataFrame:
    """Return the fields of `_Periods` for each `group` of `reviews` that has a `date`."""
    groups = reviews.drop_nulls("date").group_by("group").agg(pl.col("date").sort())
    rows = [_select_group_periods(dates.to_numpy(), date_range) for dates in groups["date"]]
    columns = {
        name: np.array([row[index] for row in rows], bool if field is bool else "datetime64[D]")
        for index, (name, field) in enumerate(_Periods.__annotations__.items())
    }
    return pl.DataFrame({"group": groups["group"], **columns})


def _select_group_periods(dates: np.ndarray, date_range: DateRange) -> _Periods:
    first_day = _add_months(dates[0], 0)
    end = _add_months(dates[-1], 1)
    if date_range.until:
        limit = np.datetime64(date_range.until) + _DAY
        end = limit if date_range.since else min(end, limit)
        dates = dates[dates < end]
    if date_range.since:
        start = later_from = np.datetime64(date_range.since)
        end = max(end, start + _DAY)
    else:
        start = later_from = _widen_backward(dates, _add_months(end - _DAY, 1), _YEAR)
        if len(dates) and not _has_baseline(dates, start):
            later_from = _find_median_month(dates)
    month_count = (_get_month(end - _DAY) - _get_month(start)).astype(int) + 1
    earlier_from = _widen_backward(dates, later_from, max(month_count, _YEAR))
    long_earlier_from = _add_months(earlier_from, -_LONG_BASELINE_EXTRA_MONTHS)
    return _Periods(
        current_from=start if date_range.since else max(start, min(first_day, end - _DAY)),
        current_to=end - _DAY,
        later_from=later_from,
        earlier_from=max(earlier_from, first_day),
        long_earlier_from=max(long_earlier_from, first_day),
        includes_undated=date_range == DateRange() and bool(start <= first_day),
    )


def _widen_backward(dates: np.ndarray, end: np.datetime64, month_count: int) -> np.datetime64:
    """Return the start of the `month_count` months before `end`, widened to hold enough `dates`.

    Whole years are added, so that every season has the same weight.
    """
    start = _add_months(end, -month_count)
    earlier = dates[dates < end]
    if len(earlier) and (required := earlier[-SMALL_SAMPLE:][0]) < start:
        missing_months = (_get_month(start) - _get_month(required)).astype(int)
        start = _add_months(start, missing_months // -_YEAR * _YEAR)
    return start


def _has_baseline(dates: np.ndarray, start: np.datetime64) -> bool:
    count = np.searchsorted(dates, start)
    spans_months = dates[0] < _add_months(start, 1 - _MIN_BASELINE_MONTHS)
    return bool(count >= SMALL_SAMPLE or (count >= MIN_PERIOD_REVIEWS and spans_months))


def _find_median_month(dates: np.ndarray) -> np.datetime64:
    """Return the first day of the month that splits the sorted `dates` most evenly."""
    months, indices = np.unique(dates.astype("datetime64[M]"), return_index=True)
    imbalance = np.abs(2 * indices - len(dates))
    return months[imbalance.argmin()].astype("datetime64[D]")


def _get_month(date: np.datetime64) -> np.datetime64:
    return date.astype("datetime64[M]")


def _add_months(date: np.datetime64, count: int) -> np.datetime64:
    """Return the first day of the month that is `count` months after that of `date`."""
    return (_get_month(date) + np.timedelta64(count, "M")).astype("datetime64[D]")


def _parse_bound(name: str, value: DateLike) -> datetime.date:
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    error = InputError(f"{name} must be written as 2024, 2024-03 or 2024-03-15, not {value!r}.")
    if not (match := _DATE_PATTERN.fullmatch(str(value).strip())):
        raise error
    is_end = name == "until"
    try:
        year, month = int(match[1]), int(match[2] or (12 if is_end else 1))
        day = match[3] or (calendar.monthrange(year, month)[1] if is_end else 1)
        return datetime.date(year, month, int(day))
    except ValueError:
        raise error from None
