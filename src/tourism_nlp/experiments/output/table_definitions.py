"""The rows and columns of each result table."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tourism_nlp import metrics
from tourism_nlp.experiments.output.files import make_file_stems
from tourism_nlp.experiments.output.table import Cell, Score, Table
from tourism_nlp.experiments.predictions import ScoreKey, TaskPredictions, is_ordinal
from tourism_nlp.experiments.results import SIGNIFICANCE_LEVEL, RunResults
from tourism_nlp.labels import Label, parse_sentiment

_TITLES = {
    "accuracy": "Accuracy",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "macro_f1": "Macro F1",
    "weighted_precision": "Weighted precision",
    "weighted_recall": "Weighted recall",
    "weighted_f1": "Weighted F1",
    "mae": "MAE",
    "quadratic_kappa": "Quadratic kappa",
    "auc": "AUC",
    "calibration_error": "Calibration error",
    "rest_mex_polarity": "Rest-Mex polarity (ResP)",
    "rest_mex_score": "Rest-Mex score",
}
_CLASS_TITLES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC"}
_OVERALL_MEASURES = ("accuracy", "macro_precision", "macro_recall", "macro_f1", "auc")
_ORDINAL_MEASURES = ("mae", "quadratic_kappa")


def get_title(measure: str) -> str:
    """Return the display name of `measure`."""
    name, _, label = measure.partition(":")
    return _TITLES.get(measure) or f"{_CLASS_TITLES[name]} {label}"


def get_positive_class(classes: Sequence[Label]) -> Label:
    """Return the class whose name means positive, or else the last."""
    return next((label for label in classes if parse_sentiment(label) == "positive"), classes[-1])


def build_evaluation_tables(
    predictions: Mapping[str, TaskPredictions],
    scores: Mapping[ScoreKey, float],
    intervals: Mapping[ScoreKey, tuple[float, float]],
    notes: Mapping[str, str],
) -> Iterator[Table]:
    """Yield, for each task, the summary, the scores by class and the confusion matrix."""
    for task, stem in make_file_stems(predictions).items():
        classes, counts = predictions[task].classes, predictions[task].count_confusion()
        rows: list[list[Cell]] = [
            [title, *map(Score, (scores[task, name], *intervals.get((task, name), ())))]
            for name, title in _TITLES.items()
            if (task, name) in scores
        ]
        header = ["Measure", "Score", *(["95% low", "95% high"] if intervals else [])]
        size = f"{counts.sum():,} rows, {counts[:, -1].sum():,} withheld and counted as errors"
        task_notes = [notes[task]] if task in notes else []
        yield Table(f"{stem}-summary", f"{task}: {size}", header, rows, task_notes)

        rows = [
            [str(label), *(Score(scores[task, f"{name}:{label}"]) for name in _CLASS_TITLES), n]
            for label, n in zip(classes, counts.sum(1).tolist(), strict=True)
        ]
        header = ["Class", *_CLASS_TITLES.values(), "Rows"]
        yield Table(f"{stem}-classes", f"{task}: scores by class", header, rows)

        rows = [[str(label), *row] for label, row in zip(classes, counts.tolist(), strict=True)]
        header = ["True class", *(f"as {label}" for label in classes), "Withheld"]
        yield Table(f"{stem}-confusion", f"{task}: confusion matrix", header, rows)


def build_comparison_tables(results: RunResults) -> Iterator[Table]:
    """Yield each task's score tables and significance table, then the Rest-Mex table if any."""
    for task, stem in make_file_stems(results.classes).items():
        for name, (caption, measures) in _get_table_measures(results.classes[task]).items():
            columns = {get_title(measure): (task, measure) for measure in measures}
            yield _build_score_table(results, f"{stem}-{name}", f"{task}: {caption}", columns)
        if len(results.models) > 1:
            yield _build_significance_table(results, f"{stem}-significance", task)
    if tasks := metrics.find_rest_mex_tasks(list(results.classes)):
        columns = {
            "Polarity (ResP)": (tasks[0], "rest_mex_polarity"),
            "Type macro F1": (tasks[1], "macro_f1"),
            "Country macro F1": (tasks[2], "macro_f1"),
            "Rest-Mex score": (tasks[0], "rest_mex_score"),
        }
        yield _build_score_table(results, "rest-mex", "Rest-Mex", columns)


def _get_table_measures(classes: Sequence[Label]) -> dict[str, tuple[str, list[str]]]:
    """Return the caption and measures of each of a task's tables, by table name."""
    ordinal = _ORDINAL_MEASURES if is_ordinal(classes) else ()
    tables = {
        "f1": ("F1 by class", [*(f"f1:{label}" for label in classes), "macro_f1", "weighted_f1"]),
        "overall": ("overall scores", [*_OVERALL_MEASURES, *ordinal]),
    }
    if len(classes) == 2:
        label = get_positive_class(classes)
        measures = [f"{name}:{label}" for name in ("precision", "recall", "f1")]
        tables["binary"] = (f"finding the class {label}", ["accuracy", *measures, "auc"])
    return tables


def _build_score_table(
    results: RunResults, name: str, caption: str, columns: dict[str, ScoreKey]
) -> Table:
    winners = {key: results.find_significant_winner(*key) for key in columns.values()}

    def build_cell(model: str, task: str, measure: str) -> Score:
        values = [v for v in results.scores(model, measure, task) if not np.isnan(v)]
        deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
        return Score(results.mean(model, measure, task), deviation, model == winners[task, measure])

    rows: list[list[Cell]] = [
        [model, *(build_cell(model, *key) for key in columns.values())] for model in results.models
    ]
    notes = [_describe_runs(results)]
    if any(winners.values()):
        notes.append(
            f"* Ahead of every other row at p ≤ {SIGNIFICANCE_LEVEL} (paired permutation test)."
        )
    return Table(name, caption, ["Model", *columns], rows, notes)


def _build_significance_table(results: RunResults, name: str, task: str) -> Table:
    reference = results.rank_models("validation_macro_f1", task)[0]
    rows: list[list[Cell]] = [
        [
            model,
            Score(results.mean(model, "validation_macro_f1", task)),
            Score(results.mean(model, task=task)),
            Score(results.mean(model, task=task) - results.mean(reference, task=task)),
            None if model == reference else Score(results.p_value(reference, model, task=task)),
        ]
        for model in results.models
    ]
    has_validation = not np.isnan(results.mean(reference, "validation_macro_f1", task))
    reason = "the best on validation" if has_validation else "the first row"
    caption = f"{task}: macro F1 against {reference}, {reason}"
    header = ["Model", "Validation", "Test", "Difference", "p"]
    return Table(name, caption, header, rows, [_describe_runs(results)])


def _describe_runs(results: RunResults) -> str:
    run_count = len(results.runs) // len(results.models)
    if run_count == 1:
        return results.description
    return f"{results.description} Mean ± standard deviation over {run_count} runs."
