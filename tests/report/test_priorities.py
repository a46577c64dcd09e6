import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge

from tourism_nlp.report.priorities import compute_priorities, fit_ridge_regression

SHARES = {"price": 0.3, "service": 0.1, "crowds": 0.5 * 0.1 + 0.05 * 0.9}
COSTS = {"price": 0.2, "service": 1.5, "crowds": 0.0}


def simulate_priorities(place_count, review_count, rating_column="rating"):
    """Price complaints are frequent and cheap. Crowds cost nothing, but come with poor service."""
    rng, size = np.random.default_rng(0), place_count * review_count
    flags = {"price": rng.random(size) < 0.3, "service": rng.random(size) < 0.1}
    flags["crowds"] = rng.random(size) < np.where(flags["service"], 0.5, 0.05)
    stars = 4.5 - sum(COSTS[name] * flag for name, flag in flags.items()) + rng.normal(0, 0.5, size)
    reviews = pl.DataFrame(
        {"row": np.arange(size), "place": (np.arange(size) // review_count).astype(str), **flags}
    ).with_columns(rating=pl.lit(None, float), predicted_rating=3.0, is_after_current=False)
    reviews = reviews.with_columns(pl.Series(rating_column, stars))
    complaints = reviews.unpivot(list(flags), index=["row", "place"], variable_name="aspect")
    place_aspects = complaints.group_by("place", "aspect").agg(
        current_complaints=pl.sum("value"),
        current_reviews=pl.len(),
        current_complaint_share=pl.mean("value"),
    )
    opinions = complaints.filter("value").select("row", "aspect", sentiment=pl.lit("negative"))
    return compute_priorities(reviews, opinions, place_aspects)


@pytest.mark.parametrize("rating_column", ["rating", "predicted_rating"])
def test_priorities_rank_by_joint_cost_not_frequency(rating_column):
    priorities = simulate_priorities(1, 5000, rating_column)
    assert priorities.select("aspect", "rank").rows() == [
        ("service", 1),
        ("price", 2),
        ("crowds", 3),
    ]
    assert priorities["star_impact"].to_list() == pytest.approx([0.15, 0.06, 0], abs=0.015)


def test_priority_intervals_cover_the_true_impact():
    impacts = {name: COSTS[name] * share for name, share in SHARES.items()}
    is_covered = pl.col("aspect").replace_strict(impacts).is_between("low", "high")
    coverage = simulate_priorities(400, 300).group_by("aspect").agg(rate=is_covered.mean())["rate"]
    assert coverage.is_between(0.91, 0.99).all()


def test_ridge_regression_matches_scikit_learn():
    rng = np.random.default_rng(0)
    features, target = rng.random((80, 4)) < 0.3, rng.normal(size=80)
    expected = Ridge(alpha=0.5).fit(features, target).coef_
    assert fit_ridge_regression(features, target)[0] == pytest.approx(expected)
