"""Cells of any type as text, and frames of different columns as one table."""

import json
from collections.abc import Iterable
from typing import Any

import polars as pl

from tourism_nlp.text import as_texts


def as_json(value: Any) -> str:
    """A value on one line, with its characters readable."""
    return json.dumps(value, ensure_ascii=False, default=_to_string)


def _to_string(value: Any) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def as_text(column: pl.Series) -> pl.Series:
    """A column as strings, keeping nulls. Lists and records become JSON."""
    dtype, name = column.dtype, column.name
    if dtype == pl.String:
        return column
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        values = column.to_list()
        texts = as_texts(
            [(as_json if isinstance(v, list | dict | bool) else _to_string)(v) for v in values]
        )
        cells = [None if value is None else text for value, text in zip(values, texts, strict=True)]
        return pl.Series(name, cells, pl.String)
    # Expressions would take a name such as `*` or `^a$` for a pattern.
    column = column.alias("")
    if isinstance(dtype, pl.Datetime):
        zone = "%:z" if dtype.time_zone else ""
        return column.dt.to_string(f"%Y-%m-%d %H:%M:%S%.f{zone}").alias(name)
    if dtype == pl.Time:
        return column.dt.to_string("%H:%M:%S%.f").alias(name)
    return column.cast(pl.String).alias(name)


def stringify_objects(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with its columns of Python objects as text."""
    return pl.DataFrame([as_text(c) if c.dtype == pl.Object else c for c in frame.get_columns()])


def merge_schemas(schemas: Iterable[pl.Schema]) -> pl.Schema:
    """Every column, in order of first appearance; as text where the types disagree."""
    merged: dict[str, pl.DataType] = {}
    for schema in schemas:
        for name, dtype in schema.items():
            known = merged.setdefault(name, dtype)
            if known != dtype and dtype != pl.Null:
                merged[name] = dtype if known == pl.Null else pl.String()
    return pl.Schema(merged)


def conform_frame(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """`frame` with the columns of a `merge_schemas`; those that it lacks are null."""
    frame_schema = frame.schema
    if frame_schema == schema:
        return frame
    columns = []
    for name, dtype in schema.items():
        if frame_schema.get(name, pl.Null) == pl.Null:
            columns.append(pl.Series(name, [None] * frame.height, dtype))
        else:
            column = frame.get_column(name)
            columns.append(column if column.dtype == dtype else as_text(column))
    return pl.DataFrame(columns)
