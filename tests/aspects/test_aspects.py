import json
import os

import pytest
from doubles import run_python

import tourism_nlp
from tourism_nlp import InputError, registry
from tourism_nlp.aspects import split_clauses
from tourism_nlp.testing import made_up

WORDS = {"guide": ["guía"], "museum": ["museo"]}


def get_verdicts(table):
    return table.select("row", "aspect", "sentiment").rows()


def test_split_clauses_keeps_numbers_whole():
    clauses = split_clauses(
        ["", "Cuesta 1,200.50 pesos. Bonito pero CARO!"], registry.get_language("es")
    )
    assert clauses.rows() == [(1, "Cuesta 1,200.50 pesos"), (1, "Bonito"), (1, "pero CARO")]


def test_aspects_uses_sentiment_of_each_clause(model):
    table = model.aspects([None, "Los MUSEOS son excelente, el guia fue pésimo", "..."], WORDS)
    assert get_verdicts(table) == [(1, "guide", "negative"), (1, "museum", "positive")]
    assert table["evidence"].to_list() == ["el guia fue pésimo", "Los MUSEOS son excelente"]
    assert table["confidence"].is_between(0.5, 1).all()


def test_aspects_reports_mixed_opinion_as_neutral(model):
    table = model.aspects(["el guía es excelente. el guía fue pésimo"], WORDS)
    assert get_verdicts(table) == [(0, "guide", "neutral")]


def test_aspects_ignores_keyword_inside_another_word(model):
    assert model.aspects(["el museografo es excelente"], WORDS).is_empty()


def test_aspects_returns_columns_for_empty_input(model):
    assert model.aspects([]).columns == ["row", "aspect", "sentiment", "confidence", "evidence"]


def test_aspects_reads_file_with_byte_order_mark(model, tmp_path):
    path = tmp_path / "aspects.json"
    path.write_text(json.dumps({"aspects": WORDS}, ensure_ascii=False), encoding="utf-8-sig")
    assert get_verdicts(model.aspects(["el guía fue pésimo"], path)) == [(0, "guide", "negative")]


def test_aspects_rejects_duplicate_names(model, tmp_path):
    path = tmp_path / "aspects.json"
    path.write_text('{"guide": ["guía"], "guide": ["tour"]}', encoding="utf-8")
    with pytest.raises(InputError, match="'guide' twice"):
        model.aspects(["el guía fue pésimo"], path)


@pytest.mark.parametrize("aspects", [{}, {"guide": "guía"}, {"guide": []}, ["guide"]])
def test_aspects_rejects_malformed_keywords(model, aspects):
    with pytest.raises(InputError):
        model.aspects(["el guía"], aspects)


def test_aspects_accepts_stars_and_rejects_topics(counting):
    texts, stars = made_up("es", 100)
    by_stars = tourism_nlp.create("counting").fit(texts, stars)
    assert get_verdicts(by_stars.aspects(["el guía fue pésimo"], WORDS)) == [
        (0, "guide", "negative")
    ]
    by_topic = tourism_nlp.create("counting").fit(texts, ["hotel", "park"] * 50)
    with pytest.raises(InputError, match="Aspects need a model"):
        by_topic.aspects(["el guía fue pésimo"])


@pytest.mark.parametrize("labels", [[True, False], [0, 1], [1, 2, 3, 4, 5]])
def test_aspects_rejects_boolean_and_integer_tasks_of_another_meaning(counting, labels):
    texts, _ = made_up("es", 100)
    model = tourism_nlp.create("counting").fit(texts, {"floor": (labels * 50)[:100]})
    with pytest.raises(InputError, match="Aspects need a model"):
        model.aspects(["el guía fue pésimo"], WORDS)


def test_extra_aspects_add_to_the_default_aspects(model):
    text = "la comida es excelente, el museo fue pésimo"
    added = model.aspects([text], extra_aspects={"exhibition": ["museo"]})
    assert {(0, "food", "positive"), (0, "exhibition", "negative")} <= set(get_verdicts(added))
    assert get_verdicts(model.aspects([text], WORDS)) == [(0, "museum", "negative")]


def test_noise_words_hide_the_keywords_inside_them(model):
    aspects = {"aspects": WORDS, "noise_words": ["guía telefónica"]}
    texts = ["la guía telefónica fue pésimo", "el guía fue pésimo"]
    assert get_verdicts(model.aspects(texts, aspects)) == [(1, "guide", "negative")]


def test_score_opinions_returns_offsets_into_the_original_texts(model):
    texts = ["", " 😀 ¡El museo es excelente!  pero el GUÍA fue pésimo ", "el guía es excelente"]
    result = model.score_opinions(texts, WORDS, with_clauses=True)
    assert result.predictions.labels("sentiment") == model.predict(texts)
    assert result.clauses["aspect"].to_list() == [None, "museum", "guide", "guide"]
    for table, column in ((result.opinions, "evidence"), (result.clauses, "clause")):
        spans = table.select("row", "start", "end").rows()
        assert [texts[row][start:end] for row, start, end in spans] == table[column].to_list()


def test_aspect_tasks_work_without_a_token_head(counting):
    texts = ["el guía fue pésimo", "el guía es excelente", "hay un museo"] * 10
    labels = {"aspect:guide": ["negative", "positive", "none"] * 10}
    model = tourism_nlp.create("counting", "es").fit(texts, labels)
    table = model.aspects(["hay un museo", "un museo. El guía fue pésimo"])
    assert table.drop("confidence").rows() == [(1, "guide", "negative", "El guía fue pésimo")]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_aspects_returns_in_a_forked_worker():
    code = """
        import os, signal, warnings, tourism_nlp
        warnings.simplefilter("ignore")
        model, texts = tourism_nlp.load("mi-es"), ["La comida es excelente"] * 2000
        model.aspects(texts).sort("aspect")
        if not os.fork():
            signal.alarm(20)
            print(len(model.aspects(texts)))
        else:
            os.wait()
    """
    assert run_python(code) == "2000"
