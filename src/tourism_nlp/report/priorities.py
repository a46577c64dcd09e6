"""Ranking each place's aspects by the stars that their complaints cost."""

import numpy as np
import polars as pl

from tourism_nlp.report.aggregation import MIN_COMPLAINTS
from tourism_nlp.report.statistics import MIN_PERIOD_REVIEWS, Z_95

# The weight, in reviews, of a prior of no effect. It separates aspects that always occur together.
_RIDGE_PENALTY = 0.5
_MIN_RATED_FRACTION = 0.5

_ESTIMATE_SCHEMA = pl.Schema(
    {"place": pl.String, "aspect": pl.String, "cost": pl.Float64, "variance": pl.Float64}
)


def compute_priorities(
    reviews: pl.DataFrame, opinions: pl.DataFrame, place_aspects: pl.DataFrame
) -> pl.DataFrame:
    """Return `place`, `aspect`, `star_impact`, `low`, `high` and `rank`.

    `star_impact` is the rise in mean stars if the aspect's complaints ended: the cost of
    one complaint, times the share of the current period's reviews that make it.

    Args:
        reviews: `Timeline.reviews`, with `rating` and `predicted_rating`.
        opinions: `row`, `aspect` and `sentiment`.
        place_aspects: The table of that name.
    """
    cost, share = pl.col("cost"), pl.col("current_complaint_share")
    impact = cost * share
    # The delta method, for a product of two independent estimates.
    variance = share**2 * pl.col("variance") + cost**2 * share * (1 - share) / pl.col(
        "current_reviews"
    )
    margin = Z_95 * variance.sqrt()
    return (
        _estimate_costs(reviews.filter(~pl.col("is_after_current")), opinions)
        .join(
            place_aspects.filter(pl.col("current_complaints") >= MIN_COMPLAINTS),
            on=["place", "aspect"],
        )
        .select("place", "aspect", star_impact=impact, low=impact - margin, high=impact + margin)
        .sort("place", -pl.col("star_impact").round(9), "aspect")
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("place"))
    )


def _estimate_costs(reviews: pl.DataFrame, opinions: pl.DataFrame) -> pl.DataFrame:
    """Regress each place's stars on all of its complaints at once."""
    is_rated = (pl.col("rating").is_not_null().mean() >= _MIN_RATED_FRACTION).over("place")
    rated = (
        reviews.select(
            "row", "place", stars=pl.when(is_rated).then("rating").otherwise("predicted_rating")
        )
        .drop_nulls("stars")
        .filter(pl.len().over("place") >= MIN_PERIOD_REVIEWS)
        .sort("place", "row")
        .with_row_index()
    )
    complaints = opinions.filter(sentiment="negative").join(rated, on="row")
    aspects, columns = np.unique(complaints["aspect"].to_numpy().astype(str), return_inverse=True)
    has_complaint = np.zeros((rated.height, len(aspects)), bool)
    has_complaint[complaints["index"].to_numpy(), columns] = True
    stars = rated["stars"].to_numpy()
    estimates: list[tuple[str, str, float, float]] = []
    for place, start, length in (
        rated.group_by("place").agg(pl.col("index").first(), pl.len()).rows()
    ):
        rows = slice(start, start + length)
        # An aspect that all reviews or none complain of has no effect that can be estimated.
        varies = has_complaint[rows].any(0) & ~has_complaint[rows].all(0)
        coefficients, variances = fit_ridge_regression(has_complaint[rows][:, varies], stars[rows])
        estimates += zip(
            [place] * len(variances),
            aspects[varies].tolist(),
            (-coefficients).tolist(),
            variances.tolist(),
            strict=True,
        )
    return pl.DataFrame(estimates, _ESTIMATE_SCHEMA, orient="row")


def fit_ridge_regression(features: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients of `features`, fitted with an intercept, and their variances.

    Each variance is the larger of the classical and the heteroscedasticity-robust estimate: stars
    vary more among complaints, but the robust estimate is unreliable for a rare one.
    """
    row_count, feature_count = features.shape
    x, y = features - features.mean(0), target - target.mean()
    inverse = np.linalg.inv(x.T @ x + _RIDGE_PENALTY * np.eye(feature_count))
    coefficients = inverse @ (x.T @ y)
    squared_errors = (y - x @ coefficients) ** 2 * row_count / max(row_count - feature_count - 1, 1)
    robust = squared_errors @ (x @ inverse) ** 2
    return coefficients, np.maximum(robust, squared_errors.mean() * inverse.diagonal())
