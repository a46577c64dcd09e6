"""The array code finds exactly the words and n-index that plain Python finds."""

from collections import Counter

import numpy as np
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tourism_nlp import Views, preprocessor
from tourism_nlp_mi import counting
from tourism_nlp_mi.perfect_hash import PerfectHashMap
from tourism_nlp_mi.vocabulary import BOUNDARY, FIRST_UNIT, CharacterVocabulary
from tourism_nlp_mi.word_tokenizer import WordVocabulary, has_spaced_alphabet

seeded = settings(derandomize=True, max_examples=60, deadline=None)
PIECES = ["a", "ñ", "abcdefgh", "abcde", "ж", "7", " ", ",", "\n", "好", "👍", "𠮷", "\0"]
batches = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6)


def make_views(texts):
    return Views(preprocessor("plain"), texts)


@pytest.mark.parametrize("size", [0, 1, 2, 255, 256, 50_000])
def test_perfect_hash_finds_only_its_keys(size):
    keys = np.random.default_rng(0).permutation(2 * size + 10) << 24
    index = PerfectHashMap(keys[:size], np.arange(size) + 1)
    assert index.lookup_keys(keys).tolist() == [*range(1, size + 1), *[0] * (size + 10)]


def test_perfect_hash_refuses_duplicate_keys():
    with pytest.raises(ValueError, match="twice"):
        PerfectHashMap(np.array([5, 5]), np.array([1, 2]))


@seeded
@given(batches, batches)
def test_word_vocabulary_matches_regex_tokenizer(known, unseen):
    vocabulary = WordVocabulary.from_counts(WordVocabulary.count_units(make_views(known)), 1)
    ids = {name: position for position, name in enumerate(vocabulary.units, FIRST_UNIT)}
    ids |= dict.fromkeys(",\n", BOUNDARY)
    texts = known + unseen
    expected = [regex.findall(r"(?V1)[\w--\p{Han}]+|[^ \0]", text) for text in texts]
    encoded = vocabulary.encode(make_views(texts))
    assert encoded.lengths.tolist() == [len(words) for words in expected]
    assert encoded.values.tolist() == [ids.get(w, 0) for words in expected for w in words]
    assert WordVocabulary.split_units(make_views(texts)) == [w for words in expected for w in words]


def list_ngrams(text, order):
    clauses = [clause + "." for clause in regex.split(r"[ ,\n\0]", text)]
    spans = (
        (c, position, n)
        for c in clauses
        for position in range(len(c) - 1)
        for n in range(1, order + 1)
    )
    return [
        clause[position : position + n]
        for clause, position, n in spans
        if position + n <= len(clause)
    ]


@seeded
@given(batches.filter(len), batches, st.integers(1, 4), st.integers(1, 2))
def test_build_index_matches_counter_across_batches(known, unseen, order, min_count):
    vocabulary = CharacterVocabulary.from_counts(
        CharacterVocabulary.count_units(make_views(known)), min_count
    )
    batches = [vocabulary.encode(make_views([text])) for text in known]
    index = counting.build_index(vocabulary, batches, order, None, min_count)
    counts = Counter(gram for text in known for gram in list_ngrams(text, order))
    ngram_ids = index.find_distinct_ngrams(vocabulary.encode(make_views(known + unseen)))
    for row, text in enumerate(known + unseen):
        ids = ngram_ids.values[ngram_ids.offsets[row] : ngram_ids.offsets[row + 1]]
        expected = {gram for gram in list_ngrams(text, order) if counts[gram] >= min_count}
        assert sorted(index.format_ngrams(ids[ids > 0].tolist())) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bonito", True),
        ("очень красиво", True),
        ("风景很美 wifi", False),
        ("สถานที่สวยงามมากและพนักงานบริการดี", False),
        (" ".join(chr(0xAC00 + n) * 2 for n in range(600)), False),
    ],
    ids=["spanish", "russian", "chinese", "thai", "korean"],
)
def test_has_spaced_alphabet_follows_script(text, expected):
    assert has_spaced_alphabet(make_views([text])) is expected
