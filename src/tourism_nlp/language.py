"""The `Language` interface: what the core needs to know of a language."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np

from tourism_nlp.text import Ragged
from tourism_nlp.text.language_identification import LANGUAGE_CODES, identify_languages
from tourism_nlp.text.review_templates import ReviewTemplates

__all__ = ["ExportTerms", "Language", "ReviewTemplates", "match_filler"]

_MAX_FILLER_LENGTH = 100
_NON_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class ExportTerms:
    """The words with which review platforms and spreadsheets write exports in one language.

    Word lists are comma-separated, and match in any case, with or without accents. Patterns are
    case-insensitive regular expressions without lookarounds or backreferences. Any may be empty.
    """

    header_words: Mapping[str, str] = field(default_factory=dict)
    """The words that headers are composed of, by `tables.inference.header_names.Concept`."""
    months: Sequence[str] = ()
    """A word list for each month, from January."""
    year_first: bool = False
    """Whether `24/01/02` usually starts with the year under a header in this language."""
    date_separators: str = ""
    """The characters that follow the year and the month in a numeric date."""
    short_year_offset: int = 0
    """What to add to a year of three digits."""
    relative_date: str = ""
    """A pattern for a date such as `2 months ago`."""
    rating_words: Mapping[int, str] = field(default_factory=dict)
    """A word list for each number of stars, from 1 to 5."""
    score_titles: str = ""
    """More one-phrase verdicts, such as a platform puts in place of a missing title."""
    rating_unit: str = ""
    """A pattern for what follows the number in `4 stars`."""
    rating_divider: str = ""
    """A pattern for what lies between the numbers in `4 out of 5`."""
    numerals: Mapping[str, int] = field(default_factory=dict)
    """Characters that stand for a digit before `rating_unit`."""
    place_name: str = ""
    """A pattern found in the names of hotels, restaurants and attractions."""
    not_a_name: str = ""
    """A pattern found in opinions, room types and traveler types, and rarely in names."""
    sheet_name: str = ""
    """A pattern for what precedes the number in a sheet's default name."""
    anonymous: str = ""
    """A pattern for a whole author cell that names nobody."""
    nothing: str = ""
    """A pattern for a whole answer that says there was nothing to like or dislike."""
    reply_marker: str = ""
    """A pattern for the label, without its colon, before an owner's reply in a review's cell."""
    reply_formula: str = ""
    """A pattern for the stock phrases of owners' replies."""
    translation_marker: str = ""
    """A pattern for the bracketed label before a machine translation, without its brackets."""
    original_marker: str = ""
    """The same for the label before the original text."""
    read_more: str = ""
    """A pattern for the link text that ends a review's cell."""


class Language:
    """One shared instance serves every pipeline and thread.

    The batch methods get each text twice, as a string and as code points, so that cheap array
    tests can settle most rows before anything slower looks at the rest.
    """

    name: ClassVar[str]
    """The code that it is registered under: ISO 639-1 where there is one, such as `"zh"`."""

    default_preprocessor: ClassVar[str]
    default_model: ClassVar[str | None] = None
    """The ready model that scores this language when the user names none."""

    column_names: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Usual headers, best first, by role: `text`, `title`, `rating`, `place`, `date`, `label`."""

    export_terms: ClassVar[ExportTerms] = ExportTerms()
    """The rest of what is needed to read files in this language."""

    aspect_words: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For each aspect, words that signal it."""

    topic_lexicon: ClassVar[Path | None] = None
    """A TOML file of stop words, negators and synonyms, which the report's topics use."""

    negators: ClassVar[Sequence[str]] = ()
    """Words that negate the words after them."""

    false_negators: ClassVar[Sequence[str]] = ()
    """Expressions that contain a negator and negate nothing, such as "no doubt"."""

    review_templates: ClassVar[ReviewTemplates | None] = None
    """Phrases from which tests and benchmarks generate reviews."""

    spaced: ClassVar[bool] = True
    """Whether words are written with spaces between them."""

    clause_boundary: ClassVar[str] = r"[.,;!?\n]+"
    """A regular expression for what lies between two clauses."""

    def is_foreign(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        """Return true for each text that is clearly in another language.

        By default the built-in language identifier decides. A language whose `name` is not among
        its codes overrides this, and returns false when unsure.
        """
        if self.name not in LANGUAGE_CODES:
            return np.zeros(len(texts), bool)
        return identify_languages(texts, code_points, self.name) != LANGUAGE_CODES.index(self.name)

    def is_filler(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        """Return true for each text that is only a platform's placeholder for a missing review."""
        return np.zeros(len(texts), bool)


def match_filler(
    texts: list[str],
    code_points: Ragged,
    prefix: re.Pattern[str],
    placeholder: str,
    normalize: Callable[[list[str]], list[str]],
) -> np.ndarray:
    """Implement `Language.is_filler` for a language that is written with spaces.

    Args:
        texts: The texts.
        code_points: Their code points.
        prefix: Matches the start of every placeholder as typed. It spares other texts the rest.
        placeholder: A regular expression for one placeholder, as normalized words that are
            separated by single spaces. Filler is up to three of them.
        normalize: Normalizes a batch of texts.
    """
    short_rows = np.flatnonzero(code_points.lengths <= _MAX_FILLER_LENGTH).tolist()
    rows = [row for row in short_rows if prefix.match(texts[row])]
    is_filler = np.zeros(len(texts), bool)
    if rows:
        pattern = re.compile(f"(?:(?:{placeholder}) ){{1,3}}")
        is_filler[rows] = [
            bool(pattern.fullmatch(_NON_LETTERS.sub(" ", text).strip() + " "))
            for text in normalize([texts[row] for row in rows])
        ]
    return is_filler
