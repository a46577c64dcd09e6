"""Finding the rows that are the same review as an earlier row.

Two rows of one place are the same review if they have the same id, the same author and text, or
the same text that is too long for two people to write by chance.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tourism_nlp.tables.dtypes import as_text
from tourism_nlp.tables.inference.column_roles import ColumnRoles
from tourism_nlp.tables.inference.header_names import Concept, parse_header
from tourism_nlp.tables.inference.terms import get_pattern
from tourism_nlp.tables.inference.values import NULL_PATTERN

MIN_UNIQUE_TEXT_BYTES = 60
"""In UTF-8: 20 Chinese characters, or about ten Spanish words."""
_ROW_NUMBER = r"^\d{1,6}$"


def compute_review_keys(
    frame: pl.DataFrame, roles: ColumnRoles, texts: pl.Series, places: pl.Series
) -> np.ndarray:
    """Return two hashes for each row of `frame`: by id, and by text. 0 means no evidence."""

    def get_cells(name: str | None) -> pl.Series:
        if name is None:
            return pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        return as_text(frame.get_column(name))

    authors = {f"author_{i}": get_cells(n) for i, n in enumerate(roles.columns["author"] or [None])}
    columns = {role: get_cells(roles.get_column(role)) for role in ("id", "date")}
    columns |= {"text": texts, "place": places, **authors}
    cells = pl.DataFrame({name: _normalize_cells(column) for name, column in columns.items()})
    place, text, review_id = pl.col("place").str.to_lowercase(), pl.col("text"), pl.col("id")
    # A bare `id` may number the rows of one file, so it counts only with the same text.
    is_review_id = parse_header(roles.get_column("id") or "").has(Concept.REVIEW)
    id_text = pl.when(review_id.str.contains(_ROW_NUMBER) | (not is_review_id)).then(text.hash())
    has_author = pl.any_horizontal(
        ~pl.col(name).str.contains(f"^(?:{get_pattern('anonymous')}|0)$") for name in authors
    )
    is_long = text.str.len_bytes() >= MIN_UNIQUE_TEXT_BYTES
    # One author may come back and write the same words, so the date is part of the key.
    visit = pl.when(~is_long).then(pl.concat_str(*authors, "date", ignore_nulls=True))
    keys = cells.select(
        by_id=pl.when(review_id != "0").then(pl.struct(place, review_id, id_text).hash()),
        by_text=pl.when(text.is_not_null() & (is_long | has_author)).then(
            pl.struct(place, text, visit).hash()
        ),
    )
    return keys.fill_null(0).to_numpy()


def _normalize_cells(cells: pl.Series) -> pl.Series:
    """The vectorized `normalize_cell`. Few cells need the slow steps."""
    cells = cells.alias("").str.strip_chars()
    if len(indices := cells.str.contains(r"[^\S ]|  |[\u0300-\u036f]").arg_true()):
        changed = cells.gather(indices).str.normalize().str.replace_all(r"\s+", " ")
        cells = cells.scatter(indices, changed)
    return cells.set(cells.str.contains(f"^{NULL_PATTERN}$").fill_null(False), None)


def find_originals(keys: np.ndarray) -> np.ndarray:
    """Return, for each row of `compute_review_keys`, the index of the review's first row."""
    originals = np.arange(len(keys))
    for column in keys.T:
        indices = np.flatnonzero(column)
        _, first, inverse = np.unique(column[indices], return_index=True, return_inverse=True)
        originals[indices] = np.minimum(originals[indices], indices[first[inverse]])
    # A row may repeat, by its id, a row that repeats another by its text.
    while (originals[originals] != originals).any():
        originals = originals[originals]
    return originals


def count_duplicates(key_chunks: Sequence[np.ndarray]) -> int:
    """Return how many rows of `key_chunks` repeat an earlier row, with little extra memory."""
    masks = [np.zeros(len(chunk), bool) for chunk in key_chunks]
    for column in range(2):
        keys = np.concatenate([chunk[:, column] for chunk in key_chunks])
        keys.sort()
        repeated = keys[1:][(keys[1:] == keys[:-1]) & (keys[1:] != 0)]
        del keys
        for mask, chunk in zip(masks, key_chunks, strict=True) if len(repeated) else ():
            values = chunk[:, column]
            mask |= repeated.take(repeated.searchsorted(values), mode="clip") == values
    candidates = np.concatenate([c[mask] for c, mask in zip(key_chunks, masks, strict=True)])
    return int(np.count_nonzero(find_originals(candidates) != np.arange(len(candidates))))
