"""Exports of the kinds in ../exports, with other headers."""

import pytest

from tourism_nlp import InputError

ES = [
    "La habitación olía a humedad y nadie lo arregló",
    "Desayuno abundante, con fruta fresca",
    "Mucho ruido",
    "El guía nos explicó todo con paciencia",
    "Demasiado caro para lo que es",
    "Volveremos",
]
ZH = [
    "湖边的步道很舒服",
    "厕所太脏了",
    "排队一个小时，不值得",
    "很好",
    "讲解很专业，推荐",
    "停车不方便",
]
EN = [
    "The shower was cold every morning",
    "Lovely garden and friendly staff",
    "Too noisy",
    "Great value, we will be back",
    "Breakfast ran out before nine",
    "Spotless",
]
STARS = [2, 5, 1, 5, 3, 4]
DATES = ["2022-01-15", "2022-06-03", "2022-11-20", "2023-02-27", "2023-08-09", "2024-01-30"]
LATER_DATES = ["2022-03-01", "2022-08-01", "2023-01-05", "2023-05-02", "2023-10-01", "2024-04-02"]
SCRAPE_TIMES = [f"2024-05-20 03:1{minute}:07" for minute in range(6)]
PEOPLE = ["Ana Ruiz", "Tom Webb", "Li Na", "Eva Soto", "Max Braun", "Sam Hill"]
HOTELS = ["Casa del Faro", "Villa Serena"] * 3
REPLIES = [
    f"Dear guest, thank you for your review. We hope to welcome you back very soon. {name}"
    for name in PEOPLE
]
UNKNOWN_REPLIES = [
    f"{name}, vielen Dank, wir freuen uns schon jetzt auf Ihren nächsten Besuch." for name in PEOPLE
]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"mgmt_resp": REPLIES, "guestComment": EN}, "guestComment"),
        ({"Antwort": UNKNOWN_REPLIES, "Wortlaut": EN}, "Wortlaut"),
        ({"comment": REPLIES, "visitor words": EN}, "visitor words"),
        ({"商家回复内容": ["感谢您的光临，期待再次为您服务"] * 6, "游客心得": ZH}, "游客心得"),
        ({"textTranslated": EN, "reviewBody": ES}, "reviewBody"),
        ({"hotel_review": EN, "review_author": PEOPLE}, "hotel_review"),
        ({"respondent": PEOPLE, "response": EN}, "response"),
        ({"review": [""] * 6, "owner reply": REPLIES, "stars": STARS}, "review"),
        ({"评价": ["很好"] * 6, "网名": [f"快乐旅人{n}" for n in range(6)]}, "评价"),
        ({"positive": STARS, "negative": STARS, "sentence": EN}, "sentence"),
        ({"text": EN, "original_text": EN}, "text"),
    ],
)
def test_text_role_goes_to_guest_text(read_columns, columns, expected):
    roles = read_columns(columns).roles
    assert (roles["text"], roles["liked"], roles["disliked"]) == ([expected], [], [])


@pytest.mark.parametrize(
    ("liked", "disliked"),
    [
        ("Pros", "Cons"),
        ("likedText", "dislikedText"),
        ("Positive_Review", "Negative_Review"),
        ("What did you like?", "What didn't you like?"),
        ("Lo que más le gustó", "Lo que no le gustó"),
        ("Comentario positivo", "Comentario negativo"),
        ("优点", "缺点"),
        ("满意的地方", "不满意的地方"),
    ],
)
def test_liked_and_disliked_columns_are_joined(read_columns, liked, disliked):
    reviews = read_columns({"n": range(6), disliked: ["Ruido", ""] * 3, liked: ES})
    assert (reviews.roles["liked"], reviews.roles["disliked"]) == ([liked], [disliked])
    assert reviews.texts[:2] == [f"{ES[0]}\nRuido", ES[1]]


@pytest.mark.parametrize("second", [ES[::-1], ["Volveremos", "", "Sin agua", "", "", "Cama dura"]])
def test_unnamed_text_columns_stop_until_option_is_repeated(read_columns, second):
    columns = {"Frage 1": ES, "Frage 2": second}
    with pytest.raises(InputError, match=r"'Frage 1', 'Frage 2'.*--text-column"):
        read_columns(columns)
    assert read_columns(columns, text_column=list(columns)).texts[0] == f"{ES[0]}\n{ES[-1]}"


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"propertyName": HOTELS, "userLocation": ["Lima, Perú", "Quito"] * 3}, "propertyName"),
        ({"listing_title": HOTELS, "listing_id": [11, 12] * 3}, "listing_title"),
        ({"Unterkunft": HOTELS, "Zimmer": ["Double Room", "Twin Room"] * 3}, "Unterkunft"),
        ({"所属门店": ["西湖店", "城北店"] * 3, "房型": ["大床房", "双床房"] * 3}, "所属门店"),
        ({"对象": ["青岚山", "白鹭湖"] * 3, "省份": ["广西", "云南"] * 3}, "对象"),
        ({"shopId": [31, 32] * 3, "userId": range(70, 76)}, "shopId"),
        ({"name": ["Lumbre", "Nácar"] * 3}, "name"),
        ({"Título": HOTELS}, "Título"),
        ({"name": PEOPLE}, None),
        ({"title": ["Excelente", "Muy mal"] * 3}, None),
        ({"Viajó con": ["Pareja", "Familia"] * 3, "Herkunft": ["México", "Chile"] * 3}, None),
        ({"hotel_city": ["Cusco", "Lima"] * 3, "hotel_stars": [3, 4] * 3}, None),
    ],
)
def test_place_role_needs_repeating_names(read_columns, columns, expected):
    assert read_columns({"review": ES, **columns}).column("place") == expected


