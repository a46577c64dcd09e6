"""`Reviews`: the user's files in memory, as one table."""

from collections.abc import Sequence
from datetime import date
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from tourism_nlp.errors import InputError, UnknownNameError
from tourism_nlp.labels import Label, rating_to_stars
from tourism_nlp.tables.dtypes import as_text, conform_frame, merge_schemas, stringify_objects
from tourism_nlp.tables.duplicates import compute_review_keys, find_originals
from tourism_nlp.tables.inference.column_roles import (
    format_column_names,
    match_column,
    require_column,
)
from tourism_nlp.tables.inference.dates import DateOrder
from tourism_nlp.tables.inference.values import parse_label_cells, unify_case
from tourism_nlp.tables.notes import Note, Notify
from tourism_nlp.tables.parsing import ColumnCells, parse_dates, parse_ratings
from tourism_nlp.tables.review_file import ReviewFile
from tourism_nlp.tables.review_text import join_original_cells

_ROLES = ("text", "title", "liked", "disliked", "place", "date", "rating", "author", "id")


class Reviews:
    """Every row of some files. Get one from `read_reviews`.

    Where files call one column by different names, `labels`, `dates` and `places` take either
    name and read each file's own column.
    """

    def __init__(
        self,
        files: Sequence[ReviewFile],
        notify: Notify | None,
        date_order: DateOrder | None,
        rating_scale: int | None,
        has_places: bool,
    ) -> None:
        self._files, self._frames = files, [_read_frame(file) for file in files]
        self._notify = notify or (lambda message: None)
        self._date_order, self._rating_scale, self._has_places = (
            date_order,
            rating_scale,
            has_places,
        )
        self._texts = [file.extract_texts(frame) for file, frame in self._get_tables()]
        schema = merge_schemas(frame.schema for frame in self._frames)
        self.table: pl.DataFrame = pl.concat(conform_frame(frame, schema) for frame in self._frames)
        """The files' rows and columns, unchanged."""
        self.texts: list[str] = pl.concat(self._texts)["text"].to_list()
        """One review per row, with its parts joined and cleaned; `""` where there is none."""
        self.roles: dict[str, list[str]] = {
            role: list(dict.fromkeys(name for file in files for name in file.roles.columns[role]))
            for role in _ROLES
        }
        """The columns taken for each role, in any file."""
        self.notes: list[Note] = list(dict.fromkeys(chain(*(file.get_notes() for file in files))))
        """The assumptions made so far, and the input that could not be used."""
        self.paths: list[Path] = list(dict.fromkeys(f.path.absolute() for f in files if f.path))
        """The files that were read."""
        self.file_count = len(files)
        """The number of files and sheets that were read."""
        self.name = files[0].name if len(files) == 1 and self.paths else ""
        """The stem of the only file; otherwise empty."""

    def __len__(self) -> int:
        return len(self.texts)

    def column(self, role: str, name: str | None = None) -> str | None:
        """Return the column called `name`, else the one inferred for `role`, else `None`.

        The roles are `rating`, `place`, `date` and `label`. If two columns are equally likely
        and differ, this raises `InputError`.
        """
        if name is not None:
            return self._require_column(name, role)
        if role not in (*_ROLES, "label"):
            raise UnknownNameError(f"There is no role {role!r}. Valid: {', '.join(_ROLES)}, label.")
        return next(filter(None, self._get_role_columns(role)), None)

    def find_label_columns(
        self, requested: Sequence[str] = (), tasks: Sequence[str] = ()
    ) -> dict[str, str]:
        """Return `{task: column}` for each `COLUMN` or `TASK=COLUMN` in `requested`.

        With none requested: the pair PL and NL, or else the columns named like `tasks`. If the
        first task has no such column, it gets the label column, or else the ratings.
        """
        if not self.texts:
            raise InputError("The file has a header and no rows.")
        if requested:
            return self._parse_task_columns(requested)
        headers = {column.strip().casefold(): column for column in self.table.columns}
        if "pl" in headers and "nl" in headers:
            return {"PL": headers["pl"], "NL": headers["nl"]}
        columns = {column: column for column in self.table.columns if match_task(column, tasks)}
        if not any(match_task(column, tasks[:1]) for column in columns):
            default = self.column("label") or self.column("rating")
            if default and default not in columns:
                columns = {tasks[0] if tasks else default.strip(): default, **columns}
        if not columns:
            names = format_column_names(self.table.columns)
            raise InputError(f"Give --label-column one of {names}.")
        return columns

    def labels(self, column: str) -> list[Label | None]:
        """Return a column's labels. Stars such as `5,0` or `5分` are ints, and blanks `None`."""
        column = self._require_column(column, "label")
        if self.table.schema[column] == pl.Boolean:
            return self.table.get_column(column).to_list()
        tables = self._get_named_cells(column, "label", "rating")
        labels = parse_label_cells([cell for table in tables for cell in table.cells])
        words = [label for label in labels if isinstance(label, str)]
        if words and 10 * len(words) <= len(labels) - labels.count(None):
            # A stray remark among stars is not a class of its own.
            self._add_note(Note("unreadable_cells", column, len(words), words[0]))
            return [None if isinstance(label, str) else label for label in labels]
        return labels

    def dates(self, column: str, day_first: bool | None = None) -> list[date | None]:
        """Return a column's dates, with `None` where a cell has none.

        `day_first` settles `01/02/2024`. Without it the other dates must, or this raises
        `InputError`.
        """
        order = self._date_order
        if day_first is not None:
            order = "day_first" if day_first else "month_first"
        tables = self._get_named_cells(self._require_column(column, "date"), "date")
        return parse_dates(tables, order, self._add_note)

    def places(self, column: str | None = None) -> list[str | None]:
        """Return each row's place: its cell, which may be `None`, or else its file's name."""
        if column is None:
            tables = self._get_role_cells("place")
        else:
            tables = self._get_named_cells(self._require_column(column, "place"), "place")
        places: list[str | None] = []
        for file, (name, cells) in zip(self._files, tables, strict=True):
            places += cells if name else [file.place] * len(cells)
        return unify_case(places)

    def to_frame(self) -> pl.DataFrame:
        """Return the parsed reviews, a row for each input row.

        The columns are `row` (from 1, through all files), `file`, `file_row`, `place`, `date`,
        `rating` (from 1 to 5), `stars` (the file's own number), `rating_scale`, `text`, `liked`,
        `disliked`, `original_text` and `duplicate_of` (an earlier `row`, or null).
        """
        row_count, sizes = len(self), [frame.height for frame in self._frames]
        places = pl.Series(
            self.places() if self._has_places else [None] * row_count, dtype=pl.String
        )
        dates = parse_dates(self._get_role_cells("date"), self._date_order, self._add_note)
        keys, start = [], 0
        for (file, frame), texts in zip(self._get_tables(), self._texts, strict=True):
            table_places = places.slice(start, frame.height)
            keys.append(compute_review_keys(frame, file.roles, texts["text"], table_places))
            start += frame.height
        originals = pl.Series(find_originals(np.concatenate(keys)) + 1, dtype=pl.Int64)
        names = pl.Series([file.name for file in self._files], dtype=pl.String)
        return pl.DataFrame(
            {
                "row": np.arange(1, row_count + 1, dtype=np.int64),
                "file": names.gather(np.repeat(np.arange(len(sizes)), sizes)),
                "file_row": np.concatenate([np.arange(1, n + 1, dtype=np.int64) for n in sizes]),
                "place": places,
                "date": pl.Series(dates, dtype=pl.Date),
                **self._parse_ratings(),
                **pl.concat(self._texts).to_dict(),
                "original_text": pl.concat(
                    join_original_cells(frame, file.roles) for file, frame in self._get_tables()
                ),
            }
        ).with_columns(duplicate_of=pl.when(originals != pl.col("row")).then(originals))

    def _parse_ratings(self) -> dict[str, pl.Series]:
        columns, texts = [], iter(self.texts)
        for name, cells in self._get_role_cells("rating"):
            # A row without text may be a spreadsheet's total.
            with_text = [cell if text else None for cell, text in zip(cells, texts, strict=False)]
            columns.append(ColumnCells(name, with_text))
        sources = self._get_role_cells("source")
        ratings = parse_ratings(columns, sources, self._rating_scale, self._add_note)
        stars = pl.Series([rating and float(rating.value) for rating in ratings], dtype=pl.Float64)
        scales = pl.Series([rating and rating.scale for rating in ratings], dtype=pl.Int64)
        rating = pl.Series(rating_to_stars(stars.to_numpy(), scales.to_numpy())).fill_nan(None)
        return {"rating": rating, "stars": stars, "rating_scale": scales}

    def _parse_task_columns(self, requested: Sequence[str]) -> dict[str, str]:
        columns = {}
        for text in requested:
            task, separator, name = text.partition("=")
            if not separator or text in self.table.columns:
                task = name = text
            if task in columns:
                raise InputError(f"More than one label column is given for {task!r}.")
            columns[task] = self._require_column(name, "label")
        return columns

    def _get_tables(self) -> list[tuple[ReviewFile, pl.DataFrame]]:
        return list(zip(self._files, self._frames, strict=True))

    def _require_column(self, name: str, role: str) -> str:
        table_name = self._files[0].reader.name if len(self._files) == 1 else "The input"
        matches = (match_column(name, frame.columns) for frame in self._frames)
        return next(filter(None, matches), None) or require_column(
            name, self.table.columns, role, table_name
        )

    def _get_role_cells(self, role: str) -> list[ColumnCells]:
        return self._get_cells(self._get_role_columns(role))

    def _get_role_columns(self, role: str) -> list[str | None]:
        for file in self._files:
            file.roles.check_unambiguous(role, file.reader.name)
        return [file.roles.get_column(role) for file in self._files]

    def _get_named_cells(self, column: str, *roles: str) -> list[ColumnCells]:
        """A file without `column` gives its own column of the role that `column` has elsewhere."""
        names = [match_column(column, frame.columns) for frame in self._frames]
        for role in roles:
            inferred = [file.roles.get_column(role) for file in self._files]
            if column in inferred:
                names = [name or other for name, other in zip(names, inferred, strict=True)]
        return self._get_cells(names)

    def _get_cells(self, names: Sequence[str | None]) -> list[ColumnCells]:
        return [
            ColumnCells(name, as_text(frame.get_column(name)).to_list())
            if name
            else ColumnCells("", [None] * frame.height)
            for frame, name in zip(self._frames, names, strict=True)
        ]

    def _add_note(self, note: Note) -> None:
        if note not in self.notes:
            self.notes.append(note)
            self._notify(str(note))


def match_task(name: str, tasks: Sequence[str]) -> str | None:
    """Return the task in `tasks` that the column `name` holds. Rest-Mex's rating is `Polarity`."""
    by_name = {task.casefold(): task for task in tasks}
    name = name.strip().casefold()
    return by_name.get(name) or (by_name.get("rating") if name == "polarity" else None)


def _read_frame(file: ReviewFile) -> pl.DataFrame:
    return pl.concat([*map(stringify_objects, file.reader.read_frames())] or [file.sample])
