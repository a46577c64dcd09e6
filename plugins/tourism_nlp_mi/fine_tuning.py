"""Continues training a score table, with the smallest change that fits the new labels."""

from dataclasses import replace

import numpy as np

from tourism_nlp import FineTuningData, Ragged, Views
from tourism_nlp.calibration import softmax
from tourism_nlp_mi import counting, pmi, training
from tourism_nlp_mi.ngrams import NGramIndex, pack_keys, unpack_keys
from tourism_nlp_mi.optimization import TaskScores
from tourism_nlp_mi.options import Options
from tourism_nlp_mi.score_table import ScoreTable
from tourism_nlp_mi.tail_scoring import Tails

_EPOCHS = 4
_BATCH_SIZE = 16
_STEP_SIZE = 1.0
"""The change of a text's own logits per unit of error, in one step."""
_KNOWN_NGRAM_VARIANCE = 0.1
"""The relative step of an n-gram that the table has, and so one that other texts often hold."""
_IDF_POWER = 2.0


def fine_tune_table(options: Options, table: ScoreTable, data: FineTuningData) -> ScoreTable:
    """Return `table` with the n-grams of the corrected texts added, and the given tasks trained.

    The scores of the other tasks are unchanged.
    """
    train = data.train
    corrected_texts = train.texts.take(np.flatnonzero(data.is_correction))
    index, previous_ids = _extend_index(options, table.index, corrected_texts)
    is_known = np.zeros(len(index), bool)
    is_known[previous_ids] = True
    batches = counting.encode_batches(index.vocabulary, train.texts)
    ngram_ids = counting.collect_ngram_ids(index, batches)
    tasks = []
    for number, (task, classes) in enumerate(data.classes.items()):
        if task in data.source_classes:
            scores = _copy_scores(table.get_task_scores(number), data.source_classes[task])
            scores = _scatter_scores(scores, previous_ids, len(index))
            if task in train.labels:
                scores = _update_scores(options, index, ngram_ids, data, task, scores, is_known)
        else:
            targets = train.get_targets(task)
            scores = training.initialize_task(options, index, ngram_ids, targets, classes)
            scores = training.optimize_task(options, index, ngram_ids, train, task, scores)
        tasks.append(scores)
    is_used = np.any([task.scores.any(1) | (task.strengths > 0) for task in tasks], axis=0)
    index, keep_mask = counting.prune_index(index, is_known | is_used)
    return ScoreTable.from_tasks(index, [task.take(keep_mask) for task in tasks])


def _extend_index(
    options: Options, index: NGramIndex, texts: Views
) -> tuple[NGramIndex, np.ndarray]:
    """Return `index` with the n-grams of `texts` added, and the new id of each previous one."""
    vocabulary_class, min_count = type(index.vocabulary), options.get_min_count(len(texts))
    counts = counting.count_units(vocabulary_class, texts)
    vocabulary = vocabulary_class.from_counts(counts, min_count, index.vocabulary.units)
    added_count = len(vocabulary) - index.unit_count
    new_ids = np.arange(len(index))
    new_ids[index.unit_count :] += added_count
    prefix_ids, last_units = unpack_keys(index.keys)
    keys = pack_keys(new_ids[prefix_ids], last_units)
    if negation := index.negation:
        negation = replace(negation, is_negator=np.pad(negation.is_negator, (0, added_count)))
    batches = counting.encode_batches(vocabulary, texts)
    return counting.build_index(
        vocabulary, batches, index.order, negation, min_count, keys
    ), new_ids


def _copy_scores(previous: TaskScores, source_classes: list[int]) -> TaskScores:
    """Return scores in which each class has the logits of its entry in `source_classes`."""
    class_count = len(previous.bias) + 1
    if source_classes == list(range(class_count)):
        return previous
    old_basis, new_basis = map(pmi.build_contrasts, (class_count, len(source_classes)))
    change = old_basis[source_classes].T @ new_basis
    return TaskScores(previous.scores @ change, previous.strengths, previous.bias @ change)


def _scatter_scores(previous: TaskScores, ids: np.ndarray, ngram_count: int) -> TaskScores:
    scores, strengths = np.zeros((ngram_count, len(previous.bias))), np.zeros(ngram_count)
    scores[ids], strengths[ids] = previous.scores, previous.strengths
    return TaskScores(scores, strengths, previous.bias)


def _update_scores(
    options: Options,
    index: NGramIndex,
    ngram_ids: Ragged,
    data: FineTuningData,
    task: str,
    initial: TaskScores,
    is_known: np.ndarray,
) -> TaskScores:
    """Run normalized SGD, in which a text's rare n-grams take most of each step.

    Few other texts hold those, so a correction is learned without moving other predictions.
    """
    basis = pmi.build_contrasts(len(initial.bias) + 1)
    frequencies = np.bincount(ngram_ids.values, minlength=len(index))
    variances = np.log((len(ngram_ids) + 1) / (frequencies + 0.5)) ** _IDF_POWER
    variances[is_known] *= _KNOWN_NGRAM_VARIANCE
    variances[0] = 0
    scores, rng = initial.scores.copy(), np.random.default_rng(options.seed)

    def take_step(batch: Ragged, rows: np.ndarray) -> None:
        norms = initial.get_norms(batch)

        def predict(table: np.ndarray) -> np.ndarray:
            return softmax((batch.sum_rows(table[batch.values]) / norms + initial.bias) @ basis.T)

        errors = (predict(scores) - data.get_targets(task, rows, predict(initial.scores))) @ basis
        errors *= data.get_weights(task, rows)
        rates = variances[batch.values]
        steps = _STEP_SIZE * errors * norms / np.maximum(batch.sum_rows(rates), 1e-9)[:, None]
        np.subtract.at(scores, batch.values, rates[:, None] * steps.repeat(batch.lengths, axis=0))

    tail_rows, tail_ids = _find_tails(options, index, data.train.texts, data.is_correction)
    for _ in range(_EPOCHS * data.epoch_multiplier):
        rows = rng.permutation(data.sample_epoch_rows(rng))
        for batch_rows in np.array_split(rows, len(rows) // _BATCH_SIZE + 1):
            take_step(counting.take_rows(ngram_ids, batch_rows), batch_rows)
            # The tail of a long text would otherwise override the correction.
            if len(tails := np.flatnonzero(np.isin(tail_rows, batch_rows))):
                take_step(counting.take_rows(tail_ids, tails), tail_rows[tails])
    return TaskScores(scores, initial.strengths, initial.bias)


def _find_tails(
    options: Options, index: NGramIndex, texts: Views, is_selected: np.ndarray
) -> tuple[np.ndarray, Ragged]:
    """Return the selected rows of `texts` that are long, and the n-gram ids of their tails."""
    rows = np.flatnonzero(is_selected)
    unit_ids = index.vocabulary.encode(texts.take(rows))
    ids_by_length = index.lookup_ngrams(unit_ids)
    ngram_ids = index.deduplicate_ids(ids_by_length, unit_ids.lengths)
    size = options.get_tail_size(index.vocabulary)
    tails = Tails.from_lookup(index, ids_by_length, unit_ids, ngram_ids, size)
    return (rows[tails.rows], tails.ngram_ids) if tails else (rows[:0], ngram_ids[:0])
