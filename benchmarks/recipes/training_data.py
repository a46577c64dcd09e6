"""One language's training examples, drawn anew for each epoch and encoded as arrays."""

import random
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from corpora import ASPECT_LETTERS, SENTIMENT_TARGETS, SIGNS, Corpus, Example, parse_aspects
from negation_augmentation import negate_clauses
from synthetic_reviews import ReviewSynthesizer

import tourism_nlp
from tourism_nlp.labels import ASPECT_PREFIX, OPINION_CLASSES, SENTIMENTS

MAX_LENGTH = 256
PLACE_TYPES = ["attraction", "hotel", "restaurant"]
REVIEW_TASKS = {"sentiment": list(SENTIMENTS), "rating": [1, 2, 3, 4, 5], "type": PLACE_TYPES}
CLASSES = REVIEW_TASKS | {ASPECT_PREFIX + name: list(OPINION_CLASSES) for name in ASPECT_LETTERS}
REVIEW_TASK_ENDS = np.cumsum([len(names) for names in REVIEW_TASKS.values()]).tolist()

_OPINION_INDICES = {sign: OPINION_CLASSES.index(name) for sign, name in SIGNS.items()}
# From negative, neutral and positive to one to five stars, for texts that have no stars.
_STARS = np.array([[0.55, 0.42, 0.03, 0, 0], [0, 0.08, 0.8, 0.12, 0], [0, 0, 0.01, 0.37, 0.62]])
_IMPLIED_RATING_WEIGHT = 0.1
_TEACHER_WEIGHT = 0.6
_TITLE_FRACTION = 0.2


def get_classes(language: str) -> dict[str, list]:
    """Return the tasks of a ready model. The Chinese reviews have no type of place."""
    return {task: names for task, names in CLASSES.items() if (task, language) != ("type", "zh")}


@dataclass
class EncodedExample:
    """Token ids with their targets. An index of -1 is left out of the loss."""

    ids: np.ndarray
    review_targets: np.ndarray
    aspect_indices: list[int]
    clauses: list[tuple[int, int, list[int]]]
    """Each clause's token range, and its class index for each aspect and the general opinion."""


@dataclass
class EpochSampler:
    """Draws the examples of one epoch."""

    corpus: Corpus
    scored_reviews: pl.DataFrame
    tokenizer: Any
    unlabelled_count: int
    """How many reviews with stars and no opinion label an epoch has."""
    synthetic_count: int

    def sample_examples(self, seed: int) -> list[Example]:
        """Return every labelled text, and a fresh sample of the others."""
        rng, corpus = random.Random(seed), self.corpus
        clauses = corpus.read_examples("clauses") + corpus.clauses.select("label", "text").rows()
        clauses += negate_clauses(clauses, corpus.language, rng)
        written = corpus.read_examples("reviews") * 2 + corpus.titles.rows()
        # These have a sentiment and no aspect labels.
        sentences = corpus.read_examples("sentences")
        return [
            *self._sample_reviews(rng, seed),
            *self._get_reviews_with_clauses(),
            *(Example.from_label(text, label, is_clause=True) for label, text in clauses),
            *(Example.from_label(self._vary_ending(text, rng), label) for label, text in written),
            *(Example(text, SENTIMENT_TARGETS[label[0]]) for label, text in sentences),
            *ReviewSynthesizer(corpus, rng).generate_reviews(self.synthetic_count),
        ]

    def encode_examples(self, examples: list[Example]) -> list[EncodedExample]:
        """Tokenize `examples`, keeping both ends of a text that is longer than one window."""
        segments = [segment for example in examples for segment in _split_segments(example)]
        token_counts = iter(map(len, self._tokenize(segments)))
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        encoded, half = [], MAX_LENGTH // 2 - 1
        for example, ids in zip(examples, self._tokenize([e.text for e in examples]), strict=True):
            counts = [next(token_counts) for _ in _split_segments(example)]
            edges = 1 + np.minimum(np.cumsum(counts), len(ids))
            clauses = [
                (start, end, [*_index_aspects(parse_aspects(label)), _OPINION_INDICES[label[0]]])
                for (start, end), (_, label) in zip(pairwise(edges), example.clauses, strict=True)
                if start < end
            ]
            if len(ids) > 2 * half:
                ids, clauses = ids[:half] + ids[-half:], []
            ids = np.array([first, *ids, last], np.int64)
            targets = build_review_targets(example)
            encoded.append(EncodedExample(ids, targets, _index_aspects(example.aspects), clauses))
        return encoded

    def _sample_reviews(self, rng: random.Random, seed: int) -> list[Example]:
        rows, is_labelled = self.scored_reviews, pl.col("label").is_not_null()
        others = rows.filter(~is_labelled, pl.col("rating").is_not_null())
        others = others.sample(min(self.unlabelled_count, len(others)), seed=seed)
        examples = []
        for row in pl.concat([rows.filter(is_labelled), others]).iter_rows(named=True):
            text = row["text"]
            if row["title"] and not row["label"] and rng.random() < _TITLE_FRACTION:
                text = f"{row['title']}\n{text}"
            if row["label"]:
                example = Example.from_label(text, row["label"])
            else:
                example = Example(text, tuple(_TEACHER_WEIGHT * p for p in row["sentiment"]))
            example.rating = row["stars"] if row["rating"] else [0.0] * 5
            example.place_type = row["type"]
            examples.append(example)
        return examples

    def _get_reviews_with_clauses(self) -> list[Example]:
        """Real reviews whose only targets are their clauses', which are thus read in context."""
        examples = []
        groups = self.corpus.clauses.sort("start").group_by("review", maintain_order=True)
        for review, starts, labels, texts in groups.agg("start", "label", "text").iter_rows():
            labelled_text = review[: starts[-1] + len(texts[-1])]
            gaps = [
                b - a - len(text) for a, b, text in zip(starts, starts[1:], texts, strict=False)
            ]
            # A long gap is a clause without a label, which would count as part of its neighbour.
            if gaps and max(gaps) <= 12:
                examples.append(Example(labelled_text, clauses=[*zip(starts, labels, strict=True)]))
        return examples

    @staticmethod
    def _vary_ending(text: str, rng: random.Random) -> str:
        return text.rstrip(".。") if rng.random() < 0.5 else text

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        clean = tourism_nlp.preprocessor(self.corpus.language).clean_batch(texts)
        tokenizer = self.tokenizer.backend_tokenizer
        return [row.ids for row in tokenizer.encode_batch_fast(clean, add_special_tokens=False)]


def _split_segments(example: Example) -> list[str]:
    """The text before the first clause, then each clause with what follows it."""
    if not example.clauses:
        return []
    edges = [0, *(start for start, _ in example.clauses), len(example.text)]
    return [example.text[start:end] for start, end in pairwise(edges)]


def _index_aspects(aspects: dict[str, str] | None) -> list[int]:
    if aspects is None:
        return [-1] * len(ASPECT_LETTERS)
    return [_OPINION_INDICES[aspects.get(letter, "0")] for letter in ASPECT_LETTERS.values()]


def build_review_targets(example: Example) -> np.ndarray:
    """Return the distributions of the `REVIEW_TASKS` side by side; zeros where there is none."""
    sentiment = np.array(example.sentiment or (0, 0, 0))
    rating = example.rating or _IMPLIED_RATING_WEIGHT * sentiment @ _STARS
    place_type = [name == example.place_type for name in PLACE_TYPES]
    return np.concatenate([sentiment, rating, place_type], dtype=np.float32)
