"""The trained model: one row of additive scores for each n-gram."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from tourism_nlp import Ragged
from tourism_nlp.utils import reuse_freed_memory
from tourism_nlp_mi.ngrams import Negation, NGramIndex
from tourism_nlp_mi.optimization import TaskScores, compute_norms
from tourism_nlp_mi.pmi import build_contrasts
from tourism_nlp_mi.vocabulary import CharacterVocabulary, TokenVocabulary, Vocabulary
from tourism_nlp_mi.word_tokenizer import WordVocabulary

VOCABULARY_CLASSES: dict[str, type[Vocabulary]] = {
    "character": CharacterVocabulary,
    "word": WordVocabulary,
    "token": TokenVocabulary,
}


class ScoreTable:
    """The columns of all tasks side by side, so that one lookup serves them all.

    A task with K classes has K columns: K - 1 contrasts, then the squared strength. Methods take
    a task's index.
    """

    def __init__(self, index: NGramIndex, columns: np.ndarray, biases: list[np.ndarray]) -> None:
        reuse_freed_memory()
        self.index, self.biases = index, biases
        self._offsets = np.cumsum([0, *(len(bias) + 1 for bias in biases)]).tolist()
        self._bases = [build_contrasts(len(bias) + 1) for bias in biases]
        if columns.shape != (expected := (len(index), self._offsets[-1])):
            raise ValueError(f"its scores have shape {columns.shape}, and {expected} is expected")
        # Rounded as in the file, so that saving changes nothing. `sum_columns` adds column pairs.
        rounded = columns.astype(np.float16).astype(np.float32, order="C")
        self._columns = np.pad(rounded, ((0, 0), (0, columns.shape[1] % 2)))
        self._subtables: dict[tuple[int, ...], ScoreTable] = {}

    @classmethod
    def from_tasks(cls, index: NGramIndex, tasks: Sequence[TaskScores]) -> Self:
        """Join the scores of `tasks`."""
        columns = np.hstack([np.c_[task.scores, task.strengths**2] for task in tasks])
        return cls(index, columns, [task.bias for task in tasks])

    def get_task_scores(self, task: int) -> TaskScores:
        """Return one of the tasks that `from_tasks` joins."""
        columns = self._get_columns(task).astype(np.float64)
        return TaskScores(columns[:, :-1], np.sqrt(columns[:, -1]), self.biases[task])

    def select_tasks(self, tasks: tuple[int, ...]) -> "ScoreTable":
        """Return the table of `tasks` alone. Its narrower rows are faster to fetch and to add."""
        if tasks == tuple(range(len(self.biases))):
            return self
        if tasks not in self._subtables:
            columns = np.hstack([self._get_columns(task) for task in tasks])
            biases = [self.biases[task] for task in tasks]
            self._subtables[tasks] = ScoreTable(self.index, columns, biases)
        return self._subtables[tasks]

    def sum_columns(self, ngram_ids: Ragged) -> np.ndarray:
        """Return each column's total for each text."""
        pairs = self._columns.take(ngram_ids.values, axis=0, mode="clip").view(np.complex64)
        return np.stack([ngram_ids.sum_rows(pair) for pair in pairs.T], 1).view(np.float32)

    def get_norms(self, sums: np.ndarray, task: int) -> np.ndarray:
        """Return the divisor of each text's total, from the result of `sum_columns`."""
        return compute_norms(sums[:, self._offsets[task + 1] - 1])

    def get_logits(self, sums: np.ndarray, task: int) -> np.ndarray:
        """Return each text's score for each class, from the result of `sum_columns`."""
        totals = sums[:, self._offsets[task] : self._offsets[task + 1] - 1].T
        contrasts = totals / self.get_norms(sums, task) + self.biases[task][:, None]
        return (self._bases[task] @ contrasts).T

    def get_class_scores(self, task: int, ids: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the scores of the n-grams `ids` for each class. Each row sums to zero."""
        return self._get_columns(task)[ids, :-1] @ self._bases[task].T

    def _get_columns(self, task: int) -> np.ndarray:
        return self._columns[:, self._offsets[task] : self._offsets[task + 1]]

    def save(self, directory: Path) -> None:
        """Write the vocabulary as JSON, and the keys and scores as arrays."""
        index, negation = self.index, self.index.negation
        unit_names = {kind: name for name, kind in VOCABULARY_CLASSES.items()}
        description = {
            "unit": unit_names[type(index.vocabulary)],
            "order": index.order,
            "biases": [bias.tolist() for bias in self.biases],
            "negation": negation
            and {
                "negators": np.flatnonzero(negation.is_negator).tolist(),
                "exceptions": negation.exceptions.tolist(),
                "reach": negation.reach,
            },
            "units": index.vocabulary.units,
        }
        text = json.dumps(description, ensure_ascii=False, separators=(",", ":"))
        (directory / "units.json").write_text(text, encoding="utf-8")
        scores = self._columns[:, : self._offsets[-1]].astype(np.float16, order="F")
        np.savez_compressed(directory / "table.npz", keys=index.keys, scores=scores)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read what `save` wrote."""
        description = json.loads((directory / "units.json").read_text(encoding="utf-8"))
        vocabulary, negation = VOCABULARY_CLASSES[description["unit"]](description["units"]), None
        if saved := description["negation"]:
            is_negator = np.isin(np.arange(len(vocabulary)), saved["negators"])
            negation = Negation(is_negator, np.array(saved["exceptions"], np.int64), saved["reach"])
        with np.load(directory / "table.npz") as arrays:
            index = NGramIndex(vocabulary, arrays["keys"], description["order"], negation)
            return cls(index, arrays["scores"], [np.array(bias) for bias in description["biases"]])
