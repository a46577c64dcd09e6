"""The TOML configuration of a comparison, and the labelled files that it names."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from tourism_nlp.errors import InputError
from tourism_nlp.experiments.config import ExperimentConfig, check_keys, ensure_list
from tourism_nlp.experiments.model_grid import is_existing_path
from tourism_nlp.tables import ReadOptions, Reviews
from tourism_nlp.text import read_text

PATH_KEYS = ("files", "validation", "test", "unlabelled")
READ_KEYS = ("text_column", "title_column", "encoding", "sheet")

_INPUT_KEYS = (*PATH_KEYS, *READ_KEYS, "label_columns", "group_column")
_LIST_KEYS = (*PATH_KEYS, "label_columns", "text_column")
_KEYS = (*_INPUT_KEYS, *(item.name for item in fields(ExperimentConfig)), "steps", "models")


def read_config(path: Path, data_directory: Path | None = None) -> dict[str, Any]:
    """Read the settings in `path`. Paths are relative to `data_directory`, or else to the file."""
    try:
        settings = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    check_keys(settings, _KEYS, str(path))
    for key in settings.keys() & set(_INPUT_KEYS) - {"sheet"}:
        values = ensure_list(settings[key]) if key in _LIST_KEYS else [settings[key]]
        if not all(isinstance(value, str) for value in values):
            raise InputError(f"In {path}, {key} must be text in quotes, not {settings[key]!r}.")
    directories = [data_directory or path.parent, path.parent]
    for key in settings.keys() & PATH_KEYS:
        settings[key] = [directories[0] / name for name in ensure_list(settings[key])]
        if missing := [file for file in settings[key] if not file.exists()]:
            raise InputError(f"{missing[0]} does not exist. Give the data directory with --data.")
    models = ensure_list(settings.get("models", []))
    settings["models"] = [c for model in models for c in _expand_model(model, directories)]
    return settings


def _expand_model(model: Any, directories: list[Path]) -> list[Any]:
    """Resolve the paths in one `[[models]]` table, and repeat it for each listed classifier."""
    if not isinstance(model, dict):
        return [model]
    for key in model.keys() & {"options", "preprocessor_options", "grid"}:
        model[key] = _resolve_paths(model[key], directories)
    if isinstance(name := model.get("model"), str):
        model["model"] = _resolve_path(name, directories)
        model.setdefault("name", f"{name} fine-tuned" if model.get("fine_tune") else name)
    if isinstance(model.get("classifier"), list):
        return [model | {"classifier": classifier} for classifier in model["classifier"]]
    return [model]


def _resolve_paths(value: Any, directories: list[Path]) -> Any:
    if isinstance(value, dict):
        return {key: _resolve_paths(item, directories) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolve_paths(item, directories) for item in value]
    # A bare word such as "mean" is never taken for a directory of that name.
    is_path = isinstance(value, str) and ("/" in value or "." in value)
    return _resolve_path(value, directories) if is_path else value


def _resolve_path(name: str, directories: list[Path]) -> str:
    paths = (d / Path(name).expanduser() for d in directories if is_existing_path(name, d))
    return str(next(paths, name))


def read_inputs(settings: Mapping[str, Any], notify: Callable[[str], None]) -> dict[str, Any]:
    """Read the files that `settings` names, and return the keyword arguments of `compare`."""
    if not settings.get("files"):
        raise InputError("Give a labelled file, or --config with a file that names one.")
    options = ReadOptions(**{key: settings[key] for key in READ_KEYS if key in settings})
    reviews = options.read(settings["files"], notify)
    columns = reviews.find_label_columns(ensure_list(settings.get("label_columns", [])))

    def get_pair(part: Reviews) -> tuple[list[str], dict[str, Any]]:
        return part.texts, {task: part.labels(column) for task, column in columns.items()}

    arguments = {key: value for key, value in settings.items() if key not in _INPUT_KEYS}
    arguments["texts"], arguments["labels"] = get_pair(reviews)
    for key in settings.keys() & {"validation", "test"}:
        arguments[key] = get_pair(options.read(settings[key], notify)) if settings[key] else None
    if settings.get("unlabelled"):
        # Unlabelled text usually has another source, so the column options do not apply to it.
        arguments["unlabelled"] = ReadOptions().read(settings["unlabelled"], notify).texts
    if settings.get("group_column"):
        arguments["groups"] = reviews.places(settings["group_column"])
    return arguments
