import pytest

from tourism_nlp import InputError
from tourism_nlp.labels import map_labels_to_classes, parse_labels

STARS = [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (STARS, {"rating": STARS}),
        ([1, 2, 3, 1, None], {"sentiment": [1, 2, 3, 1, None]}),
        (["Good", " good", "bad", "", "BAD"], {"sentiment": ["Good", "Good", "bad", None, "bad"]}),
        ({"stars": STARS}, {"stars": STARS}),
        ({"sentiment": STARS}, {"sentiment": ["negative"] * 2 + ["neutral"] + ["positive"] * 2}),
        (
            {"PL": [1, 0, 0, 1, None], "NL": [0, 1, 0, 1, 0]},
            {"sentiment": ["positive", "negative", "neutral", "neutral", None]},
        ),
    ],
)
def test_parse_labels_infers_task_and_classes(labels, expected):
    assert parse_labels(labels, 5) == expected


def test_parse_labels_applies_label_map_before_naming_task():
    assert parse_labels([5, "1"], 2, label_map={1: "bad", "5": "good"}) == {
        "sentiment": ["good", "bad"]
    }


@pytest.mark.parametrize(
    ("task", "outlier"), [("sentiment", 55), ("rating", 55), ("stars", "Total"), ("stars", 3.4)]
)
def test_parse_labels_rejects_outlier_among_stars(task, outlier):
    with pytest.raises(InputError, match=str(outlier)):
        parse_labels({task: [*STARS * 4, outlier]}, 21)


def test_parse_labels_keeps_rare_integer_class():
    assert parse_labels({"party_size": [*STARS * 4, 6]}, 21)["party_size"][-1] == 6


def test_map_labels_to_classes_uses_model_spelling():
    actual = map_labels_to_classes(["NEG", "POS"], ["pos", "差评", 5, 3, None], "sentiment")
    assert actual == ["POS", "NEG", "POS", "neutral", None]


def test_map_labels_to_classes_rejects_ambiguous_codes():
    with pytest.raises(InputError, match="--label-map"):
        map_labels_to_classes(["negative", "positive"], [1, 2], "sentiment")
