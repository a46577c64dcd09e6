"""The shipped weights, on the known pitfalls. The behaviour suite is a benchmark, not a test."""

import unicodedata
from functools import cache

import numpy as np
import pytest
from doubles import TRAIN_EXTRA, run_python

import tourism_nlp
from tourism_nlp.loading import resolve_model_path
from tourism_nlp.testing import made_up

load = cache(tourism_nlp.load)
READY = [f"{kind}-{language}" for kind in ("electra", "mi") for language in ("zh", "es", "en")]

NARRATIVE = {
    "zh": "我们早上从酒店出发，坐车到了东门，换票以后沿着主路往里走，中午吃了自带的面包。",
    "es": "Salimos del hotel por la mañana, tomamos el autobús y entramos por la puerta del este. ",
    "en": "We left the hotel in the morning, took the bus and went in by the east gate. ",
}
ANGER = {
    "zh": "最后真是气死了，工作人员态度恶劣，还乱收费，再也不会来了！",
    "es": "Al final fue un desastre: nos trataron fatal y nos cobraron de más. No volveré jamás.",
    "en": "In the end it was a disaster: they were rude and overcharged us. Never again.",
}
COMPLAINTS = {
    "zh": "厕所太脏了。",
    "es": "El baño estaba muy sucio. ",
    "en": "The toilet was dirty. ",
}
MEANINGS = {
    "zh": {
        "negative": [
            "不值得去",
            "风景不是很美",
            "风景很美，但是门票太贵，不推荐",
            "服務態度很差，不會再來",
            "人太多，不好玩",
            "门票太贵，不推荐",
            "😡😡😡",
        ],
        "positive": [
            "风景很美",
            "没有失望",
            "不虚此行",
            "一点都不贵",
            "排队有点久，不过真的很值得",
            "👍👍👍",
        ],
        "neutral": ["门票80元，早上八点开门"],
        None: ["用户未点评，系统默认好评", "***", "The staff were rude and the queue was long"],
    },
    "es": {
        "negative": ["No lo recomiendo", "PÉSIMO SERVICIO", "😡😡😡"],
        "positive": ["No nos decepcionó", "👍👍👍"],
        "neutral": ["Abre de nueve a cinco"],
        None: ["***", "The staff were rude and the queue was long"],
    },
    "en": {
        "negative": ["Rude staff", "Worst hotel ever", "Very dirty room", "Not worth it", "😡😡😡"],
        "positive": ["It didn't disappoint", "Lovely views", "👍👍👍"],
        "neutral": ["Open from nine to five"],
        None: ["***", "El personal fue grosero y la fila era muy larga"],
    },
}


@pytest.mark.parametrize("name", READY)
def test_predict_labels_known_pitfalls(name):
    expected = {text: label for label, texts in MEANINGS[name[-2:]].items() for text in texts}
    assert dict(zip(expected, load(name).predict(list(expected)), strict=True)) == expected


@pytest.mark.parametrize("name", READY)
def test_predict_follows_negative_ending_of_long_narrative(name):
    story = NARRATIVE[name[-2:]]
    assert load(name).predict(story * (1500 // len(story)) + ANGER[name[-2:]]) == "negative"


@pytest.mark.parametrize("name", READY)
def test_predict_proba_keeps_repeated_complaint_negative(name):
    complaint = COMPLAINTS[name[-2:]]
    once, thrice = load(name).predict_proba([complaint, complaint * 3])[:, 0]
    assert thrice >= once - 0.02
    assert load(name).predict(complaint * 3) == "negative"


@pytest.mark.parametrize("name", ["electra-es", "mi-es"])
def test_predict_proba_ignores_case_and_accents(name):
    forms = ["PÉSIMO SERVICIO", "pesimo servicio", unicodedata.normalize("NFD", "pésimo servicio")]
    assert np.ptp(load(name).predict_proba(forms), axis=0).max() < 1e-6


@pytest.mark.parametrize("name", READY)
def test_predict_proba_is_independent_of_batch(name):
    model, texts = load(name), made_up(name[-2:], 60)[0]
    assert model.tasks == ["sentiment", "rating"] + ([] if name.endswith("zh") else ["type"])
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(alone, model.predict_proba(texts), atol=0.02)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "electra-zh",
            "风景很美，但是门票太贵，不推荐",
            {"scenery": "positive", "price": "negative"},
        ),
        ("electra-zh", "排队有点久，不过真的很值得", {"crowds": "negative"}),
        ("electra-zh", "太贵了", {"price": "negative"}),
        ("electra-zh", "门票80元，早上八点开门", {}),
        (
            "electra-es",
            "La comida rica pero el mesero fue grosero",
            {"food": "positive", "service": "negative"},
        ),
        ("electra-es", "El show fue aburrido", {"fun": "negative"}),
        ("electra-en", "The show was boring", {"fun": "negative"}),
    ],
)
def test_aspects_finds_expected_opinions(name, text, expected):
    assert dict(load(name).aspects([text]).select("aspect", "sentiment").rows()) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("electra-zh", "早餐很好吃但房间很脏"),
        ("electra-es", "el desayuno delicioso y la habitación sucia"),
        ("electra-en", "delicious breakfast and a dirty room"),
    ],
)
def test_aspects_separates_two_opinions_in_one_clause(name, text):
    opinions = dict(load(name).aspects([text]).select("aspect", "sentiment").rows())
    assert (opinions["food"], opinions["cleanliness"]) == ("positive", "negative")


@pytest.mark.parametrize("name", READY)
def test_ready_model_is_small_and_has_card(name):
    size = sum(path.stat().st_size for path in resolve_model_path(name).rglob("*"))
    assert size <= (5_000_000 if name.startswith("mi") else 15_000_000)
    assert (
        (resolve_model_path(name) / "README.md")
        .read_text(encoding="utf-8")
        .startswith(f"# {name}\n")
    )


def test_mi_imports_no_heavy_module():
    code = """
        import tourism_nlp
        tourism_nlp.load("mi-zh").predict("很好玩"), tourism_nlp.load("mi-es").predict("muy bonito")
        tourism_nlp.create("mi", "es").fit(["bonito", "sucio"], [5, 1])
        print({"torch", "scipy", "sklearn", "nltk", "jieba", "pandas"} & set(sys.modules))
    """
    assert run_python(code) == "set()"


def test_predict_works_without_train_extra():
    code = f"""
        import tourism_nlp
        print(*(tourism_nlp.load(name).predict("👍") for name in {READY}))
    """
    assert run_python(code, without=TRAIN_EXTRA).split() == ["positive"] * len(READY)


def test_fit_teaches_ready_model_new_labels():
    texts, stars = made_up("zh", 100)
    model = tourism_nlp.load("electra-zh", epochs=4, batch_size=10)
    model.fit(texts, ["yes" if n > 3 else "no" for n in stars])
    assert model.predict(["风景非常棒", "服务太差了"]) == ["yes", "no"]
