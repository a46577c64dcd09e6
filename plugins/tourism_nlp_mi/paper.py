"""`mi-paper`: the classifier published for Rest-Mex 2023."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tourism_nlp import Dataset, InputError, MultiTaskClassifier, Preprocessor, Ragged, Views
from tourism_nlp.calibration import softmax
from tourism_nlp_mi import counting
from tourism_nlp_mi.ngrams import NGramIndex
from tourism_nlp_mi.synonyms import Source, Thesaurus, read_thesaurus
from tourism_nlp_mi.top_features import TopWords, resolve_task, select_top_words
from tourism_nlp_mi.vocabulary import FIRST_UNIT, TokenVocabulary, Vocabulary

_PUBLISHED_MIN_COUNT = 50
_SYNONYMS_FILE = "has_synonyms.json"
_SPELLING_SAMPLE_SIZE = 5000


@dataclass(kw_only=True)
class PaperMutualInformation(MultiTaskClassifier):
    """Each word scores P(w, c) log(P(w, c) / P(w) P(c)), over the class's largest such value.

    Args:
        min_count: Rarer words are dropped. By default 50, as published, or 1 where the data is so
            small that no word would be left.
        synonyms: `"wordnet"`, `"mythes"`, a file (MyThes `.dat`, JSON, or one group of words on
            each line), or `{word: [synonyms]}`. By default none.
        max_synonyms: How many synonyms each word passes its scores to.
    """

    unsaved_options = frozenset({"synonyms"})

    min_count: int | None = None
    synonyms: Source | None = None
    max_synonyms: int = 5

    def __post_init__(self) -> None:
        self._has_synonyms = False
        self.check_integer(1, "min_count", optional=True)
        self.check_integer(0, "max_synonyms")
        if not isinstance(self.synonyms, str | os.PathLike | Mapping | None):
            raise InputError(
                "synonyms must be 'wordnet', 'mythes', a file or {word: [synonyms]}, "
                f"not {self.synonyms!r}."
            )

    def fit(self, train: Dataset, validation: Dataset | None) -> None:
        if self._has_synonyms and self.synonyms is None:
            raise InputError(
                "This model was trained with synonyms, and their source is not saved with it. "
                "Pass it again, as in load(path, synonyms='mythes'), or synonyms={} for none."
            )
        language = train.texts.preprocessor.language
        thesaurus = {} if self.synonyms is None else read_thesaurus(self.synonyms, language)
        vocabulary = self._build_vocabulary(train.texts)
        words = vocabulary.encode(train.texts)
        scores = [
            _compute_scores(
                counting.count_by_class(words, train.get_targets(task), len(vocabulary))
            )
            for task in self.classes
        ]
        source_ids = self._find_synonym_sources(vocabulary.units, thesaurus, train.texts)
        rows = np.array([*range(len(vocabulary)), *source_ids.values()])
        self._set_scores([*vocabulary.units, *source_ids], [each[rows] for each in scores])
        self._has_synonyms = bool(thesaurus)

    def predict_proba(self, texts: Views) -> dict[str, np.ndarray]:
        words = self._find_words(texts)
        return {
            task: softmax(words.sum_rows(scores.take(words.values, axis=0)))
            for task, scores in self._scores.items()
        }

    def explain(self, text: Views, task: str, label: int) -> list[tuple[str, float]]:
        """The weights sum to the class's sum."""
        ids = self._find_words(text).values
        ids = ids[ids >= FIRST_UNIT]
        weights = self._scores[task][ids, label].tolist()
        return list(zip(self._index.format_ngrams(ids), weights, strict=True))

    def top_words(self, task: str | None = None, n: int = 20) -> TopWords:
        """Return the `n` words with the highest scores for each class of `task`."""
        task = resolve_task(self, task)
        return select_top_words(
            self._scores[task], self.classes[task], self._index.format_ngrams, n
        )

    def save(self, directory: Path) -> None:
        words = json.dumps(self._index.vocabulary.units, ensure_ascii=False)
        (directory / "words.json").write_text(words, encoding="utf-8")
        np.savez_compressed(directory / "scores.npz", *self._scores.values())
        if self._has_synonyms:
            (directory / _SYNONYMS_FILE).write_text("true", encoding="utf-8")

    def load(self, directory: Path) -> None:
        with np.load(directory / "scores.npz") as arrays:
            scores = list(arrays.values())
        self._set_scores(json.loads((directory / "words.json").read_text(encoding="utf-8")), scores)
        self._has_synonyms = (directory / _SYNONYMS_FILE).exists()

    def _set_scores(self, words: list[str], scores: list[np.ndarray]) -> None:
        self._index = NGramIndex(TokenVocabulary(words), np.zeros(0, np.int64), 1, None)
        self._scores = dict(zip(self.classes, scores, strict=True))

    def _find_words(self, texts: Views) -> Ragged:
        return self._index.find_distinct_ngrams(self._index.vocabulary.encode(texts))

    def _build_vocabulary(self, texts: Views) -> Vocabulary:
        counts = TokenVocabulary.count_units(texts)
        vocabulary = TokenVocabulary.from_counts(counts, self.min_count or _PUBLISHED_MIN_COUNT)
        if vocabulary.units:
            return vocabulary
        if self.min_count:
            raise InputError(f"No word occurs {self.min_count} times. Lower min_count.")
        return TokenVocabulary.from_counts(counts, 1)

    def _find_synonym_sources(
        self, words: list[str], thesaurus: Thesaurus, texts: Views
    ) -> dict[str, int]:
        """Return each new synonym, and the id of the most frequent trained word that has it."""
        synonyms = _tokenize_thesaurus(thesaurus, texts) if thesaurus else {}
        trained = set(words)
        source_ids: dict[str, int] = {}
        for word_id, word in enumerate(words, FIRST_UNIT):
            others = [other for other in dict.fromkeys(synonyms.get(word, ())) if other != word]
            for other in others[: self.max_synonyms]:
                if other not in trained:
                    source_ids.setdefault(other, word_id)
        return source_ids


def _compute_scores(counts: np.ndarray) -> np.ndarray:
    joint = counts / max(1, counts.sum())
    expected = joint.sum(1, keepdims=True) * joint.sum(0)
    scores = joint * np.log(np.divide(joint, expected, np.ones_like(joint), where=joint > 0))
    largest = scores.max(0)
    return scores / np.where(largest > 0, largest, 1)


def _tokenize_thesaurus(thesaurus: Thesaurus, texts: Views) -> dict[str, list[str]]:
    """Return `thesaurus` in the preprocessor's tokens.

    Where several headwords share a stem, the one that the texts use most comes first.
    """
    spellings = list({*thesaurus, *(word for words in thesaurus.values() for word in words)})
    token = _get_single_tokens(texts.preprocessor, spellings)
    sample = texts.raw[:: 1 + len(texts) // _SPELLING_SAMPLE_SIZE]
    word_counts = Counter(" ".join(sample).lower().split())
    synonyms: dict[str, list[str]] = {}
    for word in sorted(filter(token.__contains__, thesaurus), key=lambda word: -word_counts[word]):
        synonyms.setdefault(token[word], []).extend(token[w] for w in thesaurus[word] if w in token)
    return synonyms


def _get_single_tokens(preprocessor: Preprocessor, words: list[str]) -> dict[str, str]:
    # A phrase is left out: without its stop words, "sin gracia" would stand for its opposite.
    pairs = zip(words, preprocessor.tokens(words), strict=True)
    return {word: tokens[0] for word, tokens in pairs if len(tokens) == len(word.split()) == 1}
