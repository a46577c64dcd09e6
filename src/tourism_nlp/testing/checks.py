"""Conformance checks for preprocessors, languages and classifiers."""

import json
import pickle
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from tourism_nlp import loading, registry
from tourism_nlp.language import Language
from tourism_nlp.pipeline import Pipeline
from tourism_nlp.preprocessing import Preprocessor
from tourism_nlp.testing.synthetic import made_up
from tourism_nlp.text import Ragged
from tourism_nlp.text.language_identification import LANGUAGE_CODES

AWKWARD_TEXTS = [
    "好",
    "a",
    "👍👍👍",
    "!!!",
    "12345",
    "[SEP] <s> [PAD]",
    "=1+1\r\n\tdos líneas",
    "nul\x00byte",
    "\u0301accent first",
    "𠮷野家 ﷽ ǅ İ",
    "muy bonito 很好玩 " * 150,
]
"""Texts that are not blank, and that often break preprocessors and models."""

_BATCH_TOLERANCE = 0.02
_PICKLE_SUFFIXES = {".pkl", ".pickle", ".joblib", ".pt", ".pth"}


def _expect(condition: Any, rule: str) -> None:
    if not condition:
        raise AssertionError(rule)


def check_preprocessor(name: str, **options: Any) -> None:
    """Check both views of a preprocessor, and that it can be saved and pickled."""
    preprocessor = loading.preprocessor(name, **options)
    texts = ["", " ", *AWKWARD_TEXTS, *made_up("zh", 10)[0], *made_up("es", 10)[0]]

    def get_views(instance: Preprocessor, batch: list[str]) -> list[tuple[str, list[str]]]:
        clean, tokens = instance.clean(batch), instance.tokens(batch)
        _expect(len(clean) == len(tokens) == len(batch), "There must be one result per text.")
        _expect(not any(isinstance(row, str) for row in tokens), "tokens must give lists of words.")
        return [(text, list(words)) for text, words in zip(clean, tokens, strict=True)]

    batch_results = get_views(preprocessor, texts)
    _expect(get_views(preprocessor, []) == [], "An empty batch must give an empty result.")
    _expect(all(isinstance(text, str) for text, _ in batch_results), "clean must give strings.")
    words = [word for _, row in batch_results for word in row]
    _expect(all(isinstance(w, str) and w.strip() for w in words), "No word may be blank.")
    single_results = [get_views(preprocessor, [text])[0] for text in texts]
    _expect(single_results == batch_results, "A text's result must not depend on its batch.")
    points = preprocessor.code_points_batch(texts, Ragged.from_texts(texts)).to_texts()
    _expect(points == [text for text, _ in batch_results], "code_points_batch must match clean.")
    for text in texts:
        edges = [0, *(edge for span in preprocessor.word_spans(text) for edge in span), len(text)]
        _expect(edges == sorted(edges), "word_spans must be in order and inside the text.")
    rebuilt = loading.preprocessor(name, **json.loads(json.dumps(preprocessor.options())))
    _expect(get_views(rebuilt, texts) == batch_results, "The saved options must rebuild it.")
    _expect(
        get_views(pickle.loads(pickle.dumps(preprocessor)), texts) == batch_results,
        "It must pickle.",
    )


def check_language(name: str) -> None:
    """Check that a language's defaults exist and that its tests give one result per text."""
    language = registry.get_language(name)
    _expect(language.name == name.rpartition(":")[2], "name must be the registered name.")
    registry.get_component("preprocessor", language.default_preprocessor)
    if language.default_model:
        registry.get_component("model", language.default_model)
    _expect(not re.fullmatch(language.clause_boundary, ""), "clause_boundary may not be empty.")
    _expect(all(language.aspect_words.values()), "Each aspect needs at least one word.")
    _expect(
        language.name in LANGUAGE_CODES or type(language).is_foreign is not Language.is_foreign,
        f"Override is_foreign: the language identifier knows only {', '.join(LANGUAGE_CODES)}.",
    )
    texts = ["", *AWKWARD_TEXTS, ""]
    for test in (language.is_foreign, language.is_filler):
        batch_results = test(texts, Ragged.from_texts(texts))
        _expect(
            batch_results.shape == (len(texts),) and batch_results.dtype == bool,
            "One bool per text.",
        )
        single_results = [bool(test([text], Ragged.from_texts([text]))[0]) for text in texts]
        _expect(
            single_results == batch_results.tolist(),
            "A text's result must not depend on its batch.",
        )
        _expect(not batch_results[texts.index("👍👍👍")], "An emoji-only review must be scored.")


