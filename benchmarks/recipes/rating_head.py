"""Refits the last layer for `rating`: training mixes sites, and favours the hard reviews."""

import polars as pl
import torch
from corpora import REVIEW_SETS, Example
from sklearn.linear_model import LogisticRegression
from training import run_in_batches
from training_data import REVIEW_TASK_ENDS, EpochSampler

from tourism_nlp_electra.network import Network

_MAX_ROWS_PER_RATING = {"zh": 6000, "es": 3000, "en": 2000}
_PENALTY = 300


def refit_rating_head(network: Network, sampler: EpochSampler) -> None:
    """Fit the `rating` rows of `network.output` to the stars of the language's own review set."""
    language = sampler.corpus.language
    source = f"{REVIEW_SETS[language]}/train"
    rows = sampler.corpus.reviews.filter(source=source).drop_nulls("rating")
    rank = pl.int_range(pl.len()).shuffle(seed=0).over("rating")
    rows = rows.filter(rank < _MAX_ROWS_PER_RATING[language]).sort(pl.col("text").str.len_chars())
    examples = sampler.encode_examples([Example(text) for text in rows["text"]])
    states = []
    with network.output.register_forward_hook(lambda _, inputs, __: states.append(inputs[0])):
        run_in_batches(network, examples)
    head = LogisticRegression(alpha=_PENALTY, max_iter=500).fit(torch.cat(states), rows["rating"])
    columns = slice(*REVIEW_TASK_ENDS[:2])
    network.output.weight.data[columns] = torch.from_numpy(head.coef_)
    network.output.bias.data[columns] = torch.from_numpy(head.intercept_)
