import datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tourism_nlp import InputError, Pipeline, build_report, create
from tourism_nlp.tables import write_workbook
from tourism_nlp.testing import made_up


def test_place_with_few_reviews_is_unranked(report):
    columns = ["rank", "place", "positive_share", "small_sample", "trend", "main_complaints"]
    assert report.tables["places"].select(columns).rows() == [
        (1, "Museum", 0.75, False, "better", ["service"]),
        (2, "Lake", 0.65, False, "worse", ["price"]),
        (None, "Tower", 1.0, True, "unknown", []),
    ]


def test_tables_count_by_aspect_and_month(report):
    museum = report.tables["place_aspects"].filter(place="Museum")
    assert museum.select("aspect", "complaints", "praise", "complaint_share", "trend").rows() == [
        ("service", 20, 0, 0.2, "better"),
        ("scenery", 0, 75, 0.0, "steady"),
    ]
    months = report.tables["months"].select(pl.col("month").dt.month(), "reviews", "negative")
    assert months.rows() == [(1, 50, 5), (2, 50, 20), (3, 3, 0), (6, 50, 30), (7, 50, 0)]
    assert report.tables["sentiment"]["reviews"].to_list() == [55, 5, 143]


def test_quotes_come_from_their_own_place_and_row(report, three_places):
    quotes = report.tables["quotes"]
    for place, quote, row in quotes.select("place", "quote", "row").rows():
        assert three_places["place"][row - 1] == place
        assert quote in three_places["text"][row - 1]
    for cell in report.tables["place_aspects"].to_dicts():
        cell_quotes = quotes.filter(overall=False, place=cell["place"], aspect=cell["aspect"])
        assert cell_quotes["label"].to_list() == ["negative" if cell["complaints"] else "positive"]


def test_quotes_are_typical_and_diverse(model):
    texts = [f"停车{extra}门票太贵了" for extra in ("加上", "连同", "以及", "还有", "另外")]
    texts += ["门票太贵了儿童没有", "门票太贵了儿童也要", "门票太贵了鬼鬼祟祟"]
    frame = pl.DataFrame({"text": texts})
    quotes = build_report(frame, model).tables["quotes"].filter(overall=True, aspect="price")
    assert "停车" in quotes["quote"][0]
    assert "儿童" in quotes["quote"][1]


@pytest.mark.parametrize("factor", [1, 2])
def test_to_check_lists_contradictions_and_low_confidence(model, factor):
    texts = ["门票太贵了", "风景非常漂亮", "门票太贵了", "鬼鬼祟祟", "风景非常漂亮"]
    frame = pl.DataFrame({"text": texts, "stars": [5 * factor, factor, factor, 3 * factor, 0]})
    checks = build_report(frame, model, rating_column="stars").tables["to_check"].sort("row")
    assert checks.select("row", "reason").rows() == [
        (1, "stars_disagree"),
        (2, "stars_disagree"),
        (4, "low_confidence"),
    ]


def test_rating_scale_is_per_file(model, make_reviews, tmp_path):
    frame = make_reviews(("A", 1, {"scenery": 30})).drop("place")
    frame.with_columns(stars=4).write_csv(tmp_path / "five.csv")
    frame.with_columns(stars=pl.Series([4, *[9] * 29])).write_csv(tmp_path / "ten.csv")
    tables = build_report(tmp_path, model, rating_column="stars").tables
    checks = tables["to_check"].filter(reason="stars_disagree")
    assert checks.select("file", "row").rows() == [("ten", 1)]


def test_report_needs_only_text(model, three_places):
    report = build_report(three_places.select("text"), model, language="en")
    assert report.answer[0] == "Visitors complain most about prices and service."
    assert "no dates" in report.answer[2]
    assert report.tables["months"].is_empty()
    assert 'id="places"' not in report.to_html()


def test_report_counts_rows_without_place_or_date(model, make_reviews):
    frame = make_reviews(("A", 1, {"price": 4}), (None, 2, {"scenery": 2}))
    frame[0, "date"] = None
    frame = pl.concat([frame, frame.head(1).with_columns(place=pl.lit("Mute"), text=pl.lit("***"))])
    report = build_report(frame, model, language="en")
    assert report.tables["places"].select("rank", "place", "reviews").rows() == [
        (None, "A", 4),
        (None, "(no place given)", 2),
        (None, "Mute", 0),
    ]
    assert report.tables["overall"]["undated"].item() == 1
    assert "Mute" in report.to_html()


@pytest.mark.parametrize("texts", [[], ["", "***", "This is an English review of the lake."]])
def test_report_without_scorable_rows_says_so(model, texts, tmp_path):
    frame = pl.DataFrame(
        {"text": texts, "place": list("ABC")[: len(texts)]}, {"text": str, "place": str}
    )
    report = build_report(frame, model, language="en")
    report.save(tmp_path / "tables.xlsx")
    assert "<h1>No review could be scored.</h1>" in report.to_html()
    assert report.tables["unscored"].height == len(texts)


