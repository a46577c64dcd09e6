"""Scoring the terms, and pairs of nearby terms, that could define a place's topics.

A score grows with the number of reviews that complain with the candidate, how far its
complaints outweigh its praise, its rarity at places in general, and its completeness.
"""

from dataclasses import dataclass

import polars as pl

from tourism_nlp.report.topics.lexicon import TopicLexicon

MIN_TOPIC_REVIEWS = 3

_MAX_CANDIDATES_PER_PLACE = 120
_MAX_PAIR_DISTANCE = 6
_MAX_SUBJECT_FREQUENCY = 0.12
_MIN_COMPLAINT_RATIO = 0.15
_MIN_MEAN_PROBABILITY = 0.35

# These trade the recall of small problems against noise. benchmarks/report/quality.py measures it.
_COUNT_EXPONENT = 0.4
_CHANCE_FRACTION = 0.012
_MIN_CHANCE_COUNT = 4
_POLARITY_EXPONENT = 1.5
_SPECIFICITY_EXPONENT = 2.5
_FREQUENCY_FLOOR = 0.0005
_PAIR_EXPONENT = 0.3
_FAULT_FREQUENCY = 0.1
_PRAISE_WEIGHT = 2.0
_NEUTRAL_WEIGHT = 0.1
_MIN_PLACE_SIZE = 200
_COMMON_PROBLEM_FRACTION = 0.15
_COMPLETENESS_BONUS = 3.0
_NEGATED_COMPLETENESS = 0.8
_BARE_PROBLEM_COMPLETENESS = 0.7


@dataclass(frozen=True)
class Candidate:
    """A term or a pair of terms at one place, and the complaint clauses that contain it."""

    term: str
    other_term: str | None
    weight: float
    chance_count: float
    clauses: list[int]

    def compute_score(self, review_count: float) -> float:
        """Return the importance of this candidate if `review_count` reviews remain to it."""
        return self.weight * _discount_count(review_count, self.chance_count)


def _list_occurrences(terms: pl.DataFrame) -> pl.DataFrame:
    """Return a row per term and per pair of nearby terms. A pair's `term` is its subject.

    `completeness` is up to 1 where a subject comes with a problem word: a whole complaint.
    """
    term, is_problem = pl.col("term"), pl.col("kind") == "problem"

    def is_nearby(offset: int) -> pl.Expr:
        distance = (pl.col("first").shift(-offset) - pl.col("first")).abs()
        return (pl.col("clause").shift(-offset) == pl.col("clause")) & (
            distance <= _MAX_PAIR_DISTANCE
        )

    def get_nearby_max(value: pl.Expr, offsets: tuple[int, ...]) -> pl.Expr:
        return pl.max_horizontal(value.shift(-n) * is_nearby(n) for n in offsets).fill_null(0)

    strength = pl.col("strength")
    negation = (pl.col("kind") == "negator") * _NEGATED_COMPLETENESS
    completeness = ~is_problem * pl.max_horizontal(
        get_nearby_max(strength, (-2, -1, 1, 2)), get_nearby_max(negation, (-2, -1, 1))
    )
    terms = terms.with_columns(completeness=completeness).filter(pl.col("kind") != "negator")
    occurrences = [
        terms.select(
            "clause",
            "probability",
            "positive",
            "term",
            other_term=pl.lit(None, pl.String),
            completeness="completeness",
            is_problem=is_problem,
        )
    ]
    for offset in (1, 2):
        next_term, next_is_problem = term.shift(-offset), is_problem.shift(-offset)
        is_subject = (
            pl.when(is_problem == next_is_problem).then(term < next_term).otherwise(~is_problem)
        )
        pairs = terms.select(
            "clause",
            "probability",
            "positive",
            term=pl.when(is_subject).then(term).otherwise(next_term),
            other_term=pl.when(is_subject).then(next_term).otherwise(term),
            completeness=pl.when(is_problem != next_is_problem)
            .then(strength + strength.shift(-offset))
            .otherwise("completeness"),
            is_problem=is_problem | next_is_problem,
            is_pair=is_nearby(offset) & (term != next_term),
        )
        occurrences.append(pairs.filter("is_pair").drop("is_pair"))
    return pl.concat(occurrences)


def _add_problem_strengths(terms: pl.DataFrame, origins: pl.DataFrame) -> pl.DataFrame:
    """Add `strength`: 0 for a term that is no problem word, and up to 1 for one that is.

    At a place where half the reviews mention a queue, any word is near "queue" by chance.
    """
    indices = (terms["kind"] == "problem").arg_true()
    sizes = origins.select("place", "row", size=pl.col("row").n_unique().over("place"))
    problems = sizes[terms["clause"][indices]].with_columns(terms["term"][indices])
    fraction = pl.col("row").n_unique().over("place", "term") / pl.col("size").clip(_MIN_PLACE_SIZE)
    strengths = problems.select(1 / (1 + (fraction / _COMMON_PROBLEM_FRACTION) ** 2)).to_series()
    return terms.with_columns(
        strength=pl.zeros(terms.height, eager=True).scatter(indices, strengths)
    )


