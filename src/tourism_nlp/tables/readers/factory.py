"""Choosing a file's reader by its content, since exports often have the wrong extension."""

import re
from pathlib import Path

from tourism_nlp.errors import InputError
from tourism_nlp.tables.readers.base import TableReader
from tourism_nlp.tables.readers.delimited import CsvReader
from tourism_nlp.tables.readers.json_records import JsonReader
from tourism_nlp.tables.readers.parquet import ParquetReader
from tourism_nlp.tables.readers.paths import JSON_SUFFIXES
from tourism_nlp.text.decoding import detect_encoding, open_text


def open_readers(
    path: Path,
    name: str,
    encoding: str | None,
    sheet: str | None,
    text_column: str | None,
    all_sheets: bool,
) -> list[TableReader]:
    """Return the reader of `path` or, with `all_sheets`, one for each sheet, likeliest first."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        magic = file.read(5)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or (magic and suffix == ".xlsx"):
        from tourism_nlp.tables.readers.excel import open_sheets

        return [*open_sheets(path, name, sheet, text_column, all_sheets)]
    if magic == b"PAR1\x15" or (magic and suffix == ".parquet"):
        return [ParquetReader(path, name)]
    codec = detect_encoding(path, encoding, name)
    with open_text(path, codec, name) as text:
        opening = text.read(1000).lstrip()
    if re.match(r"(?i)<(!doctype|html|\?xml|table)", opening) and suffix not in (".txt", ""):
        raise InputError(f"{name} is a web page or XML, not a table. Save it as XLSX or CSV.")
    is_json = suffix in JSON_SUFFIXES or re.match(r'(\[\s*)?\{\s*"', opening)
    reader = JsonReader(path, name, codec) if is_json else CsvReader(path, name, codec, text_column)
    if encoding is None and not codec.startswith("utf"):
        reader.notes.append(f"read as {codec} (--encoding changes that)")
    return [reader]
