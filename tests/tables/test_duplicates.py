import pytest

LONG = "El museo es precioso y la guía explica muy bien cada una de las salas"
SHORT = ["很好", "很好", "一般般", "太贵了"]


@pytest.mark.parametrize(
    ("columns", "is_duplicate"),
    [
        ({"text": SHORT}, False),
        ({"text": SHORT, "date": ["2024-03"] * 4, "stars": [5, 5, 3, 1]}, False),
        ({"text": SHORT, "昵称": ["甲", "乙", "丙", "丁"]}, False),
        ({"text": SHORT, "昵称": ["匿名用户", "匿名用户", "丙", "丁"]}, False),
        ({"text": SHORT, "user": ["Ana", "Ana", "B", "C"], "user_id": [1, 2, 3, 4]}, False),
        ({"text": SHORT, "user": "AABC", "date": ["2023-01", "2024-01"] * 2}, False),
        ({"text": SHORT, "review_id": ["", "", "x", "y"]}, False),
        ({"text": SHORT, "review_id": ["1.2E+17", "1.2E+17", "1.3E+17", "1.4E+17"]}, False),
        ({"text": SHORT, "hotel_id": [7, 7, 7, 7]}, False),
        ({"text": [LONG, LONG], "hotel": ["Sol", "Luna"]}, False),
        ({"text": SHORT, "昵称": ["甲", "甲 ", "丙", "丁"]}, True),
        ({"text": SHORT, "Verfasser": ["ana88", "ana88", "tom_w", "li.na"]}, True),
        ({"text": SHORT, "id": [1, 1, 2, 3]}, True),
        (
            {"text": ["很好", "很好，补充一句", *SHORT[2:]], "reviewId": ["r1", "r1", "r2", "r3"]},
            True,
        ),
        ({"text": [LONG, LONG.replace(" ", "  ")], "id": [1, 2]}, True),
    ],
)
def test_duplicate_needs_same_id_author_or_long_text(read_columns, columns, is_duplicate):
    first, second, *rest = read_columns(columns).to_frame()["duplicate_of"]
    assert (first, second) == (None, 1 if is_duplicate else None)
    assert not any(rest)
