import sys

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tourism_nlp import InputError, TourismNLPError, ablate, compare, create, load
from tourism_nlp.experiments import ModelConfig
from tourism_nlp.experiments.folds import build_model
from tourism_nlp.experiments.predictions import TaskPredictions
from tourism_nlp.experiments.statistics import compute_p_values
from tourism_nlp.testing import made_up

WORDS = {"negative": "awful", "neutral": "okay", "positive": "great"}
GOOD = {"name": "good", "classifier": "counter", "preprocessor": "plain"}
BLIND = GOOD | {"name": "blind", "options": {"buckets": 1}}


def test_compare_marks_significant_winner_on_shared_rows(reviews, counter):
    result = compare([BLIND, GOOD], *reviews, seeds=[0, 1])
    assert len(counter.fits) == 4
    assert len({tuple(train.texts.raw) for train, _ in counter.fits}) == 1
    assert result.best() == "good" and result.p_value("good", "blind") < 0.01
    table = result.tables()[0]
    assert table.header[1:] == [
        "F1 negative",
        "F1 neutral",
        "F1 positive",
        "Macro F1",
        "Weighted F1",
    ]
    assert [row[4].is_significant for row in table.rows] == [False, True]
    assert table.rows[1][4].value == np.mean(result.scores("good"))


def test_compare_marks_nothing_for_equal_models(reviews):
    result = compare([GOOD, GOOD | {"name": "twin"}, BLIND], *reviews, folds=3)
    assert result.p_value("good", "twin") == 1
    assert "*" not in str(result)


def build_run(correct_rows, n=200):
    predicted = np.where(np.isin(np.arange(n), correct_rows), 0, 1)
    return {"task": TaskPredictions(["a", "b"], np.zeros(n, int), np.eye(2)[predicted])}


@pytest.mark.parametrize(("only_first", "only_second"), [(3, 0), (20, 10), (30, 12)])
def test_p_value_of_accuracy_matches_mcnemar(only_first, only_second):
    first, second = (
        build_run(range(50 + only_first)),
        build_run([*range(50), *range(100, 100 + only_second)]),
    )
    expected = binomtest(only_first, only_first + only_second).pvalue
    assert compute_p_values([[first]], [[second]])["task", "accuracy"] == pytest.approx(
        expected, rel=0.15, abs=0.004
    )


def test_p_value_includes_variance_across_seeds():
    usual, lucky, better = (build_run(range(n)) for n in (100, 190, 130))
    assert compute_p_values([[usual, usual, lucky]], [[usual] * 3])["task", "accuracy"] > 0.05
    assert compute_p_values([[better] * 3], [[usual] * 3])["task", "accuracy"] < 0.01


def test_compare_resumes_after_interruption(reviews, counter, tmp_path, monkeypatch):
    monkeypatch.setattr(counter, "fail_at", 3)
    with pytest.raises(KeyboardInterrupt):
        compare([GOOD, BLIND], *reviews, folds=2, keep=tmp_path)
    monkeypatch.setattr(counter, "fail_at", None)
    resumed = compare([GOOD, BLIND], *reviews, folds=2, keep=tmp_path)
    assert len(counter.fits) == 4
    assert resumed.to_frame().equals(compare([GOOD, BLIND], *reviews, folds=2).to_frame())
    for path in tmp_path.iterdir():
        with np.load(path) as archive:
            assert {values.dtype.kind for values in archive.values()} == {"f"}


def test_compare_reuses_cached_run_only_if_inputs_are_unchanged(reviews, counter, tmp_path):
    texts, labels = reviews
    source = tmp_path / "vectors.txt"
    source.write_bytes(b"1")
    model = GOOD | {"options": {"source": str(source)}}

    def is_retrained(model=model, texts=texts, labels=labels, **settings):
        before = len(counter.fits)
        compare(model, texts, labels, keep=tmp_path / "runs", **settings)
        return len(counter.fits) > before

    assert is_retrained()
    assert not is_retrained(model | {"name": "new", "options": model["options"] | {"buckets": 512}})
    assert is_retrained(model | {"options": model["options"] | {"buckets": 64}})
    assert is_retrained(model | {"preprocessor_options": {"lowercase": True}})
    assert is_retrained(texts=["changed", *texts[1:]])
    assert is_retrained(labels=["positive", *labels[1:]])
    for change in ({"seeds": [1]}, {"split_seed": 1}, {"unlabelled": ["more"]}, {"fresh": True}):
        assert is_retrained(**change)
    source.write_bytes(b"2")
    assert is_retrained()
    for path in (tmp_path / "runs").iterdir():
        path.write_bytes(path.read_bytes()[:200])
    assert is_retrained()


