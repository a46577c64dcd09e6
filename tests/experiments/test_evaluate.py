import json

import numpy as np
import pytest
from sklearn import metrics as reference

import tourism_nlp
from tourism_nlp import InputError, evaluate

STARS = {"negative": 1, "neutral": 3, "positive": 5}


@pytest.fixture
def model(reviews):
    return tourism_nlp.create("counter", "plain").fit(*(column[:60] for column in reviews))


def test_evaluate_scores_match_scikit_learn(model, reviews):
    texts, labels = reviews
    result = evaluate(model, texts, labels, rounds=0)
    report = reference.classification_report(labels, model.predict(texts), output_dict=True)
    assert 0.8 < result["accuracy"] == pytest.approx(report["accuracy"]) and result["accuracy"] < 1
    assert result["macro_f1"] == pytest.approx(report["macro avg"]["f1-score"])
    assert result["weighted_recall"] == pytest.approx(report["weighted avg"]["recall"])
    assert result["precision:neutral"] == pytest.approx(report["neutral"]["precision"])
    area = reference.roc_auc_score(labels, model.predict_proba(texts), multi_class="ovr")
    assert result["auc"] == pytest.approx(area)


def test_evaluate_accuracy_interval_matches_binomial(model, reviews):
    result = evaluate(model, *reviews)
    accuracy = result["accuracy"]
    margin = 1.96 * np.sqrt(accuracy * (1 - accuracy) / 150)
    assert result.interval("accuracy") == pytest.approx(
        (accuracy - margin, accuracy + margin), abs=0.015
    )
    assert result.interval("auc")[0] < result["auc"] < result.interval("auc")[1]


@pytest.mark.parametrize(
    "spellings",
    [
        [2, 3, 4],
        [1.0, 3.0, 5.0],
        ["1", " 3", "5.0"],
        ["Negative ", "NEU", "Pos"],
        ["差评", "中评", "好评"],
        ["negativo", "neutro", 5],
    ],
)
def test_evaluate_reads_names_and_stars_alike(model, reviews, spellings):
    texts, labels = reviews
    respelled = [spellings[list(STARS).index(label)] for label in labels]
    expected = evaluate(model, texts, labels, rounds=0).scores
    assert evaluate(model, texts, respelled, rounds=0).scores == expected


def test_evaluate_reads_equal_pl_and_nl_as_neutral(model):
    texts = ["great", "awful", "okay", "okay"]
    result = evaluate(model, texts, {"PL": [1, 0, 0, 1], "NL": [0, 1, 0, 1]}, rounds=0)
    assert result.to_dict()["sentiment"]["confusion"] == [[1, 0, 0], [0, 2, 0], [0, 0, 1]]
    with pytest.raises(InputError, match="0 or 1"):
        evaluate(model, texts, {"PL": [1, 0, 0, 2], "NL": [0, 1, 0, 1]})


@pytest.mark.parametrize("codes", [(0, 1), (1, 2), (-1, 1), ("bad", "good")])
def test_evaluate_requires_label_map_for_codes(model, codes):
    with pytest.raises(InputError, match="--label-map"):
        evaluate(model, ["awful", "great"], codes)
    label_map = dict(zip(codes, ["negative", "positive"], strict=True))
    assert (
        evaluate(model, ["awful", "great"], codes, label_map=label_map, rounds=0)["macro_f1"] == 1
    )


def test_evaluate_counts_withheld_as_error_and_skips_unlabelled(model):
    result = evaluate(model, ["great", " ", "awful"], ["positive", "positive", None], rounds=20)
    content = json.loads(json.dumps(result.to_dict(), allow_nan=False))["sentiment"]
    assert (content["rows"], content["withheld"], content["scores"]["accuracy"]) == (2, 1, 0.5)
    assert "1 withheld" in str(result)


