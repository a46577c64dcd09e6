"""`mi`: additive n-gram scores from class-balanced mutual information."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tourism_nlp import Dataset, FineTuningData, MultiTaskClassifier, Ragged, Views
from tourism_nlp.calibration import softmax
from tourism_nlp.labels import get_polarity_scores
from tourism_nlp.utils import get_thread_count, map_threads
from tourism_nlp_mi.fine_tuning import fine_tune_table
from tourism_nlp_mi.options import Options, get_unit_defaults
from tourism_nlp_mi.pmi import is_ordinal
from tourism_nlp_mi.score_table import ScoreTable
from tourism_nlp_mi.tail_scoring import Tails
from tourism_nlp_mi.top_features import TopWords, resolve_task, select_top_words
from tourism_nlp_mi.training import train_table

type _Sums = tuple[np.ndarray, tuple[Tails, np.ndarray] | None]
"""The column totals of a batch and, if it has long texts, their tails with their totals."""


class MutualInformation(Options, MultiTaskClassifier):
    """A table of scores, keyed by n-grams, that are summed for each class."""

    batch_characters = 2_000_000
    can_fine_tune = True

    def fit(self, train: Dataset, validation: Dataset | None) -> None:
        self._table = train_table(self, train)

    def fine_tune(self, data: FineTuningData) -> None:
        self._table = fine_tune_table(self, self._table, data)

    def predict_proba(self, texts: Views) -> dict[str, np.ndarray]:
        return self.predict_tasks(texts, list(self.classes))

    def predict_tasks(self, texts: Views, tasks: Sequence[str]) -> dict[str, np.ndarray]:
        table = self._table.select_tasks(tuple(map(list(self.classes).index, tasks)))
        vocabulary, threads = table.index.vocabulary, self.threads or get_thread_count()

        def sum_batch(batch: Views) -> _Sums:
            ngram_ids, tails = self._find_ngrams(vocabulary.encode(batch))
            tail_sums = (tails, table.sum_columns(tails.ngram_ids)) if tails else None
            return table.sum_columns(ngram_ids), tail_sums

        # Only the long operations run in threads: short ones contend for the interpreter lock.
        batches = texts.parts(get_unit_defaults(vocabulary).batch_characters, threads)
        sums = map_threads(sum_batch, list(batches), threads)
        return {
            task: softmax(np.concatenate([self._get_logits(table, index, task, s) for s in sums]))
            for index, task in enumerate(tasks)
        }

    def explain(self, text: Views, task: str, label: int) -> list[tuple[str, float]]:
        """The weights sum to the class's score minus its bias."""
        table, index = self._table, list(self.classes).index(task)
        vocabulary = table.index.vocabulary
        unit_ids = vocabulary.encode(text)
        ngram_ids, tails = self._find_ngrams(unit_ids)
        parts = [(ngram_ids, 1.0)]
        if tails and (polarities := self._get_polarities(task)) is not None:
            text_logits, tail_logits = (
                table.get_logits(table.sum_columns(ids), index)
                for ids in (ngram_ids, tails.ngram_ids)
            )
            tail_weight = float(tails.get_weights(text_logits, tail_logits, polarities)[0])
            parts = [(ngram_ids, 1 - tail_weight), (tails.ngram_ids, tail_weight)]
        phrases = table.index.find_phrases(unit_ids, vocabulary.split_units(text))
        weights: defaultdict[str, float] = defaultdict(float)
        for ids, weight in parts:
            scores = table.get_class_scores(index, ids.values)[:, label]
            scores *= weight / table.get_norms(table.sum_columns(ids), index)
            for position in np.flatnonzero(scores):
                weights[phrases[ids.values[position]]] += float(scores[position])
        return list(weights.items())

    def top_words(self, task: str | None = None, n: int = 20) -> TopWords:
        """Return the `n` n-grams with the highest scores for each class of `task`.

        `.` marks the end of a clause, and `¬` an n-gram that follows a negator.
        """
        task = resolve_task(self, task)
        scores = self._table.get_class_scores(list(self.classes).index(task))
        return select_top_words(scores, self.classes[task], self._table.index.format_ngrams, n)

    def save(self, directory: Path) -> None:
        self._table.save(directory)

    def load(self, directory: Path) -> None:
        self._table = ScoreTable.load(directory)

    def _find_ngrams(self, unit_ids: Ragged) -> tuple[Ragged, Tails | None]:
        index = self._table.index
        ids_by_length = index.lookup_ngrams(unit_ids)
        ngram_ids = index.deduplicate_ids(ids_by_length, unit_ids.lengths)
        size = self.get_tail_size(index.vocabulary)
        return ngram_ids, Tails.from_lookup(index, ids_by_length, unit_ids, ngram_ids, size)

    def _get_polarities(self, task: str) -> np.ndarray | None:
        return get_polarity_scores(self.classes[task]) if is_ordinal(self.classes[task]) else None

    def _get_logits(self, table: ScoreTable, index: int, task: str, sums: _Sums) -> np.ndarray:
        logits = table.get_logits(sums[0], index)
        if sums[1] and (polarities := self._get_polarities(task)) is not None:
            tails, tail_sums = sums[1]
            text_logits, tail_logits = logits[tails.rows], table.get_logits(tail_sums, index)
            weights = tails.get_weights(text_logits, tail_logits, polarities)[:, None]
            logits[tails.rows] = text_logits + weights * (tail_logits - text_logits)
        return logits
