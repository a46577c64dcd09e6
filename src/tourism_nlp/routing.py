"""Sending each review to the model of its language."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tourism_nlp import loading, registry
from tourism_nlp.aspects import (
    CLAUSE_SCHEMA,
    DEFAULT_ASPECTS,
    OPINION_SCHEMA,
    AspectWords,
    drop_offsets,
    merge_rows,
)
from tourism_nlp.errors import InputError, TourismNLPError, UnknownNameError
from tourism_nlp.labels import Label, is_hidden_task
from tourism_nlp.language import Language
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.pipeline.manifest import Manifest
from tourism_nlp.pipeline.opinions import OpinionResult
from tourism_nlp.pipeline.predictions import Predictions
from tourism_nlp.screening import Status, filter_scorable
from tourism_nlp.screening.language_detection import (
    UNASSIGNED,
    LanguageGroup,
    assign_languages,
    count_languages,
    resolve_language,
)
from tourism_nlp.text import as_texts, get_batch_slices, get_lengths

__all__ = ["ModelSelection", "Router", "parse_model_options"]

type Model = Pipeline | str | os.PathLike[str]
type ModelSelection = Model | Mapping[str, Model] | None

SAMPLE_ROWS = 1000
_BATCH_CHARACTERS = 1_000_000
_LANGUAGE_PREFIX = re.compile(r"([A-Za-z]{2,3}(?:[-_]\w+)?)=(.+)", re.DOTALL)


class Router:
    """Scores texts in any mix of languages, each with the model of its language.

    The language identifier chooses among the languages that have a model. Ties and texts without
    words go to the main language, which is set by the first texts seen and then kept, so batching
    changes no result. A ready model is loaded when a text first needs it.

    Args:
        model: By default, each installed language has its ready model. `{"zh": model}` replaces
            or adds the model of a language. A single model gets every text, without routing.
            A model is a pipeline, a ready model's name or a directory.
        device: `"auto"`, `"cpu"` or `"cuda"`.
    """

    def __init__(self, model: ModelSelection = None, device: str = "auto") -> None:
        self.device = device
        self.main_language: str | None = None
        self.model = None if isinstance(model, Mapping | None) else self._load(model)
        """The single model, or `None` if texts are routed."""
        self._models: dict[str, Pipeline] = {}
        for code, source in model.items() if isinstance(model, Mapping) else ():
            name, pipeline = resolve_language(code).name, self._load(source)
            if (known := _get_model_languages(pipeline)) and name not in known:
                raise InputError(f"The model given for {code!r} reads only {', '.join(known)}.")
            self._models[name] = pipeline

    def settle(self, texts: Any) -> None:
        """Take the main language from the first 1,000 of `texts`, as for a new file."""
        if self.model is None:
            counts = count_languages(as_texts(texts)[:SAMPLE_ROWS], self._languages)
            self.main_language = self._languages[int(counts.argmax())].name

    @property
    def tasks(self) -> list[str]:
        """The tasks of all models, whether or not a text needs them."""
        return list(self._all_classes)

    def classes(self, task: str | None = None) -> list[Label]:
        """Return the labels that any model has for `task`, by default the first task."""
        return self._select_classes([task or self.tasks[0]]).popitem()[1]

    @property
    def aspect_names(self) -> list[str]:
        """The default aspects, then any others that a model or a language in use has."""
        if self.model is not None:
            return list(dict.fromkeys([*DEFAULT_ASPECTS, *self.model.aspect_names]))
        names = [name for language in self._languages for name in language.aspect_words]
        for language in self._languages:
            if language.name in self._models:
                names += self._models[language.name].aspect_names
        return list(dict.fromkeys([*DEFAULT_ASPECTS, *names]))

    @property
    def language_names(self) -> list[str]:
        """The codes of the languages that the models read; empty if the model records none."""
        if self.model is not None:
            return _get_model_languages(self.model)
        return [language.name for language in self._languages]

    def load_models(self) -> list[Pipeline]:
        """Load every model now, and return them."""
        if self.model is not None:
            return [self.model]
        return [self._get_model(language) for language in self._languages]

    def analyze(self, texts: Any, *, as_pandas: bool = False) -> Any:
        """As `Pipeline.analyze`, with `review_language` where texts are routed."""
        predictions = self.score(texts)
        return predictions.to_pandas(texts) if as_pandas else predictions.to_frame()

    def score(self, texts: Any, tasks: Sequence[str] | None = None) -> Predictions:
        """As `Pipeline.score`. A task that a text's model lacks has NaN probabilities."""
        if self.model is not None:
            return self.model.score(texts, tasks)
        texts = as_texts(texts)
        predictions, routes = self._route(texts, tasks or self.tasks)
        for model, rows, batch in routes:
            if shared_tasks := [task for task in predictions.classes if task in model.tasks]:
                _copy_rows(model.score(batch, shared_tasks, screen=False), predictions, rows)
        return predictions

    def aspects(
        self,
        texts: Any,
        aspects: AspectWords | None = None,
        *,
        extra_aspects: AspectWords | None = None,
    ) -> pl.DataFrame:
        """As `Pipeline.aspects`."""
        result = self.score_opinions(texts, aspects, extra_aspects=extra_aspects, tasks=[])
        return drop_offsets(result.opinions)

    def score_opinions(
        self,
        texts: Any,
        aspects: AspectWords | None = None,
        *,
        extra_aspects: AspectWords | None = None,
        tasks: Sequence[str] | None = None,
        with_clauses: bool = False,
    ) -> OpinionResult:
        """As `Pipeline.score_opinions`."""
        options: dict[str, Any] = {"extra_aspects": extra_aspects, "with_clauses": with_clauses}
        if self.model is not None:
            return self.model.score_opinions(texts, aspects, tasks=tasks, **options)
        predictions, routes = self._route(as_texts(texts), self.tasks if tasks is None else tasks)
        opinions, clauses = [], []
        for model, rows, batch in routes:
            shared_tasks = [task for task in predictions.classes if task in model.tasks]
            part = model.score_opinions(batch, aspects, tasks=shared_tasks, screen=False, **options)
            _copy_rows(part.predictions, predictions, rows)
            opinions.append((part.opinions, rows))
            if part.clauses is not None:
                clauses.append((part.clauses, rows))
        return OpinionResult(
            predictions,
            merge_rows(opinions, OPINION_SCHEMA),
            merge_rows(clauses, CLAUSE_SCHEMA) if with_clauses else None,
        )

    def _route(
        self, texts: list[str], tasks: Sequence[str]
    ) -> tuple[Predictions, Iterator[tuple[Pipeline, np.ndarray, list[str]]]]:
        """Return predictions without probabilities, and each needed model's rows and texts."""
        if self.main_language is None and texts:
            self.settle(texts)
        predictions = Predictions.empty(len(texts), self._select_classes(tasks))
        filler_screen = LanguageGroup(self._languages, check_foreign=False)
        assigned = np.full(len(texts), UNASSIGNED)
        for part in get_batch_slices(get_lengths(texts), _BATCH_CHARACTERS):
            statuses, batch, code_points = filter_scorable(texts[part], filler_screen)
            rows = np.flatnonzero(statuses == Status.OK)
            indices = assign_languages(batch, code_points, self._languages, self.main_language)
            statuses[rows[indices == UNASSIGNED]] = Status.OTHER_LANGUAGE
            predictions.statuses[part], assigned[rows + part.start] = statuses, indices
        codes = np.array([*(language.name for language in self._languages), None], object)

        def iterate_routes() -> Iterator[tuple[Pipeline, np.ndarray, list[str]]]:
            for index, language in enumerate(self._languages):
                if rows := np.flatnonzero(assigned == index).tolist():
                    yield self._get_model(language), np.array(rows), [texts[row] for row in rows]

        return replace(predictions, languages=codes[assigned].tolist()), iterate_routes()

    def _load(self, model: Model) -> Pipeline:
        return model if isinstance(model, Pipeline) else loading.load(model, self.device)

    def _get_model(self, language: Language) -> Pipeline:
        if language.name not in self._models:
            self._models[language.name] = self._load(str(language.default_model))
        return self._models[language.name]

    def _select_classes(self, tasks: Sequence[str]) -> dict[str, list[Label]]:
        if unknown := [task for task in tasks if task not in self._all_classes]:
            raise UnknownNameError(
                f"No model has the task {unknown[0]!r}. Their tasks: {', '.join(self.tasks)}."
            )
        return {task: list(self._all_classes[task]) for task in tasks}

    @cached_property
    def _languages(self) -> list[Language]:
        """The languages that have a model, those that the caller named first."""
        ready = sorted(one.name for one in registry.get_languages() if one.default_model)
        if not (ready or self._models):
            advice = "No installed language has a default model. Name one with --model."
            raise UnknownNameError(" ".join([advice, *registry.get_plugin_errors()]))
        return [resolve_language(code) for code in dict.fromkeys([*self._models, *ready])]

    @cached_property
    def _all_classes(self) -> dict[str, list[Label]]:
        if self.model is not None:
            return {task: self.model.classes(task) for task in self.model.tasks}
        merged: dict[str, list[Label]] = {}
        for language in self._languages:
            for task, labels in self._read_classes(language).items():
                # The longer list keeps its order: negative, neutral, positive.
                longer, shorter = sorted([merged.get(task, []), labels], key=len, reverse=True)
                merged[task] = list(dict.fromkeys([*longer, *shorter]))
        return merged

    def _read_classes(self, language: Language) -> dict[str, list[Label]]:
        """Return the tasks of the model of `language`, without loading it."""
        if model := self._models.get(language.name):
            return {task: model.classes(task) for task in model.tasks}
        # Loading reports a missing or damaged model, if a text ever needs it.
        with suppress(TourismNLPError):
            manifest = Manifest.read(loading.resolve_model_path(str(language.default_model)))
            return {t: labels for t, labels in manifest.classes.items() if not is_hidden_task(t)}
        return {}