def check_classifier(
    name: str, preprocessor: str = "plain", language: str = "es", **options: Any
) -> None:
    """Train a classifier on 150 generated reviews and check all that pipelines promise of it."""
    texts, stars = made_up(language, 150)
    # Unsorted labels, missing labels, and a class with one example.
    labels: dict[str, list[Any]] = {
        "polarity": [None if n == 3 else "worse" if n < 3 else "better" for n in stars],
        "stars": [99, *stars[1:]],
    }
    model = loading.create(name, preprocessor, **options)
    model.fit(texts, labels, (texts[:3], {"polarity": labels["polarity"][:3]}))
    model.languages = []  # The classifier must cope with texts that screening would withhold.
    test_texts, test_stars = made_up(language, 50, seed=1)
    is_correct = [
        (label == "worse") == (n < 3)
        for label, n in zip(model.predict(test_texts), test_stars, strict=True)
        if n != 3
    ]
    _expect(
        np.mean(is_correct) >= 0.75,
        f"It must learn an easy task; accuracy was {np.mean(is_correct)}.",
    )
    _expect(model.classes("stars") == [1, 2, 3, 4, 5, 99], "Labels must keep their type.")
    probes = [*AWKWARD_TEXTS, *test_texts[:10]]
    for task in model.tasks:
        _check_probabilities(model, task, probes)
    weights = [weight for _, weight in model.explain(test_texts[0])]
    _expect(weights and np.isfinite(weights).all(), "explain must give finite weights.")
    _check_copies(model, probes)


def _check_probabilities(model: Pipeline, task: str, texts: list[str]) -> None:
    batch_results, classes = model.predict_proba(texts, task), model.classes(task)
    _expect(
        batch_results.shape == (len(texts), len(classes)), "One row per text, one column per class."
    )
    _expect(np.allclose(batch_results.sum(1), 1), "Each row of probabilities must sum to 1.")
    argmax_labels = [classes[column] for column in batch_results.argmax(1)]
    _expect(model.predict(texts, task) == argmax_labels, "predict must follow predict_proba.")
    with ThreadPoolExecutor(2) as pool:
        single_results = np.vstack(
            list(pool.map(lambda text: model.predict_proba([text], task), texts))
        )
    max_difference = np.abs(single_results - batch_results).max()
    _expect(
        max_difference <= _BATCH_TOLERANCE,
        f"A text's probabilities moved by {max_difference} with its batch.",
    )
    _expect(model.predict([None, " ", float("nan")], task) == [None] * 3, "Blanks get no label.")
    _expect(model.predict([], task) == [], "An empty batch must give an empty result.")


def _check_copies(model: Pipeline, texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as temp_directory:
        first, second = Path(temp_directory, "first"), Path(temp_directory, "second")
        model.save(first)
        pickles = [path.name for path in first.rglob("*") if path.suffix in _PICKLE_SUFFIXES]
        _expect(not pickles, f"A saved model may hold no pickle: {pickles}.")
        loaded = loading.load(first)
        shutil.rmtree(first)
        loaded.save(second)
        copies = {"loading": loaded, "saving again": loading.load(second)}
    copies["pickling"] = pickle.loads(pickle.dumps(model))
    for operation, other in copies.items():
        for task in model.tasks:
            same = np.allclose(other.predict_proba(texts, task), model.predict_proba(texts, task))
            _expect(same, f"The probabilities changed after {operation}.")