def test_place_role_is_found_in_file_sorted_by_place(read_columns):
    places = ["Casa del Faro"] * 1500 + ["Villa Serena"] * 1500
    reviews = read_columns({"Unterkunft": places, "review": [f"Bien {n}" for n in range(3000)]})
    assert reviews.places() == places


def test_title_that_repeats_place_is_not_joined(read_columns):
    assert read_columns({"hotel": HOTELS, "title": HOTELS, "review": ES}).texts == ES


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"timestamp": SCRAPE_TIMES, "Geschrieben": DATES}, "Geschrieben"),
        ({"date": ["2024-05-20"] * 6, "when": DATES}, "when"),
        ({"采集时间": SCRAPE_TIMES, "点评于": DATES}, "点评于"),
        ({"Fecha de respuesta": LATER_DATES, "Publicada": DATES}, "Publicada"),
        ({"stayDate": LATER_DATES, "submissionTime": DATES}, "submissionTime"),
        ({"user_since": LATER_DATES, "day": DATES}, "day"),
        ({"month": [day[:7] for day in DATES], "date": DATES}, "date"),
        ({"created_at": SCRAPE_TIMES}, None),
        ({"owner_replied_on": DATES}, None),
        ({"ticket": range(45000, 45006), "user_id": range(1700000000, 1700000006)}, None),
    ],
)
def test_date_role_goes_to_review_date(read_columns, columns, expected):
    assert read_columns({"review": ES, **columns}).column("date") == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"rating": [4.3, 3.9] * 3, "Sterne": STARS}, "Sterne"),
        ({"score": [4.5, 4.0] * 3, "stars": STARS}, "stars"),
        (
            {"Average_Score": [8.4, 7.7] * 3, "Reviewer_Score": [4, 9, 2, 10, 6, 8]},
            "Reviewer_Score",
        ),
        ({"服务评分": STARS[::-1], "总分": STARS}, "总分"),
        ({"rating_rooms": STARS[::-1], "rating_overall": STARS}, "rating_overall"),
        ({"Urteil": [f"{n} of 5 bubbles" for n in STARS]}, "Urteil"),
        (
            {"Experiencia": ["Malo", "Excelente", "Pésimo", "Excelente", "Regular", "Bueno"]},
            "Experiencia",
        ),
        ({"user_rating_count": STARS, "reviewer_level": STARS}, None),
        ({"Nächte": [1, 2, 1, 5, 3, 2]}, None),
        ({"hotel_stars": [3, 4] * 3}, None),
        ({"rating": [4.3, 3.9] * 3}, None),
        ({"score": [0, 1] * 3}, None),
    ],
)
def test_rating_role_goes_to_reviewer_overall_rating(read_columns, columns, expected):
    assert read_columns({"hotel": HOTELS, "review": ES, **columns}).column("rating") == expected


@pytest.mark.parametrize(
    ("columns", "option", "setting"),
    [
        ({"fecha 1": DATES, "fecha 2": LATER_DATES}, "--date-column", "date_column"),
        ({"rating": STARS, "score": STARS[::-1]}, "--rating-column", "rating_column"),
        ({"hotel": HOTELS, "restaurant": sorted(HOTELS)}, "--group-column", "group_column"),
    ],
)
def test_close_readings_stop_and_name_both(read_columns, columns, option, setting):
    reviews = read_columns({"review": ES, **columns})
    assert reviews.texts == ES
    with pytest.raises(InputError, match=option) as error:
        reviews.to_frame()
    assert all(repr(name) in str(error.value) for name in columns)
    chosen = read_columns({"review": ES, **columns}, **{setting: list(columns)[1]})
    assert chosen.to_frame().height == len(ES)


def test_result_columns_take_no_role(read_columns):
    columns = {"text": EN, "predicted_rating": STARS, "evidence_food": EN[::-1]}
    assert read_columns(columns).column("rating") is None


def test_message_names_taken_and_missing_roles(read_columns):
    messages = []
    read_columns({"text": EN, "stars": STARS}, notify=messages.append)
    assert messages[0].endswith(
        "text column 'text'; rating column 'stars'; no place column; no date column."
    )


@pytest.mark.parametrize(
    ("labels", "expected_rating_column"),
    [([1, 5, 3], "Polaridad"), (["negativa", "positiva", "neutra"], None)],
)
def test_label_header_with_distinct_values_is_not_author(
    read_columns, labels, expected_rating_column
):
    reviews = read_columns({"Opinión": ES[:3], "Polaridad": labels})
    assert reviews.column("label") == "Polaridad"
    assert reviews.column("rating") == expected_rating_column
    assert reviews.column("author") is None
