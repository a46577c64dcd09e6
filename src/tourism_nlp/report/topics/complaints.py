"""How likely each clause is to be a complaint, and the terms that it contains."""

import polars as pl

from tourism_nlp.report.topics.lexicon import TopicLexicon

_NEGATIVE, _POSITIVE = pl.col("negative"), pl.col("positive")
# The threshold is low because a topic is judged on all of its clauses together.
_MIN_PROBABILITY = 0.15
_LEANS_NEGATIVE = (_NEGATIVE >= _MIN_PROBABILITY) & (_NEGATIVE > _POSITIVE)
_IS_NOT_POSITIVE = _POSITIVE <= 0.3
# Models read a calm "the cable car was closed" as a statement of fact.
_STATED_PROBLEM_PROBABILITY = 0.6
# In a negative review, a clause with no opinion often states what went wrong.
_NEGATIVE_REVIEW_WEIGHT = 0.2
_MAX_DENIAL_DISTANCE = 4


def tokenize_clauses(clauses: pl.DataFrame, lexicon: TopicLexicon) -> pl.DataFrame:
    """Add each `clause` in `normalized` form, and its `words`."""
    normalized = lexicon.normalize(clauses["clause"].to_list())
    may_complain = _LEANS_NEGATIVE | (_IS_NOT_POSITIVE & lexicon.may_contain_problem(normalized))
    words = lexicon.split_words_lazily(normalized, clauses.select(may_complain).to_series())
    return clauses.with_columns(normalized=normalized, words=words)


def extract_clause_terms(clauses: pl.DataFrame, lexicon: TopicLexicon) -> pl.DataFrame:
    """Return the terms of `clauses`, without stop words.

    Args:
        clauses: `words`, the clause's `negative` and `positive` probabilities, and the `label`
            of its review.
        lexicon: Of the clauses' language.

    Returns:
        The columns of `TopicLexicon.extract_terms`, `positive`, and the `probability` that the
        term's clause is a complaint. It is 0 for a clause that can join no topic.
    """
    terms = lexicon.extract_terms(clauses["words"]).filter(pl.col("kind") != "stop")
    terms = terms.hstack(clauses.select("negative", "positive", "label")[terms["clause"]])
    is_problem = pl.col("kind") == "problem"
    # "No pushy vendors" denies a problem, but "could not sleep for the noise" reports one.
    is_denied = is_problem & (
        _follows_negator(1) | (_follows_negator(2) & (pl.col("label") == "positive"))
    )

    def is_true_in_clause(condition: pl.Expr) -> pl.Expr:
        return pl.col("clause").is_in(pl.col("clause").filter(condition).implode())

    review_weight = (pl.col("label") == "negative") * _NEGATIVE_REVIEW_WEIGHT
    in_context = _NEGATIVE + review_weight * (1 - _NEGATIVE - _POSITIVE)
    probability = (
        pl.when(is_true_in_clause(is_denied))
        .then(0.0)
        .when(is_true_in_clause(is_problem), _IS_NOT_POSITIVE)
        .then(in_context.clip(_STATED_PROBLEM_PROBABILITY))
        .when(in_context >= _MIN_PROBABILITY, in_context > _POSITIVE)
        .then(in_context)
        .otherwise(0.0)
    )
    return terms.with_columns(probability=probability).drop("negative", "label")


def _follows_negator(offset: int) -> pl.Expr:
    """Whether the term `offset` rows earlier is a nearby negator in the same clause."""
    return (
        (pl.col("kind").shift(offset) == "negator")
        & (pl.col("clause").shift(offset) == pl.col("clause"))
        & (pl.col("first") - pl.col("last").shift(offset) <= _MAX_DENIAL_DISTANCE)
    ).fill_null(False)
