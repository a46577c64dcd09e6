"""`Note`: an assumption made in reading, or input that could not be used."""

from collections.abc import Callable
from dataclasses import dataclass

type Notify = Callable[[str], None]

_MESSAGES = {
    "relative_dates": "Column {column!r} has relative dates, such as {example!r}, which cannot be "
    "placed in time. Export absolute dates to get trends.",
    "date_order": "The dates in column {column!r}, such as {example!r}, are assumed to be {value}. "
    "--day-first, --month-first or --year-first changes that.",
    "future_dates": "Column {column!r} has {value:,} dates in the future, such as {example!r}. "
    "Check --day-first, --month-first or --year-first.",
    "rating_scale": "The ratings in column {column!r} are assumed to be out of {value}. "
    "--rating-scale changes that.",
    "unreadable_cells": "Column {column!r} has {value:,} cells that cannot be read, such as "
    "{example!r}. They count as empty.",
    "not_reviews": "Most lines of {value} do not look like reviews, such as {example!r}. "
    "Keep one review on each line, and delete names, dates and ratings.",
}


@dataclass(frozen=True)
class Note:
    """`str` gives the note in English."""

    code: str
    column: str = ""
    value: str | int = ""
    example: str = ""
    """A cell that shows the matter."""

    def __str__(self) -> str:
        value = str(self.value).replace("_", " ") if self.code == "date_order" else self.value
        message = _MESSAGES[self.code]
        return message.format(column=self.column, value=value, example=self.example[:40])
