"""Scoring each distinct review once, in one pass of the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tourism_nlp import registry
from tourism_nlp.aspects import (
    CLAUSE_SCHEMA,
    OPINION_SCHEMA,
    AspectWords,
    apply_column_polarity,
)
from tourism_nlp.labels import SENTIMENTS, Label, find_sentiment_task, get_polarity_scores
from tourism_nlp.language import Language
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.pipeline.predictions import Predictions
from tourism_nlp.routing import SAMPLE_ROWS, Router
from tourism_nlp.screening.language_detection import detect_language
from tourism_nlp.text import get_batch_slices, get_lengths
from tourism_nlp.utils.progress import progress_bar

_BATCH_CHARACTERS = 500_000
_IS_COUNTED = (pl.col("status") == "ok") & pl.col("duplicate_of").is_null()


@dataclass(frozen=True, eq=False)
class ScoredReviews:
    """The input rows with the model's predictions."""

    rows: pl.DataFrame
    """Every row of `Reviews.to_frame`, with `status`, `language`, `label`, `confidence`,
    `negative_probability` and `predicted_rating`."""
    opinions: pl.DataFrame
    """A row of `OPINION_SCHEMA` per counted review and aspect."""
    clauses: pl.DataFrame
    """A row of `CLAUSE_SCHEMA` per clause of a counted review."""
    label_names: dict[Label, str]
    """The report's name for each of the model's labels."""
    is_polar: bool
    """Whether the labels are known to run from negative to positive."""

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """The rows that count: those that are scored and are not duplicates."""
        return self.rows.filter(_IS_COUNTED)

    @property
    def label_columns(self) -> dict[str, str]:
        """The column of each label's count. The prefix keeps a label `place` from colliding."""
        if self.is_polar:
            return {label: label for label in SENTIMENTS}
        return {label: f"label_{label}" for label in self.label_names.values()}


def score_reviews(
    rows: pl.DataFrame,
    router: Router,
    aspects: AspectWords | None,
    extra_aspects: AspectWords | None,
) -> ScoredReviews:
    """Score `rows` from `Reviews.to_frame`. The aspects are as in `Pipeline.score_opinions`."""
    rows = rows.with_columns(text_id=pl.col("row").first().over("text", "liked", "disliked"))
    distinct = rows.filter(pl.col("text_id") == pl.col("row"))
    sample = rows["text"].head(SAMPLE_ROWS).to_list()
    router.settle(sample)
    model_language = None if router.model is None else _get_model_language(router.model, sample)
    rating_names = model_language.column_names.get("rating", ()) if model_language else ()
    polar_task = find_sentiment_task({t: router.classes(t) for t in router.tasks}, rating_names)
    task = polar_task or router.tasks[0]
    label_names = _name_labels(router.classes(task), is_polar=polar_task is not None)
    language = pl.lit(model_language.name if model_language else None, pl.String)

    predictions, opinions, clauses = [], [OPINION_SCHEMA.to_frame()], [CLAUSE_SCHEMA.to_frame()]
    texts = distinct["text"].to_list()
    with progress_bar("Scoring reviews", len(texts)) as advance:
        for batch in get_batch_slices(get_lengths(texts), _BATCH_CHARACTERS) or [slice(0, 0)]:
            text_ids = distinct["row"][batch]
            if polar_task is None:
                scores = router.score(texts[batch])
                analysis = scores.to_frame()
            else:
                result = router.score_opinions(
                    texts[batch], aspects, extra_aspects=extra_aspects, with_clauses=True
                )
                assert result.clauses is not None
                scores = result.predictions
                analysis, batch_opinions = apply_column_polarity(
                    distinct[batch], scores.to_frame(), result.opinions, aspects, extra_aspects
                )
                batch_clauses = _mark_disliked_clauses(distinct[batch], result.clauses)
                for frames, frame in ((opinions, batch_opinions), (clauses, batch_clauses)):
                    frames.append(frame.with_columns(text_ids.gather(frame["row"])))
            predictions.append(
                analysis.select(
                    text_id=text_ids,
                    status="review_status",
                    language=language if router.model else "review_language",
                    label=pl.col(f"predicted_{task}").replace_strict(
                        label_names, default=None, return_dtype=pl.String
                    ),
                    confidence=pl.col(f"confidence_{task}").cast(pl.Float64),
                    negative_probability=_sum_negative_probabilities(scores, task, label_names),
                    predicted_rating=_compute_expected_rating(scores, task),
                )
            )
            advance(analysis.height)

    rows = rows.join(pl.concat(predictions), on="text_id", how="left", maintain_order="left")
    rows = rows.with_columns(
        pl.when(pl.col("status") == "ok").then("duplicate_of"),
        # A label that a liked or disliked column has set is certain.
        negative_probability=pl.when(pl.col("confidence") == 1)
        .then(pl.col("label") == "negative")
        .otherwise("negative_probability"),
    )
    counted = rows.filter(_IS_COUNTED).select("row", "text_id")

    def expand_to_reviews(frames: list[pl.DataFrame]) -> pl.DataFrame:
        by_text = pl.concat(frames, how="vertical_relaxed").rename({"row": "text_id"})
        return counted.join(by_text, on="text_id", maintain_order="left_right").drop("text_id")

    return ScoredReviews(
        rows,
        expand_to_reviews(opinions),
        expand_to_reviews(clauses),
        label_names,
        polar_task is not None,
    )


def _mark_disliked_clauses(rows: pl.DataFrame, clauses: pl.DataFrame) -> pl.DataFrame:
    """Make each clause of `disliked`, which ends the text, negative unless it is positive."""
    starts = (rows["text"].str.len_chars() - rows["disliked"].str.len_chars()).gather(
        clauses["row"]
    )
    is_disliked = pl.col("start") >= starts
    return clauses.with_columns(
        negative=pl.when(is_disliked).then(1 - pl.col("positive")).otherwise("negative")
    )


def _name_labels(classes: list[Label], *, is_polar: bool) -> dict[Label, str]:
    polarities = get_polarity_scores(classes)
    if not is_polar or polarities is None:
        return {label: str(label) for label in classes}
    signs = np.sign(polarities).astype(int)
    return {label: SENTIMENTS[sign + 1] for label, sign in zip(classes, signs, strict=True)}


def _sum_negative_probabilities(
    predictions: Predictions, task: str, label_names: dict[Label, str]
) -> pl.Series:
    """Return each row's total probability for the labels of `task` that are named `negative`."""
    if task not in predictions.classes:
        return pl.Series([None] * len(predictions.statuses), dtype=pl.Float64)
    is_negative = [label_names.get(label) == "negative" for label in predictions.classes[task]]
    totals = predictions.probabilities[task] @ np.array(is_negative, float)
    return pl.Series(totals, nan_to_null=True)


def _compute_expected_rating(predictions: Predictions, sentiment_task: str) -> pl.Series:
    """Return stars from 1 to 5: by the `rating` task, or failing that by `sentiment_task`."""
    rating = np.full(len(predictions.statuses), np.nan)
    for task in ("rating", sentiment_task):
        if task in predictions.classes:
            polarities = get_polarity_scores(predictions.classes[task])
            if polarities is not None:
                expected = 3 + 2 * predictions.probabilities[task] @ polarities
                rating = np.where(np.isnan(rating), expected, rating)
    return pl.Series(rating, nan_to_null=True)


def _get_model_language(model: Pipeline, texts: list[str]) -> Language | None:
    name = model.language or model.preprocessor.language
    return registry.get_language(name) if name else detect_language(texts)
