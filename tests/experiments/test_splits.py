from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from tourism_nlp import InputError
from tourism_nlp.experiments import ExperimentConfig
from tourism_nlp.experiments.corpus import TEST, TRAIN, build_corpus
from tourism_nlp.experiments.folds import Fold
from tourism_nlp.experiments.splits import describe_splits, make_splits


def split_corpus(texts, labels, groups=None, test=None, **settings):
    config = ExperimentConfig(**settings)
    corpus = build_corpus({TRAIN: (texts, labels)} | ({TEST: test} if test else {}), groups, config)
    return corpus, make_splits(corpus, config)


def count_classes(corpus, rows):
    return np.bincount(corpus.strata[rows]).tolist()


def test_make_splits_default_is_stratified_6_2_2(reviews):
    corpus, [parts] = split_corpus(*reviews)
    counts = [count_classes(corpus, rows) for rows in parts]
    assert counts == [[27, 18, 45], [9, 6, 15], [9, 6, 15]]


@pytest.mark.parametrize("settings", [{}, {"folds": 3}])
@pytest.mark.parametrize("grouped", [False, True])
def test_make_splits_keeps_duplicates_and_groups_together(reviews, settings, grouped):
    texts, labels = reviews
    texts = [*texts, *(f" {text.upper()}" for text in texts[:60]), *["fine"] * 10]
    labels = [*labels, *labels[1:61], *labels[:10]]
    groups = [row % 7 for row in range(len(texts))] if grouped else None
    _, splits = split_corpus(texts, labels, groups, **settings)
    for parts in splits:
        assert all(map(len, parts))
        for a, b in combinations(parts, 2):
            assert not {texts[r].lower().strip() for r in a} & {texts[r].lower().strip() for r in b}
            assert not grouped or not {groups[r] for r in a} & {groups[r] for r in b}
    if settings:
        assert sorted(np.concatenate([parts.test for parts in splits])) == list(range(len(texts)))


def test_make_splits_fills_every_part_with_uneven_groups(reviews):
    _, [parts] = split_corpus(*reviews, ["a"] * 10 + ["b"] * 130 + ["c"] * 10)
    assert [len(rows) for rows in parts] == [130, 10, 10]


def test_row_limits_are_exact_seeded_and_stratified(reviews):
    limits = {"max_train_rows": 30, "max_test_rows": 10}
    corpus, [parts] = split_corpus(*reviews, **limits)
    assert (count_classes(corpus, parts.train), count_classes(corpus, parts.test)) == (
        [9, 6, 15],
        [3, 2, 5],
    )
    assert parts.train.tolist() == split_corpus(*reviews, **limits)[1][0].train.tolist()
    assert (
        parts.train.tolist() != split_corpus(*reviews, **limits, split_seed=1)[1][0].train.tolist()
    )


def test_balance_applies_to_training_rows_only(reviews):
    corpus, [parts] = split_corpus(*reviews, max_train_rows=60, max_test_rows=10, balance=True)
    assert (count_classes(corpus, parts.train), count_classes(corpus, parts.test)) == (
        [21, 18, 21],
        [3, 2, 5],
    )


def test_build_corpus_maps_stars_to_sentiments_before_drop(reviews):
    corpus, _ = split_corpus(reviews[0], {"sentiment": [1, 2, 3, 4, 5] * 30}, drop="neutral")
    assert (corpus.classes, corpus.excluded_count) == ({"sentiment": ["negative", "positive"]}, 30)


@pytest.mark.parametrize("task", ["sentiment", "rating"])
def test_build_corpus_rejects_total_row_among_stars(reviews, task):
    with pytest.raises(InputError, match="but for 450"):
        split_corpus([*reviews[0], "Total"], {task: [1, 2, 3, 4, 5] * 30 + [450]})


def test_build_corpus_unifies_label_spellings(reviews):
    corpus, _ = split_corpus(reviews[0], ["Good", "good ", "BAD", "bad", 5, "5.0"] * 25)
    assert corpus.classes == {"sentiment": [5, "BAD", "Good"]}


def test_describe_splits_counts_test_rows_that_repeat_training_texts(reviews):
    texts, labels = reviews
    corpus, splits = split_corpus(texts[:100], labels[:100], test=(texts[80:], labels[80:]))
    repeats = Counter(splits[0].train >= 80)[True]
    assert len(splits[0].test) == 70
    assert f"repeat a training text: {repeats}." in describe_splits(
        corpus, splits, ExperimentConfig()
    )


def test_fold_removes_held_out_texts_from_unlabelled(reviews):
    corpus, [parts] = split_corpus(*reviews)
    assert Fold(corpus, parts, reviews[0], {}).usable_unlabelled == corpus.get_texts(parts.train)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 10**9}, "too few"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 3, "split": (6, 2, 2)}, "not both"),
        ({"split": (8, 2)}, "6:2:2"),
        ({"seeds": [1, 1]}, "different"),
        ({"balance": True}, "max_train_rows"),
        ({"groups": ["one"] * 150}, "more groups"),
        ({"groups": ["one"]}, "150 texts but 1 groups"),
        ({"folds": 3, "test": (["a"], ["positive"])}, "Give one of"),
    ],
)
def test_make_splits_rejects_invalid_settings(reviews, settings, message):
    with pytest.raises(InputError, match=message):
        split_corpus(*reviews, **settings)
