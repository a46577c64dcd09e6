"""`Pipeline`: a preprocessor, a classifier and its calibration."""

import copy
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tourism_nlp import registry
from tourism_nlp.calibration import Calibration
from tourism_nlp.classifier import Classifier, Dataset, MultiTaskClassifier, PerTaskClassifier
from tourism_nlp.errors import InputError, NotTrainedError, UnknownNameError
from tourism_nlp.labels import (
    ASPECT_PREFIX,
    CLAUSE_PREFIX,
    MISSING,
    Label,
    check_aspect_classes,
    is_hidden_task,
    reconcile_rating,
)
from tourism_nlp.language import Language
from tourism_nlp.pipeline import fine_tuning, serialization, training_data
from tourism_nlp.pipeline.explanation import Contribution, explain_by_occlusion
from tourism_nlp.pipeline.manifest import Manifest
from tourism_nlp.pipeline.opinions import OpinionResult
from tourism_nlp.pipeline.predictions import Predictions
from tourism_nlp.preprocessing import Preprocessor, Views
from tourism_nlp.screening import Status, filter_scorable
from tourism_nlp.screening.language_detection import (
    combine_languages,
    detect_language,
    detect_training_languages,
)
from tourism_nlp.text import as_texts, get_batch_slices, get_lengths

if TYPE_CHECKING:
    import polars as pl

    from tourism_nlp.aspects import AspectWords


