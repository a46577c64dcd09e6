"""Numbers, labels and names as people type them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from tourism_nlp.labels import Label
from tourism_nlp.tables.inference.terms import get_export_terms, get_pattern

NULL_PATTERN = r"(?:(?i:-{0,2}|#?n/a|nan|null|<na>|\\n)|#[¡¿]?[A-Z/0_]+[!?])"
"""Matches a whole cell that stands for no value, such as a spreadsheet's error value."""
_NULL = re.compile(NULL_PATTERN)


def normalize_cell(cell: str | None) -> str | None:
    """Return `cell` in NFC with single spaces, or `None` if it stands for no value."""
    text = " ".join(unicodedata.normalize("NFC", cell or "").split())
    return None if _NULL.fullmatch(text) else text


def normalize_digits(cell: str) -> str:
    """Return the start of `cell` in lower case, with ASCII digits in place of other numerals."""
    text = unicodedata.normalize("NFKC", cell[:60]).replace("\ufe0f", "").strip().lower()
    # On its own, a numeral may be a class name.
    return text.translate(_get_numerals()) if len(text) > 1 else text


def parse_number(cell: str) -> int | float | None:
    """Return the number in `5`, `5,0`, `5分`, `4/5` or `★★★★☆`. A code such as `007` has none."""
    text = normalize_digits(cell)
    if re.fullmatch("[★⭐]+☆*", text):
        return len(text.rstrip("☆"))
    if not (match := _compile_number_pattern().fullmatch(text)):
        return None
    digits = match[1].replace(",", ".")
    if digits.isdecimal():
        return int(digits)
    number = float(digits)
    return int(number) if math.isfinite(number) and number.is_integer() else number


def unify_case(cells: Sequence[str | None]) -> list[str | None]:
    """Normalize `cells`, and give those that differ only in case their commonest spelling."""
    counts = Counter(cells)
    normalized = {cell: normalize_cell(cell) for cell in counts}
    spellings: dict[str, str] = {}
    for cell, _ in counts.most_common():
        if text := normalized[cell]:
            normalized[cell] = spellings.setdefault(text.casefold(), text)
    return [normalized[cell] for cell in cells]


def parse_label_cells(cells: Sequence[str | None]) -> list[Label | None]:
    """Return a number for each cell that is a number or stars, and normalized text for the rest."""
    texts = unify_case(cells)
    numbers = {text: parse_number(text) for text in set(texts) if text}
    return [text if text is None or numbers[text] is None else numbers[text] for text in texts]


@cache
def _get_numerals() -> dict[int, str]:
    return {ord(c): str(n) for terms in get_export_terms() for c, n in terms.numerals.items()}


@cache
def _compile_number_pattern() -> re.Pattern[str]:
    return re.compile(
        r"([-+]?(?:0|[1-9]\d{0,17})(?:[.,]\d+)?(?:e[-+]?\d\d?)?)\s*"
        rf"(?:(?:/|{get_pattern('rating_divider')})\s*5(?:[.,]0)?)?\s*"
        rf"(?:{get_pattern('rating_unit')}|[★⭐*])?"
    )
