"""The meaning of sentiment and star labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from tourism_nlp.labels.encoding import Label, normalize_label
from tourism_nlp.labels.ratings import is_star_scale

SENTIMENTS = ("negative", "neutral", "positive")
SENTIMENT_OF_STARS = {1: "negative", 2: "negative", 3: "neutral", 4: "positive", 5: "positive"}
_SENTIMENT_OF_NAME = {
    name: sentiment
    for sentiment, names in {
        "negative": "negative neg negativo negativa 差评 差評 负面 負面 负向 消极",
        "neutral": "neutral neu neutro neutra 中评 中評 中性 中立",
        "positive": "positive pos positivo positiva 好评 好評 正面 正向 积极",
    }.items()
    for name in names.split()
}


def parse_sentiment(label: Label) -> str | None:
    """Return the sentiment that a `label` such as `Pos`, `negativo` or `好评` names."""
    return _SENTIMENT_OF_NAME.get(normalize_label(label))


def get_polarity_scores(classes: Sequence[Label]) -> np.ndarray | None:
    """Return a score from -1 to 1 per class if `classes` are sentiments or numbers."""
    sentiments = [parse_sentiment(label) for label in classes]
    if all(sentiments):
        return np.array([SENTIMENTS.index(str(name)) - 1.0 for name in sentiments])
    if not all(isinstance(label, int | float) for label in classes):
        return None
    values = np.array(classes, float)
    # Three stars are neutral even where the lower ratings do not occur. Half stars round up.
    is_stars = is_star_scale(np.ceil(values).tolist())
    low, high = (1, 5) if is_stars else (values.min(), values.max())
    return np.maximum(2 * (values - low) / (high - low) - 1, -1)


def reconcile_rating(
    probabilities: dict[str, np.ndarray], classes: Mapping[str, Sequence[Label]]
) -> None:
    """Where a row's top rating opposes its top sentiment, zero the opposing ratings, in place."""
    sentiments, stars = classes.get("sentiment", ()), classes.get("rating", ())
    if not (set(sentiments) <= set(SENTIMENTS) and set(stars) <= set(SENTIMENT_OF_STARS)):
        return
    if not (sentiments and stars):
        return
    star_signs = np.sign(np.array(stars) - 3)
    class_signs = np.array([SENTIMENTS.index(str(label)) - 1 for label in sentiments])
    row_signs = class_signs[probabilities["sentiment"].argmax(1)]
    rating = probabilities["rating"]
    rows = np.flatnonzero(row_signs * star_signs[rating.argmax(1)] < 0)
    is_allowed = row_signs[rows, None] * star_signs >= 0
    masked = np.where(is_allowed | ~is_allowed.any(1, keepdims=True), rating[rows] + 1e-12, 0)
    rating[rows] = masked / masked.sum(1, keepdims=True)
