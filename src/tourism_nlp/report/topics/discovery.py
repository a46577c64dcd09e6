"""Grouping each place's complaint clauses by the terms that they share.

Candidates are taken greedily by score, and each clause joins one topic.
"""

import heapq
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from tourism_nlp.report.topics.candidates import MIN_TOPIC_REVIEWS, Candidate, score_candidates
from tourism_nlp.report.topics.complaints import extract_clause_terms, tokenize_clauses
from tourism_nlp.report.topics.lexicon import TopicLexicon, get_topic_lexicon
from tourism_nlp.report.topics.naming import name_topics

MAX_TOPICS_PER_PLACE = 10

MEMBER_SCHEMA = pl.Schema(
    {
        "place": pl.String,
        "topic": pl.String,
        "score": pl.Float64,
        "row": pl.Int64,
        "start": pl.Int64,
        "end": pl.Int64,
        "aspect": pl.String,
    }
)

_MIN_PAIR_COVERAGE = 0.4


def discover_topics(clauses: pl.DataFrame) -> pl.DataFrame:
    """Return a row of `MEMBER_SCHEMA` for each clause that belongs to a topic.

    Args:
        clauses: Every clause of the reviews: `row`, `start`, `end`, `clause`, `negative`,
            `positive` and `aspect`, with its review's `place`, `language` and `label`.
    """
    parts = clauses.drop_nulls("language").partition_by("language", as_dict=True)
    members = [
        _discover_in_language(part, get_topic_lexicon(str(language)))
        for (language,), part in parts.items()
    ]
    return pl.concat([MEMBER_SCHEMA.to_frame(), *members], how="vertical_relaxed")


def _discover_in_language(clauses: pl.DataFrame, lexicon: TopicLexicon) -> pl.DataFrame:
    clauses = tokenize_clauses(clauses, lexicon)
    terms = extract_clause_terms(clauses, lexicon)
    candidates = score_candidates(terms, clauses.select("place", "row"), lexicon)
    review_rows = clauses["row"].to_list()
    topics = pl.DataFrame(
        [
            (topic.term, topic.other_term, score, topic.clauses)
            for rows in candidates.rows_by_key("place").values()
            for score, topic in _select_topics([Candidate(*row) for row in rows], review_rows)
        ],
        {"term": str, "other_term": str, "score": float, "clause": pl.List(pl.UInt32)},
        orient="row",
    )
    members = (
        topics.with_columns(topic=name_topics(topics, terms, clauses))
        .select("topic", "score", "clause")
        .explode("clause")
        .drop_nulls("clause")
    )
    details = clauses.select("place", "row", "start", "end", "aspect")[members["clause"]]
    return members.hstack(details).select(MEMBER_SCHEMA.names())


def _select_topics(
    candidates: list[Candidate], review_rows: list[int]
) -> Iterator[tuple[float, Candidate]]:
    """Yield one place's topics with their scores. `review_rows` maps a clause to its review."""
    single_terms = {c.term: c for c in candidates if c.other_term is None}
    assigned: set[int] = set()

    def count_reviews(clauses: list[int]) -> int:
        return len({review_rows[clause] for clause in clauses})

    def get_unassigned(candidate: Candidate) -> list[int]:
        return [clause for clause in candidate.clauses if clause not in assigned]

    # Scores only fall as clauses are assigned, so a stale score is an upper bound.
    heap = [(-c.compute_score(len(c.clauses)), index) for index, c in enumerate(candidates)]
    heapq.heapify(heap)
    topic_count = 0
    while heap and topic_count < MAX_TOPICS_PER_PLACE:
        _, index = heapq.heappop(heap)
        candidate = candidates[index]
        clauses = get_unassigned(candidate)
        review_count = count_reviews(clauses)
        if review_count < MIN_TOPIC_REVIEWS or 2 * len(clauses) < len(candidate.clauses):
            continue
        score = candidate.compute_score(review_count)
        if heap and score < -heap[0][0]:
            heapq.heappush(heap, (-score, index))
            continue
        # A pair that accounts for much of one term's complaints takes their other wordings too.
        for term in (candidate.term, candidate.other_term):
            if candidate.other_term and term in single_terms:
                wider = get_unassigned(single_terms[term])
                if review_count >= _MIN_PAIR_COVERAGE * count_reviews(wider):
                    clauses = [*{*clauses, *wider}]
                    break
        assigned.update(clauses)
        topic_count += 1
        topic = replace(candidate, clauses=sorted(clauses))
        yield candidate.compute_score(count_reviews(clauses)), topic
