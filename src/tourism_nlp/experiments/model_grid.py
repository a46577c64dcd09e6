"""The models of a comparison, and their expansion into a grid or an ablation."""

import json
import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import combinations, product
from typing import Any

from tourism_nlp import loading, registry
from tourism_nlp.errors import InputError, check_option
from tourism_nlp.experiments.config import check_keys, ensure_list
from tourism_nlp.experiments.estimators import is_estimator, is_fitted
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.screening.language_detection import detect_language, get_default_preprocessor

MAX_MODELS = 256

_PREPROCESSOR_PREFIX = "preprocessor_options."
_MAPPING_FIELDS = ("options", "preprocessor_options", "grid")


@dataclass(frozen=True)
class ModelConfig:
    """One model of a comparison. Give either `classifier` or `model`.

    Attributes:
        classifier: The name of a classifier to train.
        preprocessor: The classifier's preprocessor. By default that of the texts' language.
        options: Keyword arguments for `create` or, for a ready or saved model, `load`.
        grid: Lists of values to try in every combination, keyed by the name of an option, by
            `preprocessor`, or by `preprocessor_options.NAME`.
        model: A ready model's name, a model directory, a `Pipeline`, or a scikit-learn estimator
            of raw texts. It is scored unchanged if it is trained; otherwise a copy is trained.
        fine_tune: Train a copy of a trained `model` further, on the training rows.
    """

    classifier: str | None = None
    preprocessor: str | None = None
    name: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    preprocessor_options: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, Any] = field(default_factory=dict)
    model: Any = None
    fine_tune: bool = False

    def __post_init__(self) -> None:
        self._check_types(("classifier", "preprocessor", "name"), str | None, "a name")
        self._check_types(_MAPPING_FIELDS, Mapping, "a table")
        self._check_types(("fine_tune",), bool, "true or false")
        if (self.classifier is None) == (self.model is None):
            raise InputError("Each model needs either a classifier or a model, and not both.")
        for key in {"seed", "device", "classifier"} & {*self.options, *self.grid}:
            raise InputError(f"{key} is not a model's option: set seeds and device for all models.")
        if "preprocessor" in self.options:
            raise InputError("Name the preprocessor beside the classifier, not among its options.")
        is_pipeline = self.is_saved or isinstance(self.model, Pipeline)
        if self.fine_tune and not is_pipeline:
            raise InputError("fine_tune needs a model: a ready model, a directory or a Pipeline.")
        if self.classifier:
            return
        if not (is_pipeline or is_estimator(self.model)):
            raise InputError(
                "A model must be a name, a directory, a Pipeline or a scikit-learn classifier, "
                f"not {self.model!r}."
            )
        if self.preprocessor or self.preprocessor_options:
            raise InputError(f"The model {self.model!r} has its own preprocessor; name no other.")
        if (self.options or self.grid) and not self.is_saved:
            raise InputError(f"options and grid cannot change a {type(self.model).__name__}.")

    def _check_types(self, names: Sequence[str], expected_type: Any, description: str) -> None:
        for name in names:
            value = getattr(self, name)
            check_option(f"A model's {name}", value, isinstance(value, expected_type), description)

    @property
    def is_saved(self) -> bool:
        """Whether `model` is a ready model's name or a directory."""
        return isinstance(self.model, str | os.PathLike)

    @property
    def is_pretrained(self) -> bool:
        """Whether `model` was trained before the comparison."""
        if isinstance(self.model, Pipeline):
            return bool(self.model.calibration)
        return self.is_saved or is_fitted(self.model)

    @property
    def needs_training(self) -> bool:
        """Whether the comparison trains this model."""
        return self.fine_tune or not self.is_pretrained


@dataclass(frozen=True)
class GridPoint:
    """One row of the tables. `values` holds the grid's values, formatted for display."""

    name: str
    config: ModelConfig
    values: Mapping[str, str]


def as_model_configs(models: Any) -> list[ModelConfig]:
    """Convert one model, a list of models or `{name: model}`, and name each."""
    if isinstance(models, Mapping) and not _is_single_model(models):
        configs = [replace(_as_model_config(model), name=name) for name, model in models.items()]
    else:
        configs = [_as_model_config(model) for model in ensure_list(models)]
    if not configs:
        raise InputError("There is no model to compare. Name a classifier or a model.")
    counts = Counter(config.classifier for config in configs)
    return [
        replace(config, name=config.name or _get_default_name(config, counts[config.classifier]))
        for config in configs
    ]


def _is_single_model(mapping: Mapping[str, Any]) -> bool:
    has_only_fields = mapping.keys() <= {item.name for item in fields(ModelConfig)}
    return "classifier" in mapping or ("model" in mapping and has_only_fields)


def _as_model_config(model: Any) -> ModelConfig:
    if isinstance(model, ModelConfig):
        return model
    if isinstance(model, Mapping):
        check_keys(model, [item.name for item in fields(ModelConfig)], "A model")
        return ModelConfig(**model)
    if isinstance(model, str):
        kinds = {r.kind for r in registry.components() if model in (r.name, r.qualified_name)}
        if "classifier" in kinds or not ("model" in kinds or is_existing_path(model)):
            return ModelConfig(model)
    return ModelConfig(model=model)


def is_existing_path(value: Any, directory: str | os.PathLike[str] = "") -> bool:
    """Return whether `value` names a file or directory. A separator such as `/` does not."""
    if not isinstance(value, str | os.PathLike) or not str(value).strip("./\\~ "):
        return False
    # Unlike the methods of Path, these accept a string of any length.
    return os.path.exists(os.path.join(directory, os.path.expanduser(value)))  # noqa: PTH110, PTH111, PTH118


