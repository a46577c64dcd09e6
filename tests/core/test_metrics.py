import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from tourism_nlp import InputError, metrics

LABELS = st.sampled_from(["a", "b", "c", "d"])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(LABELS, LABELS | st.none()), min_size=1, max_size=30))
def test_confusion_matches_scikit_learn(pairs):
    y_true, y_pred = zip(*pairs, strict=True)
    actual = metrics.confusion(y_true, y_pred)
    classes = sorted({*y_true, *y_pred} - {None})
    y_pred = [label or "withheld" for label in y_pred]
    for average, combine in [
        (None, np.array),
        ("macro", actual.macro),
        ("weighted", actual.weighted),
    ]:
        labels = sorted(set(y_true)) if average else classes
        expected = reference.precision_recall_fscore_support(
            y_true, y_pred, labels=labels, average=average, zero_division=0
        )
        scores = [combine(values) for values in (actual.precision, actual.recall, actual.f1)]
        np.testing.assert_allclose(scores, expected[:3])
    assert actual.accuracy == pytest.approx(reference.accuracy_score(y_true, y_pred))
    matrix = reference.confusion_matrix(y_true, y_pred, labels=[*classes, "withheld"])
    np.testing.assert_array_equal(actual.counts, matrix[:-1])


def test_roc_curve_matches_scikit_learn_with_tied_scores():
    random = np.random.default_rng(0)
    positive = random.random(300) < 0.3
    scores = np.round(random.random(300) + positive / 3, 1)
    expected = reference.roc_curve(positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(metrics.roc_curve(positive, scores), expected[:2])
    assert metrics.auc(positive, scores) == pytest.approx(reference.roc_auc_score(positive, scores))
    assert np.isnan(metrics.auc(np.ones(3, bool), scores[:3]))


def test_calibration_error_weights_bins_by_row_count():
    is_correct, confidence = np.array([1, 0, 1, 1], bool), np.array([0.95, 0.95, 1.0, 0.6])
    assert metrics.calibration_error(is_correct, confidence) == pytest.approx((0.9 + 0.4) / 4)


def test_rest_mex_polarity_of_majority_baseline_matches_task_overview():
    y_true = np.repeat([1, 2, 3, 4, 5], [2560, 2866, 9133, 25938, 67366])
    assert round(metrics.rest_mex_polarity(y_true, [5] * len(y_true)), 3) == 0.072


def test_rest_mex_score_ignores_missing_labels_per_task():
    y_true = {"rating": [1, 5, 5, None], "type": list("hhrr"), "country": ["m", None, "c", "c"]}
    y_pred = {"rating": [5, 5, 5, 1], "type": list("hhrr"), "country": list("mmmc")}
    polarity = (2 / 3 * 0 + 1 / 3 * 0.8) / 1
    assert metrics.rest_mex_score(y_true, y_pred) == pytest.approx((2 * polarity + 1 + 2 / 3) / 4)
    with pytest.raises(InputError, match="country"):
        metrics.rest_mex_score({"rating": [1]}, {"rating": [1]})


def test_macro_f1_rejects_different_lengths():
    with pytest.raises(InputError, match=r"2 .* 1 "):
        metrics.macro_f1([1, 2], [1])


def test_macro_f1_ignores_class_absent_from_true_labels():
    y_true = ["negative"] * 10 + ["positive"] * 10
    assert metrics.macro_f1(y_true, [*y_true[:19], "neutral"]) == pytest.approx((1 + 18 / 19) / 2)


@pytest.mark.parametrize("stars", [[1, 2, 3, 4, 5], [1, 4, 5]])
def test_ordinal_metrics_match_scikit_learn(stars):
    y_true, y_pred = np.random.default_rng(0).choice(stars, (2, 200))
    y_pred[:120] = y_true[:120]
    kappa = reference.cohen_kappa_score(y_true, y_pred, labels=range(1, 6), weights="quadratic")
    with_withheld = [*y_true, 5], [*y_pred, None]
    assert metrics.quadratic_kappa(*with_withheld) == pytest.approx(kappa)
    mae = reference.mean_absolute_error(y_true, y_pred)
    assert metrics.mean_absolute_error(*with_withheld) == pytest.approx(mae)


def test_ordinal_metrics_reject_names():
    with pytest.raises(InputError, match="numeric labels"):
        metrics.quadratic_kappa(["good", "bad"], ["good", "bad"])
