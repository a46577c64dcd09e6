"""The tables as workbook sheets, translated into the report's language."""

import polars as pl

from tourism_nlp.report.data import ReportData
from tourism_nlp.report.flagged_rows import CORRECTION_COLUMN
from tourism_nlp.tables import MAX_XLSX_ROWS

_DECIMALS = 4
_VALUE_SECTIONS = {
    "aspect": "aspects",
    "sentiment": "labels",
    "trend": "trends",
    "reason": "reasons",
    "status": "statuses",
}


def build_sheets(report: ReportData) -> dict[str, pl.DataFrame]:
    """Return a summary, then a sheet per table. A long table continues in further sheets."""
    messages = report.messages
    summary = pl.DataFrame({messages("page.title"): [*report.answer, None, *report.notes]})
    sheets = {messages("sheets.summary"): summary}
    for name, table in report.tables.items():
        translated = _translate_table(table, report)
        for part, start in enumerate(range(0, max(1, table.height), MAX_XLSX_ROWS), 1):
            title = messages(f"sheets.{name}") + (f" {part}" if start else "")
            sheets[title] = translated.slice(start, MAX_XLSX_ROWS)
    return sheets


def _translate_table(table: pl.DataFrame, report: ReportData) -> pl.DataFrame:
    messages = report.messages
    sections = _VALUE_SECTIONS | ({"label": "labels"} if report.polar else {})
    columns = [
        pl.col(column).replace(messages.sections[section])
        for column, section in sections.items()
        if column in table.columns
    ]
    if "main_complaints" in table.columns:
        translate = pl.element().replace(messages.sections["aspects"])
        columns.append(
            pl.col("main_complaints").list.eval(translate).list.join(messages("format.comma"))
        )
    headers = {
        c: f"{messages('columns.label')}: {label}" for label, c in report.label_columns.items()
    }
    headers |= messages.sections["columns"]
    headers = {
        f"current_{column}": messages("format.current", header=header)
        for column, header in headers.items()
    } | headers
    # `train` finds this column by its name.
    headers[CORRECTION_COLUMN] = CORRECTION_COLUMN
    rounded = pl.col(pl.Float64).round(_DECIMALS)
    return table.with_columns(*columns, rounded).rename(lambda column: headers[column])
