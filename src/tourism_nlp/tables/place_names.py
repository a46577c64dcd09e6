"""Naming the place of a table that has no place column, after its file or sheet."""

import re
from collections.abc import Sequence
from pathlib import Path

from tourism_nlp.tables.inference.terms import compile_pattern
from tourism_nlp.tables.readers.paths import STDIN
from tourism_nlp.text import as_texts

_SEPARATOR = re.compile(r"[_\-. ]")


def get_file_names(paths: Sequence[Path]) -> list[str]:
    """Return each file's stem, after its directory's name where all stems are the same."""
    names = ["stdin" if path == STDIN else path.stem for path in paths]
    if len(set(names)) == 1 and len({path.parent for path in paths}) > 1:
        names = [f"{path.resolve().parent.name}/{path.stem}" for path in paths]
    return as_texts(names)


def remove_shared_prefix(names: list[str]) -> list[str]:
    """Turn `reviews_sol` and `reviews_luna` into `sol` and `luna`, but keep `Hotel Sol`."""
    if len(set(names)) < 2:
        return names
    prefixes = (names[0][: match.end()] for match in _SEPARATOR.finditer(names[0]))
    prefix = max((p for p in prefixes if all(n.startswith(p) for n in names)), default="")
    if prefix.endswith(" ") and (word := compile_pattern("place_name").search(prefix)):
        prefix = prefix[: word.start()]
    shortened = [name.removeprefix(prefix) for name in names]
    return shortened if all(any(map(str.isalpha, name)) for name in shortened) else names
