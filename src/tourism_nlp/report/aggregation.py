"""The report's tables of counts and shares."""

import polars as pl

from tourism_nlp.report.scoring import ScoredReviews
from tourism_nlp.report.statistics import SMALL_SAMPLE, compute_wilson_interval
from tourism_nlp.report.trends import Timeline

MAX_MAIN_COMPLAINTS = 3
MIN_COMPLAINTS = 2
"""An aspect with fewer complaints in the current period is not a main complaint or a priority."""

_REVIEWS = pl.col("reviews")
_IS_CURRENT = pl.col("is_current")
_MONTH = pl.col("date").dt.month_start()


class Aggregator:
    """Counts the reviews of each `group` of `timeline`."""

    def __init__(self, scored: ScoredReviews, timeline: Timeline) -> None:
        self._scored = scored
        self._timeline = timeline
        self._reviews = timeline.reviews

    def summarize_groups(self, groups: pl.Series) -> pl.DataFrame:
        """Return a row for each of `groups`, including those without a counted review."""
        current_counts = self._count_labels(_IS_CURRENT, prefix="current_")
        counts = self._reviews.group_by("group").agg(*self._count_labels(), *current_counts)
        # Stars are predicted only for a group that has none, so that the two are never averaged.
        stars = pl.when("has_stars").then("rating").otherwise("predicted_rating")
        details = (
            self._reviews.with_columns(has_stars=(pl.col("rating").count() > 0).over("group"))
            .group_by("group")
            .agg(
                first_month=_MONTH.min(),
                last_month=_MONTH.max(),
                mean_stars=stars.mean(),
                current_mean_stars=stars.filter(_IS_CURRENT).mean(),
                stars_predicted=~pl.col("has_stars").first(),
            )
        )
        table = (
            self._add_shares(
                groups.to_frame("group").join(counts, on="group", how="left").fill_null(0)
            )
            .join(details, on="group", how="left")
            .join(self._timeline.periods, on="group", how="left")
            .with_columns(pl.col("trend").fill_null("unknown"))
        )
        leading = ["group", "reviews", *self._scored.label_columns.values()]
        current = ["current_from", "current_to", *(c.meta.output_name() for c in current_counts)]
        if not self._scored.is_polar:
            return table.select(*leading, "small_sample", *current)
        return table.select(
            *leading,
            *("negative_share", "positive_share", "low", "high", "small_sample"),
            *("first_month", "later_from", "last_month", "before", "after", "trend"),
            *("negative_before", "negative_after", "earlier_from", *current),
            *("mean_stars", "current_mean_stars", "stars_predicted"),
        )

    def count_aspects(self) -> pl.DataFrame:
        """Return each group's complaints and praise by aspect, most complaints first."""
        opinions, sentiment = self._scored.opinions, pl.col("sentiment")
        is_complaint, is_praise = sentiment == "negative", sentiment == "positive"
        counts = (
            opinions.join(self._reviews.select("row", "group", "is_current"), on="row")
            .group_by("group", "aspect")
            .agg(
                complaints=_count(is_complaint),
                mixed=_count(sentiment == "neutral"),
                praise=_count(is_praise),
                current_complaints=_count(is_complaint & _IS_CURRENT),
                current_praise=_count(is_praise & _IS_CURRENT),
            )
        )
        sizes = self._reviews.group_by("group").agg(
            reviews=pl.len().cast(pl.Int64), current_reviews=_count(_IS_CURRENT)
        )
        trends = self._timeline.compute_event_trends(
            opinions.filter(is_complaint), "aspect", increase="worse", decrease="better"
        )
        # An aspect without complaints is steady wherever the group's trend can be judged.
        baselines = self._timeline.periods.select("group", zero=pl.col("before") * 0)
        default_trend = (
            pl.when(pl.col("zero").is_null()).then(pl.lit("unknown")).otherwise(pl.lit("steady"))
        )
        low, high = compute_wilson_interval(pl.col("complaints"), _REVIEWS)
        return (
            counts.join(sizes, on="group")
            .join(trends, on=["group", "aspect"], how="left")
            .join(baselines, on="group", how="left")
            .select(
                *("group", "aspect", "reviews", "complaints", "mixed", "praise"),
                (pl.col("complaints") / _REVIEWS).alias("complaint_share"),
                low.alias("low"),
                high.alias("high"),
                (pl.col("praise") / _REVIEWS).alias("praise_share"),
                pl.col("before", "after").fill_null(pl.col("zero")),
                pl.col("trend").fill_null(default_trend),
                *("current_reviews", "current_complaints", "current_praise"),
                current_complaint_share=_divide(
                    pl.col("current_complaints"), pl.col("current_reviews")
                ),
                current_praise_share=_divide(pl.col("current_praise"), pl.col("current_reviews")),
            )
            .sort("group", -pl.col("complaints"), -pl.col("praise"), "aspect")
        )

    def count_months(self) -> pl.DataFrame:
        """Return each group's labels in each month that has a review."""
        counts = (
            self._reviews.drop_nulls("date")
            .group_by("group", month=_MONTH)
            .agg(self._count_labels())
        )
        return self._add_shares(counts.sort("group", "month"))

    def _count_labels(self, condition: pl.Expr | None = None, prefix: str = "") -> list[pl.Expr]:
        condition = pl.col("label").is_not_null() if condition is None else condition
        return [
            _count(condition).alias(f"{prefix}reviews"),
            *(
                _count(condition & (pl.col("label") == label)).alias(prefix + column)
                for label, column in self._scored.label_columns.items()
            ),
        ]

    def _add_shares(self, counts: pl.DataFrame) -> pl.DataFrame:
        if self._scored.is_polar:
            low, high = compute_wilson_interval(pl.col("positive"), _REVIEWS)
            counts = counts.with_columns(
                negative_share=_divide(pl.col("negative"), _REVIEWS),
                positive_share=_divide(pl.col("positive"), _REVIEWS),
                low=low,
                high=high,
            )
        return counts.with_columns(small_sample=_REVIEWS < SMALL_SAMPLE)


