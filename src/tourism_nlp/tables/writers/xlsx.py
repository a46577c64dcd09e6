"""Writing XLSX, in which text stays text and nothing is truncated."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.dtypes import as_text
from tourism_nlp.tables.readers.base import CHUNK_ROWS, MAX_COLUMNS
from tourism_nlp.tables.readers.paths import RESULT_WORKBOOK_CATEGORY
from tourism_nlp.tables.writers.xlsx_rows import serialize_rows
from tourism_nlp.utils.atomic import atomic_write

MAX_XLSX_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
_OTHER_FORMATS = "Write .csv, .jsonl or .parquet instead."
_COMPRESSION_LEVEL = 2
_MAX_ZIP32_BYTES = 2 * 10**9
_NUMBER_FORMATS = {"Date": "yyyy-mm-dd", "Datetime": "yyyy-mm-dd hh:mm:ss", "Time": "hh:mm:ss"}


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: str | os.PathLike[str]) -> None:
    """Atomically write a workbook of results, with a sheet for each frame in `sheets`.

    What XLSX cannot hold raises `InputError`. Reading a directory skips this workbook.
    """
    with atomic_write(path) as temp_path:
        tables = {name: (frame.columns, [frame]) for name, frame in sheets.items()}
        write_sheets(tables, temp_path, RESULT_WORKBOOK_CATEGORY)


def write_sheets(
    sheets: Mapping[str, tuple[Sequence[str], Iterable[pl.DataFrame]]],
    temp_path: Path,
    category: str = "",
) -> None:
    """Write each sheet's header and frames, one frame in memory at a time.

    XlsxWriter builds the workbook without its data. The rows are then streamed into each sheet,
    because serializing them by column is several times faster than a call per cell.
    """
    widths, frames_by_member = [], {}
    for number, (header, frames) in enumerate(sheets.values(), 1):
        check_fits(pl.DataFrame({"header": header}, {"header": pl.String}))
        remaining = iter(frames)
        first = next((frame for frame in remaining if frame.height), pl.DataFrame())
        widths.append(list(map(_get_width, header, first.get_columns())))
        frames_by_member[f"xl/worksheets/sheet{number}.xml"] = chain([first], remaining)
    headers = {name: header for name, (header, _) in sheets.items()}
    with (
        ZipFile(_build_template(headers, widths, category)) as template,
        ZipFile(temp_path, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as archive,
    ):
        for member in template.namelist():
            if member in frames_by_member:
                parts = _fill_sheet(template.read(member).decode(), frames_by_member[member])
                _write_member(archive, member, parts, temp_path.parent)
            else:
                archive.writestr(member, template.read(member))


def _build_template(
    headers: Mapping[str, Sequence[str]], widths: Sequence[Sequence[int]], category: str
) -> BytesIO:
    """Return a workbook whose sheets have a header, and a cell per number format in row 2."""
    import xlsxwriter

    template = BytesIO()
    with xlsxwriter.Workbook(template, {"in_memory": True}) as book:
        book.set_properties({"category": category})
        formats = [book.add_format({"num_format": code}) for code in _NUMBER_FORMATS.values()]
        bold = book.add_format({"bold": True})
        for (name, header), column_widths in zip(headers.items(), widths, strict=True):
            sheet = book.add_worksheet(_make_sheet_name(name, list(book.sheetnames)))
            sheet.freeze_panes(1, 0)
            for index, title in enumerate(header):
                sheet.write_string(0, index, title, bold)
            for index, width in enumerate(column_widths):
                sheet.set_column(index, index, width)
            for index, number_format in enumerate(formats):
                sheet.write_number(1, index, 0, number_format)
    return template


def _fill_sheet(template: str, frames: Iterable[pl.DataFrame]) -> Iterator[str]:
    """Yield the XML of the sheet `template`, with `frames` in place of its row 2."""
    head, style_row, tail = re.split(r'(<row r="2".*?</row>)', template)
    styles = dict(zip(_NUMBER_FORMATS, re.findall(r' s="\d+"', style_row), strict=True))
    # The dimension is optional, and unknown until the last frame.
    yield re.sub("<dimension .*?/>", "", head)
    row_count = 0
    for frame in frames:
        check_fits(frame, row_count)
        for part in frame.iter_slices(CHUNK_ROWS):
            yield serialize_rows(part, row_count + 2, styles)
            row_count += part.height
    yield tail


def _write_member(archive: ZipFile, name: str, parts: Iterable[str], spool_directory: Path) -> None:
    """Spool `parts` to learn their size: ZIP64, which some readers reject, is only for 2 GB up."""
    with TemporaryFile(dir=spool_directory) as spool:
        spool.writelines(map(str.encode, parts))
        with archive.open(name, "w", force_zip64=spool.tell() > _MAX_ZIP32_BYTES) as member:
            spool.seek(0)
            shutil.copyfileobj(spool, member)


def check_fits(frame: pl.DataFrame, rows_above: int = 0) -> None:
    """Raise `InputError` if a sheet would truncate `frame`, written below `rows_above` rows."""
    if rows_above + frame.height > MAX_XLSX_ROWS or frame.width > MAX_COLUMNS:
        raise InputError(
            f"An XLSX sheet holds {MAX_XLSX_ROWS:,} rows and {MAX_COLUMNS:,} columns. "
            f"{_OTHER_FORMATS}"
        )
    for column in frame.get_columns():
        if column.dtype.is_numeric() or column.dtype.is_temporal():
            continue
        text = as_text(column).alias("")
        for row in (text.str.len_bytes() > MAX_CELL_CHARACTERS).arg_true():
            # Excel counts an emoji as two characters.
            if len(text[row].encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS:
                raise InputError(
                    f"Row {rows_above + row + 1:,} of column {column.name!r} is longer than the "
                    f"{MAX_CELL_CHARACTERS:,} characters that an XLSX cell holds. {_OTHER_FORMATS}"
                )


def _get_width(title: str, column: pl.Series) -> int:
    cells = [title, *(cell or "" for cell in as_text(column[:100]))]
    max_width = max((len(cell) + len(cell.encode())) // 2 for cell in cells)
    return min(max_width, 12 if column.dtype.is_float() and len(title) < 12 else 60) + 2


def _make_sheet_name(requested: str, used_names: Sequence[str]) -> str:
    stem = name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", requested)[:31].strip("' ") or "Sheet"
    suffix = 1
    while name.lower() in map(str.lower, used_names):
        suffix += 1
        name = f"{stem[:26]} {suffix}"
    return name
