import pytest

import tourism_nlp
from tourism_nlp.testing import check_preprocessor


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["didn't", "Didn’t", "DIDNT", "did not", "did'nt", "did n't", "didn´t"], "did not"),
        (["can't", "cant", "Cannot", "can not"], "can not"),
        (["won't go, isn't ok", "wont go, isnt ok"], "will not go, is not ok"),
        (["Nice café...More", "nice cafe…Read more"], "nice cafe"),
    ],
)
def test_clean_gives_one_form_to_all_spellings(spellings, expected):
    assert set(tourism_nlp.preprocessor("en").clean(spellings)) == {expected}


def test_clean_keeps_words_that_resemble_contractions():
    text = "we want the restaurant, and won t-shirts"
    assert tourism_nlp.preprocessor("en").clean(text) == text


def test_preprocessor_passes_conformance_checks():
    check_preprocessor("en")
