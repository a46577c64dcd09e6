"""Removing from a cell what the platform added to the review."""

import html
import re
from collections.abc import Sequence
from functools import cache

import polars as pl

from tourism_nlp.language import Language
from tourism_nlp.screening.language_detection import UNASSIGNED, assign_languages
from tourism_nlp.tables.inference.terms import compile_pattern, get_pattern
from tourism_nlp.text import Ragged

_ESCAPED_SPACE = re.compile(r"\\+(?:r\\+n|[nrt])|_x000D_\n?")
_ENTITY = re.compile(r"&(?:amp;)*(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
_ATTRIBUTES = r"(?:\s+[\w-]+=[^<>]{0,500})?\s*/?>"
_BLOCK_TAG = re.compile(rf"(?i)</?(?:br|p|div|li|ul){_ATTRIBUTES}")
_INLINE_TAG = re.compile(rf"(?i)</?(?:span|a|b|i|u|q|em|strong|font|img){_ATTRIBUTES}")
_TERMINAL_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,200}\x07|\]\d+;)?")
_REPLY_OPENING_LENGTH = 80
_MAX_IDENTIFIED_LENGTH = 2000


def clean_cells(cells: pl.Series, languages: Sequence[Language]) -> pl.Series:
    """Return `cells` without markup, escapes, replies and translation wrappers.

    Of a translated review this keeps the original if one of `languages` reads it.
    """
    indices = cells.str.contains(_build_trigger_pattern()).arg_true()
    if indices.is_empty():
        return cells
    texts = [_remove_reply(_remove_markup(cell)) for cell in cells.gather(indices).to_list()]
    texts = _unwrap_translations(texts, languages)
    read_more = _compile_read_more()
    return cells.clone().scatter(indices, [read_more.sub("", t.strip()).strip() for t in texts])


@cache
def _build_trigger_pattern() -> str:
    """Matches every cell that cleaning may change, so that the others stay out of Python."""
    markers = map(get_pattern, ("reply_marker", "translation_marker", "read_more"))
    return "|".join([r"\\[nrt]|_x000D_|<[/a-zA-Z]|&[#a-zA-Z0-9]+;|\x1b", *markers])


def _remove_markup(text: str) -> str:
    text = _ENTITY.sub(lambda match: html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", match[0])), text)
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text))
    return _TERMINAL_SEQUENCE.sub("", _ESCAPED_SPACE.sub("\n", text)).replace("\xa0", " ")


@cache
def _compile_read_more() -> re.Pattern[str]:
    return re.compile(rf"{get_pattern('read_more')}\Z")


@cache
def _compile_reply_label() -> re.Pattern[str]:
    marker = get_pattern("reply_marker")
    return re.compile(
        rf"(?P<bracket>[\[【(（])?{marker}"
        r"(?(bracket)[\]】)）:：]|(?:(?: ?[(（\d][^\n:：]{0,30})? ?[:：\n]))"
    )


def _remove_reply(text: str) -> str:
    """A guest may quote the hotel, so the label must stand apart or precede a stock phrase."""
    for match in _compile_reply_label().finditer(text):
        before = text[max(0, match.start() - 8) : match.start()]
        stands_apart = match["bracket"] or re.search(r"(?:[\n\r\t|]|  |--) *\Z", before)
        opening = text[match.end() : match.end() + _REPLY_OPENING_LENGTH]
        if stands_apart or compile_pattern("reply_formula").search(opening):
            return text[: match.start()].rstrip(" \t\r\n|-")
    return text


@cache
def _compile_label(field_name: str) -> re.Pattern[str]:
    return re.compile(rf"[(（]\s*{get_pattern(field_name)}\s*[)）]")


def _unwrap_translations(texts: list[str], languages: Sequence[Language]) -> list[str]:
    halves = {}
    for index, text in enumerate(texts):
        before, *after = _compile_label("translation_marker").split(text, maxsplit=1)
        if after:
            translation, *rest = _compile_label("original_marker").split(after[0], maxsplit=1)
            original = _compile_label("original_marker").sub("", rest[0] if rest else before)
            halves[index] = original.strip(), translation.strip()
    if not halves:
        return texts
    originals = [original[:_MAX_IDENTIFIED_LENGTH] for original, _ in halves.values()]
    assigned = assign_languages(originals, Ragged.from_texts(originals), languages)
    for (index, (original, translation)), language in zip(halves.items(), assigned, strict=True):
        texts[index] = translation or original if language == UNASSIGNED else original
    return texts
