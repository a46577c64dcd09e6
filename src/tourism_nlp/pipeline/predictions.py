"""A pipeline's output for a batch, and its conversion to labels and to a table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tourism_nlp.errors import require_modules
from tourism_nlp.labels import Label
from tourism_nlp.screening import STATUS_NAMES, Status

if TYPE_CHECKING:
    import polars as pl

_PANDAS_DTYPES = {"Int64": "Int64", "Float64": "float64", "Boolean": "boolean"}


@dataclass(frozen=True, eq=False)
class Predictions:
    """A `Status` per text and, per task, probabilities that are NaN unless the status is OK."""

    statuses: np.ndarray
    probabilities: dict[str, np.ndarray]
    classes: dict[str, list[Label]]
    languages: list[str | None] | None = None
    """From a `Router`: the language whose model scored each text, or `None`."""

    @classmethod
    def empty(cls, row_count: int, classes: dict[str, list[Label]]) -> "Predictions":
        """Allocate `row_count` rows with the status `BLANK`."""
        probabilities = {
            task: np.full((row_count, len(labels)), np.nan) for task, labels in classes.items()
        }
        return cls(np.full(row_count, Status.BLANK, np.uint8), probabilities, classes)

    def labels(self, task: str) -> list[Label | None]:
        """Return the most probable label of each text for `task`, or `None`."""
        choices = np.array([*self.classes[task], None], object)
        return choices[self._get_class_indices(task)].tolist()

    def to_frame(self) -> "pl.DataFrame":
        """Return the columns that `predict` adds to a file."""
        import polars as pl

        columns = []
        for task, probabilities in self.probabilities.items():
            choices = pl.Series(f"predicted_{task}", [*self.classes[task], None], strict=False)
            confidence = pl.Series(f"confidence_{task}", probabilities.max(1), nan_to_null=True)
            columns += [choices.gather(self._get_class_indices(task)), confidence]
        if self.languages is not None:
            columns.append(pl.Series("review_language", self.languages, pl.String))
        columns.append(pl.Series("review_status", STATUS_NAMES).gather(self.statuses))
        return pl.DataFrame(columns)

    def to_pandas(self, source: Any = None) -> Any:
        """Return `to_frame` as a pandas DataFrame, with the index of `source` if it is a Series."""
        require_modules("as_pandas=True", "pandas", package="pandas")
        import pandas as pd

        # polars' own conversion needs pyarrow, and turns integer labels with nulls into floats.
        columns = {
            column.name: pd.array(column.to_list(), _PANDAS_DTYPES.get(str(column.dtype), "str"))
            for column in self.to_frame()
        }
        return pd.DataFrame(columns, source.index if isinstance(source, pd.Series) else None)

    def _get_class_indices(self, task: str) -> np.ndarray:
        indices = self.probabilities[task].argmax(1)
        indices[np.isnan(self.probabilities[task][:, 0])] = len(self.classes[task])
        return indices
