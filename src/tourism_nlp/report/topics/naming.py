"""Naming each topic with the phrase that its reviewers use most."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

_MAX_SAMPLE_CLAUSES = 40
_MAX_NAME_WORDS = 6
_MAX_NEGATOR_DISTANCE = 3
_MIN_COMPANION_COVERAGE = 0.35


class _Token(NamedTuple):
    first: int
    last: int
    term: str
    kind: str


class _Clause(NamedTuple):
    text: str
    normalized: str
    words: list[str]
    tokens: list[_Token]


def name_topics(topics: pl.DataFrame, terms: pl.DataFrame, clauses: pl.DataFrame) -> pl.Series:
    """Return a name for each row of `topics`, quoted from its clauses.

    Args:
        topics: `term`, `other_term` and `clause`, a list of indices into `clauses`.
        terms: As `TopicLexicon.extract_terms` returns for `clauses`.
        clauses: `clause`, `normalized` and `words`.
    """
    samples = [
        members[:: -(-len(members) // _MAX_SAMPLE_CLAUSES)]
        for members in topics["clause"].to_list()
    ]
    indices = pl.Series([index for sample in samples for index in sample], dtype=pl.UInt32)
    tokens = terms.filter(pl.col("clause").is_in(indices.implode()))
    tokens_by_clause = tokens.select("clause", *_Token._fields).rows_by_key("clause")
    rows = clauses.select("clause", "normalized", "words")[indices].rows()
    by_index = {
        index: _Clause(*row, [_Token(*token) for token in tokens_by_clause[index]])  # type: ignore[call-arg]
        for index, row in zip(indices, rows, strict=True)
    }
    names = [
        _name_topic([by_index[index] for index in sample], term, other_term)
        for sample, term, other_term in zip(
            samples, topics["term"], topics["other_term"], strict=True
        )
    ]
    return pl.Series(names, dtype=pl.String)


def _name_topic(clauses: Sequence[_Clause], term: str, other_term: str | None) -> str:
    other_term = other_term or _find_companion(clauses, term)
    for required in ({term, other_term or term}, {term}):
        spans = [(clause, span) for clause in clauses if (span := _find_span(clause, required))]
        if spans:
            break
    else:
        return term
    # "No hot water" must keep its negator, and "toilets" must not gain one from a minority.
    negated = [(clause, _include_negator(clause, span)) for clause, span in spans]
    if 2 * sum(a[1] != b[1] for a, b in zip(spans, negated, strict=True)) > len(spans):
        spans = [after for before, after in zip(spans, negated, strict=True) if before != after]
    phrases = Counter(_quote_span(clause, *span) for clause, span in spans)
    return min(phrases, key=lambda phrase: (-phrases[phrase], len(phrase), phrase))


def _find_companion(clauses: Sequence[_Clause], term: str) -> str | None:
    """Return the term that most often accompanies `term`, if it is typical of `clauses`."""
    counts = Counter(
        other
        for clause in clauses
        for other in {token.term for token in clause.tokens if token.kind != "negator"} - {term}
    )
    companion = min(counts, key=lambda other: (-counts[other], other), default=None)
    is_typical = companion and counts[companion] >= max(2, _MIN_COMPANION_COVERAGE * len(clauses))
    return companion if is_typical else None


def _find_span(clause: _Clause, required: set[str]) -> tuple[int, int] | None:
    """Return the first and last word of the shortest span that contains the `required` terms."""
    tokens = [token for token in clause.tokens if token.term in required]
    spans = [
        (left.first, right.last)
        for left, right in zip(tokens, tokens[len(required) - 1 :], strict=False)
        if {left.term, right.term} == required and right.last - left.first < _MAX_NAME_WORDS
    ]
    return min(spans, key=lambda span: span[1] - span[0], default=None)


def _include_negator(clause: _Clause, span: tuple[int, int]) -> tuple[int, int]:
    earlier = [token for token in clause.tokens if token.last < span[0]]
    if (
        earlier
        and earlier[-1].kind == "negator"
        and span[0] - earlier[-1].last <= _MAX_NEGATOR_DISTANCE
    ):
        return earlier[-1].first, span[1]
    return span


def _quote_span(clause: _Clause, first: int, last: int) -> str:
    """Return words `first` to `last` with the reviewer's accents and script, in lowercase."""
    start = end = 0
    for index, word in enumerate(clause.words[: last + 1]):
        offset = clause.normalized.find(word, end)
        start, end = offset if index == first else start, offset + len(word)
    is_aligned = len(clause.text) == len(clause.normalized)
    source = clause.text if is_aligned else clause.normalized
    return re.sub(r"\s+", " ", source[start:end]).lower()
