"""Reading the Chinese lexicons: the built-in ones, or a user's."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from tourism_nlp.errors import InputError
from tourism_nlp.text import WordList, read_lexicon_lines, read_words
from tourism_nlp_chinese.normalization import normalize

Antonyms = str | PathLike[str] | Mapping[str, str] | None

_LEXICON_DIRECTORY = Path(__file__).with_name("lexicons")
# In order of strength: a comma parts the two sides only in a line that has nothing stronger.
_SIDE_SEPARATORS = [re.compile(mark) for mark in (r"[-─=:>→|]+", r"\t+", r"\s+", r"[,;、]+")]
_WORD = re.compile(r"[^\W\d_]+")


def read_word_list(source: WordList, option: str, built_in: str | None = None) -> list[str]:
    """A word list, spelled as `clean` spells text."""
    entries = read_words(source, option, _LEXICON_DIRECTORY / built_in if built_in else None)
    return sorted({word.strip() for word in normalize(entries)} - {""})


def read_places(source: WordList) -> list[str]:
    """Place names. The frequencies and tags in a jieba dictionary are passed over."""
    return [name for name in read_word_list(source, "places") if not name.isascii()]


def read_antonyms(source: Antonyms) -> dict[str, str]:
    """Each word's antonym. A file's pairs hold both ways, and a word's first pair wins."""
    if source is None or isinstance(source, str | PathLike):
        lines = normalize(read_lexicon_lines(source, _LEXICON_DIRECTORY / "antonyms.txt"))
        pairs = [_split_antonym_line(line, source) for line in lines]
        table: dict[str, str] = {}
        for left, right in (*pairs, *(pair[::-1] for pair in pairs)):
            for word in left:
                table.setdefault(word, right[0])
        return table
    if isinstance(source, Mapping):
        entries = [*source, *source.values()]
        if all(isinstance(word, str) and word.strip() for word in entries):
            return dict(zip(normalize([*source]), normalize([*source.values()]), strict=True))
    raise InputError("antonyms must be a file, or a dict from each word to its antonym.")


def _split_antonym_line(line: str, source: object) -> tuple[list[str], list[str]]:
    for separator in _SIDE_SEPARATORS:
        sides = [words for side in separator.split(line) if (words := _WORD.findall(side))]
        if len(sides) > 1:
            return sides[0], [word for side in sides[1:] for word in side]
    raise InputError(
        f"{source} has the line {line[:40]!r}, which is not a pair such as 开心--沮丧."
    )
