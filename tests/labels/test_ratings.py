import numpy as np
import pytest

from tourism_nlp.labels import detect_rating_scale, is_star_scale, rating_to_stars


@pytest.mark.parametrize(
    ("ratings", "expected"),
    [
        ([1, 4.5, 5, None], 5),
        ([4, 5, 3, 55, 5], 5),
        ([4, 5] * 50 + [8], 5),
        ([7.5, 9.6, 10, 2], 10),
        ([10, 30, 50, 40], 50),
        ([20, 100, 85], 100),
        ([0, 1, 2, 1], None),
        ([-1, 0, 1], None),
        ([120, 300, 80], None),
        ([None, float("nan")], None),
        ([], None),
    ],
)
def test_detect_rating_scale_returns_smallest_fitting_scale(ratings, expected):
    assert detect_rating_scale(ratings) == expected


def test_rating_to_stars_rescales_and_masks_invalid_ratings():
    actual = rating_to_stars([10, 7, 1, 0, 55, None], 10)
    np.testing.assert_array_equal(actual, [5, 3.5, 1, np.nan, np.nan, np.nan])


def test_rating_to_stars_accepts_scale_per_rating():
    assert rating_to_stars([4, 8, 40, 80], [5, 10, 50, 100]).tolist() == [4] * 4


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([1, "4", 5.0, None], True),
        ([1, 2, 3], False),
        ([0, 4], False),
        ([True], False),
        ([], False),
    ],
)
def test_is_star_scale_requires_label_above_three(labels, expected):
    assert is_star_scale(labels) is expected
