"""Word lists that a component takes as a file or as a value."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from tourism_nlp.errors import InputError
from tourism_nlp.text.decoding import read_text

WordList = str | PathLike[str] | Iterable[str | PathLike[str]] | None
"""A file, a list of words and files, or `None` for the built-in list."""

# A mark on its own is an entry, as in most stop lists; one that follows a word separates.
_SEPARATOR = re.compile(r"\s+|(?<=\w)[,;，、；]+")
_FILE_NAME = re.compile(r".*\w\.(txt|csv|tsv|dat|dict?|li?st)", re.IGNORECASE)
_PATH_WITH_DIRECTORY = re.compile(r".*[/\\].*\w")


class LiteralWords(list[Any]):
    """A list in which no entry is a file, so that a saved model cannot read outside itself."""


def read_lexicon_lines(source: Any, built_in: Path | None) -> list[str]:
    """The lines of a user's file or else the built-in one, without blanks and `# comments`."""
    if source is None:
        text = built_in.read_text(encoding="utf-8") if built_in else ""
    else:
        text = read_text(Path(source))
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("# ")]


def read_words(source: WordList, option: str, built_in: Path | None = None) -> list[str]:
    """Return the unique words of `source`, sorted. `option` names it in error messages."""
    if source is None or isinstance(source, str | PathLike):
        source = LiteralWords(_SEPARATOR.split("\n".join(read_lexicon_lines(source, built_in))))
    elif not isinstance(source, Iterable):
        raise InputError(f"{option} must be a file or a list of words and files, not {source!r}.")
    words = set()
    for entry in source:
        if not isinstance(source, LiteralWords) and _is_file_entry(entry):
            words.update(read_words(entry, option))
        elif isinstance(entry, str):
            words.add(entry.strip())
        else:
            raise InputError(f"{option} must hold only words and files, not {entry!r}.")
    return sorted(words - {""})


def _is_file_entry(entry: object) -> bool:
    """Return whether `entry` is a path. A bare word is never one, even if such a file exists."""
    if not isinstance(entry, str):
        return isinstance(entry, PathLike)
    has_directory = _PATH_WITH_DIRECTORY.fullmatch(entry)
    return bool(_FILE_NAME.fullmatch(entry) or (has_directory and Path(entry).is_file()))