class Pipeline:
    """A model. Get one from `tourism_nlp.load` or `tourism_nlp.create`.

    It pickles, and may be called from several threads at once.
    """

    def __init__(
        self,
        classifier: Classifier | MultiTaskClassifier,
        preprocessor: Preprocessor | None = None,
        *,
        language: str | None = None,
        seed: int = 0,
        class_offsets: bool = True,
    ) -> None:
        self.classifier = (
            PerTaskClassifier(classifier) if isinstance(classifier, Classifier) else classifier
        )
        self.seed = seed
        self.class_offsets = class_offsets
        self.language = language
        """Where set, as in ready models, filler and other languages get no label."""
        self.languages: list[str] = []
        """The languages of the training texts. Filler and all others get no label."""
        self.calibration: dict[str, Calibration] = {}
        self._preprocessor = preprocessor

    def __repr__(self) -> str:
        state = f"tasks={self.tasks}" if self.calibration else "untrained"
        return f"<Pipeline {type(self.base_classifier).__name__}, {state}>"

    @property
    def preprocessor(self) -> Preprocessor:
        """The preprocessor. Where none was named, `fit` picks one by the texts' language."""
        if self._preprocessor is None:
            raise NotTrainedError("This model picks its preprocessor when you call fit().")
        return self._preprocessor

    @property
    def screen_language(self) -> Language | None:
        """What screens texts for this model: `language` and `languages` together."""
        return combine_languages([*filter(None, [self.language]), *self.languages])

    @property
    def tasks(self) -> list[str]:
        """The names of the tasks. The first is the default."""
        return [task for task in self._all_classes if not is_hidden_task(task)]

    @property
    def clause_tasks(self) -> list[str]:
        """The tasks that judge single clauses, for `aspects`."""
        return [task for task in self._all_classes if task.startswith(CLAUSE_PREFIX)]

    @property
    def hidden_tasks(self) -> list[str]:
        """The `aspect:` and `clause:` tasks, which serve `aspects` and are not in `tasks`."""
        return [task for task in self._all_classes if is_hidden_task(task)]

    @property
    def aspect_names(self) -> list[str]:
        """The aspects that `aspects` reports by default."""
        name = self.language or self.preprocessor.language
        return self._get_aspect_names(
            [registry.get_language(name)] if name else registry.get_languages()
        )

    def classes(self, task: str | None = None) -> list[Label]:
        """Return the labels of `task`, in the order of `predict_proba`'s columns."""
        return list(self._all_classes[self._resolve_task(task)])

    def predict(self, texts: Any, task: str | None = None) -> Any:
        """Return a label per text, or `None` where it is withheld. One `str` gives one label."""
        task = self._resolve_task(task)
        labels = self.score(texts, [task]).labels(task)
        return labels[0] if isinstance(texts, str) else labels

    def predict_proba(self, texts: Any, task: str | None = None) -> np.ndarray:
        """Return a row per text and a column per class; NaN where `predict` gives `None`."""
        task = self._resolve_task(task)
        return self.score(texts, [task]).probabilities[task]

    def analyze(self, texts: Any, *, as_pandas: bool = False) -> Any:
        """`predicted_<task>` and `confidence_<task>` for each task, and `review_status`.

        Returns a polars DataFrame or, with `as_pandas`, a pandas one with the index of `texts`.
        """
        predictions = self.score(texts)
        return predictions.to_pandas(texts) if as_pandas else predictions.to_frame()

    def aspects(
        self,
        texts: Any,
        aspects: "AspectWords | None" = None,
        *,
        extra_aspects: "AspectWords | None" = None,
    ) -> "pl.DataFrame":
        """Return a row per text and aspect on which it gives an opinion.

        The columns are `row`, `aspect`, `sentiment`, `confidence` and `evidence`.

        Args:
            texts: The reviews.
            aspects: `{aspect: words}`, or a JSON file that holds that, to replace the model's.
            extra_aspects: The same, to add to the model's.
        """
        from tourism_nlp.aspects import drop_offsets

        result = self.score_opinions(texts, aspects, extra_aspects=extra_aspects, tasks=[])
        return drop_offsets(result.opinions)

    def score_opinions(
        self,
        texts: Any,
        aspects: "AspectWords | None" = None,
        *,
        extra_aspects: "AspectWords | None" = None,
        tasks: Sequence[str] | None = None,
        with_clauses: bool = False,
        screen: bool = True,
    ) -> OpinionResult:
        """`score` and `aspects` together, in one encoder pass where the model has a token head.

        Args:
            texts: The reviews.
            aspects: As for `aspects`.
            extra_aspects: As for `aspects`.
            tasks: The tasks of the result's `predictions`. By default, all.
            with_clauses: Whether to return every clause with its sentiment probabilities.
            screen: Whether to withhold filler and texts in other languages.
        """
        from tourism_nlp import aspects as opinions

        tasks = self.tasks if tasks is None else [self._resolve_task(task) for task in tasks]
        keywords = [
            opinions.read_aspect_words(a) for a in (aspects, extra_aspects) if a is not None
        ]
        texts = as_texts(texts)
        predictions = Predictions.empty(len(texts), {task: self.classes(task) for task in tasks})
        extractor, opinion_parts, clause_parts = None, [], []
        for rows, views in self._screen_batches(texts, predictions.statuses, screen):
            if extractor is None:
                language = self._find_language(texts)
                names = self._get_aspect_names([language]) if aspects is None else []
                extractor = opinions.OpinionExtractor(
                    self._all_classes, language, names, keywords, with_clauses
                )
            clauses = opinions.find_clauses(views.raw, language)
            raw, in_context = self.classifier.predict_clauses(views, clauses) or (None, {})
            reviews = self._predict_calibrated(views, [*tasks, *extractor.review_tasks], raw)
            for task in tasks:
                predictions.probabilities[task][rows] = reviews[task]
            tables = extractor.extract(clauses, reviews, in_context, self.score_unscreened)
            opinion_parts.append((tables[0], rows))
            clause_parts.append((tables[1], rows))
        return OpinionResult(
            predictions,
            opinions.merge_rows(opinion_parts, opinions.OPINION_SCHEMA),
            opinions.merge_rows(clause_parts, opinions.CLAUSE_SCHEMA) if with_clauses else None,
        )

    def explain(self, text: str, task: str | None = None) -> list[Contribution]:
        """Return the words of `text` with their weights for its label, strongest first."""
        task = self._resolve_task(task)
        if not isinstance(text, str | None):
            raise InputError(f"explain takes one str, not {type(text).__name__}.")
        texts = as_texts([text])
        label = self.predict(texts[0], task)
        if label is None:
            return []
        column = self.classes(task).index(label)
        weights = self.classifier.explain(Views(self.preprocessor, texts), task, column)
        if weights is None:
            weights = explain_by_occlusion(
                texts[0],
                self.preprocessor.word_spans(texts[0]),
                lambda variants: self.score_unscreened(variants, [task])[task][:, column],
            )
        return sorted(map(Contribution._make, weights), key=lambda item: -abs(item.weight))

    def score(
        self, texts: Any, tasks: Sequence[str] | None = None, *, screen: bool = True
    ) -> Predictions:
        """Return the statuses and the probabilities of `tasks` (by default all) in one pass.

        With `screen=False`, filler and texts in other languages are scored too.
        """
        requested_tasks = [self._resolve_task(task) for task in tasks or self.tasks]
        texts = as_texts(texts)
        predictions = Predictions.empty(
            len(texts), {task: self.classes(task) for task in requested_tasks}
        )
        for rows, views in self._screen_batches(texts, predictions.statuses, screen):
            for task, values in self._predict_calibrated(views, requested_tasks).items():
                predictions.probabilities[task][rows] = values
        return predictions

    def score_unscreened(self, texts: list[str], tasks: Sequence[str]) -> dict[str, np.ndarray]:
        """Return calibrated probabilities for one batch of `texts`, without any screening."""
        return self._predict_calibrated(Views(self.preprocessor, texts), tasks)

    def fit(
        self, texts: Any, labels: Any, validation: Any = None, *, unlabelled: Any = None
    ) -> Self:
        """Train the model. A trained one continues from its weights and keeps its other tasks.

        Args:
            texts: The reviews. Blank ones are left out.
            labels: One per text, or `{task: labels}`, or a DataFrame with a column per task. A
                missing label leaves its row out of that task only. A plain sequence trains the
                task `rating` if it holds stars, and otherwise `sentiment`.
            validation: `(texts, labels)` to calibrate on. For a new task, the default is a tenth
                of the rows, at most 5,000, and none below 200 rows.
            unlabelled: More text, for learning embeddings or a vocabulary. When fine-tuning, the
                model is held to its previous predictions on it.
        """
        texts = as_texts(texts)
        requested = self._preprocessor or (
            "plain" if self.classifier.prefers_raw_text(texts) else None
        )
        preprocessor = training_data.choose_preprocessor(texts, requested)
        is_fine_tuning = bool(self.calibration) and self.classifier.can_fine_tune
        known = self._all_classes if is_fine_tuning else None
        train = training_data.build_training_set(
            preprocessor, texts, labels, None, unlabelled, known
        )
        if validation is not None:
            validation = training_data.build_validation_set(preprocessor, validation, train.classes)
        if is_fine_tuning:
            self._fine_tune(train, validation)
        else:
            if self.calibration:
                name = type(self.base_classifier).__name__
                fine_tuning.check_retraining(name, self._all_classes, train.classes)
            if validation is None:
                train, validation = training_data.split_validation(train, self.seed)
            self.fit_dataset(train, validation)
        return self

    def _fine_tune(self, train: Dataset, validation: Dataset | None) -> None:
        data, validation = fine_tuning.build_fine_tuning_data(
            self.classifier, self.calibration, train, validation, self.seed
        )
        classifier = copy.copy(self.classifier)
        classifier.classes = data.classes
        if data.is_correction.any():
            classifier.fine_tune(data)
        self.classifier = classifier
        self._add_languages(train.texts)
        self._fit_calibration(validation, data.calibration)

    def _add_languages(self, texts: Views) -> None:
        detected = detect_training_languages(texts.raw, texts.preprocessor.language)
        self.languages = list(dict.fromkeys([*self.languages, *detected]))

    def fit_dataset(self, train: Dataset, validation: Dataset | None) -> Self:
        """Train exactly the tasks of `train`, which is checked and encoded already."""
        check_aspect_classes(train.classes)
        classifier = copy.copy(self.classifier)
        classifier.classes, classifier.class_offsets = train.classes, self.class_offsets
        classifier.fit(train, validation)
        self._add_languages(train.texts)
        self.classifier, self._preprocessor = classifier, train.texts.preprocessor
        self.calibrate(validation)
        return self

    def calibrate(self, validation: Dataset | None) -> None:
        """Fit each task's offsets and temperature. With `None`, clear them."""
        self._fit_calibration(validation, {})

    def _fit_calibration(
        self, validation: Dataset | None, previous: dict[str, Calibration]
    ) -> None:
        calibration = {
            task: previous.get(task) or Calibration((0.0,) * len(classes))
            for task, classes in self.classifier.classes.items()
        }
        if validation is not None:
            raw = self.classifier.predict_proba(validation.texts)
            for task, labels in validation.labels.items():
                rows = labels != MISSING
                # Most classes of an aspect are rare, and offsets for macro-F1 would fit noise.
                class_offsets = self.class_offsets and not task.startswith(ASPECT_PREFIX)
                calibration[task] = Calibration.fit(
                    raw[task][rows], labels[rows], previous.get(task), class_offsets=class_offsets
                )
        self.calibration = calibration

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Atomically write the model to the directory `folder`: new, empty or a saved model."""
        manifest = Manifest(
            serialization.serialize_component("classifier", self.base_classifier),
            serialization.serialize_component("preprocessor", self.preprocessor),
            self.language and registry.get_component("language", self.language).qualified_name,
            self.seed,
            self.class_offsets,
            self._all_classes,
            self.calibration,
            self.languages,
        )
        serialization.write_model(Path(folder), manifest, self.classifier.save)

    @property
    def base_classifier(self) -> Classifier | MultiTaskClassifier:
        """The classifier that was passed to the constructor, which holds the options."""
        wrapper = self.classifier
        return wrapper.untrained if isinstance(wrapper, PerTaskClassifier) else wrapper

    @property
    def _all_classes(self) -> dict[str, list[Label]]:
        if not self.calibration:
            raise NotTrainedError(
                "This model is not trained. Call fit(), or load a ready model such as 'electra-zh'."
            )
        return self.classifier.classes

    def _screen_batches(
        self, texts: list[str], statuses: np.ndarray, screen: bool
    ) -> Iterator[tuple[np.ndarray, Views]]:
        """Fill in `statuses`, and yield each batch's scorable row indices and texts."""
        language = self.screen_language if screen else None
        for part in get_batch_slices(get_lengths(texts), self.classifier.batch_characters):
            statuses[part], batch, code_points = filter_scorable(texts[part], language)
            if batch:
                rows = np.flatnonzero(statuses[part] == Status.OK) + part.start
                yield rows, Views(self.preprocessor, batch, code_points)

    def _find_language(self, texts: list[str]) -> Language:
        name = self.language or self.preprocessor.language
        if language := registry.get_language(name) if name else detect_language(texts):
            return language
        raise InputError("Aspects need clause boundaries, and no installed language fits texts.")

    def _get_aspect_names(self, languages: Sequence[Language]) -> list[str]:
        from tourism_nlp.aspects import get_aspect_tasks, sort_aspects

        names = list(get_aspect_tasks(self._all_classes))
        # A ready model that was fine-tuned on some aspects keeps the keywords of the others.
        if not names or self.language:
            names += [name for language in languages for name in language.aspect_words]
        return sort_aspects(names)

    def _predict_calibrated(
        self, texts: Views, tasks: Sequence[str], raw: dict[str, np.ndarray] | None = None
    ) -> dict[str, np.ndarray]:
        required_tasks = {*tasks, "sentiment"} if "rating" in tasks else tasks
        ordered_tasks = [task for task in self._all_classes if task in required_tasks]
        if raw is None:
            raw = self.classifier.predict_tasks(texts, ordered_tasks) if ordered_tasks else {}
        calibrated = {task: self.calibration[task].apply(raw[task]) for task in ordered_tasks}
        reconcile_rating(calibrated, {task: self._all_classes[task] for task in ordered_tasks})
        return {task: calibrated[task] for task in tasks}

    def _resolve_task(self, task: str | None) -> str:
        if task is None:
            return next(iter(self.tasks or self._all_classes))
        if task not in self._all_classes:
            raise UnknownNameError(
                f"This model has no task {task!r}. Its tasks: {', '.join(self.tasks)}."
            )
        return task
