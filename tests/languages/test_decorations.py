from pathlib import Path

import pytest

import tourism_nlp


@pytest.mark.parametrize("name", ["zh", "es", "en"])
def test_clean_replaces_decorations_by_spaces(name):
    assert tourism_nlp.preprocessor(name).clean("a✨b🙏c🌸d■e🌟⭐😅") == "a b c d e★★😅"


def test_clean_simplifies_traditional_phrases():
    assert tourism_nlp.preprocessor("zh").clean("回覆計畫彷彿覆蓋") == "回复计划仿佛覆盖"


def test_format_1_model_keeps_its_cleaning():
    preprocessor = tourism_nlp.load(Path(__file__).parents[1] / "format-1/mi").preprocessor
    assert preprocessor.clean("✨🙏").split() == ["maravilloso", "🙏"]
