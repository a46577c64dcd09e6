"""What a review says about each aspect of a place, and the clause that says it."""

from tourism_nlp.aspects.clauses import find_clauses, split_clauses
from tourism_nlp.aspects.column_polarity import apply_column_polarity
from tourism_nlp.aspects.extraction import OpinionExtractor, get_aspect_tasks, sort_aspects
from tourism_nlp.aspects.frames import CLAUSE_SCHEMA, OPINION_SCHEMA, drop_offsets, merge_rows
from tourism_nlp.aspects.keywords import DEFAULT_ASPECTS, AspectWords, read_aspect_words
from tourism_nlp.aspects.matcher import KeywordMatcher

__all__ = [
    "CLAUSE_SCHEMA",
    "DEFAULT_ASPECTS",
    "OPINION_SCHEMA",
    "AspectWords",
    "KeywordMatcher",
    "OpinionExtractor",
    "apply_column_polarity",
    "drop_offsets",
    "find_clauses",
    "get_aspect_tasks",
    "merge_rows",
    "read_aspect_words",
    "sort_aspects",
    "split_clauses",
]
