"""`fit` on a trained model."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.labels import SENTIMENT_OF_STARS, SENTIMENTS
from tourism_nlp.testing import made_up

TEXTS, STARS = made_up("es", 150)
OTHER_TEXTS = made_up("es", 100, seed=9)[0]
LABELS = [SENTIMENT_OF_STARS[stars] for stars in STARS]
CORRECTED = ["el museo es regular y había goteras", "el guía fue normal pero llegó borracho"]


@pytest.fixture
def model():
    types = ["hotel" if "cuarto" in text else "attraction" for text in TEXTS]
    labels = {"sentiment": LABELS, "rating": STARS, "type": types}
    return tourism_nlp.create("mi", "es").fit(TEXTS, labels)


def test_fit_learns_corrections_and_keeps_other_predictions(model, tmp_path):
    before, calibration = model.score(OTHER_TEXTS), model.calibration
    assert model.predict(CORRECTED) == ["neutral", "neutral"]
    model.fit(CORRECTED, ["negative", "negative"]).save(tmp_path / "model")
    model = tourism_nlp.load(tmp_path / "model")
    assert model.predict(CORRECTED) == ["negative", "negative"]
    assert model.classes() == list(SENTIMENTS)
    assert model.calibration == calibration
    assert model.predict(OTHER_TEXTS) == before.labels("sentiment")
    expected = before.probabilities["type"]
    np.testing.assert_allclose(model.predict_proba(OTHER_TEXTS, "type"), expected, atol=1e-6)


def test_fit_keeps_rating_consistent_with_corrected_sentiment(model):
    text = "el paisaje es excelente, si te gustan los vertederos"
    assert model.predict(text, "rating") == 5
    model.fit([text], ["negative"])
    assert model.predict(text) == "negative"
    assert model.predict(text, "rating") <= 3


def test_fit_learns_correction_of_long_text(model):
    text = ". ".join(made_up("es", 60, seed=3)[0]) + ". Nota final: todo resultó maravilloso"
    label = "negative" if model.predict(text) != "negative" else "positive"
    assert model.fit([text], [label]).predict(text) == label


def test_fit_on_own_predictions_changes_nothing(model):
    expected = model.analyze(OTHER_TEXTS)
    model.fit(OTHER_TEXTS, expected.select("predicted_sentiment", "predicted_rating"))
    assert model.analyze(OTHER_TEXTS).equals(expected)


@pytest.mark.parametrize(
    ("labels", "task", "expected"),
    [
        ([1, 2], "rating", [1, 2]),
        (["Negativa", "NEG"], "sentiment", ["negative", "negative"]),
        (["hotel", "hotel"], "type", ["hotel", "hotel"]),
        ({"predicted_sentiment": ["neutral"] * 2, "corrected_sentiment": ["neg", None]},
         "sentiment", ["negative", "neutral"]),
    ],
)  # fmt: skip
def test_fit_assigns_labels_to_existing_task(model, labels, task, expected):
    classes = dict(model.classifier.classes)
    assert model.fit(CORRECTED, labels).predict(CORRECTED, task) == expected
    assert model.classifier.classes == classes


def test_fit_starts_renamed_classes_from_their_weights(model):
    model.fit(["el guía fue pésimo", "el guía es excelente"], [0, 1])
    assert model.classes("sentiment") == [0, 1]
    assert model.predict(["el museo es horrible", "el cuarto fue maravilloso"]) == [0, 1]


def test_fit_adds_class_without_dropping_others(model):
    expected = model.predict(OTHER_TEXTS, "type")
    texts = ["tacos sabrosos", "sopa de lima y tacos", "mole con sopa", "el cuarto es bueno"]
    model.fit(texts, {"type": ["restaurant"] * 3 + ["hotel"]})
    assert model.classes("type") == ["attraction", "hotel", "restaurant"]
    assert model.predict(texts[0], "type") == "restaurant"
    assert model.predict(OTHER_TEXTS, "type") == expected


def test_fit_adds_calibrated_task(model):
    texts = made_up("es", 400, seed=2)[0]
    expected = model.predict(OTHER_TEXTS)
    model.fit(texts, {"has_price": ["pesos" in text for text in texts]})
    assert model.predict(OTHER_TEXTS, "has_price") == ["pesos" in text for text in OTHER_TEXTS]
    assert model.calibration["has_price"].temperature != 1
    assert model.predict(OTHER_TEXTS) == expected


def test_fit_refuses_misspelled_label(model):
    with pytest.raises(InputError, match="'negatve' at index 1"):
        model.fit(CORRECTED, ["negative", "negatve"])


def test_fit_says_that_classifier_cannot_continue():
    model = tourism_nlp.create("mi-paper", "es").fit(TEXTS, {"sentiment": LABELS, "rating": STARS})
    with pytest.raises(InputError, match=r"would drop its tasks \['rating'\]"):
        model.fit(TEXTS, LABELS)
    with pytest.warns(UserWarning, match="cannot continue"):
        model.fit(TEXTS, {"sentiment": LABELS, "rating": STARS})


@pytest.mark.parametrize("library", [pd, pl])
def test_fit_takes_data_frame_of_labels(library):
    labels = library.DataFrame({"sentiment": LABELS, "rating": [None, *STARS[1:]]})
    model = tourism_nlp.create("mi", "es").fit(TEXTS, labels, (TEXTS, labels))
    assert model.tasks == ["sentiment", "rating"]
    assert [repr(label) for label in model.classes("rating")] == list("12345")


def test_fit_takes_class_label_names_and_skips_minus_one():
    import datasets

    names = ["positive", "negative", "neutral"]
    indices = [-1, *map(names.index, LABELS[1:])]
    rows = datasets.Dataset.from_dict({"text": TEXTS, "label": indices})
    rows = rows.cast_column("label", datasets.ClassLabel(names=names))
    expected = tourism_nlp.create("mi", "es").fit(TEXTS[1:], LABELS[1:]).predict_proba(OTHER_TEXTS)
    for labels in (rows["label"], {"sentiment": rows["label"]}, rows.select_columns("label")):
        model = tourism_nlp.create("mi", "es").fit(rows["text"], labels)
        assert model.classes() == list(SENTIMENTS)
        np.testing.assert_allclose(model.predict_proba(OTHER_TEXTS), expected)


def test_analyze_as_pandas_keeps_index_and_integer_labels(model):
    texts = pd.Series(["el guía fue pésimo", None, "el guía es excelente"], index=[7, 7, "x"])
    frame = model.analyze(texts, as_pandas=True)
    assert frame.index.equals(texts.index)
    assert list(frame.columns) == model.analyze(texts).columns
    assert frame["predicted_rating"].tolist() == [1, pd.NA, 5]
    assert frame["review_status"].tolist() == ["ok", "blank", "ok"]
    assert frame["confidence_rating"].isna().tolist() == [False, True, False]
    assert frame["predicted_sentiment"].isna().tolist() == [False, True, False]
