"""A stub classifier and preprocessor, registered like a plugin's."""

import json
import sys
import types
import zlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

from tourism_nlp import Classifier, Preprocessor, Record, registry
from tourism_nlp.calibration import softmax

WORDS = {"negative": "awful", "neutral": "okay", "positive": "great"}


@dataclass
class NaiveBayesStub(Classifier):
    """Naive Bayes on hashed words. `fits` records the arguments of every `fit`."""

    fits: ClassVar[list] = []
    fail_at: ClassVar[int | None] = None

    buckets: int = 512
    source: str | None = None
    seed: int = 0

    def _count_words(self, texts):
        counts = np.zeros((len(texts), self.buckets))
        for row, text in enumerate(texts.clean):
            for word in text.split():
                counts[row, zlib.crc32(word.encode()) % self.buckets] += 1
        return counts

    def fit(self, train, validation):
        if len(self.fits) == self.fail_at:
            raise KeyboardInterrupt
        self.fits.append((train, validation))
        counts = np.eye(train.n_classes)[train.labels].T @ self._count_words(train.texts) + 1
        noise = np.random.default_rng(self.seed).normal(0, 0.01, counts.shape)
        self.weights = np.log(counts / counts.sum(1, keepdims=True)) + noise

    def predict_proba(self, texts):
        return softmax(self._count_words(texts) @ self.weights.T)

    def save(self, directory):
        (directory / "w.json").write_text(json.dumps(self.weights.tolist()), encoding="utf-8")

    def load(self, directory):
        self.weights = np.array(json.loads((directory / "w.json").read_bytes()))


@dataclass
class SwitchesStub(Preprocessor):
    keep_words: bool = True
    lower: bool = True
    unused: bool = False

    def clean_batch(self, texts):
        return texts if self.keep_words else ["x"] * len(texts)


@pytest.fixture(autouse=True)
def counter(monkeypatch):
    module = types.ModuleType("stubs")
    module.NaiveBayesStub, module.SwitchesStub = NaiveBayesStub, SwitchesStub
    monkeypatch.setitem(sys.modules, "stubs", module)
    records, failures = registry._discover()
    stubs = [
        Record("classifier", "counter", "stubs:NaiveBayesStub", distribution="stubs"),
        Record("preprocessor", "switches", "stubs:SwitchesStub", distribution="stubs"),
    ]
    monkeypatch.setattr(registry, "_discover", lambda: (records + stubs, failures))
    monkeypatch.setattr(NaiveBayesStub, "fits", [])
    return NaiveBayesStub


@pytest.fixture
def reviews():
    """150 different texts, 3:2:5 by class. One in ten has another class's word."""
    labels = (["negative"] * 3 + ["neutral"] * 2 + ["positive"] * 5) * 15
    text_labels = [
        labels[(row + 5) % 150] if row % 11 == 0 else label for row, label in enumerate(labels)
    ]
    return [
        f"{WORDS[label]} {WORDS[label]} visit{row}" for row, label in enumerate(text_labels)
    ], labels
