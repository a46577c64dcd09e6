import numpy as np
import polars as pl
import pytest

import tourism_nlp
from tourism_nlp import InputError, Language, UnknownNameError, registry
from tourism_nlp.cli import main
from tourism_nlp.labels import SENTIMENT_OF_STARS
from tourism_nlp.routing import Router, parse_model_options
from tourism_nlp.screening.language_detection import assign_languages
from tourism_nlp.testing import made_up
from tourism_nlp.text import Ragged

TEXTS = {
    "es": "La comida es deliciosa pero el precio es muy caro",
    "zh": "风景很美，但是门票太贵",
    "en": "The waterfall was beautiful but the price is too high",
}
FRENCH = "La chambre était sale et le personnel désagréable"


def train_model(*codes, **options):
    texts = [text for code in codes for text in made_up(code, 150)[0]]
    stars = made_up("es", len(texts))[1]
    labels = {"sentiment": [SENTIMENT_OF_STARS[count] for count in stars]}
    if codes == ("es",):
        labels["rating"] = stars
    return tourism_nlp.create("mi", **options).fit(texts, labels)


@pytest.fixture(scope="module")
def model_directories(tmp_path_factory):
    directories = {code: str(tmp_path_factory.mktemp("models") / code) for code in TEXTS}
    for code, directory in directories.items():
        train_model(code).save(directory)
    return directories


@pytest.fixture(autouse=True)
def replace_default_models(model_directories, monkeypatch):
    for code, directory in model_directories.items():
        monkeypatch.setattr(type(registry.get_language(code)), "default_model", directory)


def get_routes(frame):
    return frame.select(pl.coalesce("review_language", "review_status")).to_series().to_list()


def test_analyze_gives_each_row_its_own_models_result(model_directories):
    frame = Router().analyze(list(TEXTS.values()))
    for row, (code, text) in enumerate(TEXTS.items()):
        expected = tourism_nlp.load(model_directories[code]).analyze([text])
        assert frame.select(expected.columns)[row].equals(expected)
    assert frame["predicted_rating"].is_null().to_list() == [False, True, True]
    assert frame.columns[-2:] == ["review_language", "review_status"]


@pytest.mark.parametrize("main_language", TEXTS)
def test_analyze_routes_by_language_and_then_by_main_language(main_language):
    expected = {
        "excelente": "es",
        "Rude staff": "en",
        "好": "zh",
        "Disneyland 好玩": "zh",
        f"{TEXTS['es']}, sobre todo en el restaurante 北京 del centro de la ciudad": "es",
        "👍👍👍": main_language,
        "666": main_language,
        FRENCH: "other_language",
        "Очень красивое место, всем советую": "other_language",
        "用户未点评，系统默认好评": "no_content",
        "No comment": "no_content",
        "#NAME?": "no_content",
        "***": "no_content",
        " ": "blank",
        None: "blank",
        "好" * 100_001: "too_long",
    }
    frame = Router().analyze([*expected, *[TEXTS[main_language]] * 5])
    assert get_routes(frame) == [*expected.values(), *[main_language] * 5]


def test_analyze_is_independent_of_batching():
    texts = [TEXTS["zh"], *TEXTS.values(), "😡😡", "", FRENCH]
    router = Router()
    expected = router.analyze(texts)
    assert pl.concat(router.analyze(part) for part in [[], *([t] for t in texts)]).equals(expected)


def test_router_loads_a_model_only_when_a_row_needs_it(monkeypatch):
    monkeypatch.setattr(type(registry.get_language("es")), "default_model", "not-installed")
    router = Router()
    assert router.analyze([TEXTS["zh"], "👍", FRENCH])["predicted_sentiment"].count() == 2
    with pytest.raises(UnknownNameError, match="not-installed"):
        router.analyze([TEXTS["es"]])


def test_score_opinions_keeps_input_row_indices():
    keywords = {"cost": ["门票", "precio", "price"]}
    texts = ["", TEXTS["zh"], FRENCH, TEXTS["es"], TEXTS["en"], TEXTS["zh"]]
    result = Router().score_opinions(texts, keywords, with_clauses=True)
    assert result.opinions["row"].to_list() == [1, 3, 4, 5]
    assert result.predictions.to_frame().equals(Router().analyze(texts))
    for row, start, end, clause in result.clauses.select("row", "start", "end", "clause").rows():
        assert texts[row][start:end] == clause
    assert Router().aspects([FRENCH], keywords).schema == Router().aspects(texts, keywords).schema


def test_score_merges_the_classes_of_differing_models():
    texts, stars = made_up("zh", 100)
    model = tourism_nlp.create("mi").fit(
        texts, ["positive" if n > 2 else "negative" for n in stars]
    )
    predictions = Router({"zh": model}).score([TEXTS["es"], TEXTS["zh"]], ["sentiment"])
    assert predictions.classes == {"sentiment": ["negative", "neutral", "positive"]}
    negative, positive = model.predict_proba([TEXTS["zh"]])[0]
    assert predictions.probabilities["sentiment"][1].tolist() == [negative, 0, positive]


def test_router_accepts_a_language_without_a_plugin():
    model = tourism_nlp.create("mi").fit([FRENCH, "Un très bel endroit"] * 5, [0, 1] * 5)
    assert get_routes(Router({"fr": model}).analyze([FRENCH, TEXTS["es"]])) == ["fr", "es"]


def test_router_refuses_a_model_of_another_language(model_directories):
    with pytest.raises(InputError, match="'zh' reads only es"):
        Router({"zh": model_directories["es"]})


def test_parse_model_options_keeps_every_value(model_directories):
    chinese, spanish = model_directories["zh"], model_directories["es"]
    assert parse_model_options(None) is None
    assert parse_model_options([chinese]) == chinese
    assert parse_model_options([f"zh={chinese}", spanish]) == {"zh": chinese, "es": spanish}
    with pytest.raises(InputError, match="both"):
        parse_model_options(["es=mi-es", spanish])


def test_command_refuses_a_repeated_single_value_option(capsys):
    with pytest.raises(SystemExit):
        main(["predict", "reviews.csv", "-o", "a.csv", "--output", "b.csv"])
    assert "--output/-o may be given only once" in capsys.readouterr().err


@pytest.mark.parametrize("codes", [("es",), ("zh",), ("es", "en")])
def test_trained_model_withholds_filler_and_unseen_languages(codes, tmp_path):
    train_model(*codes).save(tmp_path / "model")
    filler = "暂无评论" if "zh" in codes else "Sin comentarios"
    frame = tourism_nlp.load(tmp_path / "model").analyze([*TEXTS.values(), FRENCH, filler])
    expected = ["ok" if code in codes else "other_language" for code in TEXTS]
    assert frame["review_status"].to_list() == [*expected, "other_language", "no_content"]


class Swahili(Language):
    """Written as the manual of 0.1.0 describes, for a language that the identifier lacks."""

    name = "sw"

    def is_foreign(self, texts, code_points):
        return np.array([len(text.split()) > 3 and "sana" not in text for text in texts], bool)


def test_assign_languages_uses_a_plugins_own_is_foreign():
    languages = [*map(registry.get_language, TEXTS), Swahili()]
    texts = [*TEXTS.values(), "Chumba kilikuwa kichafu sana kweli", FRENCH, "👍"]
    assigned = assign_languages(texts, Ragged.from_texts(texts), languages, "sw")
    assert assigned.tolist() == [0, 1, 2, 3, -1, 3]
