"""Training or exporting a subject before it is timed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tourism_nlp.bench.builtin_subjects import SavedModel
from tourism_nlp.bench.subject import LabelledTexts, Subject
from tourism_nlp.bench.worker import Worker
from tourism_nlp.bench.worker_client import WorkerClient
from tourism_nlp.errors import InputError


def needs_training(subject: Subject, time_training: bool) -> bool:
    """Return whether the benchmark will train `subject`."""
    is_untrained = subject.needs_labels and not subject.build_directory
    return is_untrained or (time_training and isinstance(subject, SavedModel))


@dataclass
class Builder:
    """Builds each subject once per device and thread count, in a separate process."""

    temp_directory: Path
    train: LabelledTexts | None
    validation: LabelledTexts | None
    time_training: bool
    notify: Callable[[str], None]
    _builds: dict[str, tuple[Path, float]] = field(default_factory=dict)

    def build_subject(
        self, name: str, subject: Subject, thread_count: int
    ) -> tuple[Subject, float | None]:
        """Return a subject that can be loaded, and its training rate in reviews per second."""
        trains = needs_training(subject, self.time_training)
        builds = subject.needs_build and not subject.build_directory
        if not (trains or builds):
            return subject, None
        if trains and not self.train:
            raise InputError(
                f"{name} must be trained first. Give labels (--label-column), or labelled reviews "
                "to train on (--train)."
            )
        key = repr((replace(subject, precision=None, batch_size=None), thread_count))
        if key not in self._builds:
            self.notify(f"{'Training' if trains else 'Preparing'} {name}")
            directory = self.temp_directory / f"build-{len(self._builds)}"
            directory.mkdir()
            with WorkerClient(name, thread_count) as client:
                arguments = subject, directory, self.train, self.validation
                self._builds[key] = directory, client.call(Worker.build_subject, *arguments)
        directory, seconds = self._builds[key]
        rate = len(self.train.texts) / seconds if trains and self.train else None
        # With `time_training`, a trained model is measured unchanged and its copy is discarded.
        return replace(subject, build_directory=directory) if builds else subject, rate
