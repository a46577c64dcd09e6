"""`tourism-nlp compare` and `tourism-nlp ablate`."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tourism_nlp import experiments
from tourism_nlp.cli import experiment_options as shared
from tourism_nlp.cli.options import Device, add_read_options, parse_options, print_stderr
from tourism_nlp.errors import InputError
from tourism_nlp.experiments.config_file import PATH_KEYS, READ_KEYS, read_config, read_inputs
from tourism_nlp.experiments.model_grid import ModelConfig, as_model_configs
from tourism_nlp.experiments.output.files import RUNS_FILE, check_output_directory


def _declare_option(value_type: Any, flags: str, metavar: str, help: str) -> Any:
    return Annotated[value_type | None, Option(*flags.split(), metavar=metavar, help=help)]


_STRINGS, _PATHS, _ASSIGNMENT = list[str], list[Path], "[MODEL.]KEY=VALUE"
_OPTIONAL_ARGUMENTS = {
    "files": Annotated[_PATHS | None, Argument(metavar="[FILE]...", help="Labelled reviews.")],
    "classifiers": _declare_option(_STRINGS, "--classifier -c", "NAME", "Repeat, or use commas."),
    "preprocessors": _declare_option(_STRINGS, "--preprocessor -p", "NAME", "Repeatable too."),
    "label_columns": shared.LabelColumns,
    "config": _declare_option(Path, "--config", "FILE", "TOML settings. Options override them."),
    "data": _declare_option(Path, "--data", "DIR", "The base of the paths in --config."),
    "options": _declare_option(_STRINGS, "--option", _ASSIGNMENT, "A classifier's option."),
    "preprocessor_options": _declare_option(
        _STRINGS, "--preprocessor-option", _ASSIGNMENT, "A preprocessor's option."
    ),
    "grid": _declare_option(_STRINGS, "--grid", "[MODEL.]KEY=A,B", "Values to try. Repeatable."),
    "seeds": _declare_option(str, "--seeds", "0,1,2", "Train once with each seed."),
    "split": _declare_option(str, "--split", "6:2:2", "Training, validation and test sizes."),
    "folds": _declare_option(int, "--folds", "K", "Cross-validate instead."),
    "group_column": _declare_option(str, "--group-column", "COLUMN", "Never split a group."),
    "validation": _declare_option(_PATHS, "--validation", "FILE", "Validation rows, with --test."),
    "test": _declare_option(_PATHS, "--test", "FILE", "Test rows, instead of a split."),
    "unlabelled": _declare_option(_PATHS, "--unlabelled", "FILE", "More text, for embeddings."),
    "split_seed": _declare_option(int, "--split-seed", "N", "Seeds the split and the samples."),
    **{
        f"max_{part}_rows": _declare_option(int, f"--max-{part}-rows", "N", "A stratified sample.")
        for part in ("train", "validation", "test")
    },
    "balance": Annotated[bool | None, Option(help="Sample training rows evenly from the classes.")],
    "drop": shared.Drop,
    "label_map": shared.LabelMap,
    "keep": _declare_option(Path, "--runs", "DIR", "The cache of runs. By default OUTPUT/runs."),
}
"""The parameters of both commands that default to `None`. Most are configuration keys too."""

Output = Annotated[Path, Option("--output", "-o", help="A directory for tables, figures and runs.")]
Fresh = Annotated[bool, Option("--fresh", help="Ignore and overwrite cached runs.")]


def _add_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare `_OPTIONAL_ARGUMENTS` to Typer in place of the `**arguments` of `command`."""
    kind = inspect.Parameter.KEYWORD_ONLY
    declared = [p for p in inspect.signature(command).parameters.values() if p.kind == kind]
    added = [
        inspect.Parameter(name, kind, default=None, annotation=annotation)
        for name, annotation in _OPTIONAL_ARGUMENTS.items()
    ]
    command.__signature__ = inspect.Signature(added + declared)  # type: ignore[attr-defined]
    return command


@add_read_options()
@_add_shared_options
def compare(
    *,
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="NAME", help="A ready or saved model, scored unchanged."),
    ] = None,
    fine_tune: Annotated[
        list[str] | None, Option(metavar="NAME", help="A ready or saved model to fine-tune.")
    ] = None,
    output: Output = Path("comparison"),
    figures: shared.Figures = "png",
    fresh: Fresh = False,
    device: Device = "auto",
    **arguments: Any,
) -> None:
    """Score several models on one split and test the differences. Run it again to resume."""
    pretrained = [ModelConfig(model=name) for name in models or ()]
    pretrained += [ModelConfig(model=name, fine_tune=True) for name in fine_tune or ()]
    settings = _build_settings(arguments, pretrained, output)
    if "steps" in settings:
        raise InputError("This configuration has steps, so run it with: tourism-nlp ablate")
    result = experiments.compare(**settings, fresh=fresh, device=device)
    shared.write_result(result, output, figures)


