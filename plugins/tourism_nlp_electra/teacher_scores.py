"""Teachers' scores: computed once, cached on disk, and averaged over an ensemble."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tourism_nlp import InputError, Pipeline
from tourism_nlp.labels import Label
from tourism_nlp.utils import atomic_write, progress_bar

_TEXTS_PER_FILE = 2048


def get_shared_classes(teachers: Sequence[Pipeline]) -> dict[str, list[Label]]:
    """Every task that a teacher has. Those that share a task must agree on its labels."""
    classes: dict[str, list[Label]] = {}
    for teacher in teachers:
        for task in (*teacher.tasks, *teacher.hidden_tasks):
            if classes.setdefault(task, teacher.classes(task)) != teacher.classes(task):
                raise InputError(
                    f"The teachers differ on the labels of {task!r}: "
                    f"{classes[task]} and {teacher.classes(task)}."
                )
    return classes


def compute_teacher_scores(
    teachers: Sequence[Pipeline], texts: list[str], cache: str | os.PathLike[str] | None = None
) -> dict[str, np.ndarray]:
    """For each task, the mean probabilities of the teachers that have it.

    Scores are stored in `cache` a few thousand texts at a time, so a second run, or one that was
    killed, scores only what is missing. The files hold no text.
    """
    tasks = get_shared_classes(teachers)
    per_teacher = [_compute_cached_scores(teacher, texts, cache) for teacher in teachers]
    return {task: np.mean([o[task] for o in per_teacher if task in o], axis=0) for task in tasks}


def _compute_cached_scores(
    teacher: Pipeline, texts: list[str], cache: str | os.PathLike[str] | None
) -> dict[str, np.ndarray]:
    tasks = [*teacher.tasks, *teacher.hidden_tasks]

    def score(batch: list[str]) -> np.ndarray:
        return np.hstack(list(teacher.score_unscreened(batch, tasks).values())).astype(np.float32)

    # Its scores on a few texts distinguish a retrained teacher from the cached one.
    identity = json.dumps([tasks, score(texts[:8]).astype(float).round(4).tolist()])
    parts = []
    with progress_bar("Scoring with a teacher", len(texts)) as advance:
        for first in range(0, len(texts), _TEXTS_PER_FILE):
            batch = texts[first : first + _TEXTS_PER_FILE]
            key = hashlib.sha256(json.dumps([identity, batch]).encode()).hexdigest()[:24]
            cache_path = Path(cache, f"{key}.npy") if cache else None
            parts.append(
                np.load(cache_path) if cache_path and cache_path.exists() else score(batch)
            )
            if cache_path and not cache_path.exists():
                with atomic_write(cache_path) as temp_path:
                    np.save(temp_path, parts[-1])
            advance(len(batch))
    edges = np.cumsum([len(teacher.classes(task)) for task in tasks])[:-1]
    return dict(zip(tasks, np.split(np.vstack(parts), edges, axis=1), strict=True))