def parse_model_options(values: Sequence[str] | None) -> str | dict[str, str] | None:
    """Turn the values of a repeated `--model` option into the `model` of `Router`.

    A value is `MODEL` or `LANGUAGE=MODEL`. One `MODEL` on its own gets every text. Among several
    values, it gets the language that it was trained on.
    """
    models: dict[str, str] = {}
    for value in values or ():
        if (match := _LANGUAGE_PREFIX.fullmatch(value)) and not Path(value).exists():
            code, source = match[1].lower(), match[2]
        elif len(values or ()) == 1:
            return value
        elif codes := _get_model_languages(Manifest.read(loading.resolve_model_path(value))):
            code, source = codes[0], value
        else:
            raise InputError(f"The model {value!r} records no language. Write LANGUAGE={value}.")
        if models.setdefault(code, source) != source:
            raise InputError(f"--model names both {models[code]!r} and {source!r} for {code!r}.")
    return models or None


def _get_model_languages(model: Pipeline | Manifest) -> list[str]:
    names = [*filter(None, [model.language]), *model.languages]
    return list(dict.fromkeys(name.rpartition(":")[2] for name in names))


def _copy_rows(source: Predictions, target: Predictions, rows: np.ndarray) -> None:
    """Copy the probabilities of `source` to `rows` of `target`, which may have more classes."""
    for task, probabilities in source.probabilities.items():
        labels = target.classes[task]
        if source.classes[task] != labels:
            probabilities = np.zeros((len(rows), len(labels)))
            columns = [labels.index(label) for label in source.classes[task]]
            probabilities[:, columns] = source.probabilities[task]
        target.probabilities[task][rows] = probabilities
