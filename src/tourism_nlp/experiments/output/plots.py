"""The figures of an evaluation and of a comparison."""

from collections.abc import Mapping
from pathlib import Path

from tourism_nlp.experiments.model_grid import GridPoint, format_point_name
from tourism_nlp.experiments.output.files import make_file_stems
from tourism_nlp.experiments.output.table_definitions import get_positive_class, get_title
from tourism_nlp.experiments.predictions import TaskPredictions
from tourism_nlp.experiments.results import RunResults
from tourism_nlp.utils import plotting

_MAX_PANELS = 18
_SWEEP_PANELS = {
    "Validation macro F1": "validation_macro_f1",
    "Test macro F1": "macro_f1",
    "Test accuracy": "accuracy",
}

Panels = dict[str, dict[str, plotting.Curve]]


def plot_evaluation(by_task: Mapping[str, TaskPredictions], directory: Path, suffix: str) -> None:
    """Write each task's confusion matrix and ROC curves."""
    for task, stem in make_file_stems(by_task).items():
        predictions = by_task[task]
        _plot_confusion(directory / f"{stem}-confusion.{suffix}", {task: predictions})
        scores = predictions.compute_probability_scores()
        curves: dict[str, plotting.Curve] = {
            f"{label} (AUC {scores[f'auc:{label}']:.3f})": curve
            for label, curve in predictions.compute_roc_curves().items()
        }
        if curves:
            plotting.plot_roc(directory / f"{stem}-roc.{suffix}", {task: curves})


def plot_comparison(results: RunResults, directory: Path, suffix: str) -> None:
    """Write ROC curves, confusion matrices, box plots of repeated runs, and grid sweeps."""
    for task, stem in make_file_stems(results.classes).items():
        by_model = _pool_first_seed(results, task)
        _plot_confusion(directory / f"{stem}-confusion.{suffix}", by_model)
        if panels := _build_roc_panels(by_model):
            plotting.plot_roc(directory / f"{stem}-roc.{suffix}", panels)
        if len(results.runs) > len(results.models):
            scores = {
                get_title(measure): {m: results.scores(m, measure, task) for m in results.models}
                for measure in ("macro_precision", "macro_recall", "macro_f1")
            }
            plotting.plot_spread(directory / f"{stem}-spread.{suffix}", scores)
        options = dict.fromkeys(option for point in results.points for option in point.values)
        for option, name in make_file_stems(options).items():
            path = directory / f"{stem}-sweep-{name}.{suffix}"
            plotting.plot_sweep(path, option, _build_sweep_panels(results, task, option))


def _plot_confusion(path: Path, by_title: Mapping[str, TaskPredictions]) -> None:
    names = [str(label) for label in next(iter(by_title.values())).classes]
    plotting.plot_confusion(path, names, {t: p.count_confusion() for t, p in by_title.items()})


def _pool_first_seed(results: RunResults, task: str) -> dict[str, TaskPredictions]:
    """Join the first seed's folds, for the `_MAX_PANELS` best models on validation."""
    top_models = results.rank_models("validation_macro_f1", task)[:_MAX_PANELS]
    return {
        model: TaskPredictions.concatenate(
            [run.test[task] for run in results.get_runs(model) if run.seed == results.runs[0].seed]
        )
        for model in results.models
        if model in top_models
    }


def _build_roc_panels(by_model: Mapping[str, TaskPredictions]) -> Panels:
    panels: Panels = {}
    for model, predictions in by_model.items():
        scores, classes = predictions.compute_probability_scores(), predictions.classes
        for label, curve in predictions.compute_roc_curves().items():
            if len(classes) > 2 or label == get_positive_class(classes):
                name = f"{model} (AUC {scores[f'auc:{label}']:.3f})"
                panels.setdefault(f"{label} against the rest", {})[name] = curve
    return dict(list(panels.items())[:_MAX_PANELS])


def _build_sweep_panels(results: RunResults, task: str, option: str) -> Panels:
    """Return a curve along `option` for each model and combination of its other options."""
    lines: dict[str, list[GridPoint]] = {}
    for point in results.points:
        if option in point.values:
            others = {key: value for key, value in point.values.items() if key != option}
            lines.setdefault(format_point_name(point.config.name, others), []).append(point)
    return {
        title: {
            name: (
                [point.values[option] for point in points],
                [results.mean(point.name, measure, task) for point in points],
            )
            for name, points in lines.items()
        }
        for title, measure in _SWEEP_PANELS.items()
    }
