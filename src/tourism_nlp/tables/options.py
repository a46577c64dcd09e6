"""`ReadOptions`: the options with which every command reads its files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tourism_nlp import registry
from tourism_nlp.errors import InputError, check_integer
from tourism_nlp.tables.inference.dates import DateOrder
from tourism_nlp.tables.notes import Notify
from tourism_nlp.tables.review_file import FileOpener, ReviewFile
from tourism_nlp.tables.reviews import Reviews


@dataclass(frozen=True)
class ReadOptions:
    """How to read review files. `None` infers a value, and `""` uses no such column.

    Args:
        text_column: The column of reviews, or several to join.
        title_column: Joined to the text as its first line.
        encoding: Of text files.
        sheet: A sheet's name, or its number from 1.
        group_column: The column of places.
        date_column: The column of the dates on which the reviews were written.
        rating_column: The column of the reviewers' ratings.
        rating_scale: The highest possible rating.
        day_first: Whether `01/02/2024` is the first of February.
        year_first: Whether `24/01/02` is the second of January 2024.
    """

    text_column: str | Sequence[str] | None = None
    title_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    group_column: str | None = None
    date_column: str | None = None
    rating_column: str | None = None
    rating_scale: int | None = None
    day_first: bool | None = None
    year_first: bool = False

    def __post_init__(self) -> None:
        if self.rating_scale is not None:
            check_integer(2, rating_scale=self.rating_scale)
        if self.year_first and self.day_first is not None:
            raise InputError("Give only one of --year-first, --day-first and --month-first.")

    def read(
        self,
        source: Any,
        notify: Notify | None = None,
        *,
        all_sheets: bool = False,
        languages: Sequence[str] | None = None,
    ) -> Reviews:
        """Read every row of `source` into memory.

        Args:
            source: A file, a directory or `"-"` for standard input, several of those, or a polars
                or pandas DataFrame.
            notify: Receives, a line at a time, the columns taken and what could not be read.
            all_sheets: Whether to read every sheet of reviews in a workbook, or only the first.
            languages: The codes of the languages that the model reads, which choose between a
                review and its machine translation. By default, all that are installed.
        """
        with self.open_files(source, notify, all_sheets=all_sheets, languages=languages) as files:
            return self.read_files(files, notify)

    def read_files(self, files: Sequence[ReviewFile], notify: Notify | None = None) -> Reviews:
        """Read every row of the `files` that `open_files` yielded."""
        order: DateOrder | None = "year_first" if self.year_first else None
        if self.day_first is not None:
            order = "day_first" if self.day_first else "month_first"
        return Reviews(files, notify, order, self.rating_scale, has_places=self.group_column != "")

    @contextmanager
    def open_files(
        self,
        source: Any,
        notify: Notify | None = None,
        *,
        all_sheets: bool = False,
        languages: Sequence[str] | None = None,
    ) -> Iterator[list[ReviewFile]]:
        """Yield the tables of `source`, for reading in chunks. The arguments are as for `read`."""
        names = {
            "title": self.title_column,
            "place": self.group_column,
            "date": self.date_column,
            "rating": self.rating_column,
        }
        requested = {
            role: [name] if name else [] for role, name in names.items() if name is not None
        }
        text = [self.text_column] if isinstance(self.text_column, str) else self.text_column
        if text:
            requested["text"] = list(dict.fromkeys(text))
        readable = [
            language
            for language in registry.get_languages()
            if not languages or language.name in languages
        ]
        sheet = None if self.sheet is None else str(self.sheet)
        opener = FileOpener(requested, self.encoding, sheet, all_sheets, readable)
        with opener.open_files(source) as (files, messages):
            if notify:
                notes = {(n.code, n.column): n for file in files for n in file.get_notes()}
                for message in (*messages, *notes.values()):
                    notify(str(message))
            yield files


def read_reviews(paths: Any, *, notify: Notify | None = None, **options: Any) -> Reviews:
    """Read CSV, TSV, XLSX, JSON, JSON Lines, Parquet or plain lines.

    Args:
        paths: A file, a directory or `"-"` for standard input, or several of them.
        notify: Receives, a line at a time, the columns taken and what could not be read.
        **options: The fields of `ReadOptions`, such as `text_column` or `encoding`.
    """
    return ReadOptions(**options).read(paths, notify)
