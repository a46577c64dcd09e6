"""Assigning feature words to categories by their embeddings."""

from collections.abc import Mapping, Sequence

import numpy as np

from tourism_nlp_neural.word2vec import WordVectors

OTHER_CATEGORY = "other"

_MIN_SIMILARITY = 0.4
_NEAREST_ANCHOR_COUNT = 3


class WordEmbeddings:
    """Centered, L2-normalized word vectors."""

    def __init__(self, vectors: WordVectors) -> None:
        self._index_by_word = {word: index for index, word in enumerate(vectors)}
        matrix = np.stack(list(vectors.values()))
        # On little text the vectors share a large mean, which inflates every cosine.
        matrix -= matrix.mean(0)
        self._matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)

    def __contains__(self, word: object) -> bool:
        return word in self._index_by_word

    def get_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return one row per word."""
        return self._matrix[[self._index_by_word[word] for word in words]]

    def compute_cosines(self, words: Sequence[str], others: Sequence[str]) -> np.ndarray:
        """Return the cosine similarities, of shape `(len(words), len(others))`."""
        return np.asarray(self.get_vectors(words) @ self.get_vectors(others).T)


def categorize_by_anchors(
    words: Sequence[str], anchors: Mapping[str, Sequence[str]], embeddings: WordEmbeddings
) -> dict[str, str]:
    """Map each word to the category in `anchors` that lists a suffix of it, else the nearest."""
    by_anchor = {word: name for name, group in [*anchors.items()][::-1] for word in group}
    scores = {}
    for name, group in anchors.items():
        if known := [word for word in group if word in embeddings]:
            cosines = np.sort(embeddings.compute_cosines(words, known))
            scores[name] = cosines[:, -_NEAREST_ANCHOR_COUNT:].mean(1)
    scores[OTHER_CATEGORY] = np.full(len(words), _MIN_SIMILARITY)
    nearest = np.array(list(scores))[np.argmax(list(scores.values()), 0)].tolist()
    return {
        word: next((by_anchor[word[i:]] for i in range(len(word)) if word[i:] in by_anchor), name)
        for word, name in zip(words, nearest, strict=True)
    }


def categorize_by_kmeans(
    words: Sequence[str], cluster_count: int, embeddings: WordEmbeddings, seed: int
) -> dict[str, str]:
    """Map each word to its k-means cluster, which is named after its first word."""
    from sklearn.cluster import KMeans

    kmeans = KMeans(min(cluster_count, len(words)), n_init=5, random_state=seed)
    clusters = kmeans.fit_predict(embeddings.get_vectors(words)).tolist()
    names: dict[int, str] = {}
    return {w: names.setdefault(cluster, w) for w, cluster in zip(words, clusters, strict=True)}


def find_neighbors(
    categories: Mapping[str, str], candidates: Sequence[str], count: int, embeddings: WordEmbeddings
) -> dict[str, str]:
    """Return the new words among the `count` nearest `candidates` of each word in `categories`.

    Each is mapped to the category of its nearest categorized word.
    """
    words = [word for word in categories if word in embeddings]
    if not (words and candidates and count):
        return {}
    cosines = embeddings.compute_cosines(words, candidates)
    cosines[np.array(words)[:, None] == np.array(candidates)] = -np.inf
    columns = np.unique(np.argsort(-cosines)[:, :count]).tolist()
    nearest = cosines.argmax(0)
    return {
        candidates[column]: categories[words[nearest[column]]]
        for column in columns
        if candidates[column] not in categories
    }
