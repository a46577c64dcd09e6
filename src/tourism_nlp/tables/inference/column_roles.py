"""Assigning a role to each column of a table, from the headers and the values together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.inference import metadata_roles, text_roles
from tourism_nlp.tables.inference.dates import is_relative_date
from tourism_nlp.tables.inference.header_names import (
    Concept,
    is_output_header,
    normalize_header,
    parse_header,
)
from tourism_nlp.tables.inference.profile import ColumnProfile

TEXT_ROLES = ("title", "text", "liked", "disliked")
"""The parts of a review, in the order in which they are joined."""
ROLE_OPTIONS = {
    role: f"--{'group' if role == 'place' else role}-column"
    for role in ("text", "title", "place", "date", "rating", "label")
}

# In this order: a column takes the first role that it wins, and later roles depend on the place.
_SCORERS: dict[str, Callable[[ColumnProfile, metadata_roles.Context], float | None]] = {
    "place": metadata_roles.score_place,
    "title": metadata_roles.score_title,
    "date": metadata_roles.score_date,
    "rating": metadata_roles.score_rating,
    "id": metadata_roles.score_id,
    "author": metadata_roles.score_author,
    "source": metadata_roles.score_source,
    "label": metadata_roles.score_label,
}
_MIN_MARGIN = 0.75
_MAX_VALUES_ONLY_SCORE = 1
_MAX_EXAMINED_COLUMNS = 250
_MAX_LISTED_GAP = 3
_MAX_LISTED_COLUMNS = 30


class NoTextColumnError(InputError):
    """No column of a table holds review text."""


@dataclass
class ColumnRoles:
    """The columns of one table, by role."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    """Empty for a role that no column has. Only `text` and `author` can have several."""
    runners_up: dict[str, list[str]] = field(default_factory=dict)
    conflicts: dict[str, list[str]] = field(default_factory=dict)
    """For a role, the columns that are about as likely as each other and differ in content."""
    relative_date_column: str | None = None

    def get_column(self, role: str) -> str | None:
        """Return the best column for `role`, even if it is in conflict with another."""
        return next(iter(self.columns[role]), None)

    def describe(self) -> str:
        """Say which column has each role, and which roles have none."""
        parts = []
        for role in (
            "text",
            "title",
            "liked",
            "disliked",
            "place",
            "date",
            "rating",
            "id",
            "author",
        ):
            if names := self.conflicts.get(role):
                parts.append(f"{role} column {' or '.join(map(repr, names[:3]))}")
            elif names := self.columns[role]:
                others = self.runners_up.get(role, [])[:2] if role in _EQUIVALENCE_TESTS else []
                remark = f" (not {format_column_names(others)})" if others else ""
                parts.append(f"{role} column {format_column_names(names)}{remark}")
        missing = [role for role in ("place", "date", "rating") if not self.columns[role]]
        return "; ".join(parts + [f"no {role} column" for role in missing])

    def check_unambiguous(self, role: str, table_name: str) -> None:
        """Raise `InputError` if `role` has a conflict."""
        if names := self.conflicts.get(role):
            advice = ", or repeat it to join them" if role == "text" else ""
            raise InputError(
                f"{table_name} has more than one likely {role} column: "
                f"{format_column_names(names)}. Choose one with {ROLE_OPTIONS[role]}{advice}."
            )


def format_column_names(columns: Sequence[str]) -> str:
    """Return `columns` as a list for a message."""
    names = [repr(name[:60]) for name in columns[:_MAX_LISTED_COLUMNS]]
    return ", ".join([*names, "..."] if len(columns) > _MAX_LISTED_COLUMNS else names)


def match_column(name: str, columns: Sequence[str]) -> str | None:
    """Return the column called `name`, or else the one that differs only in case or spacing."""
    if name in columns:
        return name
    key = normalize_header(name)
    matches = [column for column in columns if key and normalize_header(column) == key]
    return matches[0] if len(matches) == 1 else None


def require_column(name: str, columns: Sequence[str], role: str, table_name: str) -> str:
    """Return `match_column(name, columns)`, or raise an `InputError` that lists the columns."""
    if (column := match_column(name, columns)) is None:
        raise InputError(
            f"{table_name} has no {role} column {name!r}. "
            f"Its columns: {format_column_names(columns)}."
        )
    return column


def infer_roles(
    sample: pl.DataFrame, requested: Mapping[str, Sequence[str]], table_name: str
) -> ColumnRoles:
    """Assign the roles of the columns of `sample`.

    Args:
        sample: Rows of the table.
        requested: The columns that the user chose for some roles; empty for no column.
        table_name: What error messages call the table.
    """
    reserved = {name for names in requested.values() for name in names}
    examined = reserved.union(sorted(sample.columns, key=_rank_header)[:_MAX_EXAMINED_COLUMNS])
    profiles = {c.name: ColumnProfile(c) for c in sample.get_columns() if c.name in examined}
    unassigned = [p for n, p in profiles.items() if n not in reserved and not is_output_header(n)]
    roles = ColumnRoles({role: [] for role in (*TEXT_ROLES, *_SCORERS)})
    if "text" in requested:
        for name in requested["text"]:
            roles.columns[text_roles.get_part_role(profiles[name]) or "text"].append(name)
    else:
        _infer_text_roles(roles, unassigned or list(profiles.values()), table_name)
    text_names = [name for role in TEXT_ROLES for name in roles.columns[role]]
    unassigned = [column for column in unassigned if column.name not in text_names]
    place_keys = list(filter(metadata_roles.is_place_key, unassigned))
    for role, score_column in _SCORERS.items():
        if role in requested:
            roles.columns[role] = [name for name in requested[role] if name not in text_names]
            continue
        place = profiles.get(roles.get_column("place") or "")
        context = metadata_roles.Context(unassigned, profiles[text_names[0]], place, place_keys)
        scores = {c: score for c in unassigned if (score := score_column(c, context)) is not None}
        _assign_role(roles, role, scores)
        if role != "rating":  # Stars also serve as labels.
            unassigned = [c for c in unassigned if c.name not in roles.columns[role]]
    if "date" not in requested and not roles.columns["date"]:
        roles.relative_date_column = next((c.name for c in unassigned if _is_relative(c)), None)
    return roles


def _rank_header(name: str) -> tuple[bool, bool]:
    """In a very wide table, usual headers are examined first and unknown words last."""
    header = parse_header(name)
    return not header.ranks, header.has_only(Concept.UNKNOWN)


def _infer_text_roles(roles: ColumnRoles, columns: list[ColumnProfile], table_name: str) -> None:
    if len(columns) == 1 and set(columns[0].header.ranks) <= {"text", "title"}:
        roles.columns[text_roles.get_part_role(columns[0]) or "text"] = [columns[0].name]
        return
    parts = {column: role for column in columns if (role := text_roles.get_part_role(column))}
    if not any(text_roles.has_free_text(column) for column in parts) and len(parts) < 2:
        parts = {column: role for column, role in parts.items() if not column.values}
    for column, role in parts.items():
        roles.columns[role].append(column.name)
    scores = text_roles.score_text_columns([column for column in columns if column not in parts])
    if any(column.values for column in parts):
        # Beside both parts, only a header shows a third. Beside one, the other may be unnamed.
        min_score = 0.5 if len(set(parts.values())) > 1 else -1
        scores = {column: score for column, score in scores.items() if score >= min_score}
    _assign_role(roles, "text", scores)
    if len(scores) > 1 and not parts:
        best, *others = sorted(scores, key=lambda column: -scores[column])
        second_parts = [c.name for c in others if text_roles.may_be_second_part(c)]
        if second_parts and best.header.has_only(Concept.UNKNOWN):
            roles.conflicts.setdefault("text", [best.name, *second_parts])
    roles.check_unambiguous("text", table_name)
    if not scores and len(parts) < 2 and not any(column.values for column in parts):
        raise NoTextColumnError(
            f"No column of {table_name} looks like review text. "
            f"Give --text-column one of {format_column_names([c.name for c in columns])}."
        )


def _assign_role(roles: ColumnRoles, role: str, scores: dict[ColumnProfile, float]) -> None:
    ranked = sorted(scores, key=lambda c: (-round(scores[c], 1), c.header.ranks.get(role, 99)))
    if not ranked:
        return
    best, *others = ranked
    if role == "author":
        # Two guests called Ana differ in their ids.
        roles.columns[role] = [c.name for c in ranked if scores[c] > 1 or scores[best] <= 1]
        return
    rivals = [
        column
        for column in others
        if role in _EQUIVALENCE_TESTS and scores[best] - scores[column] < _MIN_MARGIN
        if not _EQUIVALENCE_TESTS[role](best, column)
    ]
    if rivals and role in ("place", "rating") and scores[best] <= _MAX_VALUES_ONLY_SCORE:
        return  # Several columns of unknown meaning fit, so the fit is no evidence.
    roles.columns[role] = [best.name]
    roles.runners_up[role] = [c.name for c in others if scores[best] - scores[c] < _MAX_LISTED_GAP]
    if rivals:
        roles.conflicts[role] = [column.name for column in (best, *rivals)]


def _is_relative(column: ColumnProfile) -> bool:
    return column.get_fraction(is_relative_date) >= 0.5 and (
        metadata_roles.score_date_header(column) is not None
    )


def _mostly_agree(first: Sequence[object], second: Sequence[object]) -> bool:
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a and b]
    return bool(pairs) and sum(a == b for a, b in pairs) >= 0.9 * len(pairs)


def _have_same_text(first: ColumnProfile, second: ColumnProfile) -> bool:
    return not second.values or _mostly_agree(first.cells, second.cells)


def _have_same_groups(first: ColumnProfile, second: ColumnProfile) -> bool:
    return first.is_constant_within(second) and second.is_constant_within(first)


def _have_same_months(first: ColumnProfile, second: ColumnProfile) -> bool:
    months = ([day and day.replace(day=1) for day in c.date_cells] for c in (first, second))
    return _mostly_agree(*months)


def _have_same_ratings(first: ColumnProfile, second: ColumnProfile) -> bool:
    """The columns may differ in scale, so this tests their correlation."""
    cells = zip(first.rating_cells, second.rating_cells, strict=True)
    pairs = np.array([(a.value, b.value) for a, b in cells if a and b]).reshape(-1, 2)
    if len(pairs) < 3 or not pairs.std(axis=0).all():
        return bool((pairs[:, 0] == pairs[:, 1]).all())
    return bool(np.corrcoef(pairs.T)[0, 1] > 0.95)


_EQUIVALENCE_TESTS = {
    "text": _have_same_text,
    "place": _have_same_groups,
    "date": _have_same_months,
    "rating": _have_same_ratings,
}