@pytest.mark.parametrize("labels", [(1, 3, 5), (0, 1, 2)])
def test_numeric_labels_map_to_sentiments(train_model, three_places, report, labels):
    model = train_model(names=dict(zip(("negative", "neutral", "positive"), labels, strict=True)))
    other = build_report(three_places, model, language="en")
    assert_frame_equal(other.tables["places"], report.tables["places"])
    assert any(f"{labels[0]} → negative" in note for note in other.notes)


def test_other_labels_get_shares_and_no_trend(train_model, three_places, tmp_path):
    model = train_model(names={"negative": "reviews", "neutral": "^.*$", "positive": "<b>"})
    report = build_report(three_places, model, language="en")
    report.save(tmp_path / "tables.xlsx")
    assert report.answer[0].startswith("The commonest labels of 203 reviews: <b> (70%), reviews")
    lake = report.tables["places"].row(0, named=True)
    assert (lake["reviews"], lake["label_reviews"], lake["label_<b>"]) == (100, 35, 65)
    assert "trend" not in lake
    assert "&lt;b&gt;" in report.to_html()


def test_confidence_threshold_falls_with_label_count():
    texts, stars = made_up("zh", 100)
    report = build_report(pl.DataFrame({"text": texts}), create("mi", "zh").fit(texts, stars))
    assert any("36%" in note for note in report.notes)
    assert (report.tables["to_check"]["confidence"] < 0.36).all()


def test_total_row_adds_no_place_or_rating(model):
    rows = [*(("A", 5, f"门票太贵了 {n}") for n in range(3)), ("Total", 15, None)]
    report = build_report(pl.DataFrame(rows, ["place", "stars", "text"], orient="row"), model)
    assert report.tables["places"]["place"].to_list() == [report.subject] == ["A"]
    assert report.tables["to_check"]["reason"].to_list() == ["stars_disagree"] * 3


def test_files_are_places_with_their_own_row_numbers(model, three_places, report, tmp_path):
    for (place,), part in three_places.group_by("place"):
        rows = part.with_columns(author=pl.format("visitor {}", pl.int_range(pl.len())))
        pl.concat([rows, rows.head(1)]).drop("place").write_csv(tmp_path / f"{place}.csv")
    tables = build_report(tmp_path, model, language="en").tables
    assert_frame_equal(tables["places"], report.tables["places"])
    assert tables["duplicates"].select(
        "file", "row", "duplicate_of_file", "duplicate_of"
    ).rows() == [
        ("Lake", 101, "Lake", 1),
        ("Museum", 101, "Museum", 1),
        ("Tower", 4, "Tower", 1),
    ]


def test_pandas_gives_the_same_tables(model, three_places, report):
    import pandas as pd

    other = build_report(pd.DataFrame(three_places.to_dict(as_series=False)), model, language="en")
    for name, table in report.tables.items():
        assert_frame_equal(other.tables[name], table)


def test_day_first_sets_the_date_order(model):
    frame = pl.DataFrame({"text": ["门票太贵了"], "date": ["01/02/2024"]})
    with pytest.raises(InputError, match="day-first"):
        build_report(frame, model)
    months = build_report(frame, model, day_first=True).tables["months"]
    assert months["month"].item() == datetime.date(2024, 2, 1)


def test_summary_describes_the_current_period(history_report):
    assert history_report.answer[0] == (
        "Visitors complain most about prices and service. One place is getting worse."
    )
    assert history_report.answer[1].startswith(
        "Of 150 reviews in 01/2024–12/2024, 70% are positive"
    )
    assert "changed by −0.7 points from 01/2023–12/2023" in history_report.answer[2]
    assert history_report.answer[3].startswith("Museum is getting worse. New or growing problems")
    assert "“缆车停运” at Lake" in history_report.answer[3]
    assert history_report.tables["places"].filter(place="Museum")["answer"].item() == (
        "Of 50 reviews in 01/2024–12/2024, 70% are positive and 30% negative. "
        "Complaints are most often about service (30% of reviews). "
        "It is getting worse: negative reviews went from 2.0% in 01/2023–12/2023 to 30% in "
        "01/2024–12/2024, and positive ones from 98% to 70%. "
        "Complaints rose about service (from 2.0% to 30%). "
        "Fix service first: those complaints cost 1.16 stars of the mean rating. "
        "Recurring problems: “服务态度” (16 reviews)."
    )


def test_main_complaints_follow_the_chosen_period(history, history_report, model):
    earlier = build_report(history, model, since="2023-01", until="2023-12").tables
    assert dict(earlier["places"].select("place", "main_complaints").rows()) == {
        "Lake": ["price", "service"],
        "Museum": [],
    }
    assert (
        "service" not in history_report.tables["places"].filter(place="Lake")["main_complaints"][0]
    )
    assert "缆车停运" not in earlier["topics"]["topic"]


