"""`TableReader`: the interface of each format's reader."""

import io
import os
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.dtypes import stringify_objects

CHUNK_ROWS = 8192
CHUNK_CHARACTERS = 4_000_000
MAX_LINE_CHARACTERS = 50_000_000
MAX_COLUMNS = 16_384
_SAMPLE_ROWS = 1000


class Chunk(NamedTuple):
    """Some consecutive rows, and the fraction of the file that has been read with them."""

    frame: pl.DataFrame
    progress: float


class EmptyFileError(InputError):
    """A file has neither a header nor a row."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is empty.")


class TableReader(ABC):
    """One file, which can be read any number of times and holds nothing open in between."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        """What messages call the file."""
        self.sheet: str | None = None
        self.sheet_index = 0
        self.schema = pl.Schema()
        self.original_headers: dict[str, str] = {}
        """The file's own header for each column whose header is blank or repeated."""
        self.notes: list[str] = []
        """Choices made in reading, for the message that names the columns."""

    @abstractmethod
    def read_chunks(self, max_rows: int = CHUNK_ROWS) -> Iterator[Chunk]:
        """Yield every row, in order, at most `max_rows` at a time."""

    def read_frames(self, max_rows: int = CHUNK_ROWS) -> Iterator[pl.DataFrame]:
        """Yield the frames of `read_chunks`."""
        return (chunk.frame for chunk in self.read_chunks(max_rows))

    def read_sample(self) -> pl.DataFrame:
        """Return rows drawn from the whole first chunk, since a file may be sorted by place."""
        frame = next(self.read_frames(), None)
        frame = stringify_objects(self.schema.to_frame() if frame is None else frame)
        if frame.height <= _SAMPLE_ROWS:
            return frame
        return frame[sorted(random.Random(0).sample(range(frame.height), _SAMPLE_ROWS))]

    def name_columns(self, header: Sequence[str]) -> list[str]:
        """Return a distinct name for each cell of `header`."""
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{self.name} has over {MAX_COLUMNS:,} columns, which is the limit.")
        used_names, names = set(header), {}
        for position, cell in enumerate(header, 1):
            name = cell
            if not cell.strip() or cell in names:
                name = f"{cell.strip() or 'column'}_{position}"
                while name in used_names:
                    name += "_"
                used_names.add(name)
                self.original_headers[name] = cell
            names[name] = cell
        return list(names)

    def read_lines(self, file: io.TextIOWrapper) -> Iterator[str]:
        """Yield the lines of `file`. One over `MAX_LINE_CHARACTERS` raises `InputError`."""
        for line in iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""):
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{self.name} has a line of over {MAX_LINE_CHARACTERS:,} characters, "
                    "which is the limit."
                )
            yield line

    def get_progress(self, file: io.TextIOWrapper) -> float:
        """Return the fraction of `file` that has been read."""
        return os.lseek(file.fileno(), 0, os.SEEK_CUR) / max(1, self.path.stat().st_size)


def batch_rows[Row](sized_rows: Iterable[tuple[Row, int]], max_rows: int) -> Iterator[list[Row]]:
    """Yield lists of at most `max_rows` rows and about `CHUNK_CHARACTERS` characters."""
    batch: list[Row] = []
    characters = 0
    for row, size in sized_rows:
        batch.append(row)
        characters += size
        if len(batch) == max_rows or characters > CHUNK_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
