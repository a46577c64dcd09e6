"""Writing a table, a chunk at a time, in the format that its file name asks for."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, TextIO

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.dtypes import as_json, as_text, stringify_objects
from tourism_nlp.tables.writers.xlsx import write_sheets
from tourism_nlp.text import as_texts
from tourism_nlp.utils.atomic import atomic_write

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_FORMATS = (*_SEPARATORS, ".xlsx", ".jsonl", ".ndjson", ".parquet")
_FORMULA = r"^\s*[=+\-@＝＋－＠]\s*\S"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_SIGNED_NUMBER = r"^\s*[-+][.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?%?\s*$"


def get_output_format(path: str | os.PathLike[str]) -> str:
    """Return the extension of `path`, or raise `InputError` if that format cannot be written."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"The name {path} must end in one of {', '.join(_FORMATS)}.")
    return suffix


def make_unique_names(names: Sequence[str], existing: Iterable[str]) -> list[str]:
    """Return `names`, all with one suffix such as `_2` if any is in `existing` in any case."""
    used = {name.strip().lower() for name in existing}
    attempts = ([f"{name}_{n}" if n > 1 else name for name in names] for n in count(1))
    return next(attempt for attempt in attempts if used.isdisjoint(map(str.lower, attempt)))


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV, TSV, XLSX, JSON Lines or Parquet, by the extension. Atomic."""
    write_chunks([frame], path)


def write_chunks(
    frames: Iterable[pl.DataFrame],
    path: str | os.PathLike[str] | None,
    original_headers: Mapping[str, str] | None = None,
) -> None:
    """Write one or more frames of one schema as one table; with no path, as CSV to stdout.

    `original_headers` gives headers, blank or repeated, for the formats that can hold them.
    """
    if path is None:
        header, frames = _split_header(frames, original_headers)
        sys.stdout.flush()
        is_file = _is_regular_file(sys.stdout)
        for text in _format_delimited(header, frames, ",", "\n"):
            # A pipe may end in a terminal too.
            escaped = text if is_file else _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
            sys.stdout.buffer.write(escaped.encode())
            sys.stdout.buffer.flush()
        return
    suffix = get_output_format(path)
    with atomic_write(path) as temp_path:
        header, frames = _split_header(frames, original_headers)
        if suffix == ".xlsx":
            write_sheets({"Sheet1": (header, frames)}, temp_path)
        elif suffix == ".parquet":
            _write_parquet(temp_path, frames)
        else:
            with temp_path.open("wb") as file:
                if suffix in _SEPARATORS:
                    # Without the byte-order mark, Excel reads UTF-8 in a legacy encoding.
                    file.write("\ufeff".encode())
                    texts = _format_delimited(header, frames, _SEPARATORS[suffix], "\r\n")
                    file.writelines(text.encode() for text in texts)
                else:
                    _write_json_lines(file, frames)


def _split_header(
    frames: Iterable[pl.DataFrame], original_headers: Mapping[str, str] | None
) -> tuple[list[str], Iterator[pl.DataFrame]]:
    rest = iter(frames)
    first = next(rest)
    return [(original_headers or {}).get(name, name) for name in first.columns], chain(
        [first], rest
    )


def _is_regular_file(stream: TextIO) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:
        return False


def _format_delimited(
    header: Sequence[str], frames: Iterable[pl.DataFrame], separator: str, line_end: str
) -> Iterator[str]:
    titles = [pl.Series([title or None], dtype=pl.String) for title in header]
    for columns in chain([titles], (frame.get_columns() for frame in frames)):
        yield _escape_formulas(columns).write_csv(
            include_header=False,
            separator=separator,
            line_terminator=line_end,
            # Alone on its line, an empty cell would be taken for no row at all.
            null_value='""' if len(columns) == 1 else "",
        )


def _escape_formulas(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    texts = {
        str(i): as_text(c).alias("") for i, c in enumerate(columns) if not c.dtype.is_numeric()
    }
    if texts:
        # All columns in one series, because each call on a series has a fixed cost.
        cells = pl.concat(texts.values(), rechunk=True)
        is_formula = cells.str.contains(_FORMULA).fill_null(False)
        if is_formula.any():
            is_number = cells.str.contains(_SIGNED_NUMBER).fill_null(True)
            cells, height = ("'" + cells).zip_with(is_formula & ~is_number, cells), len(columns[0])
            texts = {name: cells[i * height : (i + 1) * height] for i, name in enumerate(texts)}
    return pl.DataFrame([texts.get(str(i), c).alias(str(i)) for i, c in enumerate(columns)])


def _write_json_lines(file: BinaryIO, frames: Iterable[pl.DataFrame]) -> None:
    for frame in frames:
        if any(dtype.is_nested() or dtype in (pl.Object, pl.Binary) for dtype in frame.dtypes):
            text = "".join(as_texts([as_json(row) + "\n" for row in frame.iter_rows(named=True)]))
        else:
            text = frame.write_ndjson()
        # Valid in a JSON string, but many readers take them for line ends.
        for character in "\x85\u2028\u2029":
            text = text.replace(character, f"\\u{ord(character):04x}")
        file.write(text.encode())


def _write_parquet(temp_path: Path, frames: Iterable[pl.DataFrame]) -> None:
    # polars cannot append, and its streaming sink pulls rows from its own threads. Spooling the
    # chunks on disk keeps scoring, errors and Ctrl-C in this one.
    parts = []
    for index, frame in enumerate(frames):
        parts.append(temp_path.with_name(f"{index}.part"))
        converted = stringify_objects(frame)
        with parts[-1].open("wb") as file:
            converted.write_ipc_stream(file, compression="lz4")

    def read_parts(*_: object) -> Iterator[pl.DataFrame]:
        for part in parts:
            yield pl.read_ipc_stream(part.read_bytes())
            part.unlink()

    rows = pl.io.plugins.register_io_source(read_parts, schema=converted.schema)
    try:
        with temp_path.open("wb") as file:
            rows.sink_parquet(file, row_group_size=8192)
    except pl.exceptions.PolarsError as error:
        raise OSError(f"Cannot write {temp_path.name}: {str(error).splitlines()[0]}") from None
