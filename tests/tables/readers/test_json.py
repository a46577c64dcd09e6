import json

import pytest

from tourism_nlp import InputError
from tourism_nlp.tables import read_reviews

SOL = [{"body": "Muy limpio", "stars": 5}, {"body": "Mucho ruido", "stars": 2}]
LUNA = [{"body": "Cama dura", "stars": 3}]
PLACES = [
    {"name": "Sol", "rating": 4.2, "about": "Un hotel junto al mar", "opiniones": SOL},
    {"name": "Cerrado", "rating": 3.0},
    {"name": "Luna", "rating": 3.9, "photos": [{"caption": "La fachada"}], "opiniones": LUNA},
]
FLAT = [{"hotel": {"name": p["name"]}, **r} for p in PLACES for r in p.get("opiniones", ())]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(FLAT),
        json.dumps(FLAT, indent=2),
        json.dumps([{**r, "replies": [{"text": "Gracias por venir a vernos"}]} for r in FLAT]),
        json.dumps({"status": "ok", "data": {"items": FLAT}}),
        json.dumps(PLACES),
        json.dumps([{**p, "reviews": "120", "comment": "checked"} for p in PLACES]),
        json.dumps({"results": PLACES}, indent=1),
        "\n".join(map(json.dumps, PLACES)),
        json.dumps({"Sol": SOL, "Luna": LUNA}),
    ],
    ids=range(9),
)
def test_json_layouts_give_same_reviews(write_file, content):
    frame = read_reviews(write_file(content, "a.json")).to_frame()
    assert frame["place", "text", "rating"].rows() == [
        ("Sol", "Muy limpio", 5),
        ("Sol", "Mucho ruido", 2),
        ("Luna", "Cama dura", 3),
    ]


def test_json_array_of_strings_is_reviews(write_file):
    assert read_reviews(write_file('["很好", "太贵"]', "a.json")).texts == ["很好", "太贵"]


def test_truncated_json_names_position(write_file):
    with pytest.raises(InputError, match=r"not valid JSON.*line 2"):
        read_reviews(write_file('[{"text": "a"},\n{"text": ', "a.json"))
