"""Splits texts into units, which n-grams are made of, and maps the units to ids."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, repeat
from typing import ClassVar, Self

import numpy as np

from tourism_nlp import Ragged, Views
from tourism_nlp.text import get_lengths

UNKNOWN, BOUNDARY, NEGATED, FIRST_UNIT = range(4)
"""Reserved ids. A boundary is punctuation or the end of a text."""

SPACE, PUNCTUATION, SYMBOL, LETTER = range(4)
"""Character classes. A symbol, such as a Han character or an emoji, is a word by itself."""

CODE_POINT_LIMIT = 0x20000
"""Every code point from this one on is a symbol."""

_MAX_WORD_LENGTH = 48


@cache
def get_character_classes() -> np.ndarray:
    """Return the character class of each code point up to `CODE_POINT_LIMIT`."""
    import regex

    code_points = np.arange(CODE_POINT_LIMIT, dtype="<u4")
    characters = code_points.tobytes().decode("utf-32-le", "surrogatepass")
    classes = np.full(CODE_POINT_LIMIT + 1, SYMBOL, np.uint8)
    for character_class, pattern in (
        (LETTER, r"(?V1)[\w--\p{Han}]+"),
        (SPACE, r"[\s\p{Cc}\p{Cf}\ufe00-\ufe0f]+"),
        (PUNCTUATION, r"[\p{P}\n~～]+"),
    ):
        for match in regex.finditer(pattern, characters):
            classes[match.start() : match.end()] = character_class
    return classes


def build_character_ids(units: list[str]) -> np.ndarray:
    """Return the ids of one-character `units` by code point. The last entry is for larger ones."""
    known = {ord(unit): index for index, unit in enumerate(units, FIRST_UNIT) if len(unit) == 1}
    ids = np.zeros(max([CODE_POINT_LIMIT, *known]) + 2, np.int64)
    ids[np.flatnonzero(get_character_classes() <= PUNCTUATION)] = BOUNDARY
    ids[list(known)] = list(known.values())
    return ids


def _is_boundary(unit: str) -> bool:
    classes = get_character_classes()
    return all(classes[min(ord(character), CODE_POINT_LIMIT)] <= PUNCTUATION for character in unit)


class Vocabulary(ABC):
    """Units in order of frequency, with ids from `FIRST_UNIT`."""

    separator: ClassVar[str] = " "
    """Joins the units of an n-gram for display."""

    def __init__(self, units: list[str]) -> None:
        self.units = units

    def __len__(self) -> int:
        return FIRST_UNIT + len(self.units)

    @classmethod
    def from_counts(cls, counts: Counter[str], min_count: int, known: Sequence[str] = ()) -> Self:
        """Return the `known` units, then the others that occur at least `min_count` times."""
        frequent = (
            unit
            for unit, count in counts.most_common()
            if count >= min_count and len(unit) <= _MAX_WORD_LENGTH and not _is_boundary(unit)
        )
        return cls(list(dict.fromkeys(chain(known, frequent))))

    @staticmethod
    @abstractmethod
    def split_units(texts: Views) -> Sequence[str]:
        """Return the units of all `texts`, concatenated, parallel to the values of `encode`."""

    @classmethod
    def count_units(cls, texts: Views) -> Counter[str]:
        """Return how often each unit occurs in `texts`."""
        return Counter(cls.split_units(texts))

    @abstractmethod
    def encode(self, texts: Views) -> Ragged:
        """Return the int64 id of each unit of each text."""


class CharacterVocabulary(Vocabulary):
    """Each character of the clean text is a unit. Spaces count as punctuation."""

    separator = ""

    def __init__(self, units: list[str]) -> None:
        super().__init__(units)
        self._ids = build_character_ids(units)

    @staticmethod
    def split_units(texts: Views) -> Sequence[str]:
        return "".join(texts.code_points.to_texts())

    @classmethod
    def count_units(cls, texts: Views) -> Counter[str]:
        counts = np.bincount(texts.code_points.values)
        return Counter({chr(code): int(counts[code]) for code in np.flatnonzero(counts)})

    def encode(self, texts: Views) -> Ragged:
        code_points = texts.code_points
        return Ragged(self._ids.take(code_points.values, mode="clip"), code_points.offsets)


class TokenVocabulary(Vocabulary):
    """The preprocessor's tokens, such as Chinese words. Slower, since each is a Python string."""

    def __init__(self, units: list[str]) -> None:
        super().__init__(units)
        punctuation = np.flatnonzero(get_character_classes() == PUNCTUATION)
        self._ids = {chr(code): BOUNDARY for code in punctuation}
        self._ids |= {unit: index for index, unit in enumerate(units, FIRST_UNIT)}

    @staticmethod
    def split_units(texts: Views) -> Sequence[str]:
        return list(chain.from_iterable(texts.tokens))

    def encode(self, texts: Views) -> Ragged:
        ids = map(self._ids.get, chain.from_iterable(texts.tokens), repeat(UNKNOWN))
        return Ragged.from_lengths(np.fromiter(ids, np.int64), get_lengths(texts.tokens))