def score_candidates(
    terms: pl.DataFrame, origins: pl.DataFrame, lexicon: TopicLexicon
) -> pl.DataFrame:
    """Return each place's best candidates: `place`, then the fields of `Candidate`."""
    occurrences = _list_occurrences(_add_problem_strengths(terms, origins))
    occurrences = occurrences.hstack(origins[occurrences["clause"]])
    keys, count = ["place", "term", "other_term"], pl.col("count")
    complaints = (
        occurrences.filter(pl.col("probability") > 0)
        .filter(pl.len().over(keys) >= MIN_TOPIC_REVIEWS)
        .group_by(keys)
        .agg(
            pl.col("clause").unique(),
            pl.col("is_problem").any(),
            pl.col("probability", "completeness").mean(),
            count=pl.col("row").n_unique(),
        )
        .filter(count >= MIN_TOPIC_REVIEWS)
    )
    mentions = (
        occurrences.join(complaints, on=keys, how="semi", nulls_equal=True)
        .group_by(keys)
        .agg(
            mention_count=pl.col("row").n_unique(),
            praise=pl.col("positive").mean(),
        )
    )
    chance_counts = origins.group_by("place").agg(
        place_size=pl.col("row").n_unique(),
        chance_count=(pl.col("row").n_unique() * _CHANCE_FRACTION).clip(_MIN_CHANCE_COUNT),
    )
    places = complaints["place"].unique()
    place_names = dict(zip(places, lexicon.normalize(places.to_list()), strict=True))
    is_single, is_problem = pl.col("other_term").is_null(), pl.col("is_problem")
    frequency = _estimate_frequency(lexicon)
    place_name = pl.col("place").replace_strict(place_names, return_dtype=pl.String)
    is_place_name = pl.all_horizontal(
        place_name.str.contains(pl.coalesce(column, "term"), literal=True)
        for column in ("term", "other_term")
    )
    is_too_general = ~is_problem & (
        is_place_name | (is_single & (frequency > _MAX_SUBJECT_FREQUENCY))
    )
    ratio = count * pl.col("probability") / (pl.col("mention_count") + 1)
    completeness = (
        pl.when(is_single & is_problem).then(_BARE_PROBLEM_COMPLETENESS).otherwise("completeness")
    )
    # A subject that is mostly said to be at fault is rarer than its word alone.
    rarity = pl.when(is_single).then(_FAULT_FREQUENCY ** pl.col("completeness")).otherwise(1)
    specificity = -(frequency * rarity + _FREQUENCY_FLOOR).log()
    # A word that is no more frequent here than at places in general says little about this place.
    expected_count = pl.col("place_size") * frequency * (2 - completeness)
    weight = (
        count
        / (count + expected_count)
        * _compute_polarity() ** _POLARITY_EXPONENT
        * specificity**_SPECIFICITY_EXPONENT
        * (1 + _COMPLETENESS_BONUS * completeness)
    )
    return (
        complaints.join(mentions, on=keys, nulls_equal=True)
        .join(chance_counts, on="place")
        .with_columns(weight=weight.round(6))
        .filter(
            ratio >= _MIN_COMPLAINT_RATIO,
            pl.col("probability") >= _MIN_MEAN_PROBABILITY,
            ~is_too_general,
        )
        .sort(
            "place",
            -pl.col("weight") * _discount_count(count, pl.col("chance_count")),
            "term",
            "other_term",
        )
        .filter(pl.int_range(pl.len()).over("place") < _MAX_CANDIDATES_PER_PLACE)
        .select(*keys, "weight", "chance_count", "clause")
    )


def _compute_polarity() -> pl.Expr:
    """Return the weighted fraction of a candidate's mentions that are complaints.

    Mentions without an opinion count little, since a problem is often stated as a fact.
    """
    complaints = pl.col("count") * pl.col("probability")
    praise = pl.col("mention_count") * pl.col("praise")
    neutral = (pl.col("mention_count") - complaints - praise).clip(0)
    return complaints / (complaints + _PRAISE_WEIGHT * praise + _NEUTRAL_WEIGHT * neutral + 1)


def _estimate_frequency(lexicon: TopicLexicon) -> pl.Expr:
    """Return the fraction of low-rated reviews, of places in general, that contain a candidate."""
    frequencies = [
        pl.col(column).replace_strict(lexicon.frequencies, default=0, return_dtype=pl.Float64)
        for column in ("term", "other_term")
    ]
    # Terms that pair up are correlated, so the product of their frequencies would be too low.
    pair_frequency = (
        pl.min_horizontal(frequencies) * pl.max_horizontal(frequencies) ** _PAIR_EXPONENT
    )
    return pl.when(pl.col("other_term").is_null()).then(frequencies[0]).otherwise(pair_frequency)


def _discount_count[T: (float, pl.Expr)](review_count: T, chance_count: T) -> T:
    """A few reviews share a term by chance, and a very frequent problem is already an aspect."""
    return review_count**_COUNT_EXPONENT / (1 + (chance_count / review_count) ** 2)
