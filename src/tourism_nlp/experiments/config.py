"""The validated settings of a comparison."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tourism_nlp.errors import InputError, check_integer, check_option
from tourism_nlp.labels import Label

_MAX_SEED = 2**32 - 1


@dataclass
class ExperimentConfig:
    """The keyword arguments that `compare` and `ablate` share with their configuration files.

    Attributes:
        split: The proportions of training, validation and test rows. By default 6:2:2, or 0:2:8
            if no model is trained.
        folds: The number of cross-validation folds, instead of `split`.
        split_seed: Seeds the split and the row limits, which are the same for every model.
        seeds: Each model is trained once per seed.
        balance: Sample `max_train_rows` evenly from the classes, as far as their sizes allow.
        drop: Classes whose rows are left out.
        label_map: Labels to rename or merge before `drop`, as `{old: new}`.
    """

    split: Sequence[float] | None = None
    folds: int | None = None
    split_seed: int = 0
    seeds: Sequence[int] = (0,)
    max_train_rows: int | None = None
    max_validation_rows: int | None = None
    max_test_rows: int | None = None
    balance: bool = False
    drop: Sequence[Label] = ()
    label_map: Mapping[Any, Label] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.drop, self.seeds = ensure_list(self.drop), ensure_list(self.seeds)
        for name in ("max_train_rows", "max_validation_rows", "max_test_rows", "folds"):
            check_integer(2, optional=True, **{name: getattr(self, name)})
        check_integer(0, split_seed=self.split_seed)
        are_seeds = all(type(seed) is int and 0 <= seed <= _MAX_SEED for seed in self.seeds)
        are_unique = are_seeds and 0 < len(set(self.seeds)) == len(self.seeds)
        self._check_field("seeds", are_unique, "a list of different integers, such as [0, 1, 2]")
        self._check_field("balance", isinstance(self.balance, bool), "true or false")
        is_map = isinstance(self.label_map, Mapping) and _are_labels(self.label_map.values())
        self._check_field("label_map", is_map, "a mapping from old labels to new ones")
        self._check_field("drop", _are_labels(self.drop), "a list of labels")
        if self.split is not None:
            sizes = ensure_list(self.split)
            are_sizes = all(isinstance(n, int | float) and 0 <= n < math.inf for n in sizes)
            is_valid = are_sizes and len(sizes) == 3 and sizes[2] > 0
            self._check_field("split", is_valid, "training, validation and test sizes, like 6:2:2")
            if self.folds:
                raise InputError("Give either split or folds, not both.")
        if self.balance and not self.max_train_rows:
            raise InputError("balance samples max_train_rows rows, so give max_train_rows too.")

    def _check_field(self, name: str, is_valid: bool, expected: str) -> None:
        check_option(name, getattr(self, name), is_valid, expected)


def ensure_list(value: Any) -> list[Any]:
    """Convert a list, tuple or range to a list, and wrap any other value in one."""
    return list(value) if isinstance(value, list | tuple | range) else [value]


def check_keys(settings: Mapping[str, Any], valid_keys: Iterable[str], owner: str) -> None:
    """Raise `InputError` if `settings` has a key that is not in `valid_keys`."""
    if unknown := [key for key in settings if key not in valid_keys]:
        raise InputError(
            f"{owner} has no setting {unknown[0]!r}. Its settings: {', '.join(valid_keys)}."
        )


def _are_labels(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Label) for value in values)
