"""Aspects defined by lists of keywords: a language's own, or a user's."""

import os
from collections.abc import Mapping, Sequence

from tourism_nlp.errors import InputError
from tourism_nlp.text import read_json

DEFAULT_ASPECTS = (
    "scenery",
    "fun",
    "price",
    "crowds",
    "transport",
    "service",
    "facilities",
    "cleanliness",
    "food",
    "lodging",
    "education",
)

type AspectWords = Mapping[str, Sequence[str]] | str | os.PathLike[str]
"""`{aspect: words}`, or a JSON file that holds that, alone or under the key `aspects`."""


class AspectKeywords(dict[str, list[str]]):
    """`{aspect: words}`, with the `stop_words` and `noise_words` of a feature-word file."""

    noise_words: tuple[str, ...] = ()


def read_aspect_words(aspects: AspectWords) -> AspectKeywords:
    """Read `aspects` if it is a path, and validate it."""
    if isinstance(aspects, AspectKeywords):
        return aspects
    content = read_json(aspects) if isinstance(aspects, str | os.PathLike) else aspects
    keywords = AspectKeywords()
    if isinstance(content, Mapping) and isinstance(content.get("aspects"), Mapping):
        for key in ("stop_words", "noise_words"):
            keywords.noise_words += tuple(_check_words(key, content.get(key, [])))
        content = content["aspects"]
    if not isinstance(content, Mapping) or not content:
        raise InputError(f'aspects must be {{"aspect": ["word", ...]}}, not {content!r:.80}.')
    for aspect, words in content.items():
        keywords[str(aspect)] = _check_words(aspect, words)
        if not any(word.strip() for word in words):
            raise InputError(f"The aspect {aspect!r} needs at least one word, not {words!r}.")
    return keywords


def _check_words(name: object, words: object) -> list[str]:
    if not isinstance(words, list | tuple | set) or not all(isinstance(w, str) for w in words):
        raise InputError(f"{name!r} needs a list of words, not {words!r:.80}.")
    return list(words)
