"""`Manifest`: the JSON file that describes a saved model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from tourism_nlp.calibration import Calibration
from tourism_nlp.errors import PACKAGE, DamagedModelError, NewerFormatError, TourismNLPError
from tourism_nlp.labels import Label
from tourism_nlp.utils.version import __version__

FORMAT_VERSION = 2
MANIFEST_NAME = "tourism-nlp.json"


@contextmanager
def translate_load_errors(directory: Path) -> Iterator[None]:
    """Raise `DamagedModelError` for any unexpected exception while `directory` is being read."""
    try:
        yield
    except TourismNLPError:
        raise
    except Exception as error:  # A plugin's reader can raise anything on a damaged file.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise DamagedModelError(
            f"The model in {directory} is damaged: {cause}. Copy or save it again."
        ) from error


@dataclass(frozen=True)
class SavedComponent:
    """A classifier or preprocessor: its `distribution:name` and its constructor's options."""

    name: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Manifest:
    """Everything in a saved model except the classifier's own files."""

    classifier: SavedComponent
    preprocessor: SavedComponent
    language: str | None
    seed: int
    class_offsets: bool
    classes: dict[str, list[Label]]
    calibration: dict[str, Calibration]
    languages: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    """The CRC-32 of each of the classifier's files, by relative path."""

    @classmethod
    def read(cls, directory: Path) -> Self:
        """Parse the manifest of the model in `directory`. The checksums are not verified."""
        path = directory / MANIFEST_NAME
        if not path.is_file():
            raise DamagedModelError(f"{directory} is not a saved model: it has no {MANIFEST_NAME}.")
        with translate_load_errors(directory):
            if path.is_symlink():
                raise ValueError(f"{MANIFEST_NAME} is a link")
            content = json.loads(path.read_bytes())
            if content["format"] > FORMAT_VERSION:
                raise NewerFormatError(
                    f"{directory} is in format {content['format']}, and this release reads up to "
                    f"{FORMAT_VERSION}. Run: pip install --upgrade {PACKAGE}"
                )
            if not content["tasks"]:
                raise ValueError("it has no task")
            return cls(
                _parse_component(content["classifier"]),
                _parse_component(content["preprocessor"]),
                content["language"],
                content["seed"],
                content.get("class_offsets", True),  # Absent in format 1.
                {task["name"]: task["labels"] for task in content["tasks"]},
                {task["name"]: _parse_calibration(task) for task in content["tasks"]},
                [str(code) for code in content.get("languages", ())],  # Absent in format 1.
                dict(content["files"]),
            )

    def write(self, directory: Path) -> None:
        """Write the manifest into `directory`, in the current format."""
        content = {
            "format": FORMAT_VERSION,
            "versions": {PACKAGE: __version__, "numpy": np.__version__},
            "classifier": asdict(self.classifier),
            "preprocessor": asdict(self.preprocessor),
            "language": self.language,
            "languages": self.languages,
            "seed": self.seed,
            "class_offsets": self.class_offsets,
            "tasks": [
                {
                    "name": task,
                    "labels": labels,
                    "offsets": self.calibration[task].offsets,
                    "temperature": self.calibration[task].temperature,
                }
                for task, labels in self.classes.items()
            ],
            "files": self.checksums,
        }
        text = json.dumps(content, ensure_ascii=False, indent=1)
        (directory / MANIFEST_NAME).write_bytes(text.encode() + b"\n")


def _parse_component(entry: dict[str, Any]) -> SavedComponent:
    return SavedComponent(str(entry["name"]), dict(entry["options"]))


def _parse_calibration(task: dict[str, Any]) -> Calibration:
    if len(task["labels"]) != len(task["offsets"]) or not task["temperature"] > 0:
        raise ValueError(f"the calibration of {task['name']!r} does not fit its labels")
    return Calibration(tuple(map(float, task["offsets"])), task["temperature"])
