"""A classifier of one task. The core adds the rest."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tourism_nlp import Classifier, Examples, Views
from tourism_nlp.calibration import softmax


@dataclass
class NaiveBayes(Classifier):
    """Each field is an option, and is saved with the model."""

    smoothing: float = 1.0

    def fit(self, train: Examples, validation: Examples | None) -> None:
        counts: dict[str, np.ndarray] = {}
        for words, label in zip(train.texts.tokens, train.labels, strict=True):
            for word in dict.fromkeys(words):
                counts.setdefault(word, np.full(train.n_classes, float(self.smoothing)))[label] += 1
        totals = sum(counts.values())
        self.n_classes = train.n_classes
        self.scores = {word: np.log(row / totals).tolist() for word, row in counts.items()}

    def predict_proba(self, texts: Views) -> np.ndarray:
        logits = np.zeros((len(texts), self.n_classes))
        for row, words in enumerate(texts.tokens):
            for word in self.scores.keys() & words:
                logits[row] += self.scores[word]
        return softmax(logits)

    def save(self, directory: Path) -> None:
        (directory / "bayes.json").write_text(json.dumps([self.n_classes, self.scores]), "utf-8")

    def load(self, directory: Path) -> None:
        self.n_classes, self.scores = json.loads((directory / "bayes.json").read_bytes())
