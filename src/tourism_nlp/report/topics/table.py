"""The table of topics: each one's count, dates and trend, most important first."""

import polars as pl

from tourism_nlp.report.topics.discovery import MAX_TOPICS_PER_PLACE, discover_topics
from tourism_nlp.report.trends import Timeline

_TREND_WEIGHTS = {"new": 1.5, "growing": 1.25, "gone": 0.6}
_MAX_P_VALUE = 0.02
_KEYS = ["place", "topic"]


def tabulate_topics(clauses: pl.DataFrame, timeline: Timeline) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the table `topics`, and the `place`, `topic`, `row`, `start` and `end` of each clause.

    Args:
        clauses: `ScoredReviews.clauses`.
        timeline: With a group for each place. Reviews after its current period are left out.
    """
    date = pl.col("date")
    reviews = timeline.reviews.filter(~pl.col("is_after_current")).select(
        *("row", "place", "language", "label", "date", "is_later"),
        first_rank=date.rank("min").over("place"),
        last_rank=date.rank("max").over("place"),
        dated_count=date.count().over("place"),
        later_count=pl.col("is_later").sum().over("place"),
    )
    members = discover_topics(
        clauses.join(
            reviews.select("row", "place", "language", "label"), on="row", maintain_order="left"
        )
    )
    summaries = members.group_by(_KEYS).agg(
        pl.col("score").max(), pl.col("aspect").drop_nulls().mode().sort().first()
    )
    events = members.unique([*_KEYS, "row"])
    changes = timeline.compute_event_trends(
        events, "topic", increase="growing", decrease="declining"
    )
    histories = (
        events.join(reviews, on="row")
        .group_by(_KEYS)
        .agg(
            pl.col("dated_count", "later_count").first(),
            pl.col("first_rank").min(),
            pl.col("last_rank").max(),
            review_count=pl.len().cast(pl.Int64),
            first_date=date.min(),
            last_date=date.max(),
            dated_topic_count=date.count(),
            later_topic_count=pl.col("is_later").sum(),
        )
    )
    weight = pl.col("trend").replace_strict(_TREND_WEIGHTS, default=1.0)
    table = (
        summaries.join(histories, on=_KEYS)
        .join(changes.rename({"group": "place"}), on=_KEYS, how="left")
        .with_columns(trend=_classify_trend())
        .sort(-(pl.col("score") * weight).round(6), *_KEYS)
        .filter(pl.int_range(pl.len()).over("place") < MAX_TOPICS_PER_PLACE)
        .select(*_KEYS, "aspect", "review_count", "first_date", "last_date", "trend")
    )
    return table, members.join(table, on=_KEYS, how="semi").select(*_KEYS, "row", "start", "end")


def _classify_trend() -> pl.Expr:
    """A topic is new or gone if its absence from a period is unlikely to be chance."""
    count, later_count = pl.col("dated_topic_count"), pl.col("later_topic_count")
    first, last, total = pl.col("first_rank"), pl.col("last_rank"), pl.col("dated_count")
    p_all_later = (pl.col("later_count") / total) ** count
    p_none_since = ((last + 1 - first) / (total + 1 - first)) ** (count.cast(pl.Int64) - 1)
    return (
        pl.when(pl.col("trend").is_null() | (count == 0))
        .then(pl.lit("unknown"))
        .when(later_count == count, p_all_later < _MAX_P_VALUE)
        .then(pl.lit("new"))
        .when(later_count == 0, (p_none_since < _MAX_P_VALUE) | (pl.col("trend") == "declining"))
        .then(pl.lit("gone"))
        .otherwise("trend")
    )
