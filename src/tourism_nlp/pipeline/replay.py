"""Builds replay texts, on which fine-tuning holds a model to its previous predictions."""

import re
from collections import Counter

import numpy as np

from tourism_nlp import registry
from tourism_nlp.classifier import Dataset
from tourism_nlp.language import Language

_MAX_SOURCE_TEXTS = 5000
_MAX_UNLABELLED_FRACTION = 0.75
_RECOMBINED_FRACTION = 0.85
_MAX_CLAUSES = 8
_MIN_RECOMBINED_CORRECTIONS = 20
"""Recombinations of fewer corrected reviews resemble them too much to keep the old labels."""
_MAX_CORRECTED_FRACTION = 0.4
"""A recombined text with more than this from one corrected review would contradict its label."""


def build_replay_texts(
    train: Dataset, is_correction: np.ndarray, count: int, rng: np.random.Generator
) -> list[str]:
    """Return up to `count` texts: `train.unlabelled`, recombined clauses, and generated reviews.

    A ready model ships no review, so the clauses of `train` are the only real text at hand.
    """
    name = train.texts.preprocessor.language
    language = next((each for each in registry.get_languages() if each.name == name), Language)
    corrected = dict.fromkeys(train.texts.take(np.flatnonzero(is_correction)).raw)
    unlabelled = [t for t in train.unlabelled.raw if t not in corrected] if train.unlabelled else []
    texts = _sample_texts(unlabelled, int(count * _MAX_UNLABELLED_FRACTION), rng)
    boundary, separator = re.compile(language.clause_boundary), " " if language.spaced else ""
    sources = _sample_texts(train.texts.raw, _MAX_SOURCE_TEXTS, rng) + texts
    if len(corrected) < _MIN_RECOMBINED_CORRECTIONS:
        sources = [source for source in sources if source not in corrected]
    clauses = [(source, clause) for source in sources for clause in _split_after(boundary, source)]
    recombined_count = int((count - len(texts)) * _RECOMBINED_FRACTION) if clauses else 0
    for size in rng.integers(1, _MAX_CLAUSES + 1, recombined_count):
        parts = [clauses[index] for index in rng.integers(len(clauses), size=size)]
        lengths: Counter[str] = Counter()
        for source, clause in parts:
            lengths[source] += len(clause)
        max_length = _MAX_CORRECTED_FRACTION * lengths.total()
        if all(length <= max_length for source, length in lengths.items() if source in corrected):
            texts.append(separator.join(clause for _, clause in parts))
    if language.review_templates:
        texts += language.review_templates.generate(count - len(texts), int(rng.integers(2**31)))[0]
    return texts


def _sample_texts(texts: list[str], max_count: int, rng: np.random.Generator) -> list[str]:
    return [texts[index] for index in rng.permutation(len(texts))[:max_count]]


def _split_after(boundary: re.Pattern[str], text: str) -> list[str]:
    """Split `text` after each match of `boundary`, so that a clause keeps its punctuation."""
    ends = [match.end() for match in boundary.finditer(text)]
    clauses = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [clause.strip() for clause in clauses if clause.strip()]
