import numpy as np
import pandas as pd
import polars as pl
import pytest

import tourism_nlp
from tourism_nlp import InputError, NotTrainedError, UnknownNameError
from tourism_nlp.pipeline import training_data
from tourism_nlp.testing import made_up

GOOD, BAD = "el museo es excelente", "el museo fue pésimo"


@pytest.mark.parametrize("container", [list, tuple, iter, np.array, pd.Series, pl.Series])
def test_predict_accepts_any_column_type(model, container):
    assert model.predict(container([GOOD, BAD])) == ["positive", "negative"]


def test_predict_on_str_returns_label_of_training_type(model):
    label = model.predict(GOOD, task="rating")
    assert (label, type(label)) == (5, int)


def test_predict_preserves_indices_of_unscored_rows(model):
    texts = [None, GOOD, float("nan"), "", " \u3000\u200b\n", pd.NA, "x" * 100_001, BAD]
    assert model.predict(texts) == [None, "positive", *[None] * 5, "negative"]
    unscored = np.isnan(model.predict_proba(texts)).all(1)
    assert unscored.tolist() == [True, False, *[True] * 5, False]
    table = model.analyze(texts)
    assert table["review_status"].to_list() == ["blank", "ok", *["blank"] * 4, "too_long", "ok"]
    assert table["confidence_rating"].is_null().to_list() == unscored.tolist()
    assert table["predicted_rating"].to_list() == [None, 5, *[None] * 5, 1]


def test_predict_converts_numbers_and_lone_surrogates(model):
    assert model.predict([12, GOOD + "\ud83d"]) == [model.predict("12"), "positive"]


@pytest.mark.parametrize("texts", [None, 5, {"a": 1}, [["a"]], [b"a"], pd.DataFrame({"a": ["x"]})])
def test_predict_rejects_non_column_input(model, texts):
    with pytest.raises(InputError):
        model.predict(texts)


def test_language_withholds_filler_and_other_languages(model):
    texts = ["***", "The staff were rude and the room was not clean at all", "👍"]
    model.languages = []
    assert model.analyze(texts)["review_status"].to_list() == ["ok"] * 3
    model.language = "es"
    assert model.analyze(texts)["review_status"].to_list() == ["no_content", "other_language", "ok"]


def test_predict_proba_is_independent_of_batch_size(model, monkeypatch):
    texts = [*made_up("es", 50, seed=3)[0], None, ""]
    expected = model.predict_proba(texts)
    monkeypatch.setattr(model.classifier, "batch_characters", 100)
    np.testing.assert_allclose(model.predict_proba(texts), expected)


def test_explain_ranks_decisive_word_first(model):
    word, weight = model.explain("llegamos y el museo fue pésimo")[0]
    assert word == "pésimo"
    assert weight > 0
    assert model.explain("") == []


def test_untrained_pipeline_raises_not_trained_error(counting, tmp_path):
    untrained = tourism_nlp.create("counting")
    for method in (untrained.predict, untrained.analyze, untrained.explain):
        with pytest.raises(NotTrainedError, match=r"Call fit\(\)"):
            method(GOOD)
    with pytest.raises(NotTrainedError):
        untrained.save(tmp_path / "model")


def test_unknown_name_error_lists_valid_names(model):
    with pytest.raises(UnknownNameError, match="sentiment, rating"):
        model.predict([GOOD], task="stars")
    with pytest.raises(UnknownNameError, match="electra-zh"):
        tourism_nlp.load("electra-cn")
    with pytest.raises(UnknownNameError, match="textcnn"):
        tourism_nlp.create("text-cnn")
    with pytest.raises(InputError, match="Its options: smoothing"):
        tourism_nlp.create("counting", smothing=2)


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        (["a", "b"], ["x"], "2 texts but 1 labels"),
        (["a", "b"], ["x", "x"], "only one class"),
        (["a", " "], ["x", "y"], "only one class"),
        ([], [], "no labelled text"),
        (["a", "b"], "xy", "one column"),
    ],
)
def test_fit_on_invalid_data_leaves_model_unchanged(model, texts, labels, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(texts, labels)
    assert model.predict(GOOD) == "positive"


def test_build_training_set_skips_missing_labels_per_task():
    labels = {"a": ["x", None, "y", None], "b": [np.int64(1), 2, float("nan"), ""]}
    preprocessor = tourism_nlp.preprocessor("plain")
    data = training_data.build_training_set(
        preprocessor, ["t0", "t1", "t2", "t3"], labels, "sentiment", None
    )
    assert data.task("a").texts.raw == ["t0", "t2"]
    assert data.task("b").texts.raw == ["t0", "t1"]
    assert data.unlabelled.raw == ["t3"]


def test_split_validation_stratifies_without_leaking_duplicates():
    texts = [f"text {row // 2}" for row in range(1000)]
    labels = ["lone"] * 2 + ["rare"] * 98 + ["common"] * 900
    data = training_data.build_training_set(
        tourism_nlp.preprocessor("plain"), texts, labels, "t", None
    )
    train, validation = training_data.split_validation(data, seed=0)
    assert not set(train.texts.raw) & set(validation.texts.raw)
    np.testing.assert_allclose(np.bincount(validation.labels["t"]), [90, 0, 10], atol=2)


def test_fit_selects_preprocessor_by_language(counting):
    for language in ("zh", "es"):
        fitted = tourism_nlp.create("counting").fit(*made_up(language, 40))
        assert fitted.preprocessor.language == language


def test_create_with_language_sets_preprocessor_and_screening(counting):
    model = tourism_nlp.create("counting", language="es").fit(*made_up("es", 40))
    assert model.preprocessor.language == "es"
    assert model.predict(["***", "风景很美，值得一去"]) == [None, None]


def test_create_rejects_unknown_language(counting):
    with pytest.raises(UnknownNameError, match="no language named 'xx'"):
        tourism_nlp.create("counting", language="xx")


def test_score_without_screen_withholds_only_blank_texts(model):
    model.language = "es"
    labels = model.score(["***", "风景很美", ""], screen=False).labels("sentiment")
    assert [label is None for label in labels] == [False, False, True]


def test_set_runtime_options_reaches_each_task(model):
    model.classifier.set_runtime_options(smoothing=2.0, threads=4)
    assert [member.smoothing for member in model.classifier.members.values()] == [2.0, 2.0]
    assert model.base_classifier.options() == {"smoothing": 2.0}
