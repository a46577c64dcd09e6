"""Using the polarity that a file's liked and disliked columns state.

Guests answer with bare nouns, such as `Noise` under disliked, in which a model sees no opinion.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tourism_nlp import registry
from tourism_nlp.aspects.clauses import find_clauses
from tourism_nlp.aspects.extraction import build_matcher, get_default_matcher
from tourism_nlp.aspects.frames import OPINION_SCHEMA
from tourism_nlp.aspects.keywords import AspectWords, read_aspect_words

_MAX_BARE_CLAUSE_BYTES = 32


class _Part(NamedTuple):
    """The liked or disliked part of the review in `row`."""

    row: int
    start: int
    text: str
    sentiment: str


def apply_column_polarity(
    rows: pl.DataFrame,
    analysis: pl.DataFrame,
    opinions: pl.DataFrame,
    aspects: AspectWords | None = None,
    extra_aspects: AspectWords | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `analysis` and `opinions`, corrected by the columns in which the guests wrote.

    A neutral opinion takes the polarity of its part, and so does a short clause that names an
    aspect. So does the sentiment of a review that is only such a part. The confidence is then 1.

    Args:
        rows: The `text`, `liked` and `disliked` of each review.
        analysis: The frame of their predictions.
        opinions: Their opinions, with offsets.
        aspects: As given to `score_opinions`.
        extra_aspects: As given to `score_opinions`.
    """
    if not (parts := _find_parts(rows)):
        return analysis, opinions
    is_scored = (analysis["review_status"] == "ok").to_list()
    parts = [part for part in parts if is_scored[part.row]]
    mentions = list(_find_bare_mentions(parts, analysis, aspects, extra_aspects))
    by_key = {(row, aspect): values for row, aspect, *values in opinions.iter_rows()}
    spans = {
        (part.row, part.sentiment): range(part.start, part.start + len(part.text)) for part in parts
    }
    for (row, _), values in by_key.items():
        for sentiment in ("positive", "negative") if values[0] == "neutral" else ():
            if values[3] in spans.get((row, sentiment), ()):
                values[:2] = sentiment, 1.0
    for aspect, (row, start, clause, sentiment) in mentions:
        # A complaint outweighs praise of the same aspect.
        if by_key.get((row, aspect), [None])[0] not in ("negative", sentiment):
            by_key[row, aspect] = [sentiment, 1.0, clause, start, start + len(clause)]
    records = [(*key, *values) for key, values in by_key.items()]
    opinions = pl.DataFrame(records, OPINION_SCHEMA, orient="row").sort("row", maintain_order=True)
    bare_texts = {clause.text for _, clause in mentions if clause.sentiment == "negative"}
    lengths = rows["text"].str.len_chars().to_list()
    whole_reviews = [part for part in parts if len(part.text) == lengths[part.row]]
    return _override_sentiments(analysis, whole_reviews, bare_texts), opinions


def _find_parts(rows: pl.DataFrame) -> list[_Part]:
    if "liked" not in rows.columns or not rows["liked"].count() + rows["disliked"].count():
        return []
    parts = []
    for row, (text, liked, disliked) in enumerate(rows["text", "liked", "disliked"].iter_rows()):
        end = len(text) - len(disliked or "")
        if liked:
            parts.append(_Part(row, text.rfind(liked, 0, end), liked, "positive"))
        if disliked:
            parts.append(_Part(row, end, disliked, "negative"))
    return parts


def _find_bare_mentions(
    parts: list[_Part],
    analysis: pl.DataFrame,
    aspects: AspectWords | None,
    extra_aspects: AspectWords | None,
) -> Iterator[tuple[str, _Part]]:
    """Yield each aspect that a short clause of `parts` names, with that clause."""
    is_routed = "review_language" in analysis.columns
    codes = analysis["review_language"].to_list() if is_routed else [None] * analysis.height
    keyword_sets = [read_aspect_words(words) for words in (aspects, extra_aspects) if words]
    for language in registry.get_languages():
        selected = [part for part in parts if codes[part.row] in (None, language.name)]
        if not selected:
            continue
        split = find_clauses([part.text for part in selected], language)
        clauses = [
            selected[index]._replace(start=selected[index].start + start, text=text)
            for index, start, text in zip(
                split.rows, split.starts.tolist(), split.texts, strict=True
            )
            if len(text.encode()) <= _MAX_BARE_CLAUSE_BYTES
        ]
        matchers = [build_matcher(keywords, language) for keywords in keyword_sets]
        if not aspects and language.aspect_words:
            matchers.append(get_default_matcher(language))
        for matcher in matchers if clauses else ():
            has_aspect = matcher.find_aspects([clause.text for clause in clauses])
            for index, column in zip(*has_aspect.nonzero(), strict=True):
                yield matcher.aspects[column], clauses[index]


def _override_sentiments(
    analysis: pl.DataFrame, parts: list[_Part], bare_complaints: set[str]
) -> pl.DataFrame:
    if analysis.schema.get("predicted_sentiment") != pl.String:
        return analysis
    labels, confidences = (
        analysis[f"{n}_sentiment"].to_list() for n in ("predicted", "confidence")
    )
    for row, _, text, sentiment in parts:
        is_bare = sentiment == "negative" and text.rstrip(".!。！") in bare_complaints
        if labels[row] == "neutral" or (labels[row] == "positive" and is_bare):
            labels[row], confidences[row] = sentiment, 1.0
    return analysis.with_columns(
        pl.Series("predicted_sentiment", labels, pl.String),
        pl.Series("confidence_sentiment", confidences, analysis.schema["confidence_sentiment"]),
    )
