"""`predict` and the reader of `report` on exports of review sites, with no options."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from tourism_nlp.tables import ReadOptions

EXPORTS = Path(__file__).parents[1] / "tables" / "exports"

pytestmark = pytest.mark.usefixtures("models")


def read_export(name):
    reviews = ReadOptions().read(EXPORTS / name, all_sheets=True)
    return reviews, reviews.to_frame()


def parse_rows(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out, newline="")))


@pytest.mark.parametrize(
    ("name", "text", "place", "date", "rating", "place_count"),
    [
        ("apify.json", "text", "title", "publishedAtDate", "stars", 2),
        ("dianping-scrape-date.csv", "comment", "location", "comment_at", None, 2),
        ("error-cell.xlsx", "review", "hotel", None, "rating", 1),
        ("meituan.xlsx", "评论用户内容", "评论店铺", "评论时间", "评论用户星级", 2),
        ("merged-place.xlsx", "review", "hotel", None, None, 2),
        ("nested.json", "snippet", "place.title", None, "rating", 2),
        ("outscraper.xlsx", "review_text", "name", "review_datetime_utc", "review_rating", 2),
        ("reply-column.csv", "Opinión del cliente", None, None, None, 1),
        ("reply-date.csv", "review", "hotel", "written on", None, 1),
        ("sheet-per-hotel.xlsx", "comentario", None, None, None, 2),
        ("short-reviews-no-date.csv", "comment_text", None, None, "rating", 1),
        ("ten-point-subscore.csv", "comentario", "hotel", None, "puntuación", 1),
        ("title-is-place.csv", "text", "title", None, "stars", 2),
        ("word-ratings.csv", "Opinión", None, "Fecha", "Escala", 1),
    ],
)
def test_export_roles_are_inferred(name, text, place, date, rating, place_count):
    reviews, frame = read_export(name)
    assert list(map(reviews.column, ("text", "place", "date", "rating"))) == [
        text,
        place,
        date,
        rating,
    ]
    assert frame["place"].n_unique() == place_count
    assert not frame["duplicate_of"].count()


@pytest.mark.parametrize(
    ("name", "column", "first_value", "note"),
    [
        ("airbnb-pasted.txt", "text", "Marisol", "not_reviews"),
        ("dotted-dates.csv", "date", "2024-03-15", None),
        ("escaped-newline.csv", "text", "Buen sitio.\nNo volveré", None),
        ("google-translated.csv", "text", "早餐很好吃，店員也很親切", None),
        ("meituan.xlsx", "rating", "5.0", None),
        ("relative-dates.csv", "date", "None", "relative_dates"),
        ("reply-in-cell.csv", "text", "房间很脏", None),
        ("taiwan-years.csv", "date", "2024-03-15", None),
        ("ten-point-low.csv", "stars", "4.0", "rating_scale"),
        ("ten-point-subscore.csv", "rating", "4.5", None),
        ("year-first-dates.csv", "date", "2023-01-24", "date_order"),
    ],
)
def test_export_cells_are_parsed(name, column, first_value, note):
    reviews, frame = read_export(name)
    assert str(frame[column][0]) == first_value
    assert note is None or note in [note.code for note in reviews.notes]


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("booking-filler.csv", ["no_content"] * 4 + ["ok"] * 3),
        ("error-values.csv", ["no_content"] * 7 + ["ok"]),
        ("google-translated.csv", ["ok"] * 4),
        ("title-is-place.csv", ["ok"] * 8 + ["blank"] * 2),
    ],
)
def test_predict_gives_export_statuses(run, name, statuses):
    assert [row["review_status"] for row in parse_rows(run("predict", EXPORTS / name))] == statuses


def test_predict_escapes_control_characters_only_on_stdout(run):
    result = run("predict", EXPORTS / "escape-codes.csv")
    assert "\x1b" not in result.out + result.err and r"\x1b[2J" in result.out
    run("predict", EXPORTS / "escape-codes.csv", "-o", "out.csv")
    assert b"\x1b[2J" in Path("out.csv").read_bytes()


def test_predict_takes_bare_disliked_noun_as_complaint(run):
    rows = "pros,cons\nEl personal,El precio\n,El desayuno.\nEl desayuno,Nada\n"
    Path("in.csv").write_text(rows, encoding="utf-8")
    both, disliked, liked = parse_rows(run("predict", "in.csv", "--evidence"))
    assert (both["aspect_price"], both["evidence_price"]) == ("negative", "El precio")
    assert (disliked["predicted_sentiment"], disliked["aspect_food"]) == ("negative", "negative")
    assert (
        liked["aspect_food"] in ("positive", "negative") and liked["evidence_food"] == "El desayuno"
    )


def test_predict_marks_same_duplicates_as_report(run):
    lines = (EXPORTS / "short-reviews-no-date.csv").read_text(encoding="utf-8").splitlines()
    Path("in.csv").write_text("\n".join(lines + lines[1:3]), encoding="utf-8")
    result = run("predict", "in.csv", "--parsed-columns", "--rating-scale", "10")
    rows = parse_rows(result)
    assert [row["duplicate_of"] for row in rows] == [""] * 12 + ["1", "2"]
    assert rows[0]["parsed_rating"] == "2.5"
    assert "2 duplicate" in result.err


def test_predict_joins_repeated_text_columns(run):
    Path("in.csv").write_text("a,b,n\n风景很美,门票太贵,1\n", encoding="utf-8")
    arguments = ("--text-column", "a", "--text-column", "b", "--parsed-columns")
    assert (
        parse_rows(run("predict", "in.csv", *arguments))[0]["parsed_text"] == "风景很美\n门票太贵"
    )


def test_predict_replaces_earlier_output_in_input_directory(run):
    Path("in").mkdir()
    shutil.copy(EXPORTS / "reply-date.csv", "in")
    for _ in range(2):
        assert "Wrote 4 rows" in run("predict", "in", "-o", "in/scored.csv").err
    assert "is an input file" in run("predict", "in", "-o", "in/x/../reply-date.csv").err
    assert len(ReadOptions().read("in")) == 4


def test_predict_adds_own_aspects_unless_they_are_used_alone(run):
    Path("in.csv").write_text("text\n门票太贵\n", encoding="utf-8")
    Path("mine.json").write_text(json.dumps({"ticket": ["门票"]}), encoding="utf-8")
    (added,) = parse_rows(run("predict", "in.csv", "--aspects-file", "mine.json"))
    assert added["aspect_ticket"] and added["aspect_price"]
    (alone,) = parse_rows(
        run("predict", "in.csv", "--aspects-file", "mine.json", "--only-own-aspects")
    )
    assert [name for name in alone if name.startswith("aspect_")] == ["aspect_ticket"]
