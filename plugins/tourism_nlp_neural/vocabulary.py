"""The mapping from words to embedding ids."""

import json
from collections.abc import Container, Iterable, Sequence
from itertools import chain, repeat
from typing import Self

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp.text import get_lengths

PADDING_ID = 0
UNKNOWN_ID = 1
FIRST_WORD_ID = 2

TokenRows = Sequence[Sequence[str]]


def _split_characters(word: str) -> Sequence[str]:
    """Return the characters of a Chinese word, which carry meaning, or any other word intact."""
    return word if "\u3400" <= word < "\ua000" else (word,)


def split_unknown_words(rows: TokenRows, known: Container[str]) -> list[list[str]]:
    """Split each Chinese word in `rows` that is not in `known` into its characters."""
    return [
        [piece for word in row for piece in ((word,) if word in known else _split_characters(word))]
        for row in rows
    ]


class Vocabulary:
    """The words that have an embedding. All others map to `UNKNOWN_ID`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.ids = {word: index for index, word in enumerate(words, FIRST_WORD_ID)}

    def __len__(self) -> int:
        return FIRST_WORD_ID + len(self.words)

    def encode(self, rows: TokenRows, character_fallback: bool) -> Ragged:
        """Return the ids of `rows`. `character_fallback` applies `split_unknown_words` first."""
        words = list(chain.from_iterable(rows))
        word_ids = Ragged.from_lengths(self._get_ids(words), get_lengths(rows))
        unknown = np.flatnonzero(word_ids.values == UNKNOWN_ID)
        if not character_fallback or not len(unknown):
            return word_ids
        # Only the unknown words, which are few, go through a Python loop.
        pieces = [_split_characters(words[index]) for index in unknown.tolist()]
        counts = np.ones(len(words), np.int64)
        counts[unknown] = get_lengths(pieces)
        ids = np.repeat(word_ids.values, counts)
        ids[ids == UNKNOWN_ID] = self._get_ids(chain.from_iterable(pieces))
        return Ragged.from_lengths(ids, word_ids.sum_rows(counts))

    def to_bytes(self) -> bytes:
        """Serialize the words in id order, as JSON."""
        return json.dumps(self.words, ensure_ascii=False).encode("utf-8")

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Deserialize the result of `to_bytes`."""
        return cls(json.loads(content))

    def _get_ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.ids.get, words, repeat(UNKNOWN_ID)), np.int32)
