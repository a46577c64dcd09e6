"""The `ExportTerms` of all installed languages, merged: a file may mix languages."""

import re
import unicodedata
from functools import cache

from tourism_nlp import registry
from tourism_nlp.language import ExportTerms

_MATCHES_NOTHING = r"[^\s\S]"
_COMBINING_MARKS = re.compile("[\u0300-\u036f]")


def get_export_terms() -> list[ExportTerms]:
    """Return the terms of each installed language."""
    return [language.export_terms for language in registry.get_languages()]


@cache
def get_pattern(field_name: str) -> str:
    """Return one pattern, for `re` or polars, from a pattern field of `ExportTerms`."""
    patterns = filter(None, (getattr(terms, field_name) for terms in get_export_terms()))
    return f"(?i:{'|'.join(patterns) or _MATCHES_NOTHING})"


@cache
def compile_pattern(field_name: str) -> re.Pattern[str]:
    """Return `get_pattern(field_name)`, compiled."""
    return re.compile(get_pattern(field_name))


def fold_text(text: str) -> str:
    """Return `text` in lower case, without accents, full-width forms or outer spaces."""
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold().strip()


def split_words(word_list: str) -> list[str]:
    """Return the folded entries of a comma-separated `word_list`."""
    return [word for entry in word_list.split(",") if (word := fold_text(entry))]
