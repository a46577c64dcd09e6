import unicodedata

import pytest

import tourism_nlp

STEPS = ("lowercase", "stopwords", "punctuation", "digits", "stemming")


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("PÉSIMO año, pingüino", "pesimo ano , pinguino"),
        ("¡No! ¿«Nunca»?", '! no ! ? " nunca " ?'),
        ("bien👍🏽pero😡", "bien excelente pero indignante"),
        ("bien :) mal :-( ok:D", "bien feliz mal triste ok feliz"),
        ("precio:(20 pesos) nota:De lujo", "precio : ( 20 pesos ) nota : de lujo"),
        ("La comida estaba...Más", "la comida estaba"),
        ("La comida estaba…MAS \r\n", "la comida estaba"),
        ("Esperaba... más", "esperaba . . . mas"),
        ("Caro...Más que otros", "caro . . . mas que otros"),
        ("ma\u00adlo\u00a0y\u200b caro", "malo y caro"),
    ],
)
def test_es_clean_normalizes_text(written, words):
    preprocessor = tourism_nlp.preprocessor("es")
    assert preprocessor.tokens(written) == words.split()
    assert preprocessor.clean([written] * 100) == [preprocessor.clean(written)] * 100


def test_accents_and_case_change_nothing():
    text = "Pésima atención al niño, ¿volvería? Quizá...Más"
    bare = "Pesima atencion al nino, ¿volveria? Quiza...Mas"
    forms = [text, text.upper(), unicodedata.normalize("NFD", text), bare]
    assert len(set(tourism_nlp.preprocessor("es").clean(forms))) == 1


def test_es_paper():
    preprocessor = tourism_nlp.preprocessor("es-paper")
    text = "¡Las HABITACIONES no estaban limpias, pero también pagué $250! 👎"
    expected = ["habit", "no", "limpi", "per", "pag", "ddd", "👎"]
    assert preprocessor.tokens(text) == expected
    assert preprocessor.tokens(unicodedata.normalize("NFD", text)) == expected
    assert preprocessor.clean(text) == " ".join(expected)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("lowercase", "las 25 playas !"),
        ("stopwords", "25 Playas !"),
        ("punctuation", "Las 25 Playas"),
        ("digits", "Las dd Playas !"),
        ("stemming", "Las 25 Play !"),
    ],
)
def test_es_paper_switches(step, expected):
    preprocessor = tourism_nlp.preprocessor("es-paper", **{name: name == step for name in STEPS})
    assert preprocessor.clean("Las 25 Playas!") == expected


def test_es_paper_stop_list_from_a_file(tmp_path):
    (tmp_path / "stop.txt").write_text("No, también\n", encoding="utf-8-sig")
    preprocessor = tourism_nlp.preprocessor("es-paper", stopword_list=tmp_path / "stop.txt")
    assert preprocessor.tokens("no tambien el mar") == ["el", "mar"]
    assert preprocessor.options()["stopword_list"] == ["No", "también"]
