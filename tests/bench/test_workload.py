import numpy as np
import pytest

from tourism_nlp import InputError
from tourism_nlp.bench import Workload
from tourism_nlp.bench.workload import generate_reviews, subsample_by_length


def get_mean_length(texts):
    return np.mean([len(text) for text in texts])


@pytest.mark.parametrize(("language", "characters"), [("zh", 60), ("es", 430)])
def test_generate_reviews_has_realistic_lengths(language, characters):
    assert get_mean_length(generate_reviews(language, 2000).texts) == pytest.approx(
        characters, rel=0.1
    )


def test_from_texts_partitions_unique_texts_into_similar_rounds():
    texts = generate_reviews("zh", 2000).texts
    workload = Workload.from_texts([*texts, *texts[:500], "", "  "])
    partitioned = workload.warm_up_texts + workload.timed_texts + workload.latency_texts
    partitioned += workload.preprocessing_texts
    assert sorted(partitioned) == sorted(set(texts))
    assert np.ptp([get_mean_length(texts) for texts in workload.rounds]) < 0.05 * get_mean_length(
        texts
    )


@pytest.mark.parametrize("count", range(8, 12))
def test_from_texts_times_all_but_three_of_few_reviews(count):
    workload = Workload.from_texts([f"review {row}" for row in range(count)])
    assert (len(workload.rounds), len(workload.timed_texts)) == (5, count - 3)


def test_workload_rejects_too_few_or_duplicate_texts():
    with pytest.raises(InputError, match=r"at least 8 different reviews.*There are 1"):
        Workload.from_texts(["the same"] * 100)
    with pytest.raises(InputError, match="1 duplicate texts"):
        Workload(["a"], [["b"], ["a"]])


@pytest.mark.parametrize("n", [8, 32, 200])
def test_subsample_by_length_keeps_mean_length_and_padding(n):
    texts = generate_reviews("zh", 3000).texts
    sample = subsample_by_length(texts, n, 8)
    assert len(sample) == n
    assert set(sample) <= set(texts)
    assert get_mean_length(sample) == pytest.approx(get_mean_length(texts), rel=0.03)
    batches = np.sort([len(text) for text in sample]).reshape(-1, 8)
    assert 8 * batches.max(1).sum() < 1.03 * batches.sum()
