"""Vectorized script classification, and hashing of words in the Latin alphabet."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

SCRIPT_RANGES = {
    "other": ((0x0531, 0x1CFF),),
    "han": ((0x3400, 0x9FFF), (0xF900, 0xFAFF)),
    "kana": ((0x3041, 0x3096), (0x30A1, 0x30FA)),
    "hangul": ((0xAC00, 0xD7A3),),
    "cyrillic": ((0x0400, 0x052F),),
    "arabic": ((0x0620, 0x065F), (0x066E, 0x06D3)),
    "greek": ((0x0386, 0x03CE),),
    "hebrew": ((0x05D0, 0x05EA),),
    "thai": ((0x0E01, 0x0E4E),),
    "devanagari": ((0x0900, 0x0963),),
}
"""Inclusive code point ranges. A later script overrides an earlier one."""

FIRST_SCRIPT_CODE = 240
SCRIPT_CODES = {script: FIRST_SCRIPT_CODE + index for index, script in enumerate(SCRIPT_RANGES)}

_ASCII_LETTER_COUNT = 26
_LATIN_RANGES = ((0x41, 0x7A), (0xC0, 0x24F), (0x1E00, 0x1EFF))
_SUFFIX_LENGTH = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BYTE_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


@cache
def _get_code_table() -> np.ndarray:
    table = np.zeros(0x10000, np.uint8)
    for script, ranges in SCRIPT_RANGES.items():
        for first, last in ranges:
            table[first : last + 1] = SCRIPT_CODES[script]
    accented_count = FIRST_SCRIPT_CODE - _ASCII_LETTER_COUNT - 1
    for first, last in _LATIN_RANGES:
        letters = [chr(code_point).lower()[0] for code_point in range(first, last + 1)]
        table[first : last + 1] = [
            letter.isalpha()
            and (
                ord(letter) - ord("a") + 1
                if letter.isascii()
                else _ASCII_LETTER_COUNT + 1 + ord(letter) % accented_count
            )
            for letter in letters
        ]
    table[0xFF01:0xFF5F] = table[0x21:0x7F]  # Full-width forms.
    return table


def encode_letters(code_points: np.ndarray) -> np.ndarray:
    """Return one byte per code point.

    It is 0 for a non-letter, below `FIRST_SCRIPT_CODE` for a Latin letter in either case, and
    otherwise a value of `SCRIPT_CODES`.
    """
    return _get_code_table().take(code_points, mode="clip")


@dataclass(frozen=True)
class WordKeys:
    """The runs of Latin letters in an array from `encode_letters`.

    Attributes:
        starts: The index of each word's first letter.
        keys: A 32-bit hash of its length, its first 8 letters and its last 3.
        suffixes: Its last 3 letters, as an integer.
    """

    starts: np.ndarray
    keys: np.ndarray
    suffixes: np.ndarray

    @classmethod
    def from_letters(cls, letters: np.ndarray) -> Self:
        """Find and hash the words of the one-dimensional array `letters`."""
        padded = np.zeros(len(letters) + 9, np.uint8)
        padded[1:-8] = letters
        is_latin = padded - np.uint8(1) < FIRST_SCRIPT_CODE - 1
        edges = np.flatnonzero(is_latin[1:] != is_latin[:-1])
        starts, ends = edges[::2], edges[1::2]
        lengths = ends - starts
        # Element i is the 8 bytes from letters[i] on, so one gather reads a word's first letters.
        windows = np.ndarray(len(letters) + 1, "<u8", padded, offset=1, strides=(1,))
        prefixes = windows[starts] & _BYTE_MASKS.take(lengths, mode="clip")
        suffix_lengths = np.minimum(lengths, _SUFFIX_LENGTH)
        suffixes = windows[ends - suffix_lengths] & _BYTE_MASKS.take(suffix_lengths)
        mixed = (prefixes ^ (suffixes * _MULTIPLIER)) + lengths.view(np.uint64)
        keys = (mixed * _MULTIPLIER >> np.uint64(32)).astype(np.uint32)
        return cls(starts, keys, suffixes.astype(np.uint32))
