"""CSV, TSV and plain lines."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from pathlib import Path

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.inference.header import SAMPLE_ROWS, get_extent
from tourism_nlp.tables.readers.base import (
    CHUNK_ROWS,
    MAX_LINE_CHARACTERS,
    Chunk,
    EmptyFileError,
    TableReader,
    batch_rows,
)
from tourism_nlp.tables.readers.csv_dialect import detect_dialect, split_records
from tourism_nlp.text.decoding import open_text


class CsvReader(TableReader):
    """A text file. Every cell is kept as the text that was written, or null location empty."""

    def __init__(self, path: Path, name: str, encoding: str, text_column: str | None) -> None:
        super().__init__(path, name)
        self._encoding = encoding
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        with open_text(path, encoding, name) as file:
            sized = ((line, len(line)) for line in self.read_lines(file))
            sample = next(batch_rows(sized, 5 * SAMPLE_ROWS), [])
        if not any(line.strip() for line in sample):
            raise EmptyFileError(name)
        dialect = self._dialect = detect_dialect(sample, path.suffix.lower(), text_column)
        if dialect.header is not None:
            names = self.name_columns(dialect.header)
        elif dialect.width == 1:
            names = ["text"]
            self.notes.append("no header, so each line is a review")
        else:
            names = self.name_columns([f"column_{n + 1}" for n in range(dialect.width)])
            self.notes.append("no header, so the columns are numbered")
        if dialect.title_row_count:
            self.notes.append(f"the header is on line {dialect.skipped_line_count}")
        self.schema = pl.Schema(dict.fromkeys(names, pl.String()))

    def read_chunks(self, max_rows: int = CHUNK_ROWS) -> Iterator[Chunk]:
        with open_text(self.path, self._encoding, self.name) as file:
            lines = islice(self.read_lines(file), self._dialect.skipped_line_count, None)
            for batch in batch_rows(self._read_rows(lines), max_rows):
                frame = pl.DataFrame(
                    [
                        pl.Series(name, [cell or None for cell in cells], pl.String)
                        for name, cells in zip(self.schema, zip(*batch, strict=True), strict=True)
                    ]
                )
                yield Chunk(frame, self.get_progress(file))

    def _read_rows(self, lines: Iterable[str]) -> Iterator[tuple[list[str], int]]:
        """Rows of the header's width. Empty rows count unless they end the file."""
        width, line, empty_row_count = self._dialect.width, self._dialect.skipped_line_count + 1, 0
        for cells, record_lines, has_valid_quotes in split_records(lines, self._dialect):
            start, line = line, line + len(record_lines)
            if width > 1 and len(cells) < 2 and not get_extent(cells):
                continue  # A blank line has none of the table's cells, so it is not a row.
            if not any(cells) and (width > 1 or not cells):
                empty_row_count += 1
                continue
            if len(cells) != width:
                self._check_width(cells, start, has_valid_quotes)
                cells = (cells + [""] * width)[:width]
            if empty_row_count:
                yield from repeat(([""] * width, width), empty_row_count)
                empty_row_count = 0
            yield cells, sum(map(len, record_lines)) + 8 * width

    def _check_width(self, cells: list[str], line: int, has_valid_quotes: bool) -> None:
        location = f"Line {line:,} of {self.name}"
        if not has_valid_quotes:
            raise InputError(
                f"{location} opens a quotation mark that is not closed at the end of its cell. "
                'Close it, and write a quotation mark inside a cell as "".'
            )
        if get_extent(cells) > self._dialect.width:
            raise InputError(
                f"{location} has {get_extent(cells)} cells, but the table has "
                f"{self._dialect.width} columns. Put quotation marks around a cell that holds "
                f"{self._dialect.separator!r}."
            )
