"""JSON Lines, which is streamed, and JSON documents, which are read whole."""

import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.readers.base import (
    CHUNK_ROWS,
    Chunk,
    EmptyFileError,
    TableReader,
    batch_rows,
)
from tourism_nlp.tables.readers.json_nesting import Record, find_review_list, flatten_reviews
from tourism_nlp.text import as_texts
from tourism_nlp.text.decoding import open_text

MAX_DOCUMENT_BYTES = 1_000_000_000
_PEEK_LENGTH = 5_000_000
_DTYPES: dict[type, pl.DataType] = {
    str: pl.String(),
    int: pl.Int64(),
    float: pl.Float64(),
    bool: pl.Boolean(),
}


class JsonReader(TableReader):
    """Lists, and the values of a key with mixed types, stay Python objects."""

    def __init__(self, path: Path, name: str, encoding: str) -> None:
        super().__init__(path, name)
        self._encoding = encoding
        # A key may first appear in the last record, and the output's header must have it.
        types: dict[str, set[type]] = {}
        self._document = self._load_document()
        for record, _, _ in self._read_records():
            for key, value in record.items():
                overflows = type(value) is int and value.bit_length() > 63
                types.setdefault(key, set()).add(object if overflows else type(value))
        if not types:
            raise EmptyFileError(name)
        self._keys = list(types)
        names = self.name_columns(as_texts(self._keys))
        self.schema = pl.Schema(zip(names, map(_get_dtype, types.values()), strict=True))

    def read_chunks(self, max_rows: int = CHUNK_ROWS) -> Iterator[Chunk]:
        rows = (((record, progress), size) for record, size, progress in self._read_records())
        for batch in batch_rows(rows, max_rows):
            columns = [
                _build_column(name, [record.get(key) for record, _ in batch], dtype)
                for key, (name, dtype) in zip(self._keys, self.schema.items(), strict=True)
            ]
            yield Chunk(pl.DataFrame(columns), batch[-1][1])

    def _read_records(self) -> Iterator[tuple[Record, int, float]]:
        """Yield each record, its size in characters and the fraction of the file read."""
        if self._document is not None:
            for count, record in enumerate(self._document, 1):
                yield record, 0, count / len(self._document)
            return
        with open_text(self.path, self._encoding, self.name) as file:
            progress = 0.0
            for index, (record, size) in enumerate(self._parse_lines(file)):
                progress = progress if index % 512 else self.get_progress(file)
                yield record, size, progress

    def _load_document(self) -> list[Record] | None:
        """Return the reviews of a JSON document, or `None` for JSON Lines with a review a line."""
        with open_text(self.path, self._encoding, self.name) as file:
            lines = list(
                islice(filter(str.strip, iter(partial(file.readline, _PEEK_LENGTH), "")), 50)
            )
        records = list(takewhile(lambda record: record is not None, map(_parse_line, lines)))
        is_lines = bool(records) or not lines or self.path.suffix.lower() in (".jsonl", ".ndjson")
        is_lines = is_lines and not (lines and lines[0].lstrip().startswith("["))
        is_wrapper = len(lines) == 1 and self.path.suffix.lower() == ".json"
        if is_lines and not is_wrapper and find_review_list(list(filter(None, records))) is None:
            return None
        if self.path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{self.name} has over {MAX_DOCUMENT_BYTES:,} bytes, which is the limit for "
                "a JSON document. Save it as JSON Lines, with one review on each line."
            )
        with open_text(self.path, self._encoding, self.name) as file:
            try:
                if is_lines and len(lines) > 1:
                    return list(flatten_reviews([record for record, _ in self._parse_lines(file)]))
                return list(flatten_reviews(json.loads(file.read(), strict=False)))
            except UnicodeError:
                raise
            except (ValueError, RecursionError) as error:
                raise InputError(f"{self.name} is not valid JSON: {error}.") from None

    def _parse_lines(self, file: io.TextIOWrapper) -> Iterator[tuple[Record, int]]:
        for line_number, line in enumerate(self.read_lines(file), 1):
            if line.isspace():
                continue
            if (record := _parse_line(line)) is None:
                raise InputError(
                    f"Line {line_number:,} of {self.name} is not a JSON object. JSON Lines has one "
                    'whole object on each line, such as {"text": "..."}.'
                )
            yield record, len(line)


def _parse_line(line: str) -> Record | None:
    try:
        value = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else {"text": value} if isinstance(value, str) else None


def _get_dtype(types: set[type]) -> pl.DataType:
    first, *others = (types - {type(None)}) or {str}
    return pl.Object() if others else _DTYPES.get(first, pl.Object())


def _build_column(name: str, values: list[Any], dtype: pl.DataType) -> pl.Series:
    if dtype == pl.String:
        texts = as_texts([value or "" for value in values])
        values = [value and text for value, text in zip(values, texts, strict=True)]
    return pl.Series(name, values, dtype)
