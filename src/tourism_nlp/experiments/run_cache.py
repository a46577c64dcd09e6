"""The cache of finished runs. An entry holds only probabilities, keyed by all of its inputs."""

import hashlib
import inspect
import json
import sys
import zipfile
from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np

from tourism_nlp import loading
from tourism_nlp.experiments.folds import Fold, Model
from tourism_nlp.experiments.model_grid import ModelConfig, is_existing_path
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.utils.atomic import atomic_write


def compute_fold_key(fold: Fold) -> str:
    """Return a hash of every text and label of `fold`, and of the part that each is in."""
    corpus = fold.corpus
    parts = [(corpus.get_texts(r), [y[r] for y in corpus.labels.values()]) for r in fold.split]
    return compute_hash([parts, corpus.classes, fold.usable_unlabelled, [*fold.label_map.items()]])


def compute_model_key(config: ModelConfig, model: Model) -> str | None:
    """Return a hash of the model's source code, options and files.

    Return `None`, which disables caching, for an object in memory or a class with no source file.
    """
    if not isinstance(model, Pipeline) or not (config.classifier or config.is_saved):
        return None
    components = (model.base_classifier, model.preprocessor)
    classes = [cls for component in components for cls in type(component).__mro__]
    try:
        roots = {
            _find_source_root(cls)
            for cls in classes
            if cls.__module__ not in sys.stdlib_module_names
        }
    except (OSError, TypeError):
        return None
    # A release may also change data files, such as lexicons and ready models.
    versions = {e.dist.name: e.dist.version for e in entry_points(group="tourism_nlp") if e.dist}
    directory = loading.resolve_model_path(config.model) if config.is_saved else None
    return compute_hash(
        [
            [_hash_files(root, "*.py") for root in sorted(roots)],
            sorted(versions.items()),
            [type(component).__qualname__ for component in components],
            model.base_classifier.options() | _hash_paths(config.options),
            model.preprocessor.options() | _hash_paths(config.preprocessor_options),
            _hash_paths(directory),
            config.fine_tune,
        ]
    )


def _find_source_root(cls: type) -> Path:
    """Return the top-level package that defines `cls`, or its file if it is in no package."""
    root = Path(inspect.getfile(cls))
    if not root.is_file():
        raise OSError(f"{cls} has no source file")
    while (root.parent / "__init__.py").exists():
        root = root.parent
    return root


def _hash_paths(value: Any) -> Any:
    """Replace each path in `value` by the hashes of its files."""
    if isinstance(value, Mapping):
        return {key: _hash_paths(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_hash_paths(item) for item in value]
    return _hash_files(Path(value).expanduser(), "*") if is_existing_path(value) else value


def _hash_files(root: Path, pattern: str) -> list[str]:
    hashes = [root.name]
    for path in filter(Path.is_file, [root, *sorted(root.rglob(pattern))]):
        with path.open("rb") as file:
            hashes += [path.name, hashlib.file_digest(file, "sha256").hexdigest()]
    return hashes


def compute_hash(value: Any) -> str:
    """Return a hash that is the same for equal values in any process."""
    return hashlib.sha256(json.dumps(value, default=_to_json).encode()).hexdigest()[:32]


def _to_json(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)


def read_cached_run(path: Path) -> list[np.ndarray] | None:
    """Return the probabilities in `path`, or `None` if the file is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            return list(archive.values())
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
        return None


def write_cached_run(path: Path, probabilities: Iterable[np.ndarray]) -> None:
    """Write a finished run atomically."""
    with atomic_write(path) as temp_path:
        np.savez(temp_path, *probabilities)
