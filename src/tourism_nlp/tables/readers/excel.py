"""Workbooks. A sheet is read whole."""

import datetime
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import fastexcel
import numpy as np
import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.inference.header import SAMPLE_ROWS, Header, find_header
from tourism_nlp.tables.inference.header_names import Concept, normalize_header, parse_header
from tourism_nlp.tables.readers.base import CHUNK_ROWS, Chunk, EmptyFileError, TableReader
from tourism_nlp.tables.readers.xlsx_archive import MergedRange, read_workbook

_NOT_TEXT = r"^(-?\d+(\.\d+)?|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?|true|false)$"
# The dates that fastexcel gives a bare time, in the 1900 and 1904 date systems.
_EPOCH_DATES = (datetime.date(1899, 12, 31), datetime.date(1904, 1, 1))


class _Sheet(NamedTuple):
    name: str
    cells: pl.DataFrame
    """Every cell as text."""
    first_column: int
    header: Header
    is_visible: bool

    @property
    def has_rows(self) -> bool:
        return self.cells.height > self.header.row + self.header.present

    @property
    def priority(self) -> tuple[bool, bool, bool, bool, int]:
        """The first visible sheet with a header for the text is best, and otherwise the longest."""
        headers = [parse_header(cell or "") for cell in self.header_cells or ()]
        names_text = any("text" in h.ranks or h.has(Concept.TEXT, Concept.LIKED) for h in headers)
        size = 0 if self.header.named else self.cells.height
        has_body = self.cells.height > self.header.row + 1
        return self.is_visible, has_body, self.header.named, names_text, size

    @property
    def header_cells(self) -> tuple[str | None, ...] | None:
        return self.cells.row(self.header.row) if self.header.present else None


class ExcelReader(TableReader):
    """One sheet. A column of numbers, dates or truth values keeps that type; others are text."""

    def __init__(
        self, path: Path, name: str, book: Any, sheet: _Sheet, merged: Sequence[MergedRange]
    ) -> None:
        super().__init__(path, name)
        self.sheet, self.sheet_index = sheet.name, book.sheet_names.index(sheet.name)
        if sheet.header_cells is None:
            names = self.name_columns([f"column_{n + 1}" for n in range(sheet.cells.width)])
            self.notes.append("no header, so the columns are numbered")
        else:
            names = self.name_columns([cell or "" for cell in sheet.header_cells])
        start = sheet.header.row + sheet.header.present
        columns = _restore_types(book, sheet.name, sheet.cells.slice(start), start)
        for index, rows in _get_source_rows(merged, sheet, start).items():
            # A review that is merged over several rows is still one review.
            if "text" not in parse_header(names[index]).ranks:
                columns[index] = columns[index].gather(rows)
        self._frame = pl.DataFrame([c.alias(n) for n, c in zip(names, columns, strict=True)])
        self.schema = self._frame.schema

    def read_chunks(self, max_rows: int = CHUNK_ROWS) -> Iterator[Chunk]:
        row_count = self._frame.height
        for start in range(0, row_count, max_rows):
            yield Chunk(self._frame.slice(start, max_rows), min(1, (start + max_rows) / row_count))


def open_sheets(
    path: Path, name: str, requested: str | None, text_column: str | None, all_sheets: bool
) -> list[ExcelReader]:
    """Return a reader for the `requested` sheet, or else for the likeliest one.

    With `all_sheets`, readers follow for the other visible sheets that have a known header or the
    same header.
    """
    try:
        content, merged_ranges = read_workbook(path, name)
        book = fastexcel.read_excel(content)
        names = book.sheet_names if requested is None else [_match_sheet(requested, book, name)]
        sheets = []
        for sheet in filter(None, (_load_sheet(book, n, text_column) for n in names)):
            sheets.append(sheet)
            if all(sheet.priority[:4]) and not all_sheets:
                break
        if not sheets:
            raise EmptyFileError(name if requested is None else f"Sheet {requested} of {name}")
        best = max(sheets, key=lambda sheet: sheet.priority)
        others = [
            sheet
            for sheet in sheets
            if all_sheets and sheet is not best and sheet.is_visible and sheet.has_rows
            if sheet.header.named or sheet.header_cells == best.header_cells
        ]
        readers = [
            ExcelReader(
                path,
                f"{name}, sheet {sheet.name!r}" if others else name,
                book,
                sheet,
                merged_ranges.get(sheet.name, ()),
            )
            for sheet in (best, *others)
        ]
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise InputError(
            f"{name} is not a readable workbook: it is damaged, has a password, or is another "
            f"kind of file. Save it again as XLSX or CSV. ({str(error).splitlines()[0]})"
        ) from None
    if len(readers) < len(names):
        used = ", ".join(repr(reader.sheet) for reader in readers)
        readers[0].notes.append(f"only sheet {used} of {names} (--sheet picks another)")
    return readers


