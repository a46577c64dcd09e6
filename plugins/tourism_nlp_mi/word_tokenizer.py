"""Finds words in an array of code points and maps them to ids."""

from collections.abc import Sequence

import numpy as np

from tourism_nlp import Ragged, Views
from tourism_nlp_mi.perfect_hash import PerfectHashMap
from tourism_nlp_mi.vocabulary import (
    BOUNDARY,
    CODE_POINT_LIMIT,
    FIRST_UNIT,
    LETTER,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    UNKNOWN,
    Vocabulary,
    build_character_ids,
    get_character_classes,
)

_FIRST_LETTER_BYTE = LETTER + 1
_MAX_ALPHABET_SIZE = 256 - _FIRST_LETTER_BYTE
_MAX_SPACED_WORD_LENGTH = 20
_HEAD_SIZE, _TAIL_SIZE = 8, 5
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_HEAD_SIZE + 1)], np.uint64)


class WordVocabulary(Vocabulary):
    """Runs of letters and single symbols in the clean text, found without creating strings.

    Each letter is mapped to a byte, so the first eight letters of a word are one integer key.
    Each further five letters are one key together with the id of the prefix before them.
    """

    def __init__(self, units: list[str]) -> None:
        super().__init__(units)
        self._symbol_ids = build_character_ids(units)
        self._bytes = get_character_classes().copy()
        codes = map(ord, dict.fromkeys("".join(units)))
        letters = [c for c in codes if self._bytes[min(c, CODE_POINT_LIMIT)] == LETTER]
        letters = letters[:_MAX_ALPHABET_SIZE]
        self._bytes[letters] = np.arange(len(letters)) + _FIRST_LETTER_BYTE
        self._heads, self._tails = self._build_maps(units)

    @staticmethod
    def split_units(texts: Views) -> Sequence[str]:
        code_points = texts.code_points
        classes = get_character_classes().take(code_points.values, mode="clip")
        starts, _ = _find_spans(classes, code_points.offsets)
        joined = np.insert(code_points.values, starts, 0)[np.insert(classes != SPACE, starts, True)]
        return joined.astype("<u4").tobytes().decode("utf-32-le").split("\0")[1:]

    def encode(self, texts: Views) -> Ragged:
        code_points = texts.code_points
        encoded = np.zeros(len(code_points.values) + _HEAD_SIZE, np.uint8)
        self._bytes.take(code_points.values, mode="clip", out=encoded[:-_HEAD_SIZE])
        starts, lengths = _find_spans(encoded[:-_HEAD_SIZE], code_points.offsets)
        windows = np.ndarray(len(code_points.values), "<u8", encoded, strides=(1,))
        heads = windows[starts] & _MASKS.take(lengths, mode="clip")
        ids = self._heads.lookup_keys(heads)
        symbols = np.flatnonzero(heads == SYMBOL)
        ids[symbols] = self._symbol_ids.take(code_points.values[starts[symbols]], mode="clip")
        pending, offset = np.flatnonzero(lengths > _HEAD_SIZE), _HEAD_SIZE
        while len(pending):
            remaining = lengths[pending] - offset
            tails = windows[starts[pending] + offset] & _MASKS[np.minimum(remaining, _TAIL_SIZE)]
            matches = self._tails.lookup_keys(tails.view(np.int64) | ids[pending] << 8 * _TAIL_SIZE)
            ids[pending] = matches
            pending = pending[(remaining > _TAIL_SIZE) & (matches != UNKNOWN)]
            offset += _TAIL_SIZE
        ids *= ids < len(self)
        return Ragged(ids, np.searchsorted(starts, code_points.offsets))

    def _build_maps(self, units: list[str]) -> tuple[PerfectHashMap, PerfectHashMap]:
        code_points = Ragged.from_texts(units)
        encoded = self._bytes.take(code_points.values, mode="clip").tobytes()
        offsets = code_points.offsets.tolist()
        words = (encoded[offsets[index] : offsets[index + 1]] for index in range(len(units)))
        ids = {word: index for index, word in enumerate(words, FIRST_UNIT) if min(word) > LETTER}
        heads, tails = {PUNCTUATION: BOUNDARY}, {}
        # Prefixes that are not words get ids after those of the words.
        free_ids = iter(range(len(self), 1 << 23))
        for word in list(ids):
            prefix_id = ids.setdefault(word[:_HEAD_SIZE], next(free_ids))
            heads[int.from_bytes(word[:_HEAD_SIZE], "little")] = prefix_id
            for start in range(_HEAD_SIZE, len(word), _TAIL_SIZE):
                end = start + _TAIL_SIZE
                key = prefix_id << 8 * _TAIL_SIZE | int.from_bytes(word[start:end], "little")
                prefix_id = tails[key] = ids.setdefault(word[:end], next(free_ids))
        return _build_map(heads), _build_map(tails)


def _build_map(entries: dict[int, int]) -> PerfectHashMap:
    keys, values = np.array(list(entries), np.uint64), np.array(list(entries.values()), np.int64)
    return PerfectHashMap(keys, values)


def _find_spans(classes: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and length of each run of letters and of each other visible character."""
    is_letter, is_visible = classes >= LETTER, classes != SPACE
    continues = np.zeros(len(classes) + 1, bool)
    np.logical_and(is_letter[1:], is_letter[:-1], out=continues[1:-1])
    continues[offsets] = False
    starts = np.flatnonzero(is_visible > continues[:-1])
    lengths = np.flatnonzero(is_visible > continues[1:])
    lengths -= starts
    lengths += 1
    return starts, lengths


def has_spaced_alphabet(texts: Views) -> bool:
    """Return whether `texts` are written with spaces, in an alphabet that fits a byte."""
    code_points = texts.code_points
    classes = get_character_classes().take(code_points.values, mode="clip")
    starts, lengths = _find_spans(classes, code_points.offsets)
    unspaced = lengths[(classes[starts] == SYMBOL) | (lengths > _MAX_SPACED_WORD_LENGTH)].sum()
    letter_counts = np.sort(np.bincount(code_points.values[classes == LETTER]))
    unmapped = letter_counts[:-_MAX_ALPHABET_SIZE].sum()
    return bool(unspaced <= 0.25 * lengths.sum() and unmapped <= 0.01 * letter_counts.sum())
