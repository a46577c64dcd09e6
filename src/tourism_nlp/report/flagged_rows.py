"""The rows that a person should check, and those that were not counted."""

import polars as pl

from tourism_nlp.report.quotes import truncate_text
from tourism_nlp.report.scoring import ScoredReviews

CORRECTION_COLUMN = "corrected_sentiment"

_MAX_TEXT_BYTES = 3000
# A corrected row becomes training data, so its text is cut only to fit a spreadsheet cell.
_MAX_CHECKED_TEXT_BYTES = 30_000


def get_confidence_threshold(scored: ScoredReviews) -> float:
    """Return the confidence below which a label is listed. It falls with the number of labels."""
    return 1.8 / max(len(scored.label_names), 3)


def list_rows_to_check(scored: ScoredReviews) -> pl.DataFrame:
    """Return contradicted stars, most confident first; then labels, least confident first."""
    label, confidence, rating = pl.col("label"), pl.col("confidence"), pl.col("rating")
    contradicts = pl.lit(scored.is_polar) & (
        ((rating >= 4) & (label == "negative")) | ((rating <= 2) & (label == "positive"))
    )
    reason = (
        pl.when(contradicts)
        .then(pl.lit("stars_disagree"))
        .when(confidence < get_confidence_threshold(scored))
        .then(pl.lit("low_confidence"))
    )
    return (
        scored.reviews.with_columns(reason=reason)
        .drop_nulls("reason")
        .sort(pl.when(contradicts).then(-confidence).otherwise(confidence), "row")
        .select(
            *("row", "reason", "place", "date", "stars", "label", "confidence"),
            _truncate(_MAX_CHECKED_TEXT_BYTES),
            pl.lit(None, pl.String).alias(CORRECTION_COLUMN),
        )
    )


def list_duplicates(scored: ScoredReviews) -> pl.DataFrame:
    """Return each row that repeats an earlier one."""
    duplicates = scored.rows.drop_nulls("duplicate_of")
    return duplicates.select("row", "duplicate_of", "place", "date", _truncate(_MAX_TEXT_BYTES))


def list_unscored_rows(scored: ScoredReviews) -> pl.DataFrame:
    """Return each row that has no label, with its `status`."""
    unscored = scored.rows.filter(pl.col("status") != "ok").with_columns(text="original_text")
    return unscored.select("row", "status", "place", _truncate(_MAX_TEXT_BYTES))


def _truncate(max_bytes: int) -> pl.Expr:
    return truncate_text(pl.col("text"), max_bytes).alias("text")
