"""Linear models. Each picks its settings, and offsets for macro-F1, on validation data."""

import json
import pickle
import random
import tempfile
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tourism_nlp.bench import LabelledTexts, Subject
from tourism_nlp.calibration import Calibration, compute_macro_f1, softmax
from tourism_nlp.labels import Label, encode_labels, get_classes
from tourism_nlp.screening.language_detection import detect_language

_METADATA_FILE = "peer.json"
_WEIGHTS_FILE = "weights.bin"
_PREFIX = "__label__"
_SEPARATORS = '\n.,;:!?()"¡¿'


class _Linear(Subject):
    needs_build = needs_labels = True

    @abstractmethod
    def train_candidates(
        self, train: LabelledTexts, held_out: list[str]
    ) -> Iterator[tuple[Any, np.ndarray]]:
        """Yield trained models, each with its probabilities for `held_out`."""

    @abstractmethod
    def save_model(self, model: Any, path: Path) -> None:
        """Write `model` to `path`."""

    def build(
        self, directory: Path, train: LabelledTexts | None, validation: LabelledTexts | None
    ) -> None:
        assert train
        if validation is None:
            validation = LabelledTexts(*(column[::10] for column in train))
            train = LabelledTexts(
                *([v for n, v in enumerate(column) if n % 10] for column in train)
            )
        self.labels = get_classes("the peer's task", train.labels)
        language = detect_language(train.texts)
        self.spaced = language.spaced if language else True
        y_true = encode_labels(validation.labels, self.labels)
        encoded = LabelledTexts(train.texts, encode_labels(train.labels, self.labels).tolist())
        best_f1 = -1.0
        for model, scores in self.train_candidates(encoded, validation.texts):
            calibration = Calibration.fit(scores[y_true >= 0], y_true[y_true >= 0])
            predicted = calibration.apply(scores[y_true >= 0]).argmax(1)
            if (f1 := compute_macro_f1(y_true[y_true >= 0], predicted, len(self.labels))) > best_f1:
                best_f1, offsets = f1, calibration.offsets
                self.save_model(model, directory / _WEIGHTS_FILE)
        metadata = {"labels": self.labels, "spaced": self.spaced, "offsets": offsets}
        (directory / _METADATA_FILE).write_text(json.dumps(metadata), encoding="utf-8")

    def load(self) -> None:
        assert self.build_directory
        super().load()
        metadata = json.loads((Path(self.build_directory) / _METADATA_FILE).read_bytes())
        self.labels, self.spaced = metadata["labels"], metadata["spaced"]
        self.class_offsets = np.array(metadata["offsets"])
        self.weights_path = Path(self.build_directory) / _WEIGHTS_FILE

    def get_classes(self) -> list[Label]:
        return self.labels

    def select_labels(self, logits: np.ndarray) -> list[Label]:
        """Return the top label of each row of `logits`, after the class offsets."""
        return [self.labels[column] for column in (logits + self.class_offsets).argmax(1).tolist()]


@dataclass(kw_only=True)
class FastText(_Linear):
    """fastText on rjieba's words or, in a spaced language, on its own split at spaces.

    Attributes:
        offsets: Shift the classes for macro-F1. Without, it asks for one label, which is faster.
        buckets: Rows for hashed bigrams.
    """

    offsets: bool = True
    buckets: int = 500_000

    def train_candidates(
        self, train: LabelledTexts, held_out: list[str]
    ) -> Iterator[tuple[Any, np.ndarray]]:
        import fasttext

        lines = [
            f"{_PREFIX}{label} {line}\n"
            for label, line in zip(train.labels, self.preprocess(train.texts), strict=True)
        ]
        random.Random(0).shuffle(lines)
        # A small file needs more passes to reach as many updates.
        epoch_factor = max(1, min(10, 5000 // len(lines)))
        with tempfile.TemporaryDirectory() as temp_directory:
            file = Path(temp_directory, "train.txt")
            file.write_text("".join(lines), encoding="utf-8")
            for epochs, rate in ((5, 0.2), (5, 0.5), (10, 0.5)):
                self.model = fasttext.train_supervised(
                    str(file), epoch=epoch_factor * epochs, lr=rate, dim=16, wordNgrams=2,
                    bucket=self.buckets, thread=1, verbose=0,
                )  # fmt: skip
                scores = self._predict_proba(self.preprocess(held_out))
                yield self.model, scores / scores.sum(1, keepdims=True)

    def save_model(self, model: Any, path: Path) -> None:
        model.save_model(str(path))

    def load(self) -> None:
        import fasttext

        super().load()
        self.model = fasttext.load_model(str(self.weights_path))
        self.label_of = {f"{_PREFIX}{n}": label for n, label in enumerate(self.labels)}

    def run(self, texts: list[str]) -> list[Label]:
        lines = self.preprocess(texts)
        if self.offsets:
            return self.select_labels(np.log(self._predict_proba(lines)))
        return [self.label_of[names[0]] for names in self.model.predict(lines)[0]]

    def preprocess(self, texts: list[str]) -> list[str]:
        if not self.spaced:
            from rjieba import cut

            return [" ".join(cut(text)).replace("\n", " ") for text in texts]
        lines = []
        for text in texts:
            # A chain of `replace` is several times as fast as `translate` or a pattern.
            line = text.lower()
            for mark in _SEPARATORS:
                line = line.replace(mark, " ")
            lines.append(line)
        return lines

    def count_tokens(self, texts: list[str]) -> int:
        return sum(len(line.split()) for line in self.preprocess(texts))

    def _predict_proba(self, lines: list[str]) -> np.ndarray:
        names, values = self.model.predict(lines, k=-1)
        column = {f"{_PREFIX}{n}": n for n in range(len(self.labels))}
        order = np.array([column[name] for row in names for name in row]).reshape(len(lines), -1)
        return np.take_along_axis(np.array(values, np.float64), order.argsort(1), 1)


class TfIdf(_Linear):
    """Character 1-3-grams or, in a spaced language, word 1-2-grams, and a linear SVM."""

    def train_candidates(
        self, train: LabelledTexts, held_out: list[str]
    ) -> Iterator[tuple[Any, np.ndarray]]:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        vectorizer = TfidfVectorizer(
            analyzer="word" if self.spaced else "char",
            ngram_range=(1, 2 if self.spaced else 3),
            min_df=2 if len(train.texts) > 1000 else 1,
            sublinear_tf=True,
            dtype=np.float32,
        )
        features, held_out_features = (
            vectorizer.fit_transform(train.texts),
            vectorizer.transform(held_out),
        )
        for c in (0.03, 0.1, 0.3):
            with warnings.catch_warnings(action="ignore"):
                svm = LinearSVC(C=c, class_weight="balanced", random_state=0)
                svm.fit(features, train.labels)
            yield (vectorizer, svm), softmax(_compute_margins(svm, held_out_features))

    def save_model(self, model: Any, path: Path) -> None:
        # scikit-learn has no other format. Only a directory that `build` wrote is meant to be read.
        path.write_bytes(pickle.dumps(model))

    def load(self) -> None:
        super().load()
        self.vectorizer, self.svm = pickle.loads(self.weights_path.read_bytes())

    def run(self, texts: list[str]) -> list[Label]:
        return self.select_labels(_compute_margins(self.svm, self.preprocess(texts)))

    def preprocess(self, texts: list[str]) -> Any:
        return self.vectorizer.transform(texts)


def _compute_margins(svm: Any, features: Any) -> np.ndarray:
    margins = svm.decision_function(features)
    return margins if margins.ndim == 2 else np.column_stack([-margins, margins])
