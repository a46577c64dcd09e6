"""Trains a score table on labelled texts."""

from collections.abc import Sequence

import numpy as np

from tourism_nlp import Dataset, InputError, Language, Ragged, Views
from tourism_nlp.labels import Label
from tourism_nlp.registry import get_languages
from tourism_nlp_mi import counting, pmi
from tourism_nlp_mi.ngrams import Negation, NGramIndex
from tourism_nlp_mi.optimization import NegationTying, TaskScores, optimize_scores
from tourism_nlp_mi.options import Options, get_unit_defaults
from tourism_nlp_mi.score_table import VOCABULARY_CLASSES, ScoreTable
from tourism_nlp_mi.vocabulary import Vocabulary
from tourism_nlp_mi.word_tokenizer import has_spaced_alphabet


def train_table(options: Options, train: Dataset) -> ScoreTable:
    """Count the n-grams of `train`, select and score them, and optimize the scores."""
    min_count = options.get_min_count(len(train.texts))
    vocabulary = _build_vocabulary(options, train.texts, min_count)
    batches = counting.encode_batches(vocabulary, train.texts)
    order = options.order or get_unit_defaults(vocabulary).order
    negation = _build_negation(options, vocabulary, train.texts)
    index = counting.build_index(vocabulary, batches, order, negation, min_count)
    ngram_ids = counting.collect_ngram_ids(index, batches)
    tasks = {
        task: initialize_task(options, index, ngram_ids, train.get_targets(task), classes)
        for task, classes in train.classes.items()
    }
    is_selected = np.any([scores.strengths > 0 for scores in tasks.values()], axis=0)
    index, keep_mask = counting.prune_index(index, is_selected)
    ngram_ids = counting.collect_ngram_ids(index, batches)
    optimized = [
        optimize_task(options, index, ngram_ids, train, task, scores.take(keep_mask))
        for task, scores in tasks.items()
    ]
    return ScoreTable.from_tasks(index, optimized)


def initialize_task(
    options: Options,
    index: NGramIndex,
    ngram_ids: Ragged,
    targets: np.ndarray,
    classes: Sequence[Label],
) -> TaskScores:
    """Return one task's PMI scores. N-grams that are not selected have zero strength."""
    counts = counting.count_by_class(ngram_ids, targets, len(index))
    scores = pmi.compute_pmi(counts, options.shrinkage)
    totals = counts.sum(1)
    if options.max_features:
        relevance = pmi.compute_relevance(counts, scores, options.selection)
        totals[np.argsort(-relevance, kind="stable")[options.max_features :]] = 0
    if pmi.is_ordinal(classes):
        negated_ids, plain_ids = index.get_negation_pairs()
        totals[negated_ids] = np.maximum(totals[negated_ids], totals[plain_ids] > 0)
    contrasts = scores @ pmi.build_contrasts(len(classes))
    return TaskScores.from_pmi(contrasts * pmi.get_damping(classes), totals)


def optimize_task(
    options: Options,
    index: NGramIndex,
    ngram_ids: Ragged,
    train: Dataset,
    task: str,
    initial: TaskScores,
) -> TaskScores:
    """Return the `initial` scores of `task` after `options.passes` epochs."""
    if not options.passes:
        return initial
    classes = train.classes[task]
    tied = slice(None if pmi.is_ordinal(classes) else 0)
    tying = NegationTying(*(ids[tied] for ids in index.get_negation_pairs()))
    targets, damping = train.get_targets(task), pmi.get_damping(classes)
    return optimize_scores(
        initial, ngram_ids, targets, damping, tying, options.passes, options.seed
    )


def _build_vocabulary(options: Options, texts: Views, min_count: int) -> Vocabulary:
    unit = options.unit
    if unit == "auto":
        sample = Views(texts.preprocessor, texts.raw[:: 1 + len(texts) // 1000])
        unit = "word" if has_spaced_alphabet(sample) else "character"
    counts = counting.count_units(VOCABULARY_CLASSES[unit], texts)
    vocabulary = VOCABULARY_CLASSES[unit].from_counts(counts, min_count)
    if not vocabulary.units:
        raise InputError(
            f"No {unit} occurs {min_count} or more times. Add text, or lower min_count."
        )
    return vocabulary


def _build_negation(options: Options, vocabulary: Vocabulary, texts: Views) -> Negation | None:
    name = texts.preprocessor.language
    language = next((each for each in get_languages() if each.name == name), Language)
    negators = language.negators if options.negators is None else options.negators
    if not negators:
        return None
    words, exceptions = (
        vocabulary.encode(Views(texts.preprocessor, list(phrases)))
        for phrases in (negators, language.false_negators)
    )
    reach = get_unit_defaults(vocabulary).negation_reach
    return Negation.from_phrases(len(vocabulary), words, exceptions, reach)
