import pytest

from tourism_nlp import registry
from tourism_nlp.screening import Status, screen

NULL_MARKERS = [
    "#N/A",
    "#N/D",
    "#NAME?",
    "#¡VALOR!",
    "#¿NOMBRE?",
    "#DIV/0!",
    "nan",
    "None",
    "NULL ",
]


@pytest.mark.parametrize("language", ["zh", "es", "en"])
def test_screen_marks_null_markers_as_no_content(language):
    assert set(screen(NULL_MARKERS, registry.get_language(language))) == {Status.NO_CONTENT}


def test_screen_keeps_reviews_that_resemble_null_markers():
    texts = ["#TOP!", "#WOW!", "#1", "None better"]
    assert Status.NO_CONTENT not in screen(texts, registry.get_language("en"))
