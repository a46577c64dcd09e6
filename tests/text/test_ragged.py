import numpy as np
import pytest

from tourism_nlp.text import get_batch_slices


@pytest.mark.parametrize(("row_count", "expected"), [(20, [20]), (60, [30, 30]), (280, [70] * 4)])
def test_get_batch_slices_balances_threads(row_count, expected):
    batches = get_batch_slices(np.full(row_count, 9), size=1000, threads=2)
    assert [batch.stop - batch.start for batch in batches] == expected
