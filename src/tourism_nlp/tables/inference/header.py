"""Finding the header among a table's first rows, below any title."""

import re
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from tourism_nlp.tables.inference.header_names import Concept, normalize_header, parse_header

SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 30
_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[\d.,:/ T-]*")
_SENTENCE = re.compile(r"[。！!]|[^?？]{100}$")

Cells = Sequence[str]


class Header(NamedTuple):
    """Where a table starts."""

    row: int
    present: bool
    """False where that row is already data."""
    named: bool
    """Whether it holds a known header name."""


def find_header(rows: Sequence[Cells], text_column: str | None) -> Header:
    """The header of a table that has a filled cell among `rows`."""
    filled = [row for row, cells in enumerate(rows) if get_extent(cells)]
    leading = filled[:_MAX_TITLE_ROWS]
    width = median_low(get_extent(rows[row]) for row in filled[len(leading) // 2 :])
    filled_count = median_low(_count_filled(rows[row]) for row in filled[len(leading) // 2 :])
    wide = (
        r
        for r in leading
        if get_extent(rows[r]) >= width and 2 * _count_filled(rows[r]) >= filled_count
    )
    first_wide = next(wide, leading[0])
    named = [
        row
        for row in leading
        if _has_known_names(rows[row], text_column)
        and (row <= first_wide or not _is_data(rows[row]))
    ]
    if named:
        best = max(named, key=lambda row: (_count_filled(rows[row]), -row))
        is_title = (
            best < first_wide
            and _count_filled(rows[best]) == 1
            and _is_above_numbers(rows, first_wide)
        )
        if not is_title:
            return Header(best, present=True, named=True)
    if not _is_data(rows[first_wide]):
        below = min(first_wide + 1, filled[-1])
        is_group_row = _count_filled(rows[below]) > _count_filled(
            rows[first_wide]
        ) and _is_above_numbers(rows, below)
        return Header(below if is_group_row else first_wide, present=True, named=False)
    above = max((row for row in leading if row < first_wide), default=first_wide)
    if _count_filled(rows[above]) > 1 and not _is_data(rows[above]):
        return Header(above, present=True, named=False)
    return Header(leading[0], present=False, named=False)


def get_extent(cells: Cells) -> int:
    """The number of cells up to the last filled one."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def has_number(cells: Cells) -> bool:
    """Whether a cell is a number or a date."""
    return any(_NUMBER_OR_DATE.fullmatch(cell) for cell in cells)


def _count_filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_known_names(cells: Cells, text_column: str | None) -> bool:
    if text_column is not None:
        key = normalize_header(text_column)
        if text_column in cells or (key and key in map(normalize_header, cells)):
            return True
    roles = set().union(
        *map(_get_roles, (cell for cell in cells if not _SENTENCE.search(cell[:200])))
    )
    return "text" in roles or len(roles) > 1


def _get_roles(cell: str) -> set[str]:
    """Return the roles for which `cell` is a usual header, or is composed only of such words."""
    header = parse_header(cell)
    is_text = header.has(Concept.REVIEW, Concept.TEXT) and len(header.concepts) > 1
    if is_text and header.has_only(Concept.REVIEW, Concept.TEXT, Concept.AUTHOR):
        return {"text"}
    return set(header.ranks)


def _is_above_numbers(rows: Sequence[Cells], row: int) -> bool:
    below = rows[row + 1 : row + 3]
    return bool(below) and not _is_data(rows[row]) and all(map(has_number, below))


def _is_data(cells: Cells) -> bool:
    values = [cell for cell in cells if cell.strip()]
    if values == [str(number) for number in range(len(values))] and cells[-1].strip():
        return False  # pandas numbers the columns that have no name.
    if len(cells) == 1:
        return not re.fullmatch(r"[a-z][a-z0-9]*|[A-Za-z]\w*_\w+", cells[0].strip(), re.ASCII)
    return has_number(values) or any(_SENTENCE.search(cell[:200]) for cell in values)
