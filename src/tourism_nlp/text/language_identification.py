"""Language identification: naive Bayes over Latin words, plus letter counts for other scripts.

`benchmarks/languages/build_table.py` builds the table. Scores are natural logarithms.
"""

import unicodedata
from collections.abc import Collection
from functools import cache
from pathlib import Path

import numpy as np

from tourism_nlp.text.ragged import Ragged, get_batch_slices, get_lengths
from tourism_nlp.text.word_keys import (
    FIRST_SCRIPT_CODE,
    SCRIPT_CODES,
    WordKeys,
    encode_letters,
)

TABLE_PATH = Path(__file__).with_name("language_table.npz")
TABLE_LANGUAGES = (
    *("en", "es", "pt", "fr", "it", "de", "ca", "nl", "id", "tr", "pl", "ro", "sv", "da"),
    *("nb", "fi", "cs", "sk", "hu", "hr", "sl", "lt", "vi", "fil", "zh"),
)
"""The table's columns. That of `zh` holds the Latin words that Chinese reviews use."""

_SCRIPT_LANGUAGES = {
    "han": ("zh", 9.0),
    "kana": ("ja", 7.0),
    "hangul": ("ko", 6.0),
    "cyrillic": ("ru", 2.0),
    "arabic": ("ar", 3.0),
    "greek": ("el", 2.0),
    "hebrew": ("he", 3.0),
    "thai": ("th", 2.0),
    "devanagari": ("hi", 2.0),
    "other": ("und", 2.0),
}
"""The language that stands for each script, and the score per letter: about a word's per word."""

LANGUAGE_CODES = tuple(
    dict.fromkeys([*TABLE_LANGUAGES, *(code for code, _ in _SCRIPT_LANGUAGES.values())])
)
NO_WORDS = -1
_CHINESE = _SCRIPT_LANGUAGES["han"][0]

UNITS_PER_NAT = 2
MAX_WORD_SCORE = 8
"""A word scores this for its likeliest language, and at least 0 for any: it may be quoted."""
MAX_SUFFIX_SCORE = 2
"""The same for a word that is not in the table, which is judged by its last letters."""

_MAIN_PRIOR = 2.0
_PRIORS = {"en": -1.0, "es": -1.0, "pt": -1.5, "fr": -2.0, "it": -2.0, "de": -2.0, "ca": -3.0}
_DEFAULT_PRIOR = -4.0
"""Log priors, relative to a language that has a model, by how common each is in reviews.

Chinese keeps the default unless it is the main language, so that it wins by Han characters only.
"""

_NAME_DISCOUNT = np.int8(4)
"""Names count this many times less: reviews in any language quote the local ones."""
_MAX_SCORED_CHARACTERS = 1000
_BATCH_CHARACTERS = 100_000
_MAX_HAN_PER_KANA = 4
_CHINESE_KANA = ord("の")  # Chinese reviews use it for 的.
_KATAKANA_START = 0x30A0

_SAMPLE_LENGTHS = (36, 80)
_MAX_SHARED_WORD_DEFICIT = 6 * UNITS_PER_NAT
_MIN_SAMPLE_MARGIN = 3 * UNITS_PER_NAT
_MARGIN_KEY_SHIFT = 13
_MIN_HAN_PER_OTHER_LETTER = 4


def identify_languages(
    texts: list[str],
    code_points: Ragged,
    main_language: str | None = None,
    candidates: Collection[str] = (),
) -> np.ndarray:
    """Return each text's likeliest language, as an index into `LANGUAGE_CODES`.

    A text's result does not depend on the other texts.

    Args:
        texts: The texts.
        code_points: Their code points.
        main_language: The expected language, which gets the highest prior, and so the texts
            without words. Without one, those get `NO_WORDS`.
        candidates: The languages that get the next highest prior.
    """
    default = LANGUAGE_CODES.index(main_language) if main_language in LANGUAGE_CODES else NO_WORDS
    indices = np.full(len(texts), default, np.int8)
    rows = np.arange(len(texts))
    for code in dict.fromkeys([main_language, *(c for c in candidates if c != _CHINESE)]):
        if code in TABLE_LANGUAGES and len(rows):
            is_certain = _is_certain(code_points, rows, code)
            indices[rows[is_certain]] = LANGUAGE_CODES.index(code)
            rows = rows[~is_certain]
    if len(rows):
        known_priors = _PRIORS | dict.fromkeys(set(candidates) - {_CHINESE}, 0.0)
        priors = [
            _MAIN_PRIOR if code == main_language else known_priors.get(code, _DEFAULT_PRIOR)
            for code in LANGUAGE_CODES
        ]
        prefixes = [texts[row][:_MAX_SCORED_CHARACTERS] for row in rows.tolist()]
        for batch in get_batch_slices(get_lengths(prefixes), _BATCH_CHARACTERS):
            scores = score_languages(prefixes[batch])
            indices[rows[batch]] = np.where(scores.any(1), (scores + priors).argmax(1), default)
    return indices


