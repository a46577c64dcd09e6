"""Deleting figures, addresses, enquiries and repeated statements from normalized text."""

import re

import numpy as np

from tourism_nlp.text import Ragged
from tourism_nlp_chinese.patterns import ENQUIRY_HINT, is_enquiry, remove_figures

# A clause and its ending. A point inside a number, or a space between Latin words, ends nothing.
_CLAUSE = re.compile(
    r"((?:[^\s,.。!?;~]++|(?<=\d)\.(?=\d)|(?<=[a-z]) (?=[a-z]))*+)([\s,.。!?;~]*+)"
)
_MARKS = re.compile(r"[ \n\u1680,.。!?;~]+")
"""Cuts wherever a clause of normalized text may end, and is quicker."""
_MAX_REPEAT_LENGTH = 24
_REPEATED_PHRASE = re.compile(rf"([一-鿿]{{2,{_MAX_REPEAT_LENGTH}}}?)\1++")


def remove_redundancy(texts: list[str]) -> list[str]:
    """The texts without what holds no opinion, and with each statement once."""
    texts = list(map(remove_figures, texts))
    for row in _find_rows_with_repeats(texts):
        texts[row] = _REPEATED_PHRASE.sub(r"\1", texts[row])
    return list(map(_remove_redundant_clauses, texts))


def _find_rows_with_repeats(texts: list[str]) -> list[int]:
    """Return the rows that may match `_REPEATED_PHRASE`, which is too slow to run on all."""
    rows = Ragged.from_texts(texts)
    positions = []
    for length in range(2, _MAX_REPEAT_LENGTH + 1):
        same = np.flatnonzero(rows.values[length:] == rows.values[:-length])
        firsts, lasts = same[: 1 - length], same[length - 1 :]
        positions.append(firsts[lasts - firsts < length])
    return np.unique(rows.get_row_indices(np.concatenate(positions))).tolist()


def _remove_redundant_clauses(text: str) -> str:
    may_ask, pieces = ENQUIRY_HINT.search(text), _MARKS.split(text)
    if not may_ask and len(set(pieces)) == len(pieces):
        return text
    endings: dict[str, str] = {}
    for clause, end in _CLAUSE.findall(text):
        if not (may_ask and is_enquiry(clause + end[:1])):
            endings.setdefault(clause, end)
    return "".join(map("".join, endings.items()))
