"""The `Subject` interface: the code under measurement."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from tourism_nlp.component import Component
from tourism_nlp.labels import Label


class LabelledTexts(NamedTuple):
    """Texts with one label each. `labels` is empty for unlabelled texts."""

    texts: list[str]
    labels: list[Any]

    def take(self, indices: Iterable[int]) -> "LabelledTexts":
        """Return the rows at `indices`."""
        indices = list(indices)
        return LabelledTexts(*([column[i] for i in indices] if column else [] for column in self))


@dataclass(kw_only=True)
class Subject(Component, ABC):
    """A model, or other processing of raw strings. Plugins register one under the kind `peer`.

    The instance is pickled before `load`, so the constructor must only store options. `load` and
    `tune` set the attributes below to the effective values, and to `None` where they do not apply.

    Attributes:
        device: `"auto"`, `"cpu"` or a CUDA device.
        precision: `None` for the subject's default.
        batch_size: `None` for the subject's default.
        build_directory: The directory that `build` wrote to.
    """

    needs_build: ClassVar[bool] = False
    """Whether `build` must run before `load`."""

    needs_labels: ClassVar[bool] = False
    """Whether `build` needs labelled texts."""

    imports_core: ClassVar[bool] = False
    """Whether the subject's users import `tourism_nlp`. If not, its cold start excludes that."""

    device: str = "cpu"
    precision: str | None = None
    batch_size: int | None = None
    build_directory: Path | None = None

    def build(
        self, directory: Path, train: LabelledTexts | None, validation: LabelledTexts | None
    ) -> None:
        """Train or export into the empty `directory`. Runs once, in a separate process."""

    def load(self) -> None:
        """Initialize the subject. The time counts toward its cold start."""
        self.device, self.precision, self.batch_size = "cpu", None, None

    def tune(self, texts: list[str]) -> None:
        """Search for the fastest settings on `texts`, which are never timed."""

    @abstractmethod
    def run(self, texts: list[str]) -> Sequence[Label | None] | None:
        """Do the timed work. Return one label per text, or `None` if there are no labels."""

    def preprocess(self, texts: list[str]) -> Any:
        """Run only the preprocessing part of `run`. Return `None` if there is none."""
        return None

    def count_tokens(self, texts: list[str]) -> int | None:
        """Return the number of tokens in `texts`, without padding."""
        return None

    def get_classes(self) -> list[Label] | None:
        """Return the labels that `run` can predict."""
        return None

    def get_model_path(self) -> Path | None:
        """Return the file or directory whose size is reported as the size on disk."""
        return Path(self.build_directory) if self.build_directory else None
