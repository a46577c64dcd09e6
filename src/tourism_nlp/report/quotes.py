"""Selecting typical quotations for each place, aspect and label."""

from collections.abc import Sequence

import polars as pl

from tourism_nlp.report.scoring import ScoredReviews
from tourism_nlp.report.trends import Timeline

_QUOTES_PER_GROUP = 3

_MAX_CANDIDATES, _MAX_OVERALL_CANDIDATES = 60, 400
# Lengths are in UTF-8 bytes, by which Chinese and Spanish say about as much.
_MIN_BYTES, _MAX_BYTES = 12, 240
_TERM_PATTERN = r"\p{Han}|[\p{L}&&\P{Han}]{4,}"
_KEYS = ["place", "aspect", "label"]


def select_quotes(scored: ScoredReviews, by_place: Timeline, pooled: Timeline) -> pl.DataFrame:
    """Return typical clauses per aspect, and typical full reviews, whose `aspect` is null.

    `overall` is true for those that represent all places together. Quotations from the current
    period, of `pooled` for those and of `by_place` for the others, are preferred.
    """
    clauses = (
        scored.opinions.filter(pl.col("sentiment") != "neutral")
        .join(scored.reviews.select("row", "place"), on="row")
        .select("row", "place", "aspect", "confidence", label="sentiment", quote="evidence")
    )
    full_texts = scored.reviews.select(
        "row", "place", pl.lit(None, pl.String).alias("aspect"), "confidence", "label", quote="text"
    )
    candidates = pl.concat([clauses, full_texts])
    chosen = [
        _select_typical(
            candidates.join(timeline.reviews.select("row", "is_current"), on="row"), keys
        ).with_columns(overall=overall)
        for overall, keys, timeline in ((True, _KEYS[1:], pooled), (False, _KEYS, by_place))
    ]
    return (
        pl.concat(chosen)
        .join(scored.reviews.select("row", "date"), on="row", maintain_order="left")
        .select("overall", *_KEYS, "quote", "date", "row")
    )


def truncate_text(text: pl.Expr, max_bytes: int) -> pl.Expr:
    """Return `text` on one line, cut with an ellipsis at about `max_bytes` bytes."""
    line = text.str.replace_all(r"\s+", " ").str.strip_chars()
    length = max_bytes * line.str.len_chars().cast(pl.Int64) // line.str.len_bytes().clip(1)
    return (
        pl.when(line.str.len_bytes() > max_bytes).then(line.str.head(length) + "…").otherwise(line)
    )


def _select_typical(candidates: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Greedily select the quotations that cover the most weight of each group's terms."""
    pool = _sample_candidates(candidates, keys)
    terms = _weight_terms(pool)
    remaining, selections = pool, []
    for _ in range(_QUOTES_PER_GROUP):
        coverage = terms.group_by("id").agg(score=(pl.col("weight") / pl.col("norm")).sum())
        # Rounded, so that the order in which threads add cannot break a tie.
        score = (pl.col("score").fill_null(0) * pl.col("confidence")).round(9)
        best = (
            remaining.join(coverage, on="id", how="left")
            .sort("is_current", "has_readable_length", score, -pl.col("id"), descending=True)
            .unique("group", keep="first")
        )
        selections.append(best.drop("score"))
        covered = terms.join(best, on="id", how="semi")
        terms = terms.join(covered, on=["group", "term"], how="anti")
        remaining = remaining.join(best, on=["group", "quote"], how="anti")
    return pl.concat(selections).sort(keys, maintain_order=True)


def _sample_candidates(candidates: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Return a sample of each group, preferring readable lengths and confident labels."""
    confidence, row = pl.col("confidence"), pl.col("row")
    max_count = _MAX_CANDIDATES if "place" in keys else _MAX_OVERALL_CANDIDATES
    shuffled = row * 2654435761 % 2**32
    return (
        candidates.with_columns(
            has_readable_length=pl.col("quote").str.len_bytes().is_between(_MIN_BYTES, _MAX_BYTES),
            is_confident=confidence >= confidence.median().over(keys),
        )
        .sort(
            "is_current", "has_readable_length", "is_confident", shuffled, "aspect", descending=True
        )
        .with_columns(id=pl.int_range(pl.len()))
        .with_columns(group=pl.col("id").first().over(keys))
        .filter(pl.int_range(pl.len()).over("group") < max_count)
        .with_columns(quote=truncate_text(pl.col("quote"), _MAX_BYTES))
    )


def _weight_terms(pool: pl.DataFrame) -> pl.DataFrame:
    """Weight each term by its frequency in its group and its inverse document frequency."""
    terms = pl.col("quote").str.to_lowercase().str.extract_all(_TERM_PATTERN).list.unique()
    idf = (1 + pool.height / pl.len().over("term")).log()
    return (
        pool.select("id", "group", term=terms)
        .with_columns(norm=(pl.col("term").list.len() + 2).sqrt())
        .explode("term")
        .drop_nulls("term")
        .with_columns(weight=(pl.len().over("group", "term") - 1) * idf)
        .filter(pl.col("weight") > 0)
    )
