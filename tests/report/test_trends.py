from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

from tourism_nlp import InputError
from tourism_nlp.report.periods import DateRange
from tourism_nlp.report.trends import Timeline


def simulate(shares, per_year=120, place_count=1, last_year=2024, name="", exact=False):
    """Return reviews whose negative share in each year up to `last_year` is one of `shares`."""
    rng = np.random.default_rng(0)
    index = np.arange(place_count * len(shares) * per_year)
    year, within_year = index // per_year % len(shares), index % per_year
    months = (last_year - len(shares) + 1 + year - 1970) * 12 + within_year * 12 // per_year
    draws = (within_year * 7 % per_year + 0.5) / per_year if exact else rng.random(len(index))
    return pl.DataFrame(
        {
            "place": np.char.add(name, (index // (per_year * len(shares))).astype(str)),
            "date": months.astype("datetime64[M]").astype("datetime64[D]")
            + np.timedelta64(14, "D"),
            "label": np.where(draws < np.array(shares)[year], "negative", "positive"),
        }
    )


def get_periods(reviews, since=None, until=None, by_place=True):
    if "negative_probability" not in reviews.columns:
        reviews = reviews.with_columns(negative_probability=(pl.col("label") == "negative") * 1.0)
    return Timeline(reviews, DateRange.parse(since, until), by_place=by_place).periods


@pytest.mark.parametrize(
    ("shares", "expected", "min_rate"),
    [
        ([0.05, 0.05, 0.05, 0.05, 0.2], "worse", 0.95),
        ([0.05, 0.2], "worse", 0.87),
        ([0.05, 0.05, 0.2, 0.2, 0.05], "better", 0.9),
        ([0.05] * 5, "steady", 0.95),
        ([0.2] * 5, "steady", 0.95),
    ],
)
def test_timeline_finds_simulated_trends(shares, expected, min_rate):
    trends = get_periods(simulate(shares, place_count=500))["trend"]
    assert (trends == expected).mean() >= min_rate


def test_timeline_discounts_negative_labels_with_a_low_probability():
    reviews = simulate([0.05, 0.17], exact=True)
    is_negative, is_earlier = pl.col("label") == "negative", pl.col("date").dt.year() == 2023
    probability = pl.when(is_negative).then(0.5).when(is_earlier).then(0.1).otherwise(0.04)
    assert get_periods(reviews)["trend"].item() == "worse"
    uncertain = reviews.with_columns(negative_probability=probability)
    assert get_periods(uncertain)["trend"].item() == "steady"


def test_timeline_compares_the_last_year_with_the_one_before():
    periods = get_periods(simulate([0.5, 0.05, 0.25], exact=True)).row(0, named=True)
    assert (periods["earlier_from"], periods["later_from"], periods["current_to"]) == (
        date(2023, 1, 1),
        date(2024, 1, 1),
        date(2024, 12, 31),
    )
    assert (periods["negative_before"], periods["negative_after"]) == pytest.approx((0.05, 0.25))


def test_timeline_finds_a_rise_that_began_two_years_ago():
    reviews = simulate([0.05] * 7 + [0.15, 0.15], per_year=600, exact=True)
    assert get_periods(reviews).select("trend", "earlier_from").row(0) == (
        "worse",
        date(2021, 1, 1),
    )


def test_timeline_widens_sparse_periods_by_whole_years():
    periods = get_periods(simulate([0.1] * 8, per_year=12, exact=True))
    assert periods.select("earlier_from", "current_from").row(0) == (
        date(2019, 1, 1),
        date(2022, 1, 1),
    )


def test_timeline_splits_a_short_history_in_half():
    periods = get_periods(simulate([0.1]))
    assert periods.select("current_from", "later_from").row(0) == (
        date(2024, 1, 1),
        date(2024, 7, 1),
    )


def test_timeline_verdict_is_independent_of_other_places():
    place = simulate([0.05, 0.05, 0.17], last_year=2019, name="closed", exact=True)
    together = get_periods(pl.concat([place, simulate([0.1] * 3, place_count=100)]))
    assert together.filter(group="closed0").rows() == get_periods(place).rows()
    assert get_periods(place)["trend"].item() == "worse"


def test_timeline_does_not_take_a_new_poor_place_for_a_decline():
    reviews = pl.concat([simulate([0.05] * 3, exact=True), simulate([0.6], name="new")])
    assert get_periods(reviews, by_place=False)["trend"].item() == "steady"


def test_timeline_finds_praise_that_turns_neutral():
    reviews = simulate([0.05, 0.5]).with_columns(pl.col("label").replace("negative", "neutral"))
    assert get_periods(reviews)["trend"].item() == "worse"


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("2022", "2022", (date(2022, 1, 1), date(2022, 12, 31), "worse")),
        (None, "2022-12", (date(2022, 1, 1), date(2022, 12, 31), "worse")),
        ("2023-01", None, (date(2023, 1, 1), date(2024, 12, 31), "better")),
        (datetime(2022, 3, 10, 8), "2022-08-20", (date(2022, 3, 10), date(2022, 8, 20), "worse")),
        ("2030", None, (date(2030, 1, 1), date(2030, 1, 1), None)),
        (None, 2000, (date(2000, 12, 31), date(2000, 12, 31), None)),
        (None, 2030, (date(2024, 1, 1), date(2024, 12, 31), "better")),
    ],
)
def test_timeline_uses_the_chosen_period(since, until, expected):
    periods = get_periods(simulate([0.05, 0.05, 0.4, 0.05, 0.05], exact=True), since, until)
    assert periods.select("current_from", "current_to", "trend").row(0) == expected


@pytest.mark.parametrize(
    ("since", "until", "message"),
    [("2024-13", None, "since must"), (None, "May", "until must"), ("2025", "2024", "later than")],
)
def test_date_range_rejects_invalid_bounds(since, until, message):
    with pytest.raises(InputError, match=message):
        DateRange.parse(since, until)
