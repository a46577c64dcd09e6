"""Build a ready `mi` model, after the ELECTRA model of its language.

python benchmarks/recipes/mi.py zh --data DATA --work WORK
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl
import release
import teacher
import typer
from corpora import Corpus, Example
from training_data import (
    REVIEW_TASK_ENDS,
    REVIEW_TASKS,
    EpochSampler,
    build_review_targets,
    get_classes,
)

import tourism_nlp
from tourism_nlp import Dataset, Pipeline, Views
from tourism_nlp.labels import MISSING

MODELS_DIRECTORY = Path(__file__).parents[2] / "plugins" / "tourism_nlp_mi" / "models"
# With more features or a higher order, the table outgrows the cache and prediction slows.
OPTIONS = {"order": 2, "max_features": 20_000, "passes": 10, "shrinkage": 2}
_SYNTHETIC_COUNT = 12_000
# The weights of sentiment targets, beside 1 for a labelled review.
_TEACHER_WEIGHT = 0.4
_SHORT_TEXT_WEIGHT = 0.3
_MAX_TRANSFER_COUNT = 120_000


def load_transfer_examples(corpus: Corpus, directory: Path) -> list[Example]:
    """Return reviews with neither label nor stars, scored by the ready ELECTRA model."""
    path = directory / "transfer.parquet"
    if not path.exists():
        rows = corpus.reviews.filter(pl.col("label").is_null(), pl.col("rating").is_null())
        rows = rows.sample(min(_MAX_TRANSFER_COUNT, len(rows)), seed=0).select("text")
        scores = tourism_nlp.load(f"electra-{corpus.language}").predict_proba(rows["text"])
        rows.with_columns(sentiment=scores).filter(~np.isnan(scores[:, 0])).write_parquet(path)
    return [
        Example(text, tuple(sentiment), rating=[0.0] * 5)
        for text, sentiment in pl.read_parquet(path).rows()
    ]


def get_weight(example: Example) -> float:
    """Return the weight of the sentiment target. Only real reviews have a `rating` target."""
    if example.rating is None:
        return _SHORT_TEXT_WEIGHT
    return _TEACHER_WEIGHT if example.aspects is None else 1.0


def train_model(corpus: Corpus, directory: Path) -> Pipeline:
    """Train on the ELECTRA models' examples, with every review that has stars, and on transfer."""
    scored_reviews = teacher.load_scores(corpus, directory)
    sampler = EpochSampler(corpus, scored_reviews, None, len(scored_reviews), _SYNTHETIC_COUNT)
    examples = [example for example in sampler.sample_examples(0) if example.sentiment]
    examples += load_transfer_examples(corpus, directory)
    columns = np.split(
        np.stack(list(map(build_review_targets, examples))), REVIEW_TASK_ENDS[:-1], 1
    )
    classes = get_classes(corpus.language)
    targets = {t: part for t, part in zip(REVIEW_TASKS, columns, strict=True) if t in classes}
    targets["sentiment"] *= np.array([[get_weight(example)] for example in examples])
    model = tourism_nlp.create("mi", corpus.language, language=corpus.language, **OPTIONS)
    train = Dataset(
        Views(model.preprocessor, [example.text for example in examples]),
        labels=dict.fromkeys(targets, np.full(len(examples), MISSING)),
        classes={task: classes[task] for task in targets},
        soft_labels=targets,
    )
    return model.fit_dataset(train, None)


def main(
    language: str,
    data: Annotated[Path, typer.Option(help="The directory that docs/results/data.md describes.")],
    work: Annotated[Path, typer.Option(help="The work directory of electra.py.")],
) -> None:
    """Train one ready model and put it in the package."""
    corpus = Corpus(data, language)
    model = train_model(corpus, work / language)
    release.save_ready_model(model, corpus, MODELS_DIRECTORY / f"mi-{language}")


if __name__ == "__main__":
    typer.run(main)
