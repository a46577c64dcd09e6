"""What a header says about its column, as a whole and word by word."""

import re
from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from tourism_nlp import registry
from tourism_nlp.tables.inference.terms import fold_text, split_words

_MAX_HEADER_LENGTH = 200
_TRAILING_REMARK = re.compile(r"(?<=\w)\s*[(\[][^)\]]*[)\]]\s*$")
_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[a-z]+|[^\W\d_a-z]+")
_OUTPUT_HEADER = re.compile(
    r"(?:predicted|confidence|aspect|evidence|parsed)_.+"
    r"|(?:review_status|review_language|source_file|duplicate_of)(?:_\d+)?"
)


class Concept(StrEnum):
    """The meaning of a word in a header: the keys of `ExportTerms.header_words`."""

    REVIEW = auto()
    TEXT = auto()
    TITLE = auto()
    LIKED = auto()
    DISLIKED = auto()
    REPLY = auto()
    OWNER = auto()
    TRANSLATION = auto()
    RATING = auto()
    OVERALL = auto()
    AVERAGE = auto()
    SUBSCORE = auto()
    COUNT = auto()
    DATE = auto()
    PUBLISHED = auto()
    VISIT = auto()
    SCRAPE = auto()
    PLACE = auto()
    LOCATION = auto()
    """A place, or else a town or the reviewer's home."""
    NAME = auto()
    ID = auto()
    URL = auto()
    AUTHOR = auto()
    SOURCE = auto()
    OTHER = auto()
    """Metadata that has no role."""
    IGNORED = auto()
    UNKNOWN = auto()
    """A word that no language lists."""


class HeaderMeaning(NamedTuple):
    """A parsed header."""

    ranks: dict[str, int]
    """The index of the whole header in `Language.column_names`, for each role that lists it."""
    concepts: frozenset[Concept]
    year_first: bool
    """Whether it has a word of a language that writes the year first."""

    def has(self, *concepts: Concept) -> bool:
        """Return whether the header has any of `concepts`."""
        return not self.concepts.isdisjoint(concepts)

    def has_only(self, *concepts: Concept) -> bool:
        """Return whether the header has no concept outside `concepts`."""
        return self.concepts.issubset(concepts)


def normalize_header(header: str) -> str:
    """Return `header` without case, accents, spaces, punctuation or a remark in brackets."""
    return re.sub(r"[\W_]", "", _TRAILING_REMARK.sub("", fold_text(header[:_MAX_HEADER_LENGTH])))


def is_output_header(header: str) -> bool:
    """Return whether `header` names a column that `predict` adds."""
    return bool(_OUTPUT_HEADER.fullmatch(header))


def parse_header(header: str) -> HeaderMeaning:
    """Return the roles that list `header`, and the concepts of its words."""
    return _parse_header(header[:_MAX_HEADER_LENGTH])


@lru_cache(maxsize=4096)
def _parse_header(header: str) -> HeaderMeaning:
    lexicon, pattern = _build_lexicon()
    text = " ".join(_WORD.findall(fold_text(_CASE_BOUNDARY.sub(" ", header))))
    words = [match[1] or match[2] for match in pattern.finditer(text)]
    concepts = set()
    for unmatched in pattern.sub(" ", text).split():
        if parts := _split_compound(unmatched):
            words += parts
        else:
            concepts.add(Concept.UNKNOWN)
    concepts.update(lexicon[word][0] for word in words)
    return HeaderMeaning(
        _index_column_names().get(normalize_header(header), {}),
        frozenset(concepts - {Concept.IGNORED}),
        any(lexicon[word][1] for word in words),
    )


def _split_compound(word: str) -> tuple[str, ...]:
    """Split a word such as `hotelname` into two known words, if that is possible."""
    lexicon = _build_lexicon()[0]
    splits = ((word[:index], word[index:]) for index in range(3, len(word) - 1))
    return next((pair for pair in splits if all(part in lexicon for part in pair)), ())


@cache
def _build_lexicon() -> tuple[dict[str, tuple[Concept, bool]], re.Pattern[str]]:
    """Return each word's concept and `year_first`, and a pattern that finds the longest words."""
    lexicon = {
        word: (Concept(concept), language.export_terms.year_first)
        for language in registry.get_languages()
        for concept, word_list in language.export_terms.header_words.items()
        for word in split_words(word_list)
    }
    words = sorted(lexicon, key=len, reverse=True)
    spaced = "|".join(re.escape(word) for word in words if word.isascii()) or "(?!)"
    unspaced = "|".join(re.escape(word) for word in words if not word.isascii()) or "(?!)"
    return lexicon, re.compile(rf"\b({spaced})(?:e?s)?\b|({unspaced})")


@cache
def _index_column_names() -> dict[str, dict[str, int]]:
    index: dict[str, dict[str, int]] = {}
    for language in registry.get_languages():
        for role, names in language.column_names.items():
            for rank, name in enumerate(names):
                index.setdefault(normalize_header(name), {}).setdefault(role, rank)
    return index
