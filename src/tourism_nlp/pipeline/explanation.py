"""Model-agnostic explanations, by occluding words."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tourism_nlp.calibration import safe_log

_MAX_OCCLUSIONS = 128


class Contribution(NamedTuple):
    """A word and its weight: positive if it supports the label, negative if it opposes it."""

    word: str
    weight: float


def explain_by_occlusion(
    text: str, spans: list[tuple[int, int]], predict_probability: Callable[[list[str]], np.ndarray]
) -> list[tuple[str, float]]:
    """Return the drop in the label's log-odds when each of the `spans` of `text` is removed.

    In a long text adjacent spans are removed together, which bounds the cost.
    """
    group_size = max(1, math.ceil(len(spans) / _MAX_OCCLUSIONS))
    groups = [spans[first : first + group_size] for first in range(0, len(spans), group_size)]
    ranges = [(group[0][0], group[-1][1]) for group in groups]
    variants = [text[:start] + text[end:] for start, end in ranges]
    probabilities = predict_probability([text, *variants])
    baseline, *occluded = safe_log(probabilities) - safe_log(1 - probabilities)
    return [
        (text[start:end], float(baseline - log_odds))
        for (start, end), log_odds in zip(ranges, occluded, strict=True)
    ]
