import numpy as np

from tourism_nlp import Ragged
from tourism_nlp.neural.clause_pooling import assign_tokens, pool_clauses


def test_assign_tokens_restarts_at_each_text():
    ids = Ragged.from_rows([[7, 7, 7, 7], [7], [], [7, 7, 7]])
    token_sizes = np.array([2, 1, 3, 9, 1, 1, 3, 1])
    indices = assign_tokens(ids, token_sizes, np.array([3, 3, 2, 3]), np.array([0, 0, 3, 3]))
    assert indices.tolist() == [0, 0, 1, 1, -1, 2, 3, 3]


def test_pool_clauses_takes_the_maximum_over_tokens():
    classes = {"type": ["hotel", "park"], "aspect:food": ["none", "positive"]}
    token_logits = np.zeros((3, 6))
    token_logits[:, 1] = [np.log(3), -5, 99]
    pooled = pool_clauses(token_logits, np.array([0, 0, -1]), 2, classes)
    assert list(pooled) == ["aspect:food"]
    np.testing.assert_allclose(pooled["aspect:food"], [[0.25, 0.75], [1, 0]])
