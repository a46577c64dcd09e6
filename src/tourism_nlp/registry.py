"""Discovers plugins, isolating their failures, and imports their components on first use."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, Any, Literal, get_args

import pluggy

from tourism_nlp.errors import PluginError, UnknownNameError, require_modules

if TYPE_CHECKING:
    from tourism_nlp.language import Language


__all__ = ["Record", "components", "get_language", "get_languages", "hookimpl"]

GROUP = "tourism_nlp"

Kind = Literal["preprocessor", "classifier", "model", "language", "command", "peer"]

hookimpl = pluggy.HookimplMarker(GROUP)
"""Marks a plugin's `tourism_nlp_components` function."""


@dataclass(frozen=True)
class Record:
    """One component that a plugin registers."""

    kind: Kind
    name: str
    target: str
    """`"module:attribute"`: a class, a command's function, or the `Path` of a saved model."""
    summary: str = ""
    needs: tuple[str, ...] = ()
    """Modules beyond the base install that training or running it imports."""
    distribution: str = ""
    """Filled in by the registry."""

    @property
    def qualified_name(self) -> str:
        """`distribution:name`, which is never ambiguous."""
        return f"{self.distribution}:{self.name}"

    def resolve(self) -> Any:
        """Import the target."""
        module, _, attribute = self.target.partition(":")
        try:
            return getattr(importlib.import_module(module), attribute)
        except (Exception, SystemExit) as error:
            self.check_needs()
            raise PluginError(
                f"The {self.kind} {self.qualified_name} cannot be imported: {_format_error(error)}"
            ) from error

    def check_needs(self) -> None:
        """Raise `MissingExtraError` if a module in `needs` is not installed."""
        require_modules(f"The {self.kind} {self.name!r}", *self.needs, package=self.distribution)

    def build(self, options: dict[str, Any]) -> Any:
        """Instantiate a preprocessor, classifier or peer with `options`."""
        return self.resolve().from_options(f"The {self.kind} {self.name!r}", options)


class _Hooks:
    @pluggy.HookspecMarker(GROUP)
    def tourism_nlp_components(self) -> list[Record]:
        """Return the plugin's records, importing nothing heavy."""
        raise NotImplementedError


def _format_error(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _load_records(load: Callable[[], Any], distribution: str) -> list[Record]:
    # A manager for each entry: in a shared one, a single exception loses every plugin's result.
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(_Hooks)
    manager.register(load())
    results = manager.hook.tourism_nlp_components()
    if not results:
        raise PluginError("it has no tourism_nlp_components hook that returns records")
    records = [record for result in results for record in result]
    for record in records:
        if not isinstance(record, Record) or record.kind not in get_args(Kind):
            raise PluginError(f"{record!r} is not a Record of a known kind")
    return [replace(record, distribution=distribution) for record in records]


@cache
def _discover() -> tuple[list[Record], list[str]]:
    records: list[Record] = []
    failures = []
    for entry in metadata.entry_points(group=GROUP):
        distribution = entry.dist.name if entry.dist else "unknown"
        try:
            records += _load_records(entry.load, distribution)
        except (Exception, SystemExit) as error:
            failures.append(
                f"Plugin {entry.name!r} of {distribution} failed: {_format_error(error)}"
            )
    return records, failures


def components(kind: Kind | None = None) -> list[Record]:
    """Return the installed components of one `kind`, or of all. Imports no model code."""
    return [record for record in _discover()[0] if kind in (None, record.kind)]


def get_plugin_errors() -> list[str]:
    """Return a message for each plugin that failed to load and each duplicate name."""
    records_by_name: dict[tuple[str, str], list[Record]] = {}
    for record in components():
        records_by_name.setdefault((record.kind, record.name), []).append(record)
    return _discover()[1] + [
        _format_name_conflict(duplicates)
        for duplicates in records_by_name.values()
        if len(duplicates) > 1
    ]


def _format_name_conflict(duplicates: list[Record]) -> str:
    names = " or ".join(record.qualified_name for record in duplicates)
    return f"More than one {duplicates[0].kind} is named {duplicates[0].name!r}. Use {names}."


def get_component(kind: Kind, name: str) -> Record:
    """Return the record of this `kind` called `name` or `distribution:name`."""
    matches = [r for r in components(kind) if name in (r.name, r.qualified_name)]
    if len(matches) > 1:
        raise PluginError(_format_name_conflict(matches))
    if not matches:
        valid_names = ", ".join(sorted({record.name for record in components(kind)})) or "none"
        message = f"There is no {kind} named {name!r}. Valid names: {valid_names}."
        raise UnknownNameError(" ".join([message, *_discover()[1]]))
    return matches[0]


@cache
def get_language(name: str) -> "Language":
    """Return the shared instance of the installed language `name`."""
    return get_component("language", name).resolve()()


def get_languages() -> list["Language"]:
    """Return every installed language that can be imported."""
    languages = []
    for record in components("language"):
        try:
            languages.append(get_language(record.qualified_name))
        except PluginError:
            continue
    return languages
