"""A vocabulary for one language, and fixed features of each entry to start the embeddings from."""

from typing import Any

import numpy as np
import scipy.sparse
import torch
import transformers
from corpora import Corpus
from sklearn.utils.extmath import randomized_svd

import tourism_nlp
from tourism_nlp import Views
from tourism_nlp_electra import tokenizer_training

BACKBONE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CONTEXT_WIDTH = 96
_CONTEXT_WINDOW = 3
_MEANING_WIDTH = 256


def build_vocabulary(corpus: Corpus, size: int) -> tuple[Any, np.ndarray, np.ndarray]:
    """Return a tokenizer, each entry's vector in `BACKBONE`, and its vector of contexts."""
    examples = [corpus.read_examples(kind) for kind in ("clauses", "sentences", "reviews")]
    written = [text for rows in examples for _, text in rows]
    texts = corpus.reviews["text"].to_list() + written * 3
    views = Views(tourism_nlp.preprocessor(corpus.language), texts)
    tokenizer = tokenizer_training.learn_tokenizer(views.clean, size)
    encodings = tokenizer.backend_tokenizer.encode_batch_fast(views.clean)
    ids = np.concatenate([np.array(row.ids, np.int32) for row in encodings])
    entries = tokenizer_training.spellings(tokenizer, views)
    return tokenizer, _encode_entries(entries), _factorize_contexts(ids, len(tokenizer))


@torch.inference_mode()
def _encode_entries(entries: list[str]) -> np.ndarray:
    """The mean state of each entry read alone. These vectors are aligned across languages."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(BACKBONE)
    model = transformers.AutoModel.from_pretrained(BACKBONE)
    rows = tokenizer(entries)["input_ids"]
    lengths = np.array([len(row) for row in rows])
    vectors = np.empty((len(rows), model.config.hidden_size), np.float32)
    for length in np.unique(lengths):
        indices = np.flatnonzero(lengths == length)
        for batch in np.array_split(indices, len(indices) // 256 + 1):
            vectors[batch] = model(torch.tensor([rows[i] for i in batch]))[0].mean(1).numpy()
    return vectors


def _factorize_contexts(ids: np.ndarray, size: int) -> np.ndarray:
    """A truncated SVD of the positive PMI of entries that occur near each other in reviews."""
    counts = scipy.sparse.csr_matrix((size, size), dtype=np.float32)
    for distance in range(1, _CONTEXT_WINDOW + 1):
        weights = np.full(len(ids) - distance, 1 / distance, np.float32)
        counts += scipy.sparse.csr_matrix(
            (weights, (ids[distance:], ids[:-distance])), counts.shape
        )
    pairs = (counts + counts.T).tocoo()
    totals = np.asarray(pairs.sum(1)).ravel()
    smoothed = totals**0.75 / (totals**0.75).sum()
    pairs.data = np.maximum(0, np.log(pairs.data / totals[pairs.row] / smoothed[pairs.col]))
    vectors, strengths, _ = randomized_svd(pairs.tocsr(), CONTEXT_WIDTH, n_iter=3, random_state=0)
    vectors *= np.sqrt(strengths)
    return vectors / np.maximum(1e-6, np.linalg.norm(vectors, axis=1, keepdims=True))


def join_features(meanings: np.ndarray, contexts: np.ndarray) -> np.ndarray:
    """Return centered `meanings`, reduced and half whitened, beside `contexts`, at unit scale."""
    variances, axes = np.linalg.eigh(meanings.T @ meanings)
    reduced = meanings @ axes[:, -_MEANING_WIDTH:] / variances[-_MEANING_WIDTH:] ** 0.25
    reduced /= np.linalg.norm(reduced, axis=1, keepdims=True)
    features = np.hstack([reduced, contexts])
    return (features / features.std()).astype(np.float32)
