"""Detecting a text file's separator, header and quoting."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from tourism_nlp.tables.inference.header import SAMPLE_ROWS, find_header, get_extent, has_number

_ONE_COLUMN = "\udfff"
"""A separator that no decoded text holds, so that the commas of a lone column stay in it."""
_MIN_CONSISTENCY = 0.8
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=(.)"?[,;\t]*\s*')


@dataclass(frozen=True)
class CsvDialect:
    """One way to read a file, with the evidence for it."""

    separator: str
    header: list[str] | None
    width: int
    title_row_count: int = 0
    skipped_line_count: int = 0
    has_known_header: bool = False
    consistency: float = 0
    has_numbers: bool = False
    """Whether the first rows have a cell that is a number, which lines of prose do not."""
    quoted: bool = True
    padded: bool = False
    """Whether a space follows each separator."""


def split_records(
    lines: Iterable[str], dialect: CsvDialect
) -> Iterator[tuple[list[str], list[str], bool]]:
    """Each record's cells, the lines that it took, and whether its quoting was valid.

    A stray quotation separator would swallow the rows below it, so such a line is taken literally.
    """
    unread = iter(lines)
    if not dialect.quoted:
        yield from (
            ([text] if (text := line.rstrip("\r\n")) else [], [line], True) for line in unread
        )
        return
    pushed_back: deque[str] = deque()
    record_lines: list[str] = []

    def feed_lines() -> Iterator[str]:
        while line := pushed_back.popleft() if pushed_back else next(unread, ""):
            record_lines.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed_lines(),
                delimiter=dialect.separator,
                skipinitialspace=dialect.padded,
                strict=True,
            ):
                if len(record_lines) > 1 and _has_merged_rows(cells, record_lines, dialect):
                    raise csv.Error
                yield cells, record_lines, True
                record_lines.clear()
            return
        except csv.Error:
            pushed_back.extendleft(reversed(record_lines[1:]))
            yield record_lines[0].rstrip("\r\n").split(dialect.separator), record_lines[:1], False
            record_lines.clear()


def _has_merged_rows(cells: list[str], lines: list[str], dialect: CsvDialect) -> bool:
    """Plain TSV has no quoting, so lines that each have a whole row's tabs are separate rows."""
    min_tab_count = max(1, len(cells) - 1)
    return dialect.separator == "\t" and all(line.count("\t") >= min_tab_count for line in lines)


def detect_dialect(sample: list[str], suffix: str, text_column: str | None) -> CsvDialect:
    """Return the dialect that best fits the lines in `sample`, or else that of plain lines."""
    declared = _SEPARATOR_LINE.fullmatch(sample[0])
    if declared and (dialect := _try_separator(sample[1:], declared[1], text_column)):
        return replace(dialect, skipped_line_count=dialect.skipped_line_count + 1)
    is_table = suffix in (".csv", ".tsv")
    dialects = {separator: _try_separator(sample, separator, text_column) for separator in "\t,;|"}
    tables = [
        dialect
        for separator, dialect in dialects.items()
        if dialect and dialect.width > 1 and (separator != "|" or dialect.has_known_header)
        if dialect.has_known_header
        or (dialect.consistency >= _MIN_CONSISTENCY and (is_table or not suffix))
        or (
            dialect.consistency >= _MIN_CONSISTENCY
            and dialect.header
            and (separator == "\t" or dialect.has_numbers)
        )
    ]
    one_column = _try_separator(sample, _ONE_COLUMN, text_column)
    if one_column and one_column.has_known_header and not one_column.title_row_count:
        tables = [
            t
            for t in tables
            if t.has_known_header or (t.title_row_count and t.header and not t.padded)
        ]
    if tables:
        return max(
            tables,
            key=lambda t: (
                t.consistency >= _MIN_CONSISTENCY,
                t.has_known_header,
                t.consistency,
                t.width,
            ),
        )
    if (
        one_column
        and one_column.header
        and (is_table or (one_column.has_known_header and not one_column.title_row_count))
    ):
        return replace(one_column, quoted=suffix != ".txt")
    return CsvDialect(_ONE_COLUMN, None, 1, quoted=is_table)


def _try_separator(
    sample: list[str], separator: str, text_column: str | None, padded: bool = False
) -> CsvDialect | None:
    """Return the dialect for `separator`, or `None` if `sample` then has no filled cell."""
    parsed = split_records(sample, CsvDialect(separator, None, 0, padded=padded))
    records = [(cells, len(lines)) for cells, lines, _ in islice(parsed, SAMPLE_ROWS)]
    rows = [cells for cells, _ in records]
    if not any(map(get_extent, rows)):
        return None
    start, present, has_known_header = find_header(rows, text_column)
    first, body = rows[start], [cells for cells in rows[start:] if get_extent(cells)]
    if present and len(first) > 1 and not padded and all(c.startswith(" ") for c in first[1:]):
        return _try_separator(sample, separator, text_column, padded=True)
    width = len(first) if present else max(map(len, body))
    consistency = sum(len(cells) >= width >= get_extent(cells) for cells in body) / len(body)
    has_numbers = all(map(has_number, body[1:3] or body))
    is_spaced = padded or all(cell.startswith(" ") for cells in body for cell in cells[1:])
    if is_spaced and not (has_known_header or has_numbers or separator == "\t"):
        consistency = 0  # Sentences that happen to have as many commas as each other.
    return CsvDialect(
        separator,
        first if present else None,
        width,
        title_row_count=sum(map(bool, map(get_extent, rows[:start]))) if present else 0,
        skipped_line_count=sum(lines for _, lines in records[: start + 1]) if present else 0,
        has_known_header=has_known_header,
        consistency=consistency,
        has_numbers=has_numbers,
        padded=padded,
    )
