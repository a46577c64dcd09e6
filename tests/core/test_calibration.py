import numpy as np

from tourism_nlp.calibration import Calibration, compute_macro_f1, softmax


def make_overconfident_scores(seed, rows=6000):
    rng = np.random.default_rng(seed)
    prior = np.array([0.04, 0.08, 0.88])
    y_true = rng.choice(3, rows, p=prior)
    evidence = 1.2 * (1.2 * np.eye(3)[y_true] + rng.normal(size=(rows, 3)))
    return softmax(3 * (evidence + np.log(prior))), y_true


def test_calibration_fit_generalizes_to_new_rows():
    calibration = Calibration.fit(*make_overconfident_scores(0))
    raw, y_true = make_overconfident_scores(1)
    tuned = calibration.apply(raw)
    assert (
        compute_macro_f1(y_true, tuned.argmax(1), 3)
        > compute_macro_f1(y_true, raw.argmax(1), 3) + 0.03
    )
    assert abs(tuned.max(1).mean() - np.mean(tuned.argmax(1) == y_true)) < 0.02


def test_calibration_fit_on_few_rows_is_identity():
    raw, y_true = make_overconfident_scores(0, rows=10)
    np.testing.assert_allclose(Calibration.fit(raw, y_true).apply(raw), raw)


def test_calibration_fit_moves_further_from_previous_with_more_rows():
    previous = Calibration((0.5, 0.0, 0.0), 1.0)
    few, many = (
        Calibration.fit(*make_overconfident_scores(0, rows), previous) for rows in (40, 6000)
    )
    assert np.abs(np.subtract(few.offsets, previous.offsets)).max() < 0.5
    assert np.abs(np.subtract(many.offsets, previous.offsets)).max() > 1
    assert few.temperature < 1.6 < many.temperature


def test_calibration_fit_without_class_offsets_keeps_labels():
    raw, y_true = make_overconfident_scores(0)
    calibration = Calibration.fit(raw, y_true, class_offsets=False)
    assert calibration.offsets == (0, 0, 0)
    assert calibration.temperature > 1.5


def test_calibration_invert_undoes_apply():
    raw, calibration = make_overconfident_scores(0, rows=20)[0], Calibration((1.0, -0.5, 0.0), 2.0)
    np.testing.assert_allclose(calibration.invert(calibration.apply(raw)), raw)
