"""The opinion and clause tables.

They are assembled in NumPy, because a polars query never returns in a process that was forked
after its parent had run one.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from tourism_nlp.labels import OPINION_CLASSES

Columns = Mapping[str, np.ndarray]

OPINION_SCHEMA = pl.Schema(
    {
        "row": pl.Int64,
        "aspect": pl.String,
        "sentiment": pl.String,
        "confidence": pl.Float64,
        "evidence": pl.String,
        "start": pl.Int64,
        "end": pl.Int64,
    }
)
CLAUSE_SCHEMA = pl.Schema(
    {"row": pl.Int64, "start": pl.Int64, "end": pl.Int64, "clause": pl.String}
    | dict.fromkeys(OPINION_CLASSES, pl.Float64)
    | {"aspect": pl.String}
)


def merge_rows(
    parts: Sequence[tuple[pl.DataFrame | Columns, np.ndarray]], schema: pl.Schema
) -> pl.DataFrame:
    """Concatenate the tables of several batches into one with `schema`, sorted by `row`.

    Each part is a table and the original row indices of its batch, which replace its `row`.
    """
    if not parts:
        return schema.to_frame()
    rows = np.concatenate([indices[np.asarray(table["row"])] for table, indices in parts])
    order = np.argsort(rows, kind="stable")
    columns = []
    for name, dtype in schema.items():
        arrays = [rows] if name == "row" else [np.asarray(table[name]) for table, _ in parts]
        if dtype == pl.String:
            values = np.concatenate(arrays, dtype=object)[order].tolist()
        else:
            values = np.concatenate(arrays)[order]
        columns.append(pl.Series(name, values, dtype))
    return pl.DataFrame(columns)


def drop_offsets(opinions: pl.DataFrame) -> pl.DataFrame:
    """The columns that `Pipeline.aspects` returns: those of `opinions` except `start` and `end`."""
    return pl.DataFrame([c for c in opinions.get_columns() if c.name not in ("start", "end")])
