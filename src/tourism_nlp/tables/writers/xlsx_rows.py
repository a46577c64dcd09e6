"""Serializing a frame as the `row` elements of an XLSX sheet."""

from collections.abc import Mapping

import polars as pl

from tourism_nlp.tables.dtypes import as_text

_MAX_EXACT_INTEGER = 10**15 - 1
_UNIX_EPOCH_SERIAL, _MIN_SERIAL, _MAX_SERIAL = 25_569, 61, 2_958_465
_MILLISECONDS_PER_DAY = 86_400_000
# XML forbids these code points, or normalizes them as it does a carriage return.
_ESCAPED_CODE_POINTS = (*range(0x09), *range(0x0B, 0x20), 0xFFFE, 0xFFFF)
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in _ESCAPED_CODE_POINTS
}


def serialize_rows(frame: pl.DataFrame, first_row: int, styles: Mapping[str, str]) -> str:
    """Return the XML of `frame`. A value that Excel would alter is text, and a null has no cell.

    Args:
        frame: At least one row.
        first_row: The sheet's number, from 1, for the first row of `frame`.
        styles: The style attribute of each dtype that has a number format, by the dtype's name.
    """
    from xlsxwriter.utility import xl_col_to_name

    numbers = pl.int_range(first_row, first_row + frame.height, eager=True).cast(pl.String)
    cells = [
        pl.concat_str(
            pl.lit(f'<c r="{xl_col_to_name(index)}'),
            "row",
            pl.lit('"'),
            _serialize_values(column.alias(""), styles),
            pl.lit("</c>"),
        )
        for index, column in enumerate(frame.get_columns())
    ]
    rows = pl.concat_str(
        pl.lit('<row r="'), "row", pl.lit('">'), *cells, pl.lit("</row>"), ignore_nulls=True
    )
    return str(numbers.to_frame("row").select(rows.str.join()).item())


def _serialize_values(column: pl.Series, styles: Mapping[str, str]) -> pl.Expr:
    """Return each cell's remaining attributes and its content."""
    if column.dtype == pl.Boolean:
        return _enclose(' t="b"><v>', pl.lit(column.cast(pl.UInt8)), "</v>")
    if (converted := _convert_to_numbers(column)) is None:
        return _serialize_text(column)
    numbers, is_exact = converted
    digits = pl.lit(numbers).cast(pl.Float64).cast(pl.String).str.strip_suffix(".0")
    values = _enclose(f"{styles.get(type(column.dtype).__name__, '')}><v>", digits, "</v>")
    if is_exact.all():
        return values
    return pl.when(is_exact).then(values).otherwise(_serialize_text(column))


def _serialize_text(column: pl.Series) -> pl.Expr:
    # Text that looks like an escape sequence has its underscore escaped.
    text = pl.lit(as_text(column)).str.replace_all("_(x[0-9a-fA-F]{4})", "_x005F_${1}")
    escaped = text.str.replace_many(list(_ESCAPES), list(_ESCAPES.values()))
    return _enclose(' t="inlineStr"><is><t xml:space="preserve">', escaped, "</t></is>")


def _enclose(prefix: str, content: pl.Expr, suffix: str) -> pl.Expr:
    return pl.concat_str(pl.lit(prefix), content, pl.lit(suffix))


def _convert_to_numbers(column: pl.Series) -> tuple[pl.Series, pl.Series] | None:
    """Return the numbers that represent `column`, and which of them Excel holds exactly."""
    dtype = column.dtype
    if dtype.is_float():
        return column, column.is_finite()
    if dtype.is_integer():
        return column, column.cast(pl.Float64).abs() <= _MAX_EXACT_INTEGER
    if dtype == pl.Time:
        days = column.to_physical() / (_MILLISECONDS_PER_DAY * 1e6)
        return days, column.dt.nanosecond() % 10**6 == 0
    if dtype == pl.Date or (isinstance(dtype, pl.Datetime) and dtype.time_zone is None):
        days = column.dt.epoch("ms") / _MILLISECONDS_PER_DAY + _UNIX_EPOCH_SERIAL
        is_exact = days.is_between(_MIN_SERIAL, _MAX_SERIAL)
        return days, is_exact if dtype == pl.Date else is_exact & (
            column.dt.nanosecond() % 10**6 == 0
        )
    return None
