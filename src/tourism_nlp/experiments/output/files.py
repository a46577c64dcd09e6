"""Replacing the files of an earlier result as a set."""

import csv
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tourism_nlp.tables import check_output
from tourism_nlp.utils.atomic import atomic_write_all

RUNS_FILE = "runs.csv"
EVALUATION_FILE = "evaluation.json"

_TABLE_SUFFIX = r"\.(csv|md|tex)"
_FIGURE_SUFFIX = r"\.(png|pdf|svg)"
_NAME_PATTERNS = {
    RUNS_FILE: (
        rf"runs\.csv|(rest-mex|TASK-(f1|overall|binary|significance)){_TABLE_SUFFIX}"
        rf"|TASK-(roc|confusion|spread|sweep-.+){_FIGURE_SUFFIX}"
    ),
    EVALUATION_FILE: (
        rf"evaluation\.json|TASK-(summary|classes|confusion){_TABLE_SUFFIX}"
        rf"|TASK-(roc|confusion){_FIGURE_SUFFIX}"
    ),
}
"""The files of a result, keyed by the file that lists its tasks."""


def make_file_stems(names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` to a unique string that is safe in a file name."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"\W+", "-", name.casefold()).strip("-")[:30] or "unnamed"
        while stem in stems.values():
            stem += "_"
        stems[name] = stem
    return stems


def check_output_directory(directory: Path, index_name: str, inputs: Any) -> None:
    """Create `directory`. Raise `InputError` if a result file could replace one of `inputs`."""
    directory.mkdir(parents=True, exist_ok=True)
    for path in _find_results(directory, index_name, ".+"):
        check_output(path, inputs)


@contextmanager
def replace_results(directory: str | os.PathLike[str], index_name: str) -> Iterator[Path]:
    """Yield a temporary directory, whose files then replace the earlier result in `directory`.

    The earlier result's files are those of the tasks listed in its `index_name`. Others stay.
    """
    directory = Path(directory)
    with tempfile.TemporaryDirectory() as temp_directory:
        yield Path(temp_directory)
        stems = make_file_stems(_read_task_names(directory / index_name)).values()
        stale = set(_find_results(directory, index_name, "|".join(stems))) if stems else set()
        sources = {directory / path.name: path for path in Path(temp_directory).iterdir()}
        with atomic_write_all(sources) as temp_paths:
            for source, temp_path in zip(sources.values(), temp_paths, strict=True):
                shutil.copyfile(source, temp_path)
    for path in stale - sources.keys():
        path.unlink()


def _find_results(directory: Path, index_name: str, stem_pattern: str) -> list[Path]:
    pattern = _NAME_PATTERNS[index_name].replace("TASK", f"({stem_pattern})")
    return [path for path in directory.iterdir() if re.fullmatch(pattern, path.name, re.IGNORECASE)]


def _read_task_names(path: Path) -> list[str]:
    """Return the tasks of an earlier result, or none if `path` is missing or in another format."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            if path.name == EVALUATION_FILE:
                return [task for task, result in json.load(file).items() if "confusion" in result]
            return list(dict.fromkeys(row["task"] for row in csv.DictReader(file) if row["task"]))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error):
        return []
