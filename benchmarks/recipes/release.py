"""Calibrating a trained model on the validation splits, and saving it as a ready model."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from corpora import ASPECT_LETTERS, REVIEW_SETS, SIGNS, Corpus, parse_aspects

from tourism_nlp import Dataset, Pipeline, Views
from tourism_nlp.labels import ASPECT_PREFIX, encode_labels


def build_validation_set(corpus: Corpus, model: Pipeline) -> Dataset:
    """Opinion labels for `sentiment` and the aspects; reviewers' own for `rating` and `type`."""
    opinions = corpus.read_opinions("validation")
    aspects = [parse_aspects(label) for label in opinions["label"]]
    opinions = opinions.with_columns(
        pl.Series(ASPECT_PREFIX + name, [SIGNS[signs.get(letter, "0")] for signs in aspects])
        for name, letter in ASPECT_LETTERS.items()
    )
    reviews = corpus.read_source(f"{REVIEW_SETS[corpus.language]}/validation")
    rows = pl.concat([opinions, reviews], how="diagonal")
    classes = model.classifier.classes
    labels = {task: encode_labels(rows[task].to_list(), names) for task, names in classes.items()}
    return Dataset(Views(model.preprocessor, rows["text"].to_list()), labels, classes)


def save_ready_model(
    model: Pipeline, corpus: Corpus, directory: Path, min_negative_recall: float = 0.0
) -> None:
    """Calibrate `model` and write it to `directory`, keeping the model card that is there.

    The offset of `negative` rises until its recall on validation is `min_negative_recall`.
    """
    model.languages = []
    model.calibrate(build_validation_set(corpus, model))
    complaints = corpus.read_opinions("validation").filter(sentiment="negative")["text"]
    while model.predict(complaints).count("negative") < min_negative_recall * len(complaints):
        calibration = model.calibration["sentiment"]
        negative, *others = calibration.offsets
        model.calibration["sentiment"] = replace(calibration, offsets=(negative + 0.1, *others))
    model.save(directory)
