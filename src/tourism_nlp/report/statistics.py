"""Confidence intervals of proportions, and tests of whether a proportion has changed."""

import math
from collections.abc import Sequence

import polars as pl

SMALL_SAMPLE = 30
"""A place with fewer reviews than this is marked, and not ranked."""

MIN_PERIOD_REVIEWS = 10
Z_95 = 1.959964

_MIN_EVENT_COUNT = 5
_FALSE_DISCOVERY_RATE = 0.05
_MIN_RELATIVE_CHANGE = 0.1


def compute_wilson_interval(count: pl.Expr, total: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """Return the bounds of Wilson's 95% interval for `count / total`; null where `total` is 0."""
    n = pl.when(total > 0).then(total.cast(pl.Float64))
    center = count + Z_95**2 / 2
    margin = Z_95 * (count * (n - count) / n + Z_95**2 / 4).sqrt()
    low, high = (center - margin) / (n + Z_95**2), (center + margin) / (n + Z_95**2)
    return low.round(12).clip(0, 1), high.round(12).clip(0, 1)


def compute_cmh_test(strata: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Compare two periods by the Cochran-Mantel-Haenszel test, with continuity correction.

    With places as strata, a poor place that enters the data late does not pass for a decline.

    Args:
        strata: A row per group and stratum: `n_before`, `n_after`, `count_before`, `count_after`.
            The counts may be sums of probabilities, with their sum of squares in `square_sum`.
        by: The columns that identify a group.

    Returns:
        `by`, the weighted proportions `before` and `after`, and `p_value`, which is null where the
        event is too rare to test. A group with too few reviews in either period has no row.
    """
    n1, n2, count1, count2 = (
        pl.col(name).cast(pl.Float64)
        for name in ("n_before", "n_after", "count_before", "count_after")
    )
    n, count = n1 + n2, count1 + count2
    square_sum = pl.col("square_sum") if "square_sum" in strata.columns else count
    weight = n1 * n2 / n
    groups = (
        strata.filter(n1 > 0, n2 > 0)
        .group_by(by)
        .agg(
            before=(weight * count1 / n1).sum() / weight.sum(),
            after=(weight * count2 / n2).sum() / weight.sum(),
            deviation=(weight * (count2 / n2 - count1 / n1)).sum(),
            variance=(weight * (square_sum - count**2 / n).clip(0) / (n - 1)).sum(),
            min_size=pl.min_horizontal(n1.sum(), n2.sum()),
            min_count=pl.min_horizontal(count.sum(), (n - count).sum()),
        )
        .filter(pl.col("min_size") >= MIN_PERIOD_REVIEWS)
    )
    z = ((pl.col("deviation").abs() - 0.5).clip(0) / pl.col("variance").sqrt()).fill_nan(0)
    z_scores = groups.select(pl.when(pl.col("min_count") >= _MIN_EVENT_COUNT).then(z)).to_series()
    p_values = [None if score is None else math.erfc(score / math.sqrt(2)) for score in z_scores]
    return groups.select(*by, "before", "after", p_value=pl.Series(p_values, dtype=pl.Float64))


def apply_benjamini_hochberg(p_value: pl.Expr) -> pl.Expr:
    """Return whether each of `p_value` is a discovery at a false discovery rate of 5%."""
    passes = p_value <= _FALSE_DISCOVERY_RATE * p_value.rank("max") / p_value.count()
    return p_value <= pl.when(passes).then(p_value).max()


def classify_change(is_significant: pl.Expr, *, increase: str, decrease: str) -> pl.Expr:
    """Return `increase`, `decrease` or `"steady"` for each row of `compute_cmh_test`."""
    before, after = pl.col("before"), pl.col("after")
    # Among a million reviews, 10.0% against 10.3% is significant and of no interest.
    is_large = (after - before).abs() >= _MIN_RELATIVE_CHANGE * pl.min_horizontal(
        before, 1 - before
    )
    direction = pl.when(after > before).then(pl.lit(increase)).otherwise(pl.lit(decrease))
    return pl.when(is_significant, is_large).then(direction).otherwise(pl.lit("steady"))
