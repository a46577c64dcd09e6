import numpy as np
import pytest

from tourism_nlp.labels import get_polarity_scores, reconcile_rating


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["中评", "好评", "差评"], [0, 1, -1]),
        (["Neg", "POS"], [-1, 1]),
        ([3, 4, 5], [0, 0.5, 1]),
        ([2.5, 4.5], [-0.25, 0.75]),
        ([2, 0, 1], [1, -1, 0]),
    ],
)
def test_get_polarity_scores_follows_meaning_not_order(classes, expected):
    assert get_polarity_scores(classes).tolist() == expected


def test_reconcile_rating_removes_opposing_ratings():
    rng = np.random.default_rng(0)
    scores = {"sentiment": rng.dirichlet([1] * 3, 500), "rating": rng.dirichlet([1] * 5, 500)}
    classes = {"sentiment": ["negative", "neutral", "positive"], "rating": [1, 2, 3, 4, 5]}
    reconcile_rating(scores, classes)
    sentiment, stars = scores["sentiment"].argmax(1), scores["rating"].argmax(1) + 1
    assert set(stars[sentiment == 0]) == {1, 2, 3}
    assert set(stars[sentiment == 2]) == {3, 4, 5}
    np.testing.assert_allclose(scores["rating"].sum(1), 1)