def _match_sheet(requested: str, book: Any, file_name: str) -> str:
    names: list[str] = book.sheet_names
    similar = [name for name in names if normalize_header(name) == normalize_header(requested)]
    numbered = [name for position, name in enumerate(names, 1) if str(position) == requested]
    if matches := [requested] if requested in names else similar + numbered:
        return matches[0]
    raise InputError(f"{file_name} has no sheet {requested!r}. Give --sheet one of {names}.")


def _load_sheet(book: Any, name: str, text_column: str | None) -> _Sheet | None:
    """Return `None` if the sheet is empty."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    cells = sheet.to_polars()
    rows = [[cell or "" for cell in row] for row in cells.head(SAMPLE_ROWS).rows()]
    if not any(cell.strip() for row in rows for cell in row):
        return None
    first_column = sheet.selected_columns[0].absolute_index
    header = find_header(rows, text_column)
    return _Sheet(name, cells, first_column, header, sheet.visible == "visible")


def _get_source_rows(
    merged: Sequence[MergedRange], sheet: _Sheet, start: int
) -> dict[int, np.ndarray]:
    """Return, for each column with merged cells, the row that holds each row's value."""
    sources: dict[int, np.ndarray] = {}
    for column, first_row, last_row in merged:
        index = column - sheet.first_column
        if 0 <= index < sheet.cells.width and start <= first_row < last_row:
            if index not in sources:
                sources[index] = np.arange(sheet.cells.height - start)
            sources[index][first_row - start : last_row - start + 1] = first_row - start
    return sources


def _restore_types(book: Any, sheet: str, cells: pl.DataFrame, start: int) -> list[pl.Series]:
    """Return the columns of `cells`, which are all text, typed wherever that loses no cell."""

    def load_columns(indices: list[int], dtypes: Any) -> Iterator[tuple[int, pl.Series]]:
        if indices:
            loaded = book.load_sheet(
                sheet, header_row=None, skip_rows=start, schema_sample_rows=None, dtypes=dtypes
            ).to_polars()
            yield from ((index, loaded.to_series(index)) for index in indices)

    def get_match_fraction(column: pl.Series, pattern: str) -> Any:
        return column.str.contains(pattern).mean() if column.dtype == pl.String else None

    columns = cells.get_columns()
    typed_indices = [i for i, c in enumerate(columns) if get_match_fraction(c, _NOT_TEXT) == 1]
    # fastexcel cannot infer the type of a column that has an error value such as `#NAME?`.
    text_dtypes = dict.fromkeys(set(range(len(columns))) - set(typed_indices), "string")
    for index, typed in load_columns(typed_indices, text_dtypes or None):
        text = columns[index]
        is_mixed = get_match_fraction(text, "^[tf]") not in (0, 1)
        if typed.dtype != pl.String and typed.null_count() == text.null_count() and not is_mixed:
            columns[index] = _narrow_type(typed)
    # As text, numbers come rounded to nine decimals.
    rounded_indices = [
        i for i, c in enumerate(columns) if get_match_fraction(c, r"^-?\d+\.\d{7,9}$")
    ]
    for index, exact in load_columns(rounded_indices, "float"):
        text = columns[index]
        is_rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
        columns[index] = exact.cast(pl.String).zip_with(is_rounded, text)
    return columns


def _narrow_type(column: pl.Series) -> pl.Series:
    """A workbook stores integers as floats, and both dates and times as datetimes."""
    if column.dtype.is_float() and ((column % 1 == 0) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime:
        if column.dt.date().is_in(_EPOCH_DATES).all():
            return column.dt.time()
        if (column.dt.time() == datetime.time()).all():
            return column.dt.date()
    return column
