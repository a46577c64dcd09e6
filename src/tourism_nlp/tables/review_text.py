"""Joining a review's title, body, liked and disliked parts into one text."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from tourism_nlp import registry
from tourism_nlp.language import Language
from tourism_nlp.screening import Status, screen
from tourism_nlp.tables.cleaning import clean_cells
from tourism_nlp.tables.dtypes import as_text
from tourism_nlp.tables.inference.column_roles import TEXT_ROLES, ColumnRoles
from tourism_nlp.tables.inference.ratings import is_verdict
from tourism_nlp.tables.inference.terms import compile_pattern
from tourism_nlp.tables.inference.values import NULL_PATTERN
from tourism_nlp.text import Ragged

_MAX_FILLER_LENGTH = 100


def extract_texts(
    frame: pl.DataFrame, roles: ColumnRoles, languages: Sequence[Language]
) -> pl.DataFrame:
    """Return each row's cleaned `text`, and the `liked` and `disliked` parts of it or null.

    A row that has only filler keeps it, so that screening gives it the status `no_content`.
    """
    parts = {
        role: [clean_cells(_get_cells(frame, name), languages) for name in roles.columns[role]]
        for role in TEXT_ROLES
    }
    empty = pl.repeat("", frame.height, eager=True).alias("")
    has_halves = bool(parts["liked"] or parts["disliked"])
    if not has_halves and len(parts["title"] + parts["text"]) == 1:
        return _build_frame(parts["text"][0], empty, empty)
    filler, joined = empty, {}
    for role, columns in parts.items():
        remaining_parts = []
        for cells in columns:
            is_filler = _test_short_cells(cells, _find_filler)
            filler = cells.zip_with(is_filler & (filler == ""), filler)
            is_null = cells.str.contains(f"^(?:{NULL_PATTERN}|None)$")
            remaining_parts.append(empty.zip_with(is_filler | is_null, cells))
        joined[role] = _join_lines([empty, *remaining_parts])
    title, body, liked, disliked = joined.values()
    # Where a guest gives no title, Booking writes its own word for the score.
    is_score_word = _test_short_cells(title, lambda cells: list(map(is_verdict, cells)))
    title = empty.zip_with(is_score_word & (((filler != "") & (body == "")) | has_halves), title)
    if has_halves:
        liked, disliked = _remove_nothing(liked, disliked, empty)
    text = _join_lines([title, body, liked, disliked])
    return _build_frame(text.zip_with(text != "", filler), liked, disliked)


def join_original_cells(frame: pl.DataFrame, roles: ColumnRoles) -> pl.Series:
    """Return each row's text cells as they were saved, one on each line."""
    return _join_lines([_get_cells(frame, n) for role in TEXT_ROLES for n in roles.columns[role]])


def _build_frame(text: pl.Series, liked: pl.Series, disliked: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(
        {"text": text, "liked": liked.replace("", None), "disliked": disliked.replace("", None)}
    )


def _get_cells(frame: pl.DataFrame, name: str) -> pl.Series:
    column = frame.get_column(name).alias("")
    if column.dtype.is_float():
        column = column.fill_nan(None)
    return as_text(column).fill_null("").str.strip_chars()


def _join_lines(columns: Sequence[pl.Series]) -> pl.Series:
    joined, *rest = columns
    for column in rest:
        joined = (joined + "\n" + column).str.strip_chars()
    return joined


def _test_short_cells(
    cells: pl.Series, test: Callable[[list[str]], Sequence[bool] | np.ndarray]
) -> pl.Series:
    """Apply `test` once to each distinct short cell. It is false for long and empty cells."""
    short = cells.filter(cells.str.len_chars().is_between(1, _MAX_FILLER_LENGTH)).unique()
    return cells.is_in(short.filter(pl.Series(test(short.to_list()), dtype=pl.Boolean)).implode())


def _find_filler(cells: list[str]) -> np.ndarray:
    is_filler = screen(cells, None) == Status.NO_CONTENT
    code_points = Ragged.from_texts(cells)
    for language in registry.get_languages():
        is_filler |= language.is_filler(cells, code_points)
    return is_filler


def _remove_nothing(
    liked: pl.Series, disliked: pl.Series, empty: pl.Series
) -> tuple[pl.Series, pl.Series]:
    """`Nothing` is no opinion beside the other part. Alone, it belongs to the opposite part."""

    def find_nothing(cells: list[str]) -> list[bool]:
        words = (re.sub(r"[\W_]+", " ", cell).strip() for cell in cells)
        return [bool(compile_pattern("nothing").fullmatch(text)) for text in words]

    liked_nothing = _test_short_cells(liked, find_nothing)
    disliked_nothing = _test_short_cells(disliked, find_nothing)
    praise = disliked.zip_with(
        disliked_nothing & (liked == ""), empty.zip_with(liked_nothing, liked)
    )
    complaint = empty.zip_with(disliked_nothing, disliked)
    return praise, liked.zip_with(liked_nothing & (disliked == ""), complaint)
