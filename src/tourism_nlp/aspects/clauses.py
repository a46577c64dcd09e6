"""Splitting reviews into clauses."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from tourism_nlp.language import Language
from tourism_nlp.text import Clauses, get_lengths


def find_clauses(texts: Sequence[str], language: Language) -> Clauses:
    """Split `texts` at `language.clause_boundary`. Clauses are stripped, and empty ones dropped."""
    # The lookarounds keep "3.5" and "1,200" in one clause.
    boundary = re.compile(rf"((?!(?<=\d)[.,]\d)(?:{language.clause_boundary}))")
    stride = boundary.groups + 1
    parts: list[str] = []
    separators: list[str] = []
    counts = np.empty(len(texts), np.int64)
    for row, text in enumerate(texts):
        pieces = boundary.split(text)
        parts += pieces[::stride]
        separators += (*pieces[1::stride], "")
        counts[row] = len(pieces) // stride + 1
    part_lengths = get_lengths(parts)
    steps = part_lengths + get_lengths(separators)
    starts = np.cumsum(steps) - steps
    rows = np.repeat(np.arange(len(texts)), counts)
    starts -= starts[np.cumsum(counts) - counts][rows]
    parts = list(map(str.lstrip, parts))
    starts += part_lengths - get_lengths(parts)
    parts = list(map(str.rstrip, parts))
    lengths = get_lengths(parts)
    keep = lengths > 0
    return Clauses(rows[keep], starts[keep], (starts + lengths)[keep], list(filter(None, parts)))


def split_clauses(texts: Sequence[str], language: Language) -> pl.DataFrame:
    """The result of `find_clauses` as a table with the columns `row` and `clause`."""
    clauses = find_clauses(texts, language)
    return pl.DataFrame({"row": clauses.rows, "clause": pl.Series(clauses.texts, dtype=pl.String)})