def score_languages(texts: list[str]) -> np.ndarray:
    """Return scores of shape `(len(texts), len(LANGUAGE_CODES))`; all 0 without words."""
    code_points = Ragged.from_texts([unicodedata.normalize("NFC", text) + " " for text in texts])
    letters = encode_letters(code_points.values)
    scores = np.zeros((len(texts), len(LANGUAGE_CODES)), np.float32)
    words = WordKeys.from_letters(letters)
    if len(words.starts):
        scores[:, : len(TABLE_LANGUAGES)] = _score_words(words, code_points)
    if letters.max(initial=0) >= FIRST_SCRIPT_CODE:
        counts = _count_script_letters(letters, code_points)
        for script, (code, weight) in _SCRIPT_LANGUAGES.items():
            # The bonus outweighs the priors: one short word in another script is decisive.
            bonus = 0 if code == _CHINESE else _MAIN_PRIOR - _DEFAULT_PRIOR
            scores[:, LANGUAGE_CODES.index(code)] += weight * counts[script] + bonus * (
                counts[script] > 0
            )
        is_japanese = counts["kana"] * _MAX_HAN_PER_KANA >= counts["han"]
        han_scores = _SCRIPT_LANGUAGES["han"][1] * counts["han"]
        scores[:, LANGUAGE_CODES.index("ja")] += is_japanese * han_scores
    return scores


@cache
def _load_table() -> dict[str, np.ndarray]:
    """Return the arrays of `TABLE_PATH`.

    `margins` has a row for each of the sorted `word_keys`, then one for each of the sorted
    `suffixes`, then one of zeros. A value is the log probability in its language minus the highest
    in any other, times `UNITS_PER_NAT`. `common_rows` lists the most frequent words, rarest first.
    """
    with np.load(TABLE_PATH) as arrays:
        return dict(arrays)


