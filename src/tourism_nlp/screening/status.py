"""The status of each text, which decides whether it gets a label."""

import re
import unicodedata
from enum import IntEnum
from functools import cache
from itertools import chain, compress

import numpy as np

from tourism_nlp.language import Language
from tourism_nlp.text import MAX_CHARACTERS, Ragged


class Status(IntEnum):
    """Why a text has a label or not. `review_status` holds these names in lower case."""

    OK = 0
    BLANK = 1
    NO_CONTENT = 2
    OTHER_LANGUAGE = 3
    TOO_LONG = 4


STATUS_NAMES = [status.name.lower() for status in Status]

_INVISIBLE, _PUNCTUATION, _CONTENT = 0, 1, 2
_NON_CONTENT_BLOCKS = (range(0x3040), range(0xFE00, 0xFF66), range(0xFFFD, 0xFFFE))

# What spreadsheets and data frames write for a missing value: #N/A, #¡VALOR!, nan, None.
_NULL_MARKER = re.compile(
    r"#(?:[¡¿][A-ZÑ/0]+|NAME|VALUE|REF|NUM|NULL|DIV/0|ERROR|SPILL|CALC)[!?]|#N/[AD]"
    r"|(?i:nan|none|null|n/a|<na>)"
)
_MAX_NULL_MARKER_LENGTH = 12


@cache
def _get_character_classes() -> np.ndarray:
    """Return a table from code point to `_INVISIBLE`, `_PUNCTUATION` or `_CONTENT`."""
    classes = np.full(0x10000, _CONTENT, np.uint8)
    for code in chain(*_NON_CONTENT_BLOCKS):
        category = unicodedata.category(chr(code))
        if category[0] == "Z" or category in ("Cc", "Cf", "Mn"):
            classes[code] = _INVISIBLE
        elif category[0] == "P" or category in ("Sm", "Sk") or code == 0xFFFD:
            classes[code] = _PUNCTUATION
    return classes


def screen(texts: list[str], language: Language | None) -> np.ndarray:
    """Return a `Status` per text. Filler and other languages are detected only with `language`."""
    return _compute_statuses(texts, language)[0]


def filter_scorable(
    texts: list[str], language: Language | None
) -> tuple[np.ndarray, list[str], Ragged]:
    """Return the statuses of `texts`, and those that are `OK` as strings and as code points."""
    statuses, code_points = _compute_statuses(texts, language)
    if len(rejected_rows := np.flatnonzero(statuses != Status.OK)):
        texts = list(compress(texts, (statuses == Status.OK).tolist()))
        code_points = code_points.without(rejected_rows)
    return statuses, texts, code_points


def _compute_statuses(texts: list[str], language: Language | None) -> tuple[np.ndarray, Ragged]:
    statuses = np.full(len(texts), Status.OK, np.uint8)
    if max(map(len, texts), default=0) > MAX_CHARACTERS:
        too_long = [len(text) > MAX_CHARACTERS for text in texts]
        statuses[too_long] = Status.TOO_LONG
        texts = ["" if skip else text for text, skip in zip(texts, too_long, strict=True)]
    code_points = Ragged.from_texts(texts)
    character_classes = _get_max_character_class(code_points)

    def set_status(mask: np.ndarray, status: Status) -> None:
        statuses[mask & (statuses == Status.OK)] = status

    set_status(character_classes == _INVISIBLE, Status.BLANK)
    if language is not None:
        is_empty = (character_classes == _PUNCTUATION) | _find_null_markers(texts, code_points)
        set_status(is_empty | language.is_filler(texts, code_points), Status.NO_CONTENT)
        set_status(language.is_foreign(texts, code_points), Status.OTHER_LANGUAGE)
    return statuses, code_points


def _find_null_markers(texts: list[str], code_points: Ragged) -> np.ndarray:
    lengths = code_points.lengths
    rows = np.flatnonzero((lengths > 0) & (lengths <= _MAX_NULL_MARKER_LENGTH))
    is_marker = np.zeros(len(texts), bool)
    # Testing the first code point spares short Chinese reviews the regular expression.
    for row in rows[code_points.values[code_points.offsets[rows]] < 128].tolist():
        is_marker[row] = _NULL_MARKER.fullmatch(texts[row].strip()) is not None
    return is_marker


def _get_max_character_class(code_points: Ragged) -> np.ndarray:
    is_nonempty = code_points.lengths > 0
    starts = code_points.offsets[:-1][is_nonempty]
    table = _get_character_classes()
    middles = starts + code_points.lengths[is_nonempty] // 2
    classes = table.take(code_points.values[[starts, middles]], mode="clip").max(0)
    # Nearly every review has a letter at one of those two indices, so few rows need a full scan.
    for row in np.flatnonzero(classes != _CONTENT).tolist():
        end = starts[row + 1] if row + 1 < len(starts) else None
        classes[row] = table.take(code_points.values[starts[row] : end], mode="clip").max()
    result = np.full(len(code_points), _INVISIBLE, np.uint8)
    result[is_nonempty] = classes
    return result