def test_chosen_period_needs_dates(history, model):
    with pytest.raises(InputError, match="--date-column"):
        build_report(history.drop("date"), model, since="2024")


def test_place_without_reviews_in_the_chosen_period_says_so(three_places, model):
    report = build_report(three_places, model, since="2024-06", language="en")
    tower = report.tables["places"].filter(place="Tower").row(0, named=True)
    assert (tower["trend"], tower["answer"]) == (
        "unknown",
        "There is no review in the current period.",
    )
    assert "Tower" in report.to_html()


def test_new_tables_have_their_documented_columns(history_report):
    expected = {
        "opinions": "row place date rating aspect sentiment confidence evidence",
        "topics": "place topic aspect review_count first_date last_date trend",
        "priorities": "place aspect star_impact low high rank",
    }
    assert {name: " ".join(history_report.tables[name].columns) for name in expected} == expected


def test_opinions_table_has_a_row_for_each_counted_opinion(history, history_report):
    opinions, aspects = history_report.tables["opinions"], history_report.tables["aspects"]
    assert (
        opinions.height
        == aspects.select(pl.sum_horizontal("complaints", "mixed", "praise")).sum().item()
    )
    for row, place, date, rating, evidence in opinions.select(
        "row", "place", "date", "rating", "evidence"
    ).rows():
        *metadata, text = history.row(row - 1)
        assert (metadata, evidence in text) == ([place, date, rating], True)


def test_places_have_mean_stars_and_gaps(history_report):
    places = history_report.tables["places"].filter(place="Lake")
    assert places.select("mean_stars", "current_mean_stars").row(0) == pytest.approx((3.5, 3.8))
    gaps = history_report.tables["place_aspects"].filter(aspect="service")
    assert dict(gaps.select("place", "gap").rows()) == pytest.approx({"Lake": -0.3, "Museum": 0.3})


def test_priorities_use_predicted_stars_without_a_rating_column(history, model):
    tables = build_report(history.drop("stars"), model).tables
    first = tables["priorities"].filter(pl.col("low") > 0, rank=1)
    assert first.select("place", "aspect").rows() == [("Lake", "price"), ("Museum", "service")]
    assert tables["places"]["stars_predicted"].all()


def test_summary_counts_excluded_rows_by_reason(model):
    long_text = "风景非常漂亮，" * 8
    texts = ["门票太贵了"] * 3 + [long_text] * 2 + ["", "***", "***"]
    report = build_report(pl.DataFrame({"text": texts}), model, language="en")
    assert report.tables["duplicates"].select("row", "duplicate_of").rows() == [(5, 4)]
    assert report.tables["aspects"].filter(aspect="price")["complaints"].item() == 3
    assert report.answer[-1] == (
        "4 of 8 rows were left out: "
        "2 with only platform filler or no words, 1 blank and 1 duplicate."
    )


def test_page_names_the_column_of_each_role(three_places, model):
    page = build_report(three_places.drop("date"), model, language="en").to_html()
    assert (
        "“text” (text), “place” (place) and “stars” (rating). No column was used for: date." in page
    )


def test_every_sheet_is_a_place(three_places, model, tmp_path):
    sheets = {place: rows.drop("place") for (place,), rows in three_places.group_by("place")}
    write_workbook(sheets, tmp_path / "in.xlsx")
    places = build_report(tmp_path / "in.xlsx", model).tables["places"]
    assert dict(places.select("place", "reviews").rows()) == {
        "Lake": 100,
        "Museum": 100,
        "Tower": 3,
    }


def test_each_distinct_text_is_scored_once(model, three_places, monkeypatch):
    scored_texts, score_opinions = [], Pipeline.score_opinions

    def record_texts(self, texts, *arguments, **options):
        scored_texts.extend(texts)
        return score_opinions(self, texts, *arguments, **options)

    monkeypatch.setattr(Pipeline, "score_opinions", record_texts)
    monkeypatch.setattr("tourism_nlp.report.scoring._BATCH_CHARACTERS", 1000)
    twice = pl.concat([three_places, three_places.with_columns(place=pl.lit("Copy"))])
    aspects = build_report(twice, model).tables["aspects"]
    assert scored_texts == three_places["text"].to_list()
    assert aspects["complaints"].to_list() == [70, 40, 0]


@pytest.mark.parametrize(
    ("only_own", "others"), [(False, {"price", "service", "scenery"}), (True, set())]
)
def test_own_aspects_extend_or_replace_the_defaults(model, three_places, only_own, others):
    aspects = {"{tickets}": ["门票"]}
    report = build_report(
        three_places, model, language="en", aspects=aspects, only_own_aspects=only_own
    )
    assert set(report.tables["aspects"]["aspect"]) == {"{tickets}", *others}
    assert "{tickets}" in report.answer[0]
