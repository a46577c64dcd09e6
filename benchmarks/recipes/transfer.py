"""Finish `electra-zh`, after electra.py and mi.py: distil both models on unlabelled reviews.

    python benchmarks/recipes/transfer.py --data DATA --work WORK

Their mean is better calibrated than either. Only Chinese has many reviews without stars.
"""

import logging
import random
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl
import torch
import training
import typer
from corpora import Example
from electra import PLANS, Build

import tourism_nlp

_MI_WEIGHT = 0.4
_MAX_CHARACTERS = 120
_RATE_FACTOR = 0.2


def sample_examples(build: Build, work_directory: Path) -> list[Example]:
    """Return unlabelled reviews with the models' mean scores, and half of an ordinary epoch."""
    rows = pl.read_parquet(work_directory / "zh" / "transfer.parquet")
    rows = rows.filter(pl.col("text").str.len_chars() <= _MAX_CHARACTERS)
    scores = (1 - _MI_WEIGHT) * rows["sentiment"].to_numpy()
    scores += _MI_WEIGHT * tourism_nlp.load("mi-zh").predict_proba(rows["text"])
    # Plain praise is most of the reviews and teaches little.
    keep_mask = np.random.default_rng(0).random(len(rows)) < np.where(scores[:, 2] > 0.97, 0.25, 1)
    pairs = zip(rows["text"].filter(keep_mask), scores[keep_mask], strict=True)
    examples = [Example(text, tuple(target), rating=[0.0] * 5) for text, target in pairs]
    ordinary = build.samplers["zh"].sample_examples(build.plan.epoch_count)
    return examples + random.Random(0).sample(ordinary, len(ordinary) // 2)


def main(
    data: Annotated[Path, typer.Option(help="The directory that docs/results/data.md describes.")],
    work: Annotated[Path, typer.Option(help="The work directory of electra.py and mi.py.")],
) -> None:
    """Train for one more epoch and put the model in the package."""
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    build = Build(PLANS["zh"], data, work)
    build.network.load_state_dict(torch.load(work / "zh.pt")[1])
    training.train_network(
        build.network,
        lambda _: build.encode_examples("zh", sample_examples(build, work)),
        1,
        work / "zh-transfer.pt",
        build.log_validation,
        _RATE_FACTOR,
    )
    build.save_models()


if __name__ == "__main__":
    typer.run(main)
