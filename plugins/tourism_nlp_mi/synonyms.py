"""Reads a thesaurus: WordNet, a MyThes file or the user's own list."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tourism_nlp.errors import InputError, require_modules
from tourism_nlp.text import read_json, read_text

type Thesaurus = Mapping[str, Sequence[str]]
type Source = str | os.PathLike[str] | Thesaurus

MYTHES_DIRECTORY = Path("/usr/share/mythes")

_WORDNET_LANGUAGES = {"es": "spa", "zh": "cmn"}
_SEPARATOR = re.compile(r"[,，、;；:：=|\t]")
_NOTE = re.compile(r"\([^()]*\)")
# Debian's Spanish file has the accent of "Antónimo" garbled.
_ANTONYM = re.compile(r"\(ant\S{1,3}n[iy]m", re.IGNORECASE)


def read_thesaurus(source: Source, language: str | None) -> Thesaurus:
    """Return each word's synonyms in `source`, best first."""
    if isinstance(source, Mapping):
        return _check_thesaurus(source, "synonyms")
    if source == "wordnet":
        return _read_wordnet(language)
    path = _find_installed_mythes(language) if source == "mythes" else Path(source).expanduser()
    if not path.is_file():
        raise InputError(
            f"There is no synonym file {path}. Give a list of your own, a MyThes .dat file (on "
            "Debian or Ubuntu, run: apt install mythes-es), 'mythes' or 'wordnet'."
        )
    reader = {".dat": _read_mythes, ".json": _read_json_list}.get(
        path.suffix.lower(), _read_text_list
    )
    if not (thesaurus := reader(path)):
        raise InputError(f"{path} holds no synonyms. Write each word and its synonyms on a line.")
    return thesaurus


def _check_thesaurus(entries: Any, name: object) -> Thesaurus:
    if not isinstance(entries, Mapping) or not all(
        isinstance(others, list | tuple) and all(isinstance(w, str) for w in (word, *others))
        for word, others in entries.items()
    ):
        raise InputError(f"{name} must map each word to a list of words.")
    return entries


def _read_json_list(path: Path) -> Thesaurus:

    return _check_thesaurus(read_json(path), path)


def _read_text_list(path: Path) -> Thesaurus:

    thesaurus: dict[str, list[str]] = {}
    for line in read_text(path).splitlines():
        cells = _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split()
        group = [word for cell in cells if (word := cell.strip().strip('"'))]
        if len(group) > 1 and not group[0].startswith("#"):
            for word in group:
                thesaurus.setdefault(word, []).extend(other for other in group if other != word)
    return thesaurus


def _find_installed_mythes(language: str | None) -> Path:
    if language is None:
        raise InputError("This preprocessor names no language, so give the MyThes file's path.")
    if path := min(MYTHES_DIRECTORY.glob(f"th_{language}_*.dat"), default=None):
        return path
    raise InputError(
        f"No MyThes thesaurus for {language!r} is in {MYTHES_DIRECTORY}. On Debian or Ubuntu, run: "
        f"apt install mythes-{language}. Elsewhere give the path of LibreOffice's th_*.dat file."
    )


def _read_mythes(path: Path) -> Thesaurus:
    encoding, _, body = path.read_bytes().removeprefix(codecs.BOM_UTF8).partition(b"\n")
    try:
        lines = iter(re.split(r"\r?\n", body.decode(encoding.decode("ascii").strip())))
        return dict(_parse_mythes_entries(lines))
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{path} is not a MyThes file, whose first line names its encoding: {error}."
        ) from None


def _parse_mythes_entries(lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    for line in filter(str.strip, lines):
        word, _, count = line.rpartition("|")
        senses = [next(lines, "") for _ in range(min(int(count), 1000))]
        others = [o for sense in senses if not _ANTONYM.match(sense) for o in sense.split("|")[1:]]
        yield word, [_NOTE.sub("", other).strip() for other in others if not _ANTONYM.search(other)]


def _read_wordnet(language: str | None) -> Thesaurus:
    require_modules("WordNet", "nltk")
    from nltk.corpus import wordnet

    if language not in _WORDNET_LANGUAGES:
        raise InputError("WordNet synonyms need a Spanish or Chinese preprocessor.")
    code = _WORDNET_LANGUAGES[language]
    try:
        return {
            word.replace("_", " "): [
                other.replace("_", " ")
                for synset in wordnet.synsets(word, lang=code)
                if synset
                for other in synset.lemma_names(code)
            ]
            for word in wordnet.all_lemma_names(lang=code)
        }
    except LookupError as error:
        # The multilingual data's name depends on the release of nltk; its message gives it.
        packages = re.findall(r"omw-[\d.]*\d", str(error))[:1] or ["omw-1.4", "omw-2.0"]
        raise InputError(
            "WordNet's data is not installed. "
            f"Run: python -m nltk.downloader wordnet {' '.join(packages)}"
        ) from None
