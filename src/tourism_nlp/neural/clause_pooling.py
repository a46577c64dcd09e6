"""Pooling a token head's logits into probabilities for each clause."""

from collections.abc import Mapping, Sequence

import numpy as np

from tourism_nlp.calibration import softmax
from tourism_nlp.labels import (
    ASPECT_PREFIX,
    CLAUSE_SENTIMENT,
    OPINION_CLASSES,
    Label,
    find_sentiment_task,
)
from tourism_nlp.text import Ragged

_UNREAD_LOGIT = -1e4


def assign_tokens(
    ids: Ragged, token_sizes: np.ndarray, clause_sizes: np.ndarray, clause_rows: np.ndarray
) -> np.ndarray:
    """The clause index of each of `ids.values`, or -1 in a text that has no clause.

    `token_sizes` and `clause_sizes` are in one unit, such as characters. A token belongs to the
    clause that holds its midpoint; tokens past the last clause belong to that clause.
    """
    token_rows = np.repeat(np.arange(len(ids)), ids.lengths)
    token_ends = np.concatenate([[0], np.cumsum(token_sizes)])
    clause_ends = np.concatenate([[0], np.cumsum(clause_sizes)])
    first_clauses = np.searchsorted(clause_rows, np.arange(len(ids) + 1))
    shifts = clause_ends[first_clauses[:-1]] - token_ends[ids.offsets[:-1]]
    midpoints = token_ends[1:] - token_sizes / 2 + shifts[token_rows]
    indices = np.searchsorted(clause_ends[1:], midpoints, "right")
    last_clauses = np.where(np.diff(first_clauses), first_clauses[1:] - 1, -1)
    return np.minimum(indices, last_clauses[token_rows])


def pool_clauses(
    token_logits: np.ndarray,
    clause_indices: np.ndarray,
    clause_count: int,
    classes: Mapping[str, Sequence[Label]],
) -> dict[str, np.ndarray]:
    """Each clause's probabilities, from the maximum of its tokens' logits.

    The result has each `aspect:` task and, if it was trained, the general opinion under
    `clause:sentiment`. A clause with no token, such as one that was truncated, has no opinion.
    """
    groups = {task: labels for task, labels in classes.items() if task.startswith(ASPECT_PREFIX)}
    groups[CLAUSE_SENTIMENT] = OPINION_CLASSES
    is_none = np.array([label == "none" for labels in groups.values() for label in labels])
    logits = np.tile(np.where(is_none, 0, _UNREAD_LOGIT), (clause_count + 1, 1))
    firsts = np.flatnonzero(np.diff(clause_indices, prepend=-2))
    # Index -1 is the spare last row.
    logits[clause_indices[firsts]] = np.maximum.reduceat(token_logits, firsts)
    edges = np.cumsum([len(labels) for labels in groups.values()])[:-1]
    pooled = dict(zip(groups, map(softmax, np.split(logits[:-1], edges, 1)), strict=True))
    if find_sentiment_task(classes) in (None, CLAUSE_SENTIMENT):
        del pooled[CLAUSE_SENTIMENT]
    return pooled
