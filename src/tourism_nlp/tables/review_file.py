"""The user's files, opened, with the roles of their columns inferred."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.language import Language
from tourism_nlp.tables.dtypes import as_text
from tourism_nlp.tables.inference import column_roles
from tourism_nlp.tables.inference.column_roles import ColumnRoles, NoTextColumnError
from tourism_nlp.tables.inference.pasted_text import find_non_review_line
from tourism_nlp.tables.inference.terms import get_pattern
from tourism_nlp.tables.notes import Note
from tourism_nlp.tables.place_names import get_file_names, remove_shared_prefix
from tourism_nlp.tables.readers.base import EmptyFileError, TableReader
from tourism_nlp.tables.readers.factory import open_readers
from tourism_nlp.tables.readers.paths import STDIN, as_seekable_file, expand_paths, write_frame
from tourism_nlp.tables.review_text import extract_texts
from tourism_nlp.text import as_texts


@dataclass(frozen=True, eq=False)
class ReviewFile:
    """One table of reviews: a file, or a sheet of a workbook."""

    reader: TableReader
    path: Path | None
    """The path that the user gave; `None` for a DataFrame."""
    name: str
    """The file's stem or the sheet's name."""
    place: str
    """The place of every row, if the table has no place column."""
    sample: pl.DataFrame
    roles: ColumnRoles
    languages: Sequence[Language]
    """The languages that the model in use reads."""

    def extract_texts(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return `text`, `liked` and `disliked` for `frame`, which holds rows of this table."""
        return extract_texts(frame, self.roles, self.languages)

    def get_places(self, frame: pl.DataFrame) -> pl.Series:
        """Return the place cell, or else `place`, for each row of `frame`."""
        if column := self.roles.get_column("place"):
            return as_text(frame.get_column(column))
        return pl.repeat(self.place, frame.height, dtype=pl.String, eager=True)

    def get_notes(self) -> list[Note]:
        """Return what the sample shows to be unusable."""
        notes = []
        if column := self.roles.relative_date_column:
            example = as_text(self.sample.get_column(column)).drop_nulls()[0]
            notes.append(Note("relative_dates", column, example=example))
        if self.sample.width == 1 and (line := find_non_review_line(self.sample.to_series())):
            notes.append(Note("not_reviews", value=Path(self.reader.name).name, example=line))
        return notes


@dataclass(frozen=True)
class FileOpener:
    """Opens every input before any is read, so that a mistake shows before any work is done."""

    requested: Mapping[str, Sequence[str]]
    """The columns that the user named, by role; empty for no column."""
    encoding: str | None
    sheet: str | None
    all_sheets: bool
    languages: Sequence[Language]

    @contextmanager
    def open_files(self, source: Any) -> Iterator[tuple[list[ReviewFile], list[str]]]:
        """Yield the tables in `source`, and messages that say how they are read."""
        with ExitStack() as stack:
            is_frame = hasattr(source, "columns")
            inputs = expand_paths(stack.enter_context(write_frame(source)) if is_frame else source)
            files: list[ReviewFile] = []
            errors: list[InputError] = []
            for (path, is_listed), stem in zip(
                inputs.items(), get_file_names([*inputs]), strict=True
            ):
                name = "Standard input" if path == STDIN else as_texts(str(path))[0]
                seekable = stack.enter_context(as_seekable_file(path))
                try:
                    tables = self._open_tables(
                        seekable, "The DataFrame" if is_frame else name, stem
                    )
                    if not is_listed and path.suffix == ".json" and tables[0].sample.height < 2:
                        raise NoTextColumnError(f"{name} has no list of reviews.")
                except InputError as error:
                    # A directory may also hold settings, and tables that are not reviews.
                    is_stray = isinstance(error, NoTextColumnError) and not is_listed
                    if not (is_stray or isinstance(error, EmptyFileError)):
                        raise
                    errors.append(error)
                    continue
                files += [replace(table, path=None if is_frame else path) for table in tables]
            if not files:
                raise errors[-1]
            messages = [f"{error} It is left out." for error in errors]
            for file in _find_earlier_outputs(files, inputs):
                messages.append(f"{file.reader.name} is an earlier output. It is left out.")
                files.remove(file)
            self._check_requested_columns(files)
            yield _name_places(files), messages + _describe_roles(files)

    def _open_tables(self, path: Path, name: str, stem: str) -> list[ReviewFile]:
        text_column = next(iter(self.requested.get("text", ())), None)
        first, *others = open_readers(
            path, name, self.encoding, self.sheet, text_column, self.all_sheets
        )
        tables = [self._infer_table(first, stem)]
        for reader in others:
            try:
                tables.append(self._infer_table(reader, stem))
            except NoTextColumnError:
                first.notes.append(f"sheet {reader.sheet!r} has no reviews and is left out")
        return sorted(tables, key=lambda table: table.reader.sheet_index)

    def _infer_table(self, reader: TableReader, stem: str) -> ReviewFile:
        sample, requested = reader.read_sample(), {}
        for role, names in self.requested.items():
            if role in ("text", "title"):
                requested[role] = [
                    column_roles.require_column(n, sample.columns, role, reader.name) for n in names
                ]
                continue
            # Files from different sites call one column by different names.
            matches = [column_roles.match_column(name, sample.columns) for name in names]
            if all(matches):
                requested[role] = list(filter(None, matches))
        roles = column_roles.infer_roles(sample, requested, reader.name)
        return ReviewFile(reader, None, stem, stem, sample, roles, self.languages)

    def _check_requested_columns(self, files: Sequence[ReviewFile]) -> None:
        table_name = files[0].reader.name if len(files) == 1 else "The input"
        for role, names in self.requested.items():
            for name in names:
                if not any(column_roles.match_column(name, f.sample.columns) for f in files):
                    columns = list(dict.fromkeys(c for f in files for c in f.sample.columns))
                    column_roles.require_column(name, columns, role, table_name)


