"""Bootstrap intervals, and the paired permutation test between two models."""

from collections.abc import Mapping, Sequence

import numpy as np

from tourism_nlp.experiments.predictions import ScoreKey, TaskPredictions, compute_count_scores

RunPredictions = Mapping[str, TaskPredictions]
"""One trained model's predictions, by task."""

_PERMUTATION_COUNT = 1999
_PERMUTATIONS_PER_BATCH = 250


def compute_intervals(
    run: RunPredictions, rounds: int, seed: int
) -> dict[ScoreKey, tuple[float, float]]:
    """Return each measure's 95% percentile interval over `rounds` bootstrap samples of the rows."""
    if not rounds:
        return {}
    rng = np.random.default_rng(seed)
    row_count = len(next(iter(run.values())).y_true)
    counts: dict[str, list[np.ndarray]] = {task: [] for task in run}
    probability_scores: dict[ScoreKey, list[float]] = {}
    for _ in range(rounds):
        rows = rng.integers(row_count, size=row_count)
        for task, predictions in run.items():
            counts[task].append(predictions.count_confusion(rows))
            for name, value in predictions.compute_probability_scores(rows).items():
                probability_scores.setdefault((task, name), []).append(value)
    samples = compute_count_scores(run, {task: np.array(c) for task, c in counts.items()})
    samples |= {key: np.array(values) for key, values in probability_scores.items()}
    return {key: _get_interval(values[~np.isnan(values)]) for key, values in samples.items()}


def _get_interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5]) if len(values) else (np.nan, np.nan)
    return float(low), float(high)


def compute_p_values(
    first: Sequence[Sequence[RunPredictions]],
    second: Sequence[Sequence[RunPredictions]],
    seed: int = 0,
) -> dict[ScoreKey, float]:
    """Return two-sided p-values for the differences in mean score. Runs are `[fold][seed]`.

    Each permutation swaps the two models' predictions on a random half of the test rows. It also
    resamples the runs, so that the test includes the variance across seeds and folds.
    """
    rng = np.random.default_rng(seed)
    folds = [_permute_fold(a, b, rng) for a, b in zip(first, second, strict=True)]
    run_count = sum(map(len, first))
    resampled_runs = rng.integers(run_count, size=(_PERMUTATION_COUNT, run_count))
    p_values = {}
    for key in folds[0]:
        # A score that is undefined, as for a class absent from a fold, shows no difference.
        differences = np.nan_to_num(np.hstack([fold[key] for fold in folds]))
        observed = differences[0].mean()
        null = differences[1:].mean(1) + differences[0][resampled_runs].mean(1) - observed
        extreme_count = int((np.abs(null) >= abs(observed) - 1e-12).sum())
        p_values[key] = (extreme_count + 1) / (_PERMUTATION_COUNT + 1)
    return p_values


def _permute_fold(
    first: Sequence[RunPredictions], second: Sequence[RunPredictions], rng: np.random.Generator
) -> dict[ScoreKey, np.ndarray]:
    """Return each measure's differences by permutation and seed. Permutation 0 swaps nothing."""
    tasks = list(first[0])
    cells = np.array([[[run[t].cells for run in runs] for t in tasks] for runs in (first, second)])
    # Rows with the same pattern of predictions need one binomial draw together.
    differs = (cells[0] != cells[1]).any((0, 1))
    patterns, sizes = np.unique(cells[..., differs], axis=-1, return_counts=True)
    swaps = np.vstack([0 * sizes, rng.binomial(sizes, 0.5, (_PERMUTATION_COUNT, len(sizes)))])
    batches = []
    for start in range(0, len(swaps), _PERMUTATIONS_PER_BATCH):
        batch = swaps[start : start + _PERMUTATIONS_PER_BATCH]
        first_counts, second_counts = {}, {}
        for index, task in enumerate(tasks):
            delta = _compute_count_delta(batch, patterns[:, index], first[0][task])
            first_counts[task] = np.array([run[task].count_confusion() for run in first]) + delta
            second_counts[task] = np.array([run[task].count_confusion() for run in second]) - delta
        a, b = (compute_count_scores(first[0], c) for c in (first_counts, second_counts))
        batches.append({key: a[key] - b[key] for key in a})
    return {key: np.vstack([scores[key] for scores in batches]) for key in batches[0]}


def _compute_count_delta(
    swaps: np.ndarray, patterns: np.ndarray, predictions: TaskPredictions
) -> np.ndarray:
    """Return the change in the first model's confusion matrices, by permutation and seed.

    `patterns` holds cell indices by model, seed and pattern.
    """
    width = predictions.cell_count + 1
    offsets = np.arange(len(swaps))[:, None] * width

    def count_swapped(cells: np.ndarray) -> np.ndarray:
        counts = np.bincount((offsets + cells).ravel(), swaps.ravel(), len(swaps) * width)
        return counts.reshape(-1, width)[:, :-1].reshape(len(swaps), len(predictions.classes), -1)

    pairs = zip(*patterns, strict=True)
    return np.stack([count_swapped(second) - count_swapped(first) for first, second in pairs], 1)
