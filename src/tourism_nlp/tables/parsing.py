"""Parsing whole columns of dates and ratings, with a `Note` for each assumption."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from tourism_nlp.errors import InputError
from tourism_nlp.tables.inference import dates, ratings
from tourism_nlp.tables.inference.header_names import parse_header
from tourism_nlp.tables.inference.ratings import Rating
from tourism_nlp.tables.inference.values import normalize_cell
from tourism_nlp.tables.notes import Note

type AddNote = Callable[[Note], None]

# From this many ratings, none above 5 is evidence of a five-point scale.
_MIN_RATINGS_FOR_SCALE = 30


class ColumnCells(NamedTuple):
    """One table's column, as text. If the table lacks it, `name` is empty and all cells `None`."""

    name: str
    cells: list[str | None]


def parse_dates(
    columns: Sequence[ColumnCells], order: dates.DateOrder | None, add_note: AddNote
) -> list[date | None]:
    """Parse and concatenate `columns`. Without `order`, an ambiguous one raises `InputError`."""
    distinct = [list(filter(None, dict.fromkeys(column.cells))) for column in columns]
    result: list[date | None] = []
    for (name, cells), values in zip(columns, distinct, strict=True):
        column_order = order or _infer_order(name, values, distinct, add_note)
        parsed = {value: dates.parse_date(value, column_order) for value in values}
        result += [parsed[cell] if cell else None for cell in cells]
        _note_cells(
            "future_dates",
            name,
            cells,
            {v for v in values if dates.is_in_future(parsed[v])},
            add_note,
        )
        _note_cells("unreadable_cells", name, cells, {v for v in values if not parsed[v]}, add_note)
    return result


def _infer_order(
    name: str, values: list[str], all_values: list[list[str]], add_note: AddNote
) -> dates.DateOrder:
    year_first = parse_header(name).year_first
    order, is_guess, example = dates.infer_date_order(values, year_first)
    if order is None and len(all_values) > 1:
        order, is_guess = dates.infer_date_order(chain(*all_values), year_first).order, True
    if order is None:
        raise InputError(
            f"The dates in column {name!r}, such as {example!r}, do not show whether the day or "
            "the month comes first. Give --day-first or --month-first."
        )
    if is_guess:
        add_note(Note("date_order", name, order, example))
    return order


def parse_ratings(
    columns: Sequence[ColumnCells],
    sources: Sequence[ColumnCells],
    scale: int | None,
    add_note: AddNote,
) -> list[Rating | None]:
    """Parse and concatenate `columns`, and give each rating its scale.

    Sites differ in scale, so without `scale` it is inferred for each table and each value of
    `sources`. A group with few ratings takes the scale of all the columns of its name.
    """
    parsed = {
        cell: ratings.parse_rating(cell.strip()) for c in columns for cell in set(c.cells) if cell
    }
    tables = [[parsed[cell] if cell else None for cell in column.cells] for column in columns]
    by_name: dict[str, list[Rating]] = {}
    for column, table in zip(columns, tables, strict=True):
        by_name.setdefault(column.name, []).extend(filter(None, table))
    shared_scales = {name: ratings.infer_rating_scale(group) for name, group in by_name.items()}
    result: list[Rating | None] = []
    for (name, cells), table, source in zip(columns, tables, sources, strict=True):
        stated_scale = scale or ratings.get_header_scale(name)
        groups: dict[str | None, list[Rating]] = {}
        for site, rating in zip(source.cells, table, strict=True):
            if rating and rating.scale is None:
                groups.setdefault(site, []).append(rating)
        scales = {}
        for site, group in groups.items():
            is_large = len(group) >= _MIN_RATINGS_FOR_SCALE
            own_scale = ratings.infer_rating_scale(group)
            inferred = own_scale if is_large else max(own_scale or 0, shared_scales[name] or 0)
            scales[site] = stated_scale or inferred or None
            if inferred and not stated_scale and not (is_large and inferred <= 10):
                add_note(Note("rating_scale", name, inferred))
        scaled = [
            rating and (rating if rating.scale else Rating(rating.value, scales[site]))
            for site, rating in zip(source.cells, table, strict=True)
        ]
        is_valid = [r is not None and r.value <= (r.scale or r.value) for r in scaled]
        if scale and 2 * sum(is_valid) < sum(map(bool, table)):
            raise InputError(f"Most ratings in column {name!r} are above --rating-scale {scale}.")
        invalid = {cell for cell, valid in zip(cells, is_valid, strict=True) if cell and not valid}
        _note_cells("unreadable_cells", name, cells, invalid, add_note)
        result += [r if valid else None for r, valid in zip(scaled, is_valid, strict=True)]
    return result


def _note_cells(
    code: str, name: str, cells: list[str | None], values: set[str], add_note: AddNote
) -> None:
    """Add a note that counts the `cells` that are in `values`, unless they stand for no value."""
    values = set(filter(normalize_cell, values))
    if matches := [cell for cell in cells if cell and cell in values]:
        add_note(Note(code, name, len(matches), matches[0]))