def _find_earlier_outputs(files: list[ReviewFile], inputs: Mapping[Path, bool]) -> list[ReviewFile]:
    """Return the files found in a directory that `predict` wrote from the other inputs."""
    outputs = [
        file
        for file in files
        if file.path and not inputs[file.path] and "review_status" in file.reader.schema
    ]
    sources = [file for file in files if file not in outputs]
    if not (outputs and sources):
        return []

    def read_first_texts(file: ReviewFile) -> list[str]:
        texts = file.extract_texts(next(file.reader.read_frames(200), file.sample))["text"]
        return [text.lstrip("'") for text in texts if text]

    source_texts = {text for file in sources for text in read_first_texts(file)}
    source_directories = {"", *(file.path.resolve().parent.name for file in sources if file.path)}

    def is_from_sources(file: ReviewFile) -> bool:
        if "source_file" in file.reader.schema:
            names = as_text(file.sample.get_column("source_file")).drop_nulls().unique()
            if any(Path(name).parent.name in source_directories for name in names):
                return True
        texts = read_first_texts(file)[:20]
        return sum(text in source_texts for text in texts) >= 0.8 * len(texts)

    return list(filter(is_from_sources, outputs))


def _name_places(files: list[ReviewFile]) -> list[ReviewFile]:
    """Name each table after its file or, where a workbook has several, after its sheet."""
    paths = list(dict.fromkeys(file.path for file in files))
    unplaced = list(dict.fromkeys(file.name for file in files if not file.roles.columns["place"]))
    short_names = dict(zip(unplaced, remove_shared_prefix(unplaced), strict=True))
    sheet_counts = Counter(file.path for file in files)
    named = []
    for file in files:
        name, place, sheet = file.name, short_names.get(file.name, file.name), file.reader.sheet
        if sheet and sheet_counts[file.path] > 1:
            name = sheet if len(paths) == 1 else f"{name}/{sheet}"
            # `Sheet2` and `2024` are parts of the file's one place.
            if not re.fullmatch(rf"{get_pattern('sheet_name')}?[\d\W]*", sheet):
                place = sheet if len(paths) == 1 else f"{place}/{sheet}"
        named.append(replace(file, name=name, place=place))
    return named


def _describe_roles(files: Sequence[ReviewFile]) -> list[str]:
    """Return one line for each group of tables that are read in the same way."""
    groups: dict[str, list[str]] = {}
    for file in files:
        description = "; ".join([file.roles.describe(), *file.reader.notes])
        groups.setdefault(description, []).append(file.reader.name)
    return [
        f"{first}{f' and {len(others)} more' if others else ''}: {description}."
        for description, (first, *others) in groups.items()
    ]
