import datetime

import polars as pl
import pytest

from tourism_nlp.report.periods import DateRange
from tourism_nlp.report.topics.table import tabulate_topics
from tourism_nlp.report.trends import Timeline

PRAISE = {"zh": "风景很美", "es": "Un paisaje precioso", "en": "A wonderful view"}


def find_topics(language, complaints, years=None, negative=0.9, place="Lake"):
    """Return the topics of 120 positive reviews a year from 2020 to 2024, and of `complaints`."""
    rows = [(PRAISE[language], 2020 + index // 120, 0.0, 1.0) for index in range(600)]
    years = years or [2020 + index % 5 for index in range(len(complaints))]
    rows += [(text, year, negative, 0.0) for text, year in zip(complaints, years, strict=True)]
    frame = pl.DataFrame(rows, ["clause", "year", "negative", "positive"], orient="row")
    frame = frame.with_row_index("row").with_columns(
        date=pl.date("year", pl.col("row") % 12 + 1, 15),
        label=pl.when(pl.col("negative") > 0.5)
        .then(pl.lit("negative"))
        .otherwise(pl.lit("positive")),
        place=pl.lit(place),
        language=pl.lit(language),
        aspect=pl.lit("facilities"),
        start=0,
        end=pl.col("clause").str.len_chars(),
    )
    timeline = Timeline(
        frame.select("row", "place", "language", "label", "date", negative_probability="negative"),
        DateRange(),
        by_place=True,
    )
    clauses = frame.select("row", "start", "end", "clause", "negative", "positive", "aspect")
    return tabulate_topics(clauses, timeline)[0]


@pytest.mark.parametrize(
    ("language", "wordings", "name"),
    [
        (
            "zh",
            ["缆车停运了", "缆车停运", "到了才知道索道不开", "缆车在维修", "缆车坐不了"],
            "缆车停运",
        ),
        ("zh", ["纜車停運了", "纜車停運", "今天纜車停運"], "纜車停運"),
        ("zh", ["没有热水", "晚上没有热水", "居然没有热水", "热水时有时无"], "没有热水"),
        (
            "es",
            [
                "Teleférico cerrado",
                "El teleférico cerrado",
                "No funcionaba el teleferico",
                "Los teleféricos fuera de servicio",
            ],
            "teleférico cerrado",
        ),
        (
            "en",
            [
                "The AC was broken",
                "Our AC was broken",
                "The aircon didn't work",
                "Broken air conditioning",
            ],
            "ac was broken",
        ),
        (
            "en",
            ["Seagulls steal food", "A seagull attacked us", "Seagulls are a menace"],
            "seagulls",
        ),
    ],
)
def test_topics_group_varied_wordings_under_one_name(language, wordings, name):
    topics = find_topics(language, wordings * 2)
    assert topics.select("topic", "aspect", "review_count").rows() == [
        (name, "facilities", 2 * len(wordings))
    ]


@pytest.mark.parametrize(
    ("language", "phrases"),
    [
        ("zh", ["不好", "太差了", "非常失望", "不推荐", "体验很差", "不值得去"]),
        (
            "es",
            ["Muy malo", "Pésimo", "No lo recomiendo", "Una experiencia horrible", "No vuelvo más"],
        ),
        ("en", ["Very bad", "Terrible experience", "Would not recommend", "Never again"]),
    ],
)
def test_topics_exclude_generic_phrases(language, phrases):
    assert find_topics(language, phrases * 10).is_empty()


@pytest.mark.parametrize(
    ("language", "complaint", "denials"),
    [
        (
            "zh",
            "强制消费",
            ["没有强制消费", "全程无强制消费", "导游不会强制消费", "没有遇到强制消费"],
        ),
        ("es", "mucho ruido", ["No hay ruido", "Sin nada de ruido", "Nunca hubo ruido"]),
        (
            "en",
            "pushy touts",
            ["No pushy touts", "There weren't any touts", "We were never hassled"],
        ),
    ],
)
def test_topics_exclude_denials_that_the_model_takes_for_complaints(language, complaint, denials):
    assert find_topics(language, denials * 5).is_empty()
    assert find_topics(language, [complaint] * 4 + denials * 2)["review_count"].to_list() == [4]


def test_topics_include_a_problem_that_is_stated_as_a_fact():
    assert find_topics("zh", ["缆车停运"] * 5, negative=0.1)["topic"].to_list() == ["缆车停运"]


def test_topics_exclude_a_place_name_of_two_words():
    assert find_topics("es", ["Piccola Italia fatal"] * 8, place="La Piccola Italia").is_empty()


def test_topics_need_three_reviews():
    assert find_topics("zh", ["缆车停运"] * 2).is_empty()


def test_topics_rank_a_specific_problem_above_a_more_frequent_general_one():
    topics = find_topics("es", ["Muy caro"] * 20 + ["Teleférico cerrado"] * 8)
    assert topics["topic"].to_list() == ["teleférico cerrado", "caro"]


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        ([2024] * 6, "new"),
        ([2021, 2023] + [2024] * 15, "growing"),
        ([2021] * 8, "gone"),
        ([2020, 2021, 2022, 2023, 2024] * 2, "steady"),
        ([2020, 2022, 2023], "steady"),
    ],
)
def test_topics_have_dates_and_a_trend(years, expected):
    topic = find_topics("zh", ["缆车停运"] * len(years), years).row(0, named=True)
    assert topic["trend"] == expected
    assert isinstance(topic["first_date"], datetime.date)
    assert (topic["first_date"].year, topic["last_date"].year) == (years[0], years[-1])