def test_evaluate_drop_removes_rows_and_predictions(model):
    texts = ["okay okay great", "okay okay awful", "okay"]
    result = evaluate(model, texts, [5, 1, 3], drop=["neutral"], rounds=0)
    assert result.to_dict()["sentiment"]["confusion"] == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="no label 'nuetral'"):
        evaluate(model, texts, [5, 1, 3], drop=["nuetral"])


def test_evaluate_counts_class_that_model_lacks_as_error():
    model = tourism_nlp.create("counter", "plain").fit(["awful", "great"], ["negative", "positive"])
    result = evaluate(model, ["awful", "great", "great"], [1, 5, 3], rounds=0)
    assert result["accuracy"] == pytest.approx(2 / 3)


def test_evaluate_gives_rest_mex_score_an_interval(reviews):
    texts, labels = reviews
    y_true = {"rating": [STARS[x] for x in labels], "type": labels, "country": ["mx", "cu"] * 75}
    model = tourism_nlp.create("counter", "plain").fit(texts, y_true)
    result = evaluate(model, texts, y_true, rounds=50)
    y_pred = {task: model.predict(texts, task) for task in y_true}
    assert result["rest_mex_score"] == tourism_nlp.metrics.rest_mex_score(y_true, y_pred)
    low, high = result.interval("rest_mex_score")
    assert low < result["rest_mex_score"] < high


@pytest.mark.parametrize(("labels", "message"), [([5], "2 texts but 1"), ([None, ""], "No row")])
def test_evaluate_rejects_invalid_labels(model, labels, message):
    with pytest.raises(InputError, match=message):
        evaluate(model, ["great", "awful"], labels)


@pytest.fixture
def rating_model(reviews):
    texts, labels = reviews
    tasks = {"sentiment": labels, "rating": [STARS[label] for label in labels]}
    return tourism_nlp.create("counter", "plain").fit(texts, tasks)


def test_evaluate_two_class_labels_exclude_neutral_from_macro_average(model):
    texts = ["awful"] * 10 + ["great"] * 9 + ["okay"]
    result = evaluate(model, texts, ["negative"] * 10 + ["positive"] * 10, rounds=20)
    assert result["accuracy"] == 0.95
    assert result["macro_f1"] == pytest.approx((1 + 18 / 19) / 2)
    assert result.to_dict()["sentiment"]["scores"]["f1:neutral"] is None


def test_evaluate_compares_stars_with_rating(rating_model):
    result = evaluate(rating_model, ["awful", "okay", "great", "great"], [1, 3, 5, 4], rounds=20)
    assert list(result.to_dict()) == ["rating"]
    assert "compared with the task 'rating'" in str(result)
    assert result["mae"] == 0.25
    kappa = reference.cohen_kappa_score(
        [1, 3, 5, 4], [1, 3, 5, 5], labels=range(1, 6), weights="quadratic"
    )
    assert result["quadratic_kappa"] == pytest.approx(kappa)
    assert result.interval("mae")[0] <= 0.25 <= result.interval("mae")[1]


@pytest.mark.parametrize("settings", [{"task": "sentiment"}, {"drop": ["neutral"]}])
def test_evaluate_reads_stars_as_sentiments_on_request(rating_model, settings):
    result = evaluate(rating_model, ["awful", "okay", "great"], [2, 3, 4], rounds=0, **settings)
    assert result["sentiment", "accuracy"] == 1
    assert "1-2 negative" in str(result)


def test_evaluate_rescales_ten_point_ratings(rating_model):
    result = evaluate(rating_model, ["awful", "okay", "great"], [2.5, 6, 9.2], "rating", rounds=0)
    assert result["accuracy"] == 1
    assert "out of 10" in str(result)


def test_evaluate_routes_rows_by_language():
    texts = ["风景很美，非常值得推荐", "Un lugar precioso, lo recomiendo mucho"] * 2
    labels, models = ["positive"] * 4, {"zh": "mi-zh", "es": "mi-es"}
    assert evaluate(models, texts, labels, rounds=0)["accuracy"] == 1
    assert evaluate("mi-zh", texts, labels, rounds=0).to_dict()["sentiment"]["withheld"] == 2
