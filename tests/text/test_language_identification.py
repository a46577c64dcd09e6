import unicodedata

import pytest

from tourism_nlp.testing import AWKWARD_TEXTS, made_up
from tourism_nlp.text import Ragged
from tourism_nlp.text.language_identification import LANGUAGE_CODES, identify_languages

EXAMPLES = {
    "es": "Habitación sucia",
    "en": "Dirty room",
    "pt": "Quarto muito sujo",
    "it": "Camera molto sporca",
    "fr": "Chambre très sale",
    "ca": "Habitació molt bruta",
    "de": "Zimmer sehr schmutzig",
    "id": "Kamar sangat kotor",
    "tr": "Oda çok kirliydi",
    "zh": "房间很脏",
    "ja": "部屋が汚い",
    "ar": "الغرفة متسخة",
}


def identify(texts, main_language):
    indices = identify_languages(texts, Ragged.from_texts(texts), main_language, ("en", "es", "zh"))
    return [LANGUAGE_CODES[index] if index >= 0 else None for index in indices]


@pytest.mark.parametrize("main_language", ["es", "en", "zh", None])
@pytest.mark.parametrize("repeats", [1, 30])
def test_identify_languages_overrules_the_main_language(main_language, repeats):
    texts = [f"{text}. " * repeats for text in EXAMPLES.values()]
    assert identify(texts, main_language) == list(EXAMPLES)


@pytest.mark.parametrize("main_language", ["es", "en", "zh", None])
def test_identify_languages_gives_wordless_texts_to_the_main_language(main_language):
    assert identify(["", "10/10", "👍", "ಠ_ಠ"], main_language) == [main_language] * 4


def test_identify_languages_ignores_case_and_accent_encoding():
    text = "Pésima atención"
    variants = [text.upper(), unicodedata.normalize("NFD", text), "pesima atencion"]
    assert identify(variants, "en") == ["es"] * 3


@pytest.mark.parametrize("main_language", ["es", "zh"])
def test_identify_languages_is_independent_of_the_batch(main_language):
    texts = [*AWKWARD_TEXTS, *EXAMPLES.values(), "Museo", "de", "Cera Great", "ノ", "ツ"]
    for code in ("es", "en", "zh"):
        texts += made_up(code, 10, clauses=8)[0]
    assert identify(texts, main_language) == [identify([t], main_language)[0] for t in texts]
