"""Flattening JSON whose reviews are nested under places or inside a wrapper object."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tourism_nlp.tables.inference.header_names import Concept, parse_header

type Record = dict[str, Any]

_SAMPLE_RECORDS = 200


def flatten_reviews(document: Any) -> Iterator[Record]:
    """Yield a flat record for each review in `document`.

    Nested objects give keys such as `user.name`. The fields of the object that holds a list of
    reviews are repeated in each, as `place.title` and so on.
    """
    items = document if isinstance(document, list) else [document]
    if isinstance(document, dict) and _is_keyed_by_place(document):
        items = [{"name": name, "reviews": reviews} for name, reviews in document.items()]
    records = [
        _flatten_object(item) if isinstance(item, dict) else {"text": item} for item in items
    ]
    if (key := find_review_list(records, is_wrapper=items is not document)) is None:
        yield from records
        return
    parents, children = [], []
    for record in records:
        if isinstance(reviews := record.pop(key, None), list):
            parents += [{f"place.{name}": value for name, value in record.items()}] * len(reviews)
            children += reviews
    if len(records) == 1:
        # The one wrapper may hold places, which hold the reviews.
        parent = parents[0] if parents else {}
        yield from (parent | review for review in flatten_reviews(children))
        return
    for parent, child in zip(parents, children, strict=True):
        yield parent | (_flatten_object(child) if isinstance(child, dict) else {"text": child})


def find_review_list(records: Sequence[Record], is_wrapper: bool = False) -> str | None:
    """Return the key under which `records` hold lists of reviews, unless they are reviews."""
    sample = records[:_SAMPLE_RECORDS]
    lists: dict[str, list[Any]] = {}
    own_length, text_lengths = 0, []
    for key, value in (item for record in sample for item in record.items()):
        if isinstance(value, list):
            lists.setdefault(key, []).extend(value[:_SAMPLE_RECORDS])
        elif isinstance(value, str):
            if _names_text(key) and not is_wrapper:
                text_lengths.append(_get_prose_length(value))
            own_length += _get_prose_length(value)
    lengths = {key: _get_prose_length(items) for key, items in lists.items()}
    # A review may hold comments on it, and a place may hold a remark or a count of reviews.
    named = [
        key
        for key in lists
        if parse_header(key).has(Concept.REVIEW) and lengths[key] > 10 * sum(text_lengths)
    ]
    unnamed = [
        key
        for key, items in lists.items()
        if lengths[key] > own_length or (is_wrapper and lengths[key])
        if any(isinstance(item, dict) for item in items) and not text_lengths
    ]
    return max(named or unnamed, key=lambda key: lengths[key], default=None)


def _names_text(key: str) -> bool:
    header = parse_header(key)
    parts = (Concept.TEXT, Concept.REVIEW, Concept.LIKED, Concept.DISLIKED)
    return header.has(*parts) and header.has_only(*parts)


def _is_keyed_by_place(document: Record) -> bool:
    """Return whether `document` is like `{"Hotel Sol": [{...}], "Hotel Luna": [{...}]}`."""
    lists = list(document.values())
    if len(lists) < 2 or not all(isinstance(items, list) for items in lists):
        return False
    firsts = [items[0] for items in lists if items]
    shapes = [set(first) if isinstance(first, dict) else set() for first in firsts]
    is_named = any(parse_header(key).has_only(Concept.REVIEW, Concept.TEXT) for key in document)
    return len(shapes) > 1 and bool(set.intersection(*shapes)) and not is_named


def _flatten_object(value: Record, prefix: str = "") -> Record:
    flat: Record = {}
    for key, item in value.items():
        if isinstance(item, dict):
            flat |= _flatten_object(item, f"{prefix}{key}.")
        else:
            flat[prefix + key] = item
    return flat


def _get_prose_length(value: Any) -> int:
    """Count the characters of the strings in `value` that are not URLs or codes."""
    if isinstance(value, str):
        return len(value) if " " in value or not value.isascii() else 0
    items: Iterable[Any] = value.values() if isinstance(value, dict) else ()
    return sum(map(_get_prose_length, value if isinstance(value, list) else items))
