"""A saved model's directory: a manifest beside the classifier's own files."""

import shutil
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tourism_nlp import registry
from tourism_nlp.component import Component
from tourism_nlp.errors import InputError, MissingPluginError, UnknownNameError
from tourism_nlp.pipeline.manifest import MANIFEST_NAME, Manifest, SavedComponent
from tourism_nlp.text.lexicons import LiteralWords
from tourism_nlp.utils.atomic import atomic_write

WEIGHTS_DIRECTORY = "classifier"


def is_model(directory: Path) -> bool:
    """Return whether `directory` contains a saved model."""
    return (directory / MANIFEST_NAME).is_file()


def check_destination(directory: Path) -> None:
    """Raise `InputError` unless `directory` is new, empty or a saved model."""
    is_occupied = directory.exists() and (directory.is_file() or any(directory.iterdir()))
    if is_occupied and not is_model(directory):
        raise InputError(f"{directory} exists and is not a saved model. Choose another directory.")


def write_model(directory: Path, manifest: Manifest, write_weights: Callable[[Path], None]) -> None:
    """Save atomically. Unrelated files in an existing model's `directory` are preserved."""
    check_destination(directory)

    def list_model_entries(parent: str, _: list[str]) -> list[str]:
        return [MANIFEST_NAME, WEIGHTS_DIRECTORY] if Path(parent) == directory else []

    with atomic_write(directory) as temp_directory:
        if is_model(directory):
            shutil.copytree(directory, temp_directory, symlinks=True, ignore=list_model_entries)
        weights_directory = temp_directory / WEIGHTS_DIRECTORY
        weights_directory.mkdir(parents=True)
        write_weights(weights_directory)
        replace(manifest, checksums=_compute_checksums(weights_directory)).write(temp_directory)


def verify_checksums(directory: Path, manifest: Manifest) -> None:
    """Raise `ValueError` if a file that `manifest` lists is missing or has changed."""
    actual = _compute_checksums(directory / WEIGHTS_DIRECTORY)
    for name, expected in manifest.checksums.items():
        if actual.get(name) != expected:
            state = "has changed" if name in actual else "is missing"
            raise ValueError(f"{WEIGHTS_DIRECTORY}/{name} {state}")


def _compute_checksums(directory: Path) -> dict[str, str]:
    checksums = {}
    for path in (directory, *sorted(directory.rglob("*"))):
        if path.is_symlink():
            raise ValueError(f"{path.name} is a link")
        if path.is_file():
            name = path.relative_to(directory).as_posix()
            checksums[name] = f"{zlib.crc32(path.read_bytes()):08x}"
    return checksums


def get_saved_component(kind: registry.Kind, name: str) -> registry.Record:
    """Return the record for a manifest's `name`, or raise an error that names its package."""
    try:
        return registry.get_component(kind, name)
    except UnknownNameError:
        package, _, short_name = name.rpartition(":")
        raise MissingPluginError(
            f"This model needs the {kind} {short_name!r} from the package {package}, which is not "
            f"installed or failed to load. Run: pip install {package}"
        ) from None


def deserialize_component(
    record: registry.Record, saved: SavedComponent, overrides: Mapping[str, Any]
) -> Any:
    """Build a component from its `saved` options and the caller's `overrides`.

    A saved option that would make the component read a file outside the model is rejected.
    """
    cls = record.resolve()
    options = dict(saved.options)
    for name, value in saved.options.items():
        if name in cls.file_options and isinstance(value, list):
            options[name] = LiteralWords(value)
        if name in cls.unsaved_options or (name in cls.file_options and isinstance(value, str)):
            raise ValueError(f"a saved model may not set the option {name!r} to {value!r}")
    return record.build({**cls.absent_option_values, **options, **overrides})


def serialize_component(kind: registry.Kind, component: Component) -> SavedComponent:
    """Return the registered name and the options of `component`."""
    cls = type(component)
    target = f"{cls.__module__}:{cls.__qualname__}"
    records = registry.components(kind)
    # A plugin may register its class under another module's name.
    aliases = (r for r in records if r.target.endswith(f":{cls.__name__}") and r.resolve() is cls)
    record = next((r for r in records if r.target == target), None) or next(aliases, None)
    if record is None:
        raise InputError(f"{target} must be registered by a plugin before its model can be saved.")
    return SavedComponent(record.qualified_name, component.options())
