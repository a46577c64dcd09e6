"""The reviews that the page embeds, so that each of its numbers opens onto them."""

from collections.abc import Sequence

import polars as pl

from tourism_nlp.labels import SENTIMENTS
from tourism_nlp.report.data import ReportData

MAX_PAYLOAD_BYTES = 10_000_000

_BYTES_PER_REVIEW = 90
_BYTES_PER_SPAN = 14
# This many complaints are embedded for each review of another kind.
_COMPLAINT_WEIGHT = 5


def serialize_reviews(
    report: ReportData, places: pl.DataFrame, topics: pl.DataFrame, aspects: Sequence[str]
) -> tuple[str, int]:
    """Return the reviews as a JSON array that is safe in a script element, and their count.

    Args:
        report: The source of the reviews.
        places: The `id` of each `place` that the page lists.
        topics: The `id` of each `place` and `topic` that the page lists.
        aspects: The page's aspects. Aspects, labels and sentiments are written as indices.
    """
    evidence = report.evidence
    aspect, sentiment = _encode("aspect", aspects), _encode("sentiment", SENTIMENTS)
    opinions = evidence.opinions.select("row", aspect, sentiment, "start", "end")
    topic_clauses = evidence.topic_clauses.join(topics, on=["place", "topic"])
    reviews = (
        evidence.reviews.sort("date", "row", descending=[True, False], nulls_last=True)
        .join(places, on="place", how="left", maintain_order="left")
        .with_columns(_encode("label", list(report.label_columns)))
    )
    reviews = _limit_size(reviews, opinions, topic_clauses)

    def collect_spans(spans: pl.DataFrame, name: str, *columns: str) -> pl.DataFrame:
        lists = pl.concat_list(pl.col(*columns).cast(pl.Int64)).alias(name)
        spans = spans.join(reviews, on="row", how="semi").sort("row", "start", *columns[:1])
        return spans.select("row", lists).group_by("row").agg(name)

    has_files = "file" in report.tables["opinions"].columns
    is_unlisted = pl.col("id").is_null() & (places.height > 0)
    origin = pl.when(has_files & (pl.col("file") != pl.col("place"))).then("file")
    payload = (
        reviews.join(
            collect_spans(opinions, "o", "aspect", "sentiment", "start", "end"),
            on="row",
            how="left",
            maintain_order="left",
        )
        .join(
            collect_spans(topic_clauses, "k", "id", "start", "end"),
            on="row",
            how="left",
            maintain_order="left",
        )
        .select(
            pl.col("o", "k").fill_null([]),
            g=pl.col("id").fill_null(0),
            d="date",
            s=pl.col("rating").round(1),
            l="label",
            r="file_row",
            f=pl.when(is_unlisted).then("place").otherwise(origin),
            t="text",
        )
    )
    return payload.write_json().replace("<", "\\u003c"), payload.height


def _encode(column: str, values: Sequence[str]) -> pl.Expr:
    return pl.col(column).cast(pl.Enum(values)).to_physical().cast(pl.Int64)


def _limit_size(
    reviews: pl.DataFrame, opinions: pl.DataFrame, topic_clauses: pl.DataFrame
) -> pl.DataFrame:
    """Keep `reviews`, sorted newest first, within `MAX_PAYLOAD_BYTES`.

    A review's priority is its best rank by date in any list that it belongs to, so that every
    number on the page keeps its most recent reviews.
    """
    text = pl.col("text")
    # JSON spends up to six bytes on an escaped character.
    text_bytes = text.str.len_bytes().cast(pl.Int64) + 5 * text.str.count_matches(
        r'[<"\\\x00-\x1f]'
    )
    span_counts = (
        pl.concat([opinions.select("row"), topic_clauses.select("row")]).group_by("row").len()
    )
    reviews = reviews.join(span_counts, on="row", how="left", maintain_order="left").with_columns(
        size=text_bytes + _BYTES_PER_REVIEW + _BYTES_PER_SPAN * pl.col("len").fill_null(0)
    )
    if reviews["size"].sum() <= MAX_PAYLOAD_BYTES:
        return reviews
    ordered = reviews.select("row", "place", "label", "date").with_row_index("recency")

    def rank_within(
        members: pl.DataFrame, is_complaint: pl.Expr, *keys: str | pl.Expr
    ) -> pl.DataFrame:
        rank = pl.col("recency").rank("dense").over("place", *keys)
        return members.select(
            "row", priority=rank / pl.when(is_complaint).then(_COMPLAINT_WEIGHT).otherwise(1)
        )

    ranks = [
        rank_within(ordered, pl.col("label") == 0, "label"),
        rank_within(ordered, pl.lit(False), "label", pl.col("date").dt.year()),
        rank_within(
            opinions.join(ordered, on="row"), pl.col("sentiment") == 0, "aspect", "sentiment"
        ),
        rank_within(topic_clauses.join(ordered, on="row"), pl.lit(True), "id"),
    ]
    selected = (
        pl.concat(ranks)
        .group_by("row")
        .min()
        .join(reviews.select("row", "size"), on="row")
        .sort("priority", "row")
        .filter(pl.col("size").cum_sum() <= MAX_PAYLOAD_BYTES)
    )
    return reviews.filter(pl.col("row").is_in(selected["row"].implode()))
