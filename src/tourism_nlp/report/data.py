"""`ReportData`: everything that the page and the workbook are rendered from."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from tourism_nlp.report.i18n import MessageCatalog


class Evidence(NamedTuple):
    """The reviews behind the tables. `row` counts through all files and joins the three frames."""

    reviews: pl.DataFrame
    """`ScoredReviews.reviews`."""
    opinions: pl.DataFrame
    """`row`, `aspect`, `sentiment`, and the character offsets `start` and `end`."""
    topic_clauses: pl.DataFrame
    """`row`, `place`, `topic`, `start` and `end`."""


@dataclass(frozen=True, eq=False, repr=False)
class ReportData:
    """The findings of `build_report`."""

    tables: dict[str, pl.DataFrame]
    """Every table, with the same column names and values in any language."""
    answer: list[str]
    """A headline, then a few paragraphs."""
    notes: list[str]
    """How the input was read, then how the figures were computed."""
    input_note_count: int
    """How many of `notes` are about the input."""
    subject: str
    """The name of the one place or file; otherwise empty."""
    messages: MessageCatalog
    polar: bool
    """Whether the model's labels run from negative to positive, as complaints and trends need."""
    label_columns: dict[str, str]
    """The column that holds each label's count."""
    evidence: Evidence
