"""The scores of a comparison's runs, model selection, and significance tests."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from tourism_nlp.errors import InputError
from tourism_nlp.experiments.model_grid import GridPoint
from tourism_nlp.experiments.predictions import ScoreKey, TaskPredictions, compute_scores
from tourism_nlp.experiments.statistics import compute_p_values
from tourism_nlp.labels import Label

if TYPE_CHECKING:
    import polars as pl

SIGNIFICANCE_LEVEL = 0.05
VALIDATION_PREFIX = "validation_"

_LOSS_MEASURES = ("mae", "calibration_error")


@dataclass(frozen=True, eq=False)
class Run:
    """The predictions of one model on one fold with one seed, by task."""

    model: str
    fold: int
    seed: int
    validation: dict[str, TaskPredictions]
    test: dict[str, TaskPredictions]

    @cached_property
    def scores(self) -> dict[ScoreKey, float]:
        """Every measure on the test rows and, prefixed `validation_`, on the validation rows."""
        validation = compute_scores(self.validation).items()
        prefixed = {(task, VALIDATION_PREFIX + name): value for (task, name), value in validation}
        return compute_scores(self.test) | prefixed


@dataclass(eq=False, repr=False)
class RunResults:
    """All runs of a comparison. Where a method takes a `task`, the default is the first.

    Attributes:
        description: The rows and seeds, in words.
    """

    points: list[GridPoint]
    runs: list[Run]
    description: str
    _p_values: dict[tuple[str, ...], dict[ScoreKey, float]] = field(default_factory=dict)

    @property
    def models(self) -> list[str]:
        """The names of the tables' rows."""
        return [point.name for point in self.points]

    @property
    def classes(self) -> dict[str, list[Label]]:
        """The labels of each task."""
        return {task: predictions.classes for task, predictions in self.runs[0].test.items()}

    def get_runs(self, model: str) -> list[Run]:
        """Return the runs of `model`, ordered by fold and then by seed."""
        return self._runs_by_model[model]

    def scores(self, model: str, measure: str = "macro_f1", task: str | None = None) -> list[float]:
        """Return the score of `model` in each run."""
        return [run.scores[self._get_key(task, measure)] for run in self.get_runs(model)]

    def mean(self, model: str, measure: str = "macro_f1", task: str | None = None) -> float:
        """Return the mean score of `model`, over the runs in which it is defined."""
        values = [value for value in self.scores(model, measure, task) if not np.isnan(value)]
        return float(np.mean(values or np.nan))

    def best(self, measure: str = "macro_f1", task: str | None = None) -> str:
        """Return the model with the best mean score on the validation rows."""
        measure = VALIDATION_PREFIX + measure.removeprefix(VALIDATION_PREFIX)
        model = self.rank_models(measure, task)[0]
        if np.isnan(self.mean(model, measure, task)):
            raise InputError(f"{measure} is undefined: the split has too few validation rows.")
        return model

    def rank_models(self, measure: str, task: str | None = None) -> list[str]:
        """Return the models from best to worst. Ties and undefined scores keep their order."""
        sign = 1 if measure.removeprefix(VALIDATION_PREFIX) in _LOSS_MEASURES else -1
        losses = [sign * self.mean(model, measure, task) for model in self.models]
        return [self.models[index] for index in np.argsort(losses, kind="stable")]

    def p_value(
        self, first: str, second: str, measure: str = "macro_f1", task: str | None = None
    ) -> float:
        """Return the two-sided paired permutation test's p; NaN for AUC and calibration error."""
        pair, key = tuple(sorted((first, second))), self._get_key(task, measure)
        if key not in self.runs[0].scores:
            raise KeyError(key)
        if pair not in self._p_values:
            by_fold = (groupby(self.get_runs(model), lambda run: run.fold) for model in pair)
            a, b = ([[run.test for run in runs] for _, runs in folds] for folds in by_fold)
            self._p_values[pair] = compute_p_values(a, b)
        return self._p_values[pair].get(key, np.nan)

    def find_significant_winner(self, task: str, measure: str) -> str | None:
        """Return the model that is significantly better than every other on the test rows."""
        # Requiring every pairwise test to pass needs no correction for their number.
        first, *others = self.rank_models(measure, task)
        p_values = (self.p_value(first, other, measure, task) for other in others)
        return first if others and all(p <= SIGNIFICANCE_LEVEL for p in p_values) else None

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per run, task and measure."""
        import polars as pl

        rows = [(r.model, r.fold, r.seed, *k, v) for r in self.runs for k, v in r.scores.items()]
        columns = ["model", "fold", "seed", "task", "measure", "score"]
        return pl.DataFrame(rows, columns, orient="row")

    @cached_property
    def _runs_by_model(self) -> dict[str, list[Run]]:
        return {name: list(runs) for name, runs in groupby(self.runs, lambda run: run.model)}

    def _get_key(self, task: str | None, measure: str) -> ScoreKey:
        return task or next(iter(self.classes)), measure
