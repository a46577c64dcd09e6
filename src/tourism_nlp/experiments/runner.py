"""`compare` and `ablate`: scoring several models on the same rows."""

import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import product
from pathlib import Path
from typing import Any

from tourism_nlp.experiments import run_cache
from tourism_nlp.experiments.comparison import Comparison
from tourism_nlp.experiments.config import ExperimentConfig, check_keys
from tourism_nlp.experiments.corpus import TEST, TRAIN, VALIDATION, build_corpus
from tourism_nlp.experiments.folds import Fold, build_model, map_tasks
from tourism_nlp.experiments.model_grid import as_model_configs, expand_ablation, expand_grids
from tourism_nlp.experiments.results import Run
from tourism_nlp.experiments.splits import describe_splits, make_splits
from tourism_nlp.text import as_texts


def compare(
    models: Any,
    texts: Any,
    labels: Any,
    *,
    validation: Any = None,
    test: Any = None,
    groups: Any = None,
    unlabelled: Any = None,
    keep: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    device: str = "auto",
    notify: Callable[[str], None] | None = None,
    **settings: Any,
) -> Comparison:
    """Score `models` on the same rows and test the differences. Untrained models are trained.

    Args:
        models: A list of models, or `{name: model}`. A model is a classifier's name, a ready
            model's name, a model directory, a `Pipeline`, a scikit-learn estimator of raw texts,
            a `ModelConfig`, or a dict of its fields.
        texts: The reviews to split or, if `test` is given, to train on.
        labels: One per text, `{task: labels}`, or `{"PL": ..., "NL": ...}`. Stars given for the
            task `sentiment` become negative, neutral and positive.
        validation: `(texts, labels)`, to go with `test`.
        test: `(texts, labels)`, instead of a split.
        groups: A value per text, such as its place. No group is split.
        unlabelled: More texts, for classifiers that learn embeddings or a vocabulary.
        keep: A cache directory for finished runs, which later calls reuse.
        fresh: Ignore and overwrite the cached runs.
        device: `"auto"`, `"cpu"` or `"cuda"`.
        notify: Called with a progress message before each run.
        **settings: The fields of `ExperimentConfig`, such as `split`, `folds` and `seeds`.
    """
    check_keys(settings, [item.name for item in fields(ExperimentConfig)], "A comparison")
    config = ExperimentConfig(**settings)
    held_out = {VALIDATION: validation, TEST: test}
    pairs = {TRAIN: (texts, labels)} | {k: v for k, v in held_out.items() if v is not None}
    corpus = build_corpus(pairs, groups, config)
    points = expand_grids(as_model_configs(models), corpus.texts)
    untouched = [point.name for point in points if not point.config.needs_training]
    splits = make_splits(corpus, config, trains=len(untouched) < len(points))
    model_keys = {}
    for point in points:  # Building every model reports a wrong name or option before training.
        model = build_model(point.config, 0, device)
        map_tasks(point.config, model, corpus)
        model_keys[point.name] = keep and run_cache.compute_model_key(point.config, model)
    unlabelled = [] if unlabelled is None else as_texts(unlabelled)
    folds = [Fold(corpus, split, unlabelled, config.label_map) for split in splits]
    fold_keys = [keep and run_cache.compute_fold_key(fold) for fold in folds]
    if keep:
        Path(keep).mkdir(parents=True, exist_ok=True)

    runs: list[Run] = []
    plan = list(product(points, enumerate(folds), config.seeds))
    for run_number, (point, (index, fold), seed) in enumerate(plan, 1):
        if point.name in untouched and seed != config.seeds[0]:
            runs.append(Run(point.name, index + 1, seed, runs[-1].validation, runs[-1].test))
            continue
        key = run_cache.compute_hash([model_keys[point.name], fold_keys[index], seed])
        path = Path(keep, f"{key}.npz") if keep and model_keys[point.name] else None
        probabilities = run_cache.read_cached_run(path) if path and not fresh else None
        if notify:
            action = "scoring" if point.name in untouched else "training"
            name = f"{point.name}, fold {index + 1}" if config.folds else point.name
            status = "cached" if probabilities else action
            notify(f"[{run_number}/{len(plan)}] {name}, seed {seed}: {status}")
        if probabilities is None:
            probabilities = fold.run_model(point.config, seed, device)
            if path:
                run_cache.write_cached_run(path, probabilities)
        runs.append(Run(point.name, index + 1, seed, *fold.build_predictions(probabilities)))
    description = describe_splits(corpus, splits, config)
    if untouched:
        description += f" Scored without training: {', '.join(untouched)}."
    return Comparison(points, runs, description)


def ablate(
    model: Any, texts: Any, labels: Any, *, steps: Sequence[str] | None = None, **settings: Any
) -> Comparison:
    """Compare a classifier under every combination of its preprocessor's steps.

    Args:
        model: A classifier, as for `compare`. The default preprocessor is the one of the texts'
            language with the most steps, such as `zh-paper` or `es-paper`, or else `plain`.
        texts: As for `compare`.
        labels: As for `compare`.
        steps: The boolean options to vary. By default the enabled ones that `model` does not set.
        **settings: The other keyword arguments of `compare`.
    """
    configs, texts = as_model_configs(model), as_texts(texts)
    variants = []
    for config in configs:
        prefix = f"{config.name}: " if len(configs) > 1 else ""
        variants += expand_ablation(config, steps, texts, prefix)
    result = compare(variants, texts, labels, **settings)
    names = dict.fromkeys(str(variant.preprocessor) for variant in variants)
    result.description += f" Preprocessor: {', '.join(names)}."
    return result
