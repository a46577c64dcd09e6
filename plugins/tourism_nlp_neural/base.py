"""The base class of the word-level classifiers: vocabulary and embedding initialization."""

import os
from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tourism_nlp import Dataset, InputError, Ragged, Views
from tourism_nlp.errors import check_option
from tourism_nlp.neural import NeuralClassifier
from tourism_nlp_neural.vocabulary import TokenRows, Vocabulary, split_unknown_words
from tourism_nlp_neural.word2vec import WordVectors, read_vectors, train_vectors

VOCABULARY_FILE = "vocabulary.json"

_MIN_WORDS_TO_PRUNE = 10_000


@dataclass(kw_only=True, eq=False)
class WordClassifier(NeuralClassifier):
    """A network over word embeddings, which are trained along with it.

    Attributes:
        embeddings: The initialization: `"word2vec"`, trained on the labelled and unlabelled text,
            or `"random"`.
        word2vec_file: Initialize from this file instead. It sets `embedding_size`.
        embedding_size: The embedding dimension.
        word2vec_epochs: The number of Word2Vec epochs.
        min_count: Rarer words share one embedding. By default 2, or 1 below 10,000 words.
        spell_below: A Chinese word with a lower count is split into characters; 0 disables this.
        max_words: The maximum vocabulary size.
        dropout: The dropout rate before the output layer.
        layer_dropout: The dropout rate at the input of each convolution and LSTM.
        word_dropout: The fraction of words replaced by the unknown word in training.
    """

    default_epochs: ClassVar[int] = 5
    min_steps: ClassVar[int] = 150
    unsaved_options: ClassVar[frozenset[str]] = NeuralClassifier.unsaved_options | {"word2vec_file"}

    embeddings: str = "word2vec"
    word2vec_file: str | os.PathLike[str] | None = None
    embedding_size: int = 128
    word2vec_epochs: int = 5
    min_count: int | None = None
    spell_below: int = 8
    max_words: int = 50_000
    dropout: float = 0.5
    layer_dropout: float = 0.0
    word_dropout: float = 0.1
    batch_size: int = 64

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_choice("embeddings", "word2vec", "random")
        self.check_integer(1, "embedding_size", "word2vec_epochs", "max_words")
        self.check_integer(1, "min_count", optional=True)
        self.check_integer(0, "spell_below")
        for option in ("dropout", "layer_dropout", "word_dropout"):
            rate = getattr(self, option)
            is_valid = isinstance(rate, int | float) and 0 <= rate < 1
            check_option(option, rate, is_valid, "at least 0 and below 1")
        is_path = isinstance(self.word2vec_file, str | os.PathLike | None)
        check_option("word2vec_file", self.word2vec_file, is_path, "a path")
        if self.word2vec_file and self.embeddings == "random":
            raise InputError("Give either word2vec_file or embeddings='random', not both.")

    def prepare(self, train: Dataset) -> Any:
        vectors = self._read_vectors(train.texts)
        sentences = self._get_sentences(train, vectors)
        counts = Counter(chain.from_iterable(sentences))
        min_count = self.min_count or (1 if counts.total() < _MIN_WORDS_TO_PRUNE else 2)
        words = [
            word for word, count in counts.most_common() if count >= min_count or word in vectors
        ]
        if not words:
            raise InputError(
                "The texts have no words to learn from after preprocessing. "
                "Check the preprocessor and min_count."
            )
        if self.embeddings == "word2vec" and not self.word2vec_file:
            size, epochs = self.embedding_size, self.word2vec_epochs
            vectors = train_vectors(sentences, size, epochs, min_count, self.seed)
        vocabulary = Vocabulary(words[: self.max_words])
        self.files = {VOCABULARY_FILE: vocabulary.to_bytes()}
        network = self.build_network()
        if pretrained_words := [word for word in vocabulary.words if word in vectors]:
            ids = [vocabulary.ids[word] for word in pretrained_words]
            network.embedding.set_vectors(
                ids, np.stack([vectors[word] for word in pretrained_words])
            )
        return network

    @abstractmethod
    def build_encoder(self) -> Any:
        """Return the module of `networks` that pools embedded words into features."""

    def build_network(self) -> Any:
        from tourism_nlp_neural.layers import WordEmbedding
        from tourism_nlp_neural.networks import Network

        encoder = self.build_encoder()
        embedding = WordEmbedding(len(self.vocabulary), self.embedding_size, self.word_dropout)
        return Network(embedding, encoder, self.dropout, self.n_outputs)

    def encode(self, texts: Views) -> Ragged:
        return self.vocabulary.encode(texts.tokens, character_fallback=bool(self.spell_below))

    def default_learning_rate(self, network: Any) -> float:
        return 3e-3

    def load(self, directory: Path) -> None:
        super().load(directory)
        if not self.vocabulary.words:
            raise ValueError("its vocabulary is empty")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The trained model's words."""
        return Vocabulary.from_bytes(self.files[VOCABULARY_FILE])

    def _get_sentences(self, train: Dataset, vectors: WordVectors) -> TokenRows:
        rows = [*train.texts.tokens, *(train.unlabelled.tokens if train.unlabelled else ())]
        if not self.spell_below:
            return rows
        counts = Counter(chain.from_iterable(rows)).items()
        return split_unknown_words(
            rows, {w for w, n in counts if n >= self.spell_below or w in vectors}
        )

    def _read_vectors(self, texts: Views) -> WordVectors:
        if not self.word2vec_file:
            return {}
        vectors = read_vectors(self.word2vec_file)
        # The file's `Pésimo` also initializes `pesimo`, unless that has a vector too.
        cleaned = texts.preprocessor.clean(list(vectors))
        for word, vector in zip(cleaned, list(vectors.values()), strict=True):
            vectors.setdefault(word, vector)
        if vectors.keys().isdisjoint(chain.from_iterable(texts.tokens)):
            raise InputError(f"{self.word2vec_file} contains no word of the training texts.")
        self.embedding_size = len(next(iter(vectors.values())))
        return vectors
