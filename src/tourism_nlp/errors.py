"""Exceptions, whose messages give a cause and a remedy, and the checks that raise them."""

import importlib.util
import math
from collections.abc import Sequence

__all__ = [
    "DamagedModelError",
    "DeviceError",
    "InputError",
    "MissingExtraError",
    "MissingPluginError",
    "NewerFormatError",
    "NotTrainedError",
    "PluginError",
    "TourismNLPError",
    "UnknownNameError",
    "check_choice",
    "check_integer",
    "check_number",
    "check_option",
    "require_modules",
]

PACKAGE = "tourism-nlp"


class TourismNLPError(Exception):
    """Base class. The command line prints these as one line, with no traceback."""


class InputError(TourismNLPError, ValueError):
    """Texts, labels, a file or an option cannot be used as given."""


class UnknownNameError(TourismNLPError, ValueError):
    """No model, component or task has this name."""


class NotTrainedError(TourismNLPError, RuntimeError):
    """The model has no trained weights yet."""


class PluginError(TourismNLPError):
    """A plugin is broken, or two claim one name."""


class MissingPluginError(PluginError):
    """A saved model needs a plugin that is not installed."""


class MissingExtraError(TourismNLPError, ImportError):
    """An optional dependency is not installed."""


class DamagedModelError(TourismNLPError):
    """A model's directory is incomplete or has been altered."""


class NewerFormatError(TourismNLPError):
    """A model was saved by a later release."""


class DeviceError(TourismNLPError, RuntimeError):
    """The requested device is not available."""


def check_option(name: str, value: object, is_valid: bool, expected: str) -> None:
    """Unless `is_valid`, raise `InputError`: "`name` must be `expected`, not `value`"."""
    if not is_valid:
        raise InputError(f"{name} must be {expected}, not {value!r}.")


def check_choice(choices: Sequence[object], /, **values: object) -> None:
    """Raise `InputError` unless each of `values` is one of `choices`."""
    for name, value in values.items():
        check_option(name, value, value in choices, f"one of {', '.join(map(repr, choices))}")


def check_integer(minimum: int, /, *, optional: bool = False, **values: object) -> None:
    """Raise `InputError` unless each of `values` is an integer of at least `minimum`.

    With `optional`, `None` is valid too.
    """
    for name, value in values.items():
        is_valid = (type(value) is int and value >= minimum) or (optional and value is None)
        check_option(name, value, is_valid, f"an integer of at least {minimum}")


def check_number(minimum: float, /, *, optional: bool = False, **values: object) -> None:
    """Raise `InputError` unless each of `values` is a finite number of at least `minimum`.

    With `optional`, `None` is valid too.
    """
    for name, value in values.items():
        is_in_range = isinstance(value, int | float) and minimum <= value < math.inf
        is_valid = is_in_range or (optional and value is None)
        check_option(name, value, is_valid, f"a number of at least {minimum}")


def require_modules(
    purpose: str, *modules: str, extra: str = "train", package: str = PACKAGE
) -> None:
    """Raise `MissingExtraError` unless `modules` are installed. Imports nothing."""
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    if missing:
        requirement = f'"{PACKAGE}[{extra}]"' if package == PACKAGE else " ".join(missing)
        raise MissingExtraError(
            f"{purpose} needs {', '.join(missing)}. Run: pip install {requirement}"
        )
