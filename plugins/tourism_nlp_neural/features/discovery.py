"""Drafting the lists of feature, stop and noise words from reviews."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import tourism_nlp
from tourism_nlp import InputError, Preprocessor, registry
from tourism_nlp.errors import check_integer, require_modules
from tourism_nlp.pipeline.training_data import get_valid_indices
from tourism_nlp.screening import get_default_preprocessor
from tourism_nlp.text import as_texts
from tourism_nlp_neural.features import clustering
from tourism_nlp_neural.features.lexicon import FeatureWords
from tourism_nlp_neural.features.nouns import NounStatistics, count_nouns
from tourism_nlp_neural.word2vec import train_vectors

_VECTOR_SIZE = 100
_EPOCHS = 5
_MIN_COUNT = 2
_PRIOR_MENTIONS = 2
_MIN_EVALUATED_RATIO = 0.7
_MAX_AFTER_ADVERB_FRACTION = 0.2


def find_feature_words(
    texts: Any,
    *,
    start: FeatureWords | None = None,
    preprocessor: str | None = None,
    top: int = 200,
    neighbours: int = 50,
    clusters: int | None = None,
    stop_words: int = 100,
    seed: int = 0,
) -> FeatureWords:
    """Draft the lists from unlabelled reviews.

    Args:
        texts: The reviews. Duplicates count once.
        start: Edited lists to expand, in place of the `top` nouns. Their entries are all kept.
        preprocessor: The name of a preprocessor that tags parts of speech. By default,
            that of the texts' language.
        top: The number of most frequent nouns and noun phrases to start from.
        neighbours: The number of nearest nouns, by Word2Vec, to add for each.
        clusters: The number of k-means categories to use instead of the language's aspects.
        stop_words: The number of stop words to suggest.
        seed: Seeds Word2Vec and k-means.
    """
    check_integer(1, top=top)
    check_integer(1, clusters=clusters, optional=True)
    check_integer(0, neighbours=neighbours, stop_words=stop_words, seed=seed)
    if start and clusters:
        raise InputError(f"clusters={clusters} cannot be combined with start (--lists).")
    require_modules("Finding feature words", "fasttext", "sklearn")
    texts = as_texts(texts)
    texts = list(dict.fromkeys(texts[index] for index in get_valid_indices(texts)))
    if not texts:
        raise InputError("There is no text to find feature words in.")
    name = (
        preprocessor or (start.preprocessor if start else None) or get_default_preprocessor(texts)
    )
    text_preprocessor = tourism_nlp.preprocessor(name)
    language = (
        registry.get_language(text_preprocessor.language) if text_preprocessor.language else None
    )
    lists = deepcopy(start) if start else FeatureWords({})
    lists.preprocessor = name

    joiner = "" if language and not language.spaced else " "
    statistics = count_nouns(
        texts, text_preprocessor, joiner, set(_normalize_words(lists.stop_words, text_preprocessor))
    )
    vectors = train_vectors(statistics.sentences, _VECTOR_SIZE, _EPOCHS, _MIN_COUNT, seed)
    allowed = vectors.keys() - set(_normalize_words(lists.noise_words, text_preprocessor))
    nouns = [word for word, _ in statistics.nouns.most_common() if word in allowed]
    is_noise = _build_noise_predicate(statistics)
    if all(map(is_noise, nouns)):
        raise InputError("Too few nouns recur in these reviews. Feature words need more text.")

    embeddings = clustering.WordEmbeddings(vectors)
    if start:
        existing = {
            w: c
            for c, words in start.aspects.items()
            for w in _normalize_words(words, text_preprocessor)
        }
        categories = clustering.find_neighbors(existing, nouns, neighbours, embeddings)
    else:
        seed_words = [word for word in nouns if not is_noise(word)][:top]
        anchors = language.aspect_words if language else {}
        categories = (
            clustering.categorize_by_kmeans(seed_words, clusters, embeddings, seed)
            if clusters
            else clustering.categorize_by_anchors(seed_words, anchors, embeddings)
        )
        categories |= clustering.find_neighbors(categories, nouns, neighbours, embeddings)
        categories = dict.fromkeys(nouns[:top], clustering.OTHER_CATEGORY) | categories
        lists.stop_words = _suggest_stop_words(statistics)[:stop_words]
    lists.noise_words = [*lists.noise_words, *(w for w in nouns if w in categories and is_noise(w))]
    for word in nouns:
        if word in categories and not is_noise(word):
            lists.aspects[categories[word]] = [*lists.aspects.get(categories[word], ()), word]
    return lists


def _normalize_words(words: Sequence[str], preprocessor: Preprocessor) -> list[str]:
    return [" ".join(word.lower().split()) for word in preprocessor.clean(words)]


def _suggest_stop_words(statistics: NounStatistics) -> list[str]:
    return [
        word for word, _ in statistics.function_words.most_common() if word not in statistics.nouns
    ]


def _build_noise_predicate(statistics: NounStatistics) -> Callable[[str], bool]:
    """Return a predicate for nouns that are seldom evaluated, or are mistagged adjectives."""
    mean_rate = statistics.evaluated.total() / max(1, statistics.nouns.total())

    def is_noise(word: str) -> bool:
        mentions = statistics.nouns[word] + _PRIOR_MENTIONS
        evaluated = (statistics.evaluated[word] + _PRIOR_MENTIONS * mean_rate) / mentions
        return (
            evaluated < _MIN_EVALUATED_RATIO * mean_rate
            or statistics.after_adverb[word] > _MAX_AFTER_ADVERB_FRACTION * mentions
        )

    return is_noise
