import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tourism_nlp
from tourism_nlp import Views
from tourism_nlp.folding import EMOJI_BY_MOOD, Folding, plain_form
from tourism_nlp.testing import check_preprocessor
from tourism_nlp.text import Ragged

RULES = {"a": "", "b": "xyz", "c": "C", "d": "\0", "e": "\1", chr(sys.maxunicode): "!"}
IN_CONTEXT = [":", ";-", "=", ")", "(", "D", "...Más", "…más", " ", "\r\n", "看著", "乾", "[强]"]
PIECES = st.sampled_from(IN_CONTEXT) | st.text(max_size=3)


def fold_character(character):
    return RULES.get(character, character)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text([*RULES, "f", "\0", "好", "😀"], max_size=6), max_size=6))
def test_folding_agrees_for_arrays_and_strings(texts):
    expected = ["".join(map(fold_character, text)) for text in texts]
    folding = Folding(fold_character)
    for _first_and_second_sight in range(2):
        assert folding.code_points(Ragged.from_texts(texts)).to_texts() == expected
    assert folding.texts(texts) == expected


def test_folding_is_thread_safe():
    texts = ["".join(map(chr, range(start, start + 900))) for start in range(0, 4000, 250)]
    folding = Folding(plain_form)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: folding.texts([text])[0], texts))
    assert results == ["".join(map(plain_form, text)) for text in texts]


@pytest.mark.parametrize("name", ["zh", "es"])
@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts=st.lists(st.lists(PIECES, max_size=6).map("".join), max_size=5))
def test_code_points_batch_matches_clean(name, texts):
    preprocessor_instance = tourism_nlp.preprocessor(name)
    assert Views(preprocessor_instance, texts).code_points.to_texts() == [
        preprocessor_instance.clean(text) for text in texts
    ]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(st.text("ab\0😀", max_size=3), st.booleans()), max_size=6))
def test_ragged_without_drops_rows(rows):
    expected = Ragged.from_texts([text for text, _ in rows])
    dropped = np.flatnonzero([drop for _, drop in rows])
    assert expected.without(dropped).to_texts() == [text for text, drop in rows if not drop]


@pytest.mark.parametrize("name", ["zh", "es"])
def test_clean_turns_each_emoji_mood_into_distinct_word(name):
    preprocessor_instance = tourism_nlp.preprocessor(name)
    words = [
        set(preprocessor_instance.clean(sorted(set(group) - {"✨", "🌟"})))
        for group in EMOJI_BY_MOOD.values()
    ]
    assert all(len(forms) == 1 for forms in words)
    distinct = set().union(*words)
    assert len(distinct) == len(EMOJI_BY_MOOD)
    assert all(word.replace(" ", "").isalpha() for word in distinct)


@pytest.mark.parametrize("name", ["zh", "es", "zh-paper", "es-paper"])
def test_preprocessor_passes_conformance_checks(name):
    check_preprocessor(name)
