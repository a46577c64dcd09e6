"""Training Word2Vec vectors, and reading word2vec files."""

import bz2
import codecs
import gzip
import os
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tourism_nlp.errors import InputError, require_modules

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}

WordVectors = dict[str, np.ndarray]


def train_vectors(
    sentences: Sequence[Sequence[str]], size: int, epochs: int, min_count: int, seed: int
) -> WordVectors:
    """Train skip-gram with hierarchical softmax on the words that occur `min_count` times."""
    require_modules("Training word vectors", "fasttext")
    import fasttext

    counts = Counter(chain.from_iterable(sentences)).most_common()
    # As numeric ids, words cannot be split at a space or parsed as fastText's labels.
    ids = {word: str(n) for n, (word, count) in enumerate(counts) if count >= min_count}
    if len(ids) < 2:
        return {}
    lines = [" ".join(ids[word] for word in words if word in ids) for words in sentences]
    random.Random(seed).shuffle(lines)
    with tempfile.TemporaryDirectory() as temp_directory:
        corpus = Path(temp_directory, "corpus.txt")
        corpus.write_text("\n".join(lines) + "\n", encoding="ascii")
        # Without subwords this is Word2Vec. A second thread would make each run's vectors differ.
        model = fasttext.train_unsupervised(
            str(corpus), model="skipgram", loss="hs", maxn=0, bucket=0, thread=1,
            dim=size, epoch=epochs, lr=0.025, t=1e-3, minCount=1, verbose=0,
        )  # fmt: skip
    return {word: model.get_word_vector(word_id) for word, word_id in ids.items()}


def read_vectors(path: str | os.PathLike[str]) -> WordVectors:
    """Read a word2vec file: binary if named `.bin`, else UTF-8 text. It may be `.gz` or `.bz2`."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"There is no word2vec file at {file}.")
    vectors: WordVectors = {}
    try:
        with _OPENERS.get(file.suffix, open)(file, "rb") as stream:
            for word, vector in _read_entries(stream, binary=".bin" in file.suffixes[-2:]):
                vectors.setdefault(word, vector)
    except (ValueError, EOFError, OSError, MemoryError) as error:
        raise InputError(
            f"{file} is not a word2vec file ({error}). It must be UTF-8, start with a line giving "
            "the word count and the dimension, and be named .bin if it is binary."
        ) from error
    if not all(np.isfinite(vector).all() for vector in vectors.values()):
        raise InputError(f"{file} contains a value that is not a finite number.")
    return {word: vector for word, vector in vectors.items() if word}


def _read_entries(stream: BinaryIO, binary: bool) -> Iterator[tuple[str, np.ndarray]]:
    count, size = map(int, stream.readline().decode("utf-8-sig").split())
    for index in range(1, count + 1):
        if binary:
            word = b"".join(iter(lambda: stream.read(1).strip(b" "), b"")).lstrip(b"\n")
            vector = np.frombuffer(stream.read(4 * size), "<f4")
        else:
            word, _, values = stream.readline().partition(b" ")
            vector = np.array(values.split(), np.float32)
        if len(vector) != size or not size:
            raise ValueError(f"word {index} has {len(vector)} values, not {size}")
        # The C tool truncates long words, possibly within a character; final=False drops that.
        yield codecs.getincrementaldecoder("utf-8")().decode(word, final=False), vector