@add_read_options()
@_add_shared_options
def ablate(
    *,
    steps: Annotated[
        list[str] | None,
        Option("--step", metavar="NAME", help="A step to vary. Repeatable; by default all."),
    ] = None,
    output: Output = Path("ablation"),
    figures: shared.Figures = "png",
    fresh: Fresh = False,
    device: Device = "auto",
    **arguments: Any,
) -> None:
    """Train with every combination of a preprocessor's steps, such as the four of zh-paper."""
    settings = _build_settings(arguments | {"steps": steps}, [], output)
    result = experiments.ablate(settings.pop("models"), **settings, fresh=fresh, device=device)
    shared.write_result(result, output, figures)


def _build_settings(
    arguments: dict[str, Any], pretrained: list[ModelConfig], output_directory: Path
) -> dict[str, Any]:
    """Merge `arguments` over the configuration file, and read the files that they name."""
    read_options = arguments.pop("read_options")
    arguments |= {key: getattr(read_options, key) for key in READ_KEYS}
    arguments = {key: value for key, value in arguments.items() if value not in (None, [])}
    config_path, data_directory = arguments.pop("config", None), arguments.pop("data", None)
    if data_directory and not config_path:
        raise InputError("--data is the base directory of the paths in --config. Give both.")
    settings = read_config(config_path, data_directory) if config_path else {}
    models = _build_models([*settings.pop("models", []), *pretrained], arguments)
    for key, number_type, separator in (("split", float, ":"), ("seeds", int, ",")):
        if key in arguments:
            arguments[key] = _parse_numbers(key, arguments[key], number_type, separator)
    if "label_map" in arguments:
        arguments["label_map"] = shared.parse_label_map(arguments["label_map"])
    settings = {"keep": output_directory / "runs", **settings, **arguments}
    inputs = read_inputs(settings, print_stderr)
    input_paths = [path for key in PATH_KEYS for path in settings.get(key, ())]
    check_output_directory(output_directory, RUNS_FILE, input_paths)
    return inputs | {"models": models, "notify": print_stderr}


def _parse_numbers(key: str, text: str, number_type: type, separator: str) -> list[Any]:
    try:
        return [number_type(part) for part in text.split(separator)]
    except ValueError:
        raise InputError(
            f"--{key} takes numbers separated by {separator!r}, not {text!r}."
        ) from None


def _build_models(models: list[Any], arguments: dict[str, Any]) -> list[ModelConfig]:
    """Add those of `--classifier` to `models`, and apply the options popped from `arguments`."""
    classifiers, preprocessors = (
        [name.strip() for names in arguments.pop(key, []) for name in names.split(",")]
        for key in ("classifiers", "preprocessors")
    )
    if preprocessors and not classifiers:
        raise InputError("--preprocessor needs --classifier.")
    pairs = [ModelConfig(c, p) for c, p in product(classifiers, preprocessors)]
    configs = as_model_configs([*models, *(pairs or classifiers)])
    for field in ("options", "preprocessor_options", "grid"):
        for key, value in parse_options(arguments.pop(field, [])).items():
            value = _parse_grid_values(value) if field == "grid" else value
            configs = _set_option(configs, field, key, value)
    return configs


def _set_option(configs: list[ModelConfig], field: str, key: str, value: Any) -> list[ModelConfig]:
    """Set `MODEL.KEY` for the models of that name, or `KEY` for all that it can apply to."""
    owner, _, option = key.partition(".")
    # `parse_options` has replaced the hyphens of `cnn-lstm.epochs` by underscores.
    targets = [
        c for c in configs if owner in (str(n).replace("-", "_") for n in (c.name, c.classifier))
    ]
    if not targets:
        option, can_fine_tune = key, field != "preprocessor_options"
        targets = [c for c in configs if c.classifier or (c.fine_tune and can_fine_tune)] or configs

    def update_config(config: ModelConfig) -> ModelConfig:
        changes: dict[str, Any] = {field: {**getattr(config, field), option: value}}
        return replace(config, **changes)

    return [update_config(config) if config in targets else config for config in configs]


def _parse_grid_values(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [shared.parse_value(part) for part in value.split(",")]
    return value if isinstance(value, list) else [value]
