"""The base of preprocessors and classifiers: keyword options that are saved with the model."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from tourism_nlp import errors

__all__ = ["Component"]


class Component:
    """Options are the constructor's keywords, kept in attributes of the same names.

    A dataclass does that by itself. Saved values must fit JSON.
    """

    unsaved_options: ClassVar[frozenset[str]] = frozenset()
    """Options that describe this machine or name a file read only by `fit`. Never saved."""

    file_options: ClassVar[frozenset[str]] = frozenset()
    """Options given as a path or as a value. The constructor replaces a path by the file's
    content, so the model carries it; a saved model that names a path for one is refused."""

    absent_option_values: ClassVar[Mapping[str, Any]] = {}
    """The value of each option for a model that was saved before the option existed, where that
    differs from the default."""

    @classmethod
    def option_names(cls) -> list[str]:
        """Return the keywords that the constructor takes."""
        parameters = inspect.signature(cls).parameters.values()
        return [p.name for p in parameters if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)]

    @classmethod
    def from_options(cls, owner: str, options: dict[str, Any]) -> Self:
        """Build an instance from `options`. `owner` names the component in error messages."""
        valid = cls.option_names()
        if unknown := [name for name in options if name not in valid]:
            raise errors.InputError(
                f"{owner} has no option {unknown[0]!r}. Its options: {', '.join(valid) or 'none'}."
            )
        return cls(**options)

    def options(self) -> dict[str, Any]:
        """Return the options to save."""
        return self._get_values(n for n in self.option_names() if n not in self.unsaved_options)

    def check_choice(self, option: str, *choices: Any) -> None:
        """Raise `InputError` unless the attribute named `option` is one of `choices`."""
        errors.check_choice(choices, **self._get_values([option]))

    def check_integer(self, minimum: int, *options: str, optional: bool = False) -> None:
        """Raise `InputError` unless each of `options` is an integer of at least `minimum`.

        With `optional`, `None` is valid too.
        """
        errors.check_integer(minimum, optional=optional, **self._get_values(options))

    def check_at_least(self, minimum: float, *options: str, optional: bool = False) -> None:
        """As `check_integer`, for any finite number."""
        errors.check_number(minimum, optional=optional, **self._get_values(options))

    def _get_values(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}