def test_compare_grid_adds_row_per_combination(reviews):
    grid = {"buckets": [1, 512], "preprocessor_options": {"lowercase": [False, True]}}
    result = compare(GOOD | {"grid": grid}, *reviews)
    assert len(result.models) == 4
    assert result.best("validation_macro_f1") == "good (buckets=512, lowercase=false)"


def test_compare_builds_rest_mex_table(reviews):
    texts, labels = reviews
    tasks = {"Polarity": [1, 2, 3, 4, 5] * 30, "Type": labels, "Country": ["mx", "cu", None] * 50}
    table = compare([GOOD, BLIND], texts, tasks).tables()[-1]
    polarity, kind, country, score = (cell.value for cell in table.rows[0][1:])
    assert score == pytest.approx((2 * polarity + kind + country) / 4)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("no-such", "no classifier named"),
        (BLIND | {"options": {"bucket": 1}}, "no option 'bucket'"),
        (BLIND | {"option": {}}, "no setting 'option'"),
        (BLIND | {"grid": {"buckets": 4}}, "list of values"),
        (BLIND | {"grid": {"buckets": range(10**9)}}, "limit"),
        (GOOD, "More than one"),
        ({"model": "mi-zh", "preprocessor": "zh"}, "own preprocessor"),
        ({"classifier": "counter", "fine_tune": True}, "fine_tune needs a model"),
        ({"model": "no-such"}, "neither a directory"),
    ],
)
def test_compare_rejects_invalid_model_before_training(reviews, counter, second, message):
    with pytest.raises(TourismNLPError, match=message):
        compare([GOOD, second], *reviews)
    assert not counter.fits


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a"] * 150, "one class"), (["a", "b"], "2 labels"), (range(150), "limit")],
)
def test_compare_rejects_invalid_labels_before_training(reviews, counter, labels, message):
    with pytest.raises(InputError, match=message):
        compare(GOOD, reviews[0], labels)
    assert not counter.fits


def test_ablate_switches_each_step(reviews):
    result = ablate(GOOD | {"preprocessor": "switches"}, *reviews)
    assert result.models == ["none", "keep_words", "lower", "all"]
    assert [result.mean(model) > 0.7 for model in result.models] == [False, True, False, True]
    with pytest.raises(InputError, match="Its switches: keep_words"):
        ablate(GOOD | {"preprocessor": "switches"}, *reviews, steps=["nothing"])


@pytest.mark.parametrize(
    ("language", "preprocessor", "row_count"),
    [("zh", "zh-paper", 16), ("es", "es-paper", 32), ("en", "plain", 2)],
)
def test_ablate_picks_preprocessor_by_language(counter, language, preprocessor, row_count):
    result = ablate("counter", *made_up(language, 40))
    settings = {str(train.texts.preprocessor.options()) for train, _ in counter.fits}
    assert len(result.models) == len(settings) == row_count
    assert {point.config.preprocessor for point in result.points} == {preprocessor}


def test_best_selects_on_validation_rows():
    train = ["great", "awful"] * 5, ["positive", "negative"] * 5
    validation = ["great x", "awful x"], ["positive", "negative"]
    # The test labels contradict the training labels, so the worse model scores higher on them.
    test = ["great y", "awful y"], ["negative", "positive"]
    result = compare([BLIND, GOOD], *train, validation=validation, test=test)
    assert result.mean("blind") > result.mean("good")
    assert result.best() == result.best("accuracy") == "good"
    assert "against good" in result.tables()[-1].caption


def test_best_needs_validation_rows(reviews):
    result = compare([BLIND, GOOD], *reviews, split=[8, 0, 2])
    assert "against blind, the first row" in str(result)
    with pytest.raises(InputError, match="validation rows"):
        result.best()


def test_compare_prefers_lower_mae(reviews):
    stars = [{"negative": 1, "neutral": 3, "positive": 5}[label] for label in reviews[1]]
    result = compare([BLIND, GOOD], reviews[0], stars, split=[4, 2, 4])
    assert list(result.classes) == ["rating"]
    assert result.best("mae") == "good" and result.p_value("good", "blind", "mae") < 0.05
    overall = result.tables()[1]
    assert overall.header[-2:] == ["MAE", "Quadratic kappa"]
    assert [cell.is_significant for cell in overall.rows[1][-2:]] == [True, True]