def tabulate_labels(
    overall: pl.DataFrame, label_columns: dict[str, str], prefix: str = ""
) -> pl.DataFrame:
    """Return the count, share and interval of each label, from the columns `prefix + column`."""
    counts = [overall[prefix + column].item() for column in label_columns.values()]
    low, high = compute_wilson_interval(_REVIEWS, _REVIEWS.sum())
    return pl.DataFrame({"label": list(label_columns), "reviews": counts}).with_columns(
        share=_divide(_REVIEWS, _REVIEWS.sum()), low=low, high=high
    )


def select_main_complaints(aspects: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `aspects` with recurring complaints in the current period, most first."""
    count = pl.col("current_complaints")
    return aspects.filter(count >= MIN_COMPLAINTS).sort(-count, -pl.col("complaints"), "aspect")


def rank_places(places: pl.DataFrame, place_aspects: pl.DataFrame) -> pl.DataFrame:
    """Add `rank`, by the lower bound of the positive share, and `main_complaints`."""
    main_complaints = (
        select_main_complaints(place_aspects)
        .group_by("place")
        .agg(main_complaints=pl.col("aspect").head(MAX_MAIN_COMPLAINTS))
    )
    rank = pl.when(~pl.col("small_sample")).then("low").rank("min", descending=True)
    return (
        places.join(main_complaints, on="place", how="left")
        .with_columns(pl.col("main_complaints").fill_null([]))
        .select(rank.cast(pl.Int64).alias("rank"), "*")
        .sort("rank", "reviews", "place", descending=[False, True, False], nulls_last=True)
    )


def add_gaps(place_aspects: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """Add the other places' current complaint share, and each place's `gap` to it."""
    complaints = pl.col("current_complaints")
    others_share = _divide(
        complaints.sum().over("aspect") - complaints,
        places["current_reviews"].sum() - pl.col("current_reviews"),
    )
    return place_aspects.with_columns(
        others_share=others_share, gap=pl.col("current_complaint_share") - others_share
    )


def _count(condition: pl.Expr) -> pl.Expr:
    return condition.sum().cast(pl.Int64)


def _divide(count: pl.Expr, total: pl.Expr) -> pl.Expr:
    return pl.when(total > 0).then(count / total)