def _get_default_name(config: ModelConfig, classifier_count: int) -> str:
    if config.classifier:
        is_ambiguous = classifier_count > 1 and config.preprocessor
        return f"{config.classifier} + {config.preprocessor}" if is_ambiguous else config.classifier
    if config.is_saved:
        name = os.fspath(config.model)
    elif isinstance(config.model, Pipeline):
        name = type(config.model.base_classifier).__name__
    else:
        steps = getattr(config.model, "steps", [("", config.model)])
        name = " + ".join(type(estimator).__name__ for _, estimator in steps)
    return f"{name} fine-tuned" if config.fine_tune else name


def expand_grids(configs: list[ModelConfig], texts: list[str]) -> list[GridPoint]:
    """Return every grid point of `configs`. `texts` determine the default preprocessor."""
    points = [point for config in configs for point in _expand_grid(config)]
    _check_model_count(len(points))
    name, count = Counter(point.name for point in points).most_common(1)[0]
    if count > 1:
        raise InputError(f"More than one model is named {name!r}. Give each a different name.")
    return [replace(point, config=_choose_preprocessor(point.config, texts)) for point in points]


def _choose_preprocessor(config: ModelConfig, texts: list[str]) -> ModelConfig:
    """Return `config` with the preprocessor that `fit` would choose, if it names none."""
    if not config.classifier or config.preprocessor:
        return config
    is_raw = loading.create(config.classifier, **config.options).classifier.prefers_raw_text(texts)
    return replace(config, preprocessor="plain" if is_raw else get_default_preprocessor(texts))


def _expand_grid(config: ModelConfig) -> list[GridPoint]:
    grid = dict(config.grid)
    if isinstance(nested := grid.get("preprocessor_options"), Mapping):  # TOML's dotted keys
        del grid["preprocessor_options"]
        grid |= {_PREPROCESSOR_PREFIX + key: values for key, values in nested.items()}
    for key, values in grid.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"The grid needs a list of values for {key!r}, not {values!r}.")
    _check_model_count(math.prod(map(len, grid.values())))
    points = []
    for combination in product(*grid.values()):
        options, preprocessor_options = dict(config.options), dict(config.preprocessor_options)
        display_values = {}
        for key, value in zip(grid, combination, strict=True):
            option = key.removeprefix(_PREPROCESSOR_PREFIX)
            (options if option == key else preprocessor_options)[option] = value
            is_text = isinstance(value, str)
            display_values[option] = (
                value if is_text else json.dumps(value, ensure_ascii=False, default=str)
            )
        point_config = replace(
            config,
            preprocessor=options.pop("preprocessor", config.preprocessor),
            options=options,
            preprocessor_options=preprocessor_options,
            grid={},
        )
        points.append(
            GridPoint(format_point_name(config.name, display_values), point_config, display_values)
        )
    return points


def format_point_name(name: str, values: Mapping[str, str]) -> str:
    """Return a row name such as `cnn (embedding_size=50)`."""
    settings = ", ".join(f"{key}={value}" for key, value in values.items())
    return f"{name} ({settings})" if values else name


def _check_model_count(count: int) -> None:
    if count > MAX_MODELS:
        raise InputError(f"That makes {count:,} models, and the limit is {MAX_MODELS}.")


def expand_ablation(
    config: ModelConfig, steps: Sequence[str] | None, texts: list[str], name_prefix: str
) -> list[ModelConfig]:
    """Return `config` with each subset of its preprocessor's `steps` enabled, from none to all."""
    if not config.classifier:
        raise InputError(f"ablate trains classifiers, so it cannot take the model {config.name!r}.")
    preprocessor = config.preprocessor or _find_ablation_preprocessor(texts)
    switches = _get_switches(preprocessor)
    if steps is None:
        steps = _get_default_steps(preprocessor) or list(switches)
        steps = [step for step in steps if step not in config.preprocessor_options]
    steps = ensure_list(steps)
    if not steps or any(step not in switches or steps.count(step) > 1 for step in steps):
        raise InputError(
            f"Name the steps of {preprocessor!r} to switch, each once. "
            f"Its switches: {', '.join(switches) or 'none'}."
        )
    _check_model_count(2 ** len(steps))
    return [
        replace(
            config,
            preprocessor=preprocessor,
            name=name_prefix + ("all" if size == len(steps) else " + ".join(subset) or "none"),
            preprocessor_options={**config.preprocessor_options, **{s: s in subset for s in steps}},
        )
        for size in range(len(steps) + 1)
        for subset in combinations(steps, size)
    ]


def _find_ablation_preprocessor(texts: list[str]) -> str:
    """Return the preprocessor of the texts' language with the most steps, or else `plain`."""
    language = detect_language(texts)
    records = registry.components("preprocessor") if language else []
    names = [r.name for r in records if language and r.resolve().language == language.name]
    return max(["plain", *names], key=lambda name: len(_get_default_steps(name)))


def _get_switches(preprocessor: str) -> dict[str, bool]:
    options = loading.preprocessor(preprocessor).options()
    return {name: value for name, value in options.items() if isinstance(value, bool)}


def _get_default_steps(preprocessor: str) -> list[str]:
    """Return the enabled switches, except the normalization common to the language's default."""
    code = registry.get_component("preprocessor", preprocessor).resolve().language
    languages = (language for language in registry.get_languages() if language.name == code)
    default = next((language.default_preprocessor for language in languages), preprocessor)
    common = _get_switches(default) if default != preprocessor else {}
    return [step for step, on in _get_switches(preprocessor).items() if on and step not in common]
