"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.readers.base import CHUNK_ROWS, Chunk, EmptyFileError, TableReader

_CHUNKS_PER_READ = 4


class ParquetReader(TableReader):
    """Columns keep their types."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        with self._translate_errors():
            self._scan = pl.scan_parquet(
                path.resolve(), glob=False, hive_partitioning=False, low_memory=True
            )
            self.schema = self._scan.collect_schema()
            self._row_count: int = self._scan.select(pl.len()).collect().item()
        if not self.schema:
            raise EmptyFileError(name)

    def read_chunks(self, max_rows: int = CHUNK_ROWS) -> Iterator[Chunk]:
        # `collect_batches` reads ahead of a slow consumer until the whole file is in memory.
        step = max_rows * _CHUNKS_PER_READ
        for start in range(0, self._row_count, step):
            with self._translate_errors():
                part = self._scan.slice(start, step).collect()
            for offset in range(0, part.height, max_rows):
                progress = min(1, (start + offset + max_rows) / self._row_count)
                yield Chunk(part.slice(offset, max_rows), progress)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self.name} is not a readable Parquet file: {cause}") from None
