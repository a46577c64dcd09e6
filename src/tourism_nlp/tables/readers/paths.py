"""From the paths that a user gives to files that can be read more than once."""

import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from tourism_nlp.errors import InputError
from tourism_nlp.tables.dtypes import stringify_objects

type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STDIN = Path("-")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
RESULT_WORKBOOK_CATEGORY = "tourism-nlp results"
"""The document property that marks a workbook of results."""
_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", *JSON_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods")
_NOT_REVIEWS = re.compile(r"[.]|~\$|__MACOSX|(?i:readme|licen[cs]e)\b|.*\.tables\.xlsx$")


def expand_paths(paths: Paths) -> dict[Path, bool]:
    """Return each file once, in order, with whether it was listed rather than in a directory."""
    files: dict[Path, Path] = {}
    listed = set()
    for path in as_path_list(paths):
        if path != STDIN and not path.exists():
            raise InputError(f"There is no file or directory {path}.")
        listed.add(path.resolve())
        for file in _list_directory(path) if path != STDIN and path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    if not files:
        raise InputError("Give a file or directory of reviews, or - for standard input.")
    return {file: resolved in listed for resolved, file in files.items()}


def as_path_list(paths: Paths) -> list[Path]:
    """Return one path or several as a list, with `~` expanded."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(path).expanduser() for path in listed]


def _list_directory(directory: Path) -> list[Path]:
    files = [
        path
        for path in sorted(directory.rglob("*"))
        if path.suffix.lower() in _SUFFIXES and path.is_file()
        if not any(map(_NOT_REVIEWS.match, path.relative_to(directory).parts))
        if not _is_result_workbook(path)
    ]
    if not files:
        raise InputError(
            f"The directory {directory} has no file that ends in {', '.join(_SUFFIXES)}."
        )
    return files


def _is_result_workbook(path: Path) -> bool:
    if path.suffix.lower() == ".xlsx":
        with (
            suppress(zipfile.BadZipFile, KeyError),
            zipfile.ZipFile(path) as archive,
            archive.open("docProps/core.xml") as properties,
        ):
            return RESULT_WORKBOOK_CATEGORY.encode() in properties.read(10_000)
    return False


def check_output(output: str | os.PathLike[str], inputs: Paths) -> None:
    """Raise `InputError` if `output` is one of `inputs` under any name, or is not a plain file."""
    # As the writer does: `missing/../in.csv` does not exist until it is resolved.
    target = Path(output).resolve()
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"{output} is a directory or a device. Give the name of a file to write.")
    for path in as_path_list(inputs):
        for file in _list_directory(path) if path != STDIN and path.is_dir() else [path]:
            if (status := _get_status(file)) and os.path.samestat(target.stat(), status):
                raise InputError(f"{output} is an input file. Write the output somewhere else.")


def _get_status(path: Path) -> os.stat_result | None:
    try:
        return os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat()
    except OSError:
        return None


@contextmanager
def as_seekable_file(path: Path) -> Iterator[Path]:
    """Yield `path` itself or, for standard input or a pipe, a temporary copy."""
    if path != STDIN and path.is_file():
        yield path
        return
    if path == STDIN and sys.stdin.isatty():
        raise InputError("Give a file or directory of reviews, or pipe them in.")
    with tempfile.TemporaryDirectory(prefix="tourism-nlp-") as directory:
        copy = Path(directory, f"input{path.suffix}")
        with copy.open("wb") as file:
            if path == STDIN:
                shutil.copyfileobj(sys.stdin.buffer, file)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, file)
        yield copy


@contextmanager
def write_frame(frame: Any) -> Iterator[Path]:
    """Yield a temporary file of a polars or pandas `frame`, so that it is read like any file."""
    with tempfile.TemporaryDirectory(prefix="tourism-nlp-") as directory:
        if isinstance(frame, pl.DataFrame):
            stringify_objects(frame).write_parquet(path := Path(directory, "reviews.parquet"))
        else:
            frame.to_csv(path := Path(directory, "reviews.csv"), index=False, encoding="utf-8-sig")
        yield path
