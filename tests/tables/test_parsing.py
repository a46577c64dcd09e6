from datetime import date, timedelta

import pytest

from tourism_nlp import InputError
from tourism_nlp.tables import read_reviews


@pytest.fixture
def parse(read_columns):
    """Return the parsed column of a role, and the codes of the notes."""

    def parse_cells(role, header, cells, **options):
        reviews = read_columns(
            {"text": [f"Bien {n}" for n in range(len(cells))], header: cells}, **options
        )
        return reviews.to_frame()[role].to_list(), [note.code for note in reviews.notes]

    return parse_cells


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("rating", ["5", "4,0", "1"]),
        ("rating", ["10", "8", "2"]),
        ("rating", ["50", "40", "10"]),
        ("rating", ["100", "80", "20"]),
        ("rating", ["100%", "80 %", "20%"]),
        ("rating", ["10/10", "4/5", "2 de 10"]),
        ("rating", ["Rated 5.0 out of 5", "4 stars", "1.0 of 5 bubbles"]),
        ("rating", ["ui_bubble_rating bubble_50", "bubble_40", "sml-str10"]),
        ("rating", ["Puntuación: 10", "Puntuación: 8,0", "Puntuación: 2,0"]),
        ("rating", ["Excellent", "very good", "TERRIBLE"]),
        ("评分", ["五星", "4分", "很差"]),
        ("rating", ["★★★★★", "★★★★☆", "⭐"]),
    ],
)
def test_ratings_become_one_to_five(parse, header, cells):
    assert parse("rating", header, cells)[0] == [5, 4, 1]


def test_rating_scale_comes_from_option_then_header_then_values(parse):
    assert parse("rating", "score", [4, 5], rating_scale=10) == ([2, 2.5], [])
    assert parse("rating", "score (1-10)", [4, 5]) == ([2, 2.5], [])
    assert parse("rating", "score", [4, 5]) == ([4, 5], ["rating_scale"])
    assert parse("rating", "score", [4, 5] * 20)[1] == []
    with pytest.raises(InputError, match="above --rating-scale 5"):
        parse("rating", "score", [8, 9, 4], rating_scale=5)


def test_rating_scale_is_inferred_for_each_site(read_columns, write_columns):
    columns = {"text": ["Bien"] * 60, "platform": ["a", "b"] * 30, "rating": [4, 8] * 30}
    assert set(read_columns(columns).to_frame()["rating"]) == {4}
    paths = [
        write_columns({"text": ["Bien"], h: [n]}, f"{h}.csv")
        for h, n in (("stars", 4), ("score", 8))
    ]
    assert read_reviews(paths).to_frame()["rating"].to_list() == [4, 4]


def test_unreadable_ratings_are_empty_and_noted(parse):
    ratings, codes = parse("rating", "stars", [5, 4, 3, 55, "ver nota", "N/A"])
    assert ratings == [5, 4, 3, None, None, None]
    assert "unreadable_cells" in codes


DAYS = [date(2022, 1, 3) + timedelta(37 * n) for n in range(20)]


@pytest.mark.parametrize("pattern", ["%y/%m/%d", "%y-%m-%d", "%d/%m/%y", "%m/%d/%y", "%m.%d.%Y"])
@pytest.mark.parametrize("header", ["date", "日期"])
def test_date_order_is_inferred_from_whole_column(parse, header, pattern):
    assert parse("date", header, [day.strftime(pattern) for day in DAYS])[0] == DAYS


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("日期", "23/01/24", date(2023, 1, 24)),
        ("fecha", "23/01/24", date(2024, 1, 23)),
        ("fecha", "04.02.2024", date(2024, 2, 4)),
    ],
)
def test_guessed_date_order_is_noted(parse, header, cell, expected):
    assert parse("date", header, [cell]) == ([expected], ["date_order"])


def test_date_in_future_rules_out_its_order(parse, monkeypatch):
    today = type("Today", (date,), {"today": staticmethod(lambda: date(2024, 6, 1))})
    monkeypatch.setattr("tourism_nlp.tables.inference.dates.date", today)
    assert parse("date", "date", ["02/11/2024"]) == ([date(2024, 2, 11)], ["date_order"])
    assert parse("date", "date", ["02/11/2024"], day_first=True)[1] == ["future_dates"]


def test_date_options_override_inference(parse):
    assert parse("date", "date", ["04.02.2024"], day_first=False) == ([date(2024, 4, 2)], [])
    assert parse("date", "date", ["23/01/24"], year_first=True) == ([date(2023, 1, 24)], [])


@pytest.mark.parametrize("cell", ["113/3/15", "113.03.15", "民國113年3月15日", "24年3月15日"])
def test_short_years_are_expanded(parse, cell):
    assert parse("date", "時間", [cell]) == ([date(2024, 3, 15)], [])


@pytest.mark.parametrize(
    "cell", ["3 weeks ago", "Hace una semana", "2 個月前", "昨天", "Edited a year ago"]
)
def test_relative_dates_are_noted(parse, cell):
    assert parse("date", "Wann", [cell] * 2) == ([None] * 2, ["relative_dates"])
