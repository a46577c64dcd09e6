"""Labels: parsing, encoding as class indices, and their sentiment."""

from tourism_nlp.labels.encoding import (
    ASPECT_PREFIX,
    CLAUSE_PREFIX,
    CLAUSE_SENTIMENT,
    MISSING,
    OPINION_CLASSES,
    Label,
    as_task_labels,
    encode_labels,
    get_classes,
    is_hidden_task,
    normalize_label,
)
from tourism_nlp.labels.normalization import (
    LabelColumn,
    infer_task_name,
    map_labels_to_classes,
    normalize_labels,
    parse_labels,
    read_labels,
)
from tourism_nlp.labels.opinions import (
    check_aspect_classes,
    find_sentiment_task,
    get_opinion_matrix,
)
from tourism_nlp.labels.ratings import (
    RATING_SCALES,
    detect_rating_scale,
    is_star_scale,
    parse_stars,
    rating_to_stars,
)
from tourism_nlp.labels.sentiment import (
    SENTIMENT_OF_STARS,
    SENTIMENTS,
    get_polarity_scores,
    parse_sentiment,
    reconcile_rating,
)

__all__ = [
    "ASPECT_PREFIX",
    "CLAUSE_PREFIX",
    "CLAUSE_SENTIMENT",
    "MISSING",
    "OPINION_CLASSES",
    "RATING_SCALES",
    "SENTIMENTS",
    "SENTIMENT_OF_STARS",
    "Label",
    "LabelColumn",
    "as_task_labels",
    "check_aspect_classes",
    "detect_rating_scale",
    "encode_labels",
    "find_sentiment_task",
    "get_classes",
    "get_opinion_matrix",
    "get_polarity_scores",
    "infer_task_name",
    "is_hidden_task",
    "is_star_scale",
    "map_labels_to_classes",
    "normalize_label",
    "normalize_labels",
    "parse_labels",
    "parse_sentiment",
    "parse_stars",
    "rating_to_stars",
    "read_labels",
    "reconcile_rating",
]
