import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tourism_nlp.labels import SENTIMENTS
from tourism_nlp.neural.windows import Windows


@given(st.lists(st.integers(0, 700), min_size=1, max_size=8), st.integers(1, 130))
def test_cover_includes_every_position_once(lengths, size):
    windows = Windows.cover(np.array(lengths), size)
    assert windows.lengths.max() <= size
    for row, length in enumerate(lengths):
        in_row = windows.rows == row
        spans = zip(windows.starts[in_row], windows.lengths[in_row], strict=True)
        assert [p for start, n in spans for p in range(start, start + n)] == list(range(length))


def test_combine_weights_windows_by_polarity():
    windows = Windows.cover(np.array([1300, 10]), 100)
    scores = np.array([[0.05, 0.6, 0.35]] * 12 + [[0.9, 0.08, 0.02], [0.1, 0.2, 0.7]])
    combined = windows.combine(scores, SENTIMENTS)
    assert combined[0].argmax() == 0
    np.testing.assert_allclose(combined[1], scores[-1])


def test_with_endings_extends_only_rows_of_three_windows():
    windows = Windows.cover(np.array([5, 25, 0, 20]), 10).with_endings(2)
    assert windows.rows.tolist() == [0, 1, 1, 1, 1, 2, 3, 3]
    assert windows.starts.tolist() == [0, 0, 8, 16, 23, 0, 0, 10]
    assert windows.lengths.tolist() == [5, 8, 8, 9, 2, 0, 10, 10]
    assert windows.firsts.tolist() == [0, 1, 5, 6]


@pytest.mark.parametrize(
    ("window_labels", "expected"),
    [([2, 0, 2], "negative"), ([2, 2, 2], "none"), ([3, 2, 0], "neutral"), ([3, 3, 2], "positive")],
)
def test_combine_opinions_counts_an_opinion_in_any_window(window_labels, expected):
    classes = ["negative", "neutral", "none", "positive"]
    single = [0.4, 0.1, 0.2, 0.3]
    probabilities = np.vstack([0.02 + 0.92 * np.eye(4)[window_labels], single])
    combined = Windows.cover(np.array([30, 5]), 10).combine_opinions(probabilities, classes)
    assert classes[combined[0].argmax()] == expected
    np.testing.assert_allclose(combined[0].sum(), 1)
    np.testing.assert_allclose(combined[1], single)
