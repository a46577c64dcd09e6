"""Reading users' files as they save them, and writing tables that spreadsheets open safely."""

from tourism_nlp.tables.notes import Note, Notify
from tourism_nlp.tables.options import ReadOptions, read_reviews
from tourism_nlp.tables.readers.paths import check_output
from tourism_nlp.tables.reviews import Reviews, match_task
from tourism_nlp.tables.writers.formats import (
    get_output_format,
    make_unique_names,
    write_chunks,
    write_table,
)
from tourism_nlp.tables.writers.xlsx import MAX_XLSX_ROWS, write_workbook

__all__ = [
    "MAX_XLSX_ROWS",
    "Note",
    "Notify",
    "ReadOptions",
    "Reviews",
    "check_output",
    "get_output_format",
    "make_unique_names",
    "match_task",
    "read_reviews",
    "write_chunks",
    "write_table",
    "write_workbook",
]