def _search_keys(sorted_keys: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of each of `keys` in `sorted_keys`, and whether it is there."""
    # Searching in order stays in the cache, which more than pays for the sort.
    order = np.argsort(keys)
    indices = np.empty(len(keys), np.intp)
    indices[order] = np.searchsorted(sorted_keys, keys[order])
    return indices, sorted_keys.take(indices, mode="clip") == keys


def _score_words(words: WordKeys, code_points: Ragged) -> np.ndarray:
    table = _load_table()
    rows, is_known = _search_keys(table["word_keys"], words.keys)
    unknown = np.flatnonzero(~is_known)
    suffix_rows, has_suffix = _search_keys(table["suffixes"], words.suffixes[unknown])
    rows[unknown] = np.where(has_suffix, suffix_rows + len(table["word_keys"]), -1)
    max_scores = np.where(is_known, MAX_WORD_SCORE, MAX_SUFFIX_SCORE).astype(np.int8)
    scores = np.minimum(table["margins"].take(rows, axis=0), 0)
    scores += UNITS_PER_NAT * max_scores[:, None]
    offsets = np.searchsorted(words.starts, code_points.offsets)
    scores *= np.where(_find_names(words, code_points.values, offsets), np.int8(1), _NAME_DISCOUNT)[
        :, None
    ]
    return Ragged(rows, offsets).sum_rows(scores, np.int32) / (_NAME_DISCOUNT * UNITS_PER_NAT)


def _find_names(words: WordKeys, code_points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return which words seem part of a proper name, such as "Museo de las Momias".

    Those are capitalized words other than a text's first, at `offsets`, and up to two words
    between two of those.
    """
    is_capitalized = _is_upper_case(code_points[words.starts])
    is_capitalized &= ~_is_upper_case(code_points[words.starts + 1])
    is_inner = np.ones(len(words.starts) + 1, bool)
    is_inner[offsets] = False
    is_inner = is_inner[:-1]
    is_name = is_capitalized & is_inner
    one_between = is_name[:-2] & is_inner[1:-1] & is_name[2:]
    two_between = is_name[:-3] & is_inner[1:-2] & is_inner[2:-1] & is_name[3:]
    is_name[1:-1] |= one_between
    is_name[1:-2] |= two_between
    is_name[2:-1] |= two_between
    return is_name


def _is_upper_case(code_points: np.ndarray) -> np.ndarray:
    return code_points - np.uint32(ord("A")) <= ord("Z") - ord("A")


def _count_script_letters(letters: np.ndarray, code_points: Ragged) -> dict[str, np.ndarray]:
    """Return `{script: letters per text}`, without those that only draw emoticons, as in ಠ_ಠ."""
    positions = np.flatnonzero(letters >= FIRST_SCRIPT_CODE)
    codes, previous_codes = letters[positions], letters[positions - 1]
    values = code_points.values[positions]
    continues_word = (codes == previous_codes) & (values != code_points.values[positions - 1])
    is_particle = (
        (codes == SCRIPT_CODES["kana"])
        & (previous_codes == SCRIPT_CODES["han"])
        & (values < _KATAKANA_START)
        & (values != _CHINESE_KANA)
    )
    is_han = (codes == SCRIPT_CODES["han"]) & (previous_codes != SCRIPT_CODES["other"])
    is_counted = continues_word | is_particle | is_han
    cells = code_points.get_row_indices(positions[is_counted]) * len(SCRIPT_CODES)
    cells += codes[is_counted] - FIRST_SCRIPT_CODE
    counts = np.bincount(cells, minlength=len(code_points) * len(SCRIPT_CODES))
    return dict(zip(SCRIPT_CODES, counts.reshape(-1, len(SCRIPT_CODES)).T, strict=True))


def _is_certain(code_points: Ragged, rows: np.ndarray, language: str) -> np.ndarray:
    """Return which of `rows` a cheap test assigns to `language`, sparing them the full score."""
    lengths = code_points.lengths[rows]
    is_certain = np.zeros(len(rows), bool)
    if language == _CHINESE:
        letters = encode_letters(code_points.values)
        # A Han character adds 1, and any other letter subtracts _MIN_HAN_PER_OTHER_LETTER.
        weights = (letters == SCRIPT_CODES["han"]).view(np.int8) * (_MIN_HAN_PER_OTHER_LETTER + 1)
        weights -= (letters != 0).view(np.int8) * _MIN_HAN_PER_OTHER_LETTER
        return code_points.sum_rows(weights, np.int32)[rows] > 0
    for sample_length in _SAMPLE_LENGTHS:
        pending = np.flatnonzero(~is_certain & (lengths >= 2 * sample_length))
        if len(pending):
            # Both halves are sampled, so that one name or quotation cannot decide.
            halves = lengths[pending, None] // 2
            starts = code_points.offsets[rows[pending], None] + halves * [0, 1]
            starts += (halves - sample_length) // 2
            margins = _sum_margins(code_points.values, starts.ravel(), sample_length, language)
            first, second = margins[::2], margins[1::2]
            is_certain[pending] = (np.minimum(first, second) >= 0) & (
                first + second >= _MIN_SAMPLE_MARGIN
            )
    return is_certain


def _sum_margins(values: np.ndarray, starts: np.ndarray, length: int, language: str) -> np.ndarray:
    """Return the margin of `language` in each window of `length` code points from `starts`."""
    windows = np.ndarray((len(values) - length + 1, length), values.dtype, values, strides=(4, 4))
    letters = encode_letters(windows[starts])
    # A word that the window cuts would pass for another word. This letter makes it unknown.
    letters[:, [0, -1]] = FIRST_SCRIPT_CODE - 1
    words = WordKeys.from_letters(letters.ravel())
    margins = _get_margin_table(language).take(words.keys >> _MARGIN_KEY_SHIFT)
    return np.bincount(words.starts // length, margins, len(starts))


@cache
def _get_margin_table(language: str) -> np.ndarray:
    """Return the margins of common words for `language`, indexed by their keys' high bits."""
    table = _load_table()
    rows = table["common_rows"]
    margins = table["margins"][rows, TABLE_LANGUAGES.index(language)]
    # Each shared word is a little likelier in some other language, but not all in the same one.
    margins[(margins < 0) & (margins > -_MAX_SHARED_WORD_DEFICIT)] = 0
    margins_by_key = np.zeros(1 << (32 - _MARGIN_KEY_SHIFT), np.int8)
    margins_by_key[table["word_keys"][rows] >> _MARGIN_KEY_SHIFT] = margins
    return margins_by_key
