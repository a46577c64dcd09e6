"""The result of `Pipeline.score_opinions`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tourism_nlp.pipeline.predictions import Predictions

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class OpinionResult:
    """What one pass over a batch of reviews gives.

    Attributes:
        predictions: The statuses and probabilities that `Pipeline.score` returns.
        opinions: The table of `Pipeline.aspects`, with the character offsets `start` and `end`
            of each `evidence` in its review.
        clauses: `None` unless requested. One row per clause: `row`, `start`, `end`, `clause`,
            the probabilities `negative`, `neutral`, `none` and `positive`, and its most probable
            `aspect` or null.
    """

    predictions: Predictions
    opinions: "pl.DataFrame"
    clauses: "pl.DataFrame | None"
