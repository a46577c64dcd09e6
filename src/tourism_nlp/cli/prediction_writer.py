"""The rows that `predict` writes: the input's columns, a chunk at a time, then the results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tourism_nlp.aspects import OPINION_SCHEMA, AspectWords, apply_column_polarity
from tourism_nlp.routing import Router
from tourism_nlp.tables import Notify, make_unique_names
from tourism_nlp.tables.dtypes import conform_frame, merge_schemas
from tourism_nlp.tables.duplicates import compute_review_keys, count_duplicates
from tourism_nlp.tables.review_file import ReviewFile
from tourism_nlp.tables.writers.xlsx import check_fits
from tourism_nlp.utils.progress import progress_bar


@dataclass(frozen=True)
class AspectOptions:
    """Which aspects `predict` writes."""

    names: Sequence[str]
    replacement: AspectWords | None
    """The user's aspects, if they are used alone."""
    extra: AspectWords | None
    """The user's aspects, if they are added to the model's."""
    with_evidence: bool


class PredictionWriter:
    """Scores files a chunk at a time.

    Args:
        files: The tables to score.
        router: The models.
        aspects: `None` for no aspect columns.
        with_source: Whether to add each row's file and, where a file has no such column, its place.
        parsed: More columns to add, with a row for each row of `files`.
        notify: Receives a message if the new columns have to be renamed.
    """

    def __init__(
        self,
        files: Sequence[ReviewFile],
        router: Router,
        aspects: AspectOptions | None,
        with_source: bool,
        parsed: pl.DataFrame | None,
        notify: Notify,
    ) -> None:
        self._files, self._router, self._aspects = files, router, aspects
        self._with_source, self._parsed, self._notify = with_source, parsed, notify
        self._schema = merge_schemas(file.reader.schema for file in files)
        self._review_keys: list[np.ndarray] = []
        self.original_headers = {k: v for f in files for k, v in f.reader.original_headers.items()}
        """The input's own headers, where they are blank or repeated."""
        self.status_counts: Counter[str] = Counter()
        """How many rows have had each status so far."""

    def check_fits_workbook(self) -> None:
        """Refuse what XLSX cannot hold before any time is spent on scoring."""
        row_count = 0
        for file in self._files:
            for frame in file.reader.read_frames():
                check_fits(frame, row_count)
                row_count += frame.height

    def generate_frames(self) -> Iterator[pl.DataFrame]:
        """Yield the output in order: at least one frame, and all with the same columns."""
        names: list[str] = []
        for file, frame in self._read_frames():
            sources, results = self._get_source_columns(file, frame), self._score(file, frame)
            names = names or self._name_columns(sources, results)
            added = [c.alias(name) for c, name in zip(sources + results, names, strict=True)]
            yield conform_frame(frame, self._schema).hstack(added)

    def count_duplicates(self) -> int:
        """Return how many of the scored rows are the same review as an earlier row."""
        return count_duplicates(self._review_keys)

    def _read_frames(self) -> Iterator[tuple[ReviewFile, pl.DataFrame]]:
        sizes = [file.reader.path.stat().st_size for file in self._files]
        with progress_bar("Scoring", sum(sizes)) as advance:
            for file, size in zip(self._files, sizes, strict=True):
                if not file.sample.height:
                    yield file, file.sample
                    continue
                previous = 0.0
                for index, (frame, progress) in enumerate(file.reader.read_chunks()):
                    if index == 0:
                        self._router.settle(file.extract_texts(frame.head(1000))["text"].to_list())
                    yield file, frame
                    advance((progress - previous) * size)
                    previous = progress

    def _get_source_columns(self, file: ReviewFile, frame: pl.DataFrame) -> list[pl.Series]:
        if not self._with_source:
            return []
        columns = [pl.Series("source_file", [file.reader.name] * frame.height, pl.String)]
        if not all(file.roles.columns["place"] for file in self._files):
            columns.append(file.get_places(frame).alias("place"))
        return columns

    def _score(self, file: ReviewFile, frame: pl.DataFrame) -> list[pl.Series]:
        rows, options = file.extract_texts(frame), self._aspects
        texts = rows["text"].to_list()
        if options is None:
            analysis = self._router.analyze(texts)
            analysis, _ = apply_column_polarity(rows, analysis, OPINION_SCHEMA.to_frame())
            columns = analysis.get_columns()
        else:
            replacement, extra = options.replacement, options.extra
            result = self._router.score_opinions(texts, replacement, extra_aspects=extra)
            analysis, opinions = apply_column_polarity(
                rows, result.predictions.to_frame(), result.opinions, replacement, extra
            )
            columns = [*analysis.get_columns(), *_pivot_opinions(opinions, len(texts), options)]
        if self._parsed is not None:
            columns += self._parsed.slice(self.status_counts.total(), frame.height).get_columns()
        statuses = analysis["review_status"]
        self.status_counts.update(statuses.to_list())
        keys = compute_review_keys(frame, file.roles, rows["text"], file.get_places(frame))
        self._review_keys.append(keys[(statuses == "ok").to_numpy()])
        return columns

    def _name_columns(self, sources: list[pl.Series], results: list[pl.Series]) -> list[str]:
        """One clash renames all `results`, so that the columns of one run belong together."""
        source_names = [make_unique_names([column.name], self._schema)[0] for column in sources]
        result_names = make_unique_names([column.name for column in results], self._schema)
        if result_names[0] != results[0].name:
            self._notify(
                f"The input has result columns already, so the new ones are {result_names[0]}, ..."
            )
        return source_names + result_names


def _pivot_opinions(
    opinions: pl.DataFrame, row_count: int, options: AspectOptions
) -> Iterator[pl.Series]:
    fields = {"aspect": "sentiment"} | ({"evidence": "evidence"} if options.with_evidence else {})
    for name in options.names:
        matches = opinions.filter(opinions["aspect"] == name)
        for prefix, field in fields.items():
            empty = pl.Series(f"{prefix}_{name}", dtype=pl.String).clear(row_count)
            yield empty.scatter(matches["row"], matches[field]) if matches.height else empty
