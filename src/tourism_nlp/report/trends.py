"""`Timeline`: reviews with the period that each is in, and the trends between those periods."""

import polars as pl

from tourism_nlp.report.periods import DateRange, select_periods
from tourism_nlp.report.statistics import (
    apply_benjamini_hochberg,
    classify_change,
    compute_cmh_test,
)

# The three tests together flag under 5% of places that have not changed.
_NEGATIVE_ALPHA = 0.04
_POSITIVE_ALPHA = 0.002

_DATE = pl.col("date")
_IS_LATER = _DATE.is_between("later_from", "current_to")
_IS_NEGATIVE = (pl.col("label") == "negative").cast(pl.Float64)
_IS_POSITIVE = (pl.col("label") == "positive").cast(pl.Float64)


class Timeline:
    """The reviews of each place, or of all places as one group, divided into periods.

    Args:
        reviews: `row`, `place`, `date`, `label` and `negative_probability`, among other columns.
        date_range: The current period, where the user chose it.
        by_place: Whether each place is a `group`. Otherwise the one group is `""`.
    """

    def __init__(self, reviews: pl.DataFrame, date_range: DateRange, *, by_place: bool) -> None:
        reviews = reviews.with_columns(group=pl.col("place") if by_place else pl.lit(""))
        periods = select_periods(reviews, date_range)
        self.periods = self._choose_baselines(reviews, periods)
        """Per dated group: its periods, and its `trend` with the shares behind it."""
        includes_undated = pl.col("includes_undated").fill_null(date_range == DateRange())
        self.reviews = reviews.join(
            self.periods, on="group", how="left", maintain_order="left"
        ).select(
            *reviews.columns,
            is_current=_DATE.is_between("current_from", "current_to").fill_null(includes_undated),
            is_earlier=_is_earlier("earlier_from"),
            is_later=_IS_LATER,
            is_after_current=(pl.col("current_to") < _DATE).fill_null(False),
        )
        """The reviews with their `group`, and a flag for each period."""

    def compute_event_trends(
        self, events: pl.DataFrame, key: str, *, increase: str, decrease: str
    ) -> pl.DataFrame:
        """Test whether each kind of event has become more or less frequent in each group.

        Args:
            events: A `row` for each review in which an event of the kind `key` occurs.
            key: The column that names the kind of event.
            increase: The `trend` of a rise.
            decrease: The `trend` of a fall.
        """
        strata_keys = ["group", "place"]
        flags = self.reviews.select("row", *strata_keys, "is_earlier", "is_later")
        earlier, later = pl.col("is_earlier").sum(), pl.col("is_later").sum()
        counts = (
            events.select("row", key)
            .join(flags, on="row")
            .group_by(*strata_keys, key)
            .agg(count_before=earlier, count_after=later)
        )
        strata = (
            flags.group_by(strata_keys)
            .agg(n_before=earlier, n_after=later)
            .join(counts.select("group", key).unique(), on="group")
            .join(counts, on=[*strata_keys, key], how="left")
            .fill_null(0)
        )
        is_significant = apply_benjamini_hochberg(pl.col("p_value")).over("group")
        trend = classify_change(is_significant, increase=increase, decrease=decrease)
        return compute_cmh_test(strata, ["group", key]).select(
            "group", key, "before", "after", trend=trend
        )

    @staticmethod
    def _choose_baselines(reviews: pl.DataFrame, periods: pl.DataFrame) -> pl.DataFrame:
        """Add each group's trend. Its baseline is the long one if only that shows a change."""
        dated = reviews.select("group", "place", "date", "label", "negative_probability").join(
            periods, on="group"
        )
        short, long = (
            _compute_sentiment_trends(dated, start)
            for start in ("earlier_from", "long_earlier_from")
        )
        has_changed = pl.col("trend") != "steady"
        long = long.filter(has_changed).join(short.filter(has_changed), on="group", how="anti")
        trends = pl.concat([short.join(long, on="group", how="anti"), long])
        uses_long = pl.col("group").is_in(long["group"].implode())
        return (
            periods.join(trends, on="group", how="left")
            .with_columns(
                earlier_from=pl.when(uses_long).then("long_earlier_from").otherwise("earlier_from")
            )
            .drop("long_earlier_from")
        )


def _is_earlier(start_column: str) -> pl.Expr:
    return _DATE.is_between(start_column, "later_from", closed="left")


def _compute_sentiment_trends(dated: pl.DataFrame, start_column: str) -> pl.DataFrame:
    """Compare the later period with the one that begins at `start_column`."""
    flags = dated.select(
        "group",
        "place",
        "label",
        "negative_probability",
        earlier=_is_earlier(start_column),
        later=_IS_LATER,
    )

    def run_test(value: pl.Expr) -> pl.DataFrame:
        strata = flags.group_by("group", "place").agg(
            n_before=pl.col("earlier").sum(),
            n_after=pl.col("later").sum(),
            count_before=(pl.col("earlier") * value).sum(),
            count_after=(pl.col("later") * value).sum(),
            square_sum=((pl.col("earlier") | pl.col("later")) * value**2).sum(),
        )
        return compute_cmh_test(strata, ["group"])

    p_value = pl.col("p_value")
    has_risen = pl.col("after") > pl.col("before")
    # A label that the model is unsure of adds less noise as a probability than as a count.
    tested = run_test(pl.col("negative_probability")).select("group", p_value, has_risen=has_risen)
    is_significant = (p_value < _NEGATIVE_ALPHA) & (has_risen == pl.col("has_risen"))
    shares = run_test(_IS_NEGATIVE).drop("p_value").join(tested, on="group")
    negative = shares.select(
        "group",
        negative_before="before",
        negative_after="after",
        trend=classify_change(is_significant, increase="worse", decrease="better"),
    )
    # Praise that turns lukewarm leaves the negative share as it was.
    positive = run_test(_IS_POSITIVE).select(
        "group",
        "before",
        "after",
        positive_trend=classify_change(
            p_value < _POSITIVE_ALPHA, increase="better", decrease="worse"
        ),
    )
    trend = pl.when(pl.col("trend") == "steady").then("positive_trend").otherwise("trend")
    return positive.join(negative, on="group").with_columns(trend=trend).drop("positive_trend")