def test_compare_scores_trained_models_unchanged(reviews, counter, tmp_path):
    model = create("counter", "plain").fit(list(WORDS.values()), list(WORDS))
    model.save(tmp_path / "saved")
    result = compare({"object": model, "directory": tmp_path / "saved"}, *reviews, seeds=[0, 1])
    assert len(counter.fits) == 1
    assert result.scores("object") == result.scores("directory")
    assert result.mean("object", "accuracy") > 0.85
    assert "0 training, 30 validation and 120 test rows" in str(result)


def test_compare_matches_ready_model_task_and_classes():
    texts, stars = made_up("es", 100)
    by_stars = compare(["mi-es", "knn"], texts, {"Estrellas": stars})
    assert by_stars.mean("mi-es", "mae") < 1
    names = ["Negativo" if count < 4 else "Positivo" for count in stars]
    assert compare(["mi-es", "knn"], texts, {"y": names}).mean("mi-es", "accuracy") > 0.7


def test_compare_applies_label_map_to_model_classes(reviews):
    model = create("counter", "plain").fit(list(WORDS.values()), list(WORDS))
    result = compare({"saved": model}, *reviews, label_map={"neutral": "positive"})
    assert result.mean("saved", "accuracy") > 0.85


def test_compare_fine_tunes_a_copy():
    texts, stars = made_up("es", 200)
    inverted = ["negative" if count > 3 else "positive" for count in stars]
    model = load("mi-es")
    before = model.predict_proba(texts)
    result = compare(
        {"ready": model, "tuned": {"model": model, "fine_tune": True}}, texts, inverted
    )
    assert result.best() == "tuned" and result.p_value("ready", "tuned") < 0.01
    np.testing.assert_array_equal(model.predict_proba(texts), before)


def test_compare_rejects_fine_tuning_of_unsupported_classifier(reviews):
    model = create("counter", "plain").fit(*reviews)
    with pytest.raises(InputError, match="cannot be fine-tuned"):
        compare({"model": model, "fine_tune": True}, *reviews)


@pytest.mark.parametrize("head", [LogisticRegression(), LinearSVC()])
def test_compare_trains_clone_of_scikit_learn_model(reviews, counter, head):
    estimator = make_pipeline(CountVectorizer(), head)
    result = compare([GOOD, estimator], *reviews)
    train_texts, test = counter.fits[0][0].texts.raw, result.runs[1].test["sentiment"]
    assert len(train_texts) == 90 and not hasattr(estimator, "classes_")
    assert result.models[1] == f"CountVectorizer + {type(head).__name__}"
    np.testing.assert_array_equal(test.y_pred, result.runs[0].test["sentiment"].y_pred)


def test_compare_scores_fitted_scikit_learn_model_unchanged(reviews):
    estimator = make_pipeline(CountVectorizer(), LogisticRegression())
    estimator.fit(list(WORDS.values()), list(WORDS)[::-1])
    assert compare({"inverted": estimator}, *reviews).mean("inverted", "accuracy") < 0.4


def test_compare_explains_estimator_without_vectorizer(reviews):
    with pytest.raises(InputError, match="raw texts"):
        compare(LogisticRegression(), *reviews)


def test_compare_passes_class_offsets_option(reviews):
    texts, labels = (column * 4 for column in reviews)
    texts = [f"{text} copy{index}" for index, text in enumerate(texts)]
    config = ModelConfig("counter", "plain", options={"buckets": 1, "class_offsets": False})
    assert not any(
        build_model(config, 0, "cpu").fit(texts, labels).calibration["sentiment"].offsets
    )


def test_compare_retrains_after_source_edit(reviews, counter, tmp_path, monkeypatch):
    source = tmp_path / "plugin_source.py"
    monkeypatch.setattr(sys.modules[counter.__module__], "__file__", str(source))
    for code, fit_count in [("x = 1", 1), ("x = 1", 1), ("x = 2", 2)]:
        source.write_text(code, encoding="utf-8")
        compare(GOOD, *reviews, keep=tmp_path / "runs")
        assert len(counter.fits) == fit_count


def test_compare_rescores_replaced_saved_model(reviews, tmp_path):
    accuracies = []
    for labels in (list(WORDS), list(WORDS)[::-1]):
        create("counter", "plain").fit(list(WORDS.values()), labels).save(tmp_path / "model")
        result = compare({"saved": tmp_path / "model"}, *reviews, keep=tmp_path / "runs")
        accuracies.append(result.mean("saved", "accuracy"))
    assert accuracies[0] > 0.85 > 0.4 > accuracies[1]
