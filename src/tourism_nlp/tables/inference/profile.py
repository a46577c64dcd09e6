"""`ColumnProfile`: the statistics of a column's sample from which its role is inferred."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from functools import cached_property
from statistics import fmean

import polars as pl

from tourism_nlp.tables.dtypes import as_text
from tourism_nlp.tables.inference import dates
from tourism_nlp.tables.inference.header_names import parse_header
from tourism_nlp.tables.inference.ratings import Rating, is_verdict, parse_rating
from tourism_nlp.tables.inference.terms import compile_pattern
from tourism_nlp.tables.inference.values import normalize_cell, parse_number

_NOT_PROSE = re.compile(
    r"https?://\S+|[\[{]\s*[\"'{\[\d].*|\[\]|[\d\s.,:/+TZ-]+|(?i:true|false)"
    r"|[A-Za-z_@.:=-]*[\d_@][A-Za-z\d_@.:=-]*"
)
_SENTENCE_MARK = re.compile(r"[!?¡¿。！？，]|\.$")
_MAX_CELL_LENGTH = 1000
_MAX_TESTED_VALUES = 60
_MAX_NAME_BYTES = 80
_MIN_FORMULAIC_BYTES = 60
_SHINGLE_BYTES = 15


class ColumnProfile:
    """One column of a sample. Each statistic is computed on first use."""

    def __init__(self, column: pl.Series) -> None:
        self.name = column.name
        self.header = parse_header(column.name)
        cells = as_text(column).to_list()
        normalized = {cell: cell and normalize_cell(cell[:_MAX_CELL_LENGTH]) for cell in set(cells)}
        self.cells: list[str | None] = [normalized[cell] or None for cell in cells]
        self.values = [cell for cell in self.cells if cell]
        self.counts = Counter(self.values)
        self.fill_ratio = len(self.values) / max(1, len(cells))

    def get_fraction(self, predicate: Callable[[str], object]) -> float:
        """Estimate the fraction of the non-empty cells for which `predicate` is true."""
        tested = Counter(self.values[:: len(self.values) // _MAX_TESTED_VALUES + 1])
        return sum(n for value, n in tested.items() if predicate(value)) / max(1, tested.total())

    def get_match_fraction(self, field_name: str) -> float:
        """Estimate the fraction of the non-empty cells that hold a pattern of `ExportTerms`."""
        return self.get_fraction(compile_pattern(field_name).search)

    def is_constant_within(self, groups: "ColumnProfile") -> bool:
        """Return whether each value of `groups` occurs with one value of this column."""
        pairs = {pair for pair in zip(groups.cells, self.cells, strict=True) if all(pair)}
        return 0 < len(pairs) <= 1.02 * len({group for group, _ in pairs})

    def get_distinct_ratio(self, text: "ColumnProfile") -> float:
        """Return distinct values per distinct review, so that duplicate rows do not count."""
        pairs = {pair for pair in zip(self.cells, text.cells, strict=True) if pair[0]}
        return len(self.counts) / max(1, len(pairs))

    @cached_property
    def mean_bytes(self) -> float:
        """The mean length in UTF-8, in which Chinese and Spanish words weigh alike."""
        return fmean(len(value.encode()) for value in self.values) if self.values else 0

    @cached_property
    def prose_bytes(self) -> int:
        """The total length of the distinct values that are not numbers, codes or URLs."""
        prose = (value for value in self.counts if not _NOT_PROSE.fullmatch(value[:100]))
        return sum(len(v.encode()) for v in prose if len(v) > 30 or parse_number(v) is None)

    @property
    def is_category(self) -> bool:
        """Whether the values are short and repeat, like room types."""
        return 2 * len(self.counts) <= len(self.values) and self.mean_bytes < 20

    @cached_property
    def is_formulaic(self) -> bool:
        """Whether most values have a stock phrase of replies, or are long and share wording."""
        if self.get_match_fraction("reply_formula") >= 0.5:
            return True
        if self.mean_bytes < _MIN_FORMULAIC_BYTES:
            return False
        texts = [value.encode()[:400] for value in list(self.counts)[:_MAX_TESTED_VALUES]]
        shingles = Counter(
            shingle
            for text in texts
            for shingle in {text[i : i + _SHINGLE_BYTES] for i in range(len(text) - _SHINGLE_BYTES)}
        )
        shared_count = sum(n for n in shingles.values() if n >= max(3, 0.1 * len(texts)))
        return shared_count > 0.3 * shingles.total()

    @cached_property
    def has_names(self) -> bool:
        """Whether most values look like proper names."""
        return self.prose_bytes > 0 and self.get_fraction(_is_name) >= 0.7

    @cached_property
    def has_place_names(self) -> bool:
        """Whether the values are names, and at least half have a word such as `Hotel`."""
        return self.has_names and self.get_match_fraction("place_name") >= 0.5

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most values are plain numbers."""
        return self.get_fraction(re.compile(r"[-+]?\d+([.,]\d+)?").fullmatch) > 0.5

    @cached_property
    def has_dates(self) -> bool:
        """Whether most values are short and hold a date."""
        return self.mean_bytes < 70 and self.get_fraction(_is_date) > 0.5

    @cached_property
    def date_cells(self) -> list[date | None]:
        """Each cell's date, in the likeliest order of day, month and year."""
        order = dates.infer_date_order(self.counts, self.header.year_first).order or "day_first"
        parsed = {value: dates.parse_date(value, order) for value in self.counts}
        return [parsed[cell] if cell else None for cell in self.cells]

    @cached_property
    def span_days(self) -> float:
        """The time from the earliest date to the latest, with any time of day."""
        times = [
            day.toordinal() + _get_day_fraction(cell)
            for day, cell in zip(self.date_cells, self.cells, strict=True)
            if day and cell
        ]
        return max(times, default=0) - min(times, default=0)

    @cached_property
    def rating_cells(self) -> list[Rating | None]:
        """Each cell's rating."""
        parsed = {value: parse_rating(value) for value in self.counts}
        return [parsed[cell] if cell else None for cell in self.cells]


def _get_day_fraction(cell: str) -> float:
    if clock := dates.CLOCK.search(cell):
        return (int(clock[1]) + int(clock[2]) / 60) / 24
    return int(cell[:10]) % 86_400 / 86_400 if len(cell) in (10, 13) and cell.isdecimal() else 0


def _is_date(value: str) -> bool:
    return any(dates.parse_date(value, order) for order in dates.DATE_ORDERS)


def _is_name(value: str) -> bool:
    if len(value.encode()) > _MAX_NAME_BYTES or _SENTENCE_MARK.search(value) or is_verdict(value):
        return False
    return _is_title_case(value.split()) and not compile_pattern("not_a_name").search(value)


def _is_title_case(words: Iterable[str]) -> bool:
    """Short words such as `de` and `of` may be in lower case."""
    return not any(word[0].islower() for word in words if len(word) > 3)
