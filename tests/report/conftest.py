import datetime
import itertools

import polars as pl
import pytest

import tourism_nlp

PHRASES = {
    "zh": {
        "scenery": "风景非常漂亮",
        "price": "门票太贵了",
        "service": "服务态度很差",
        "cable": "缆车停运了",
        "fact": "八点开门",
    },
    "es": {
        "scenery": "un paisaje precioso",
        "price": "el precio es carísimo",
        "service": "el personal fue grosero",
        "cable": "teleférico cerrado",
        "fact": "abren a las ocho",
    },
    "en": {
        "scenery": "a wonderful view",
        "price": "the price is far too high",
        "service": "the staff were rude",
        "cable": "the cable car was closed",
        "fact": "it opens at eight",
    },
}
SENTIMENTS = {
    "scenery": "positive",
    "price": "negative",
    "service": "negative",
    "cable": "negative",
    "fact": "neutral",
}
STARS = {"positive": 5, "neutral": 3, "negative": 1}


@pytest.fixture(scope="session")
def train_model():
    """Train a model that knows the phrases, optionally under other labels."""

    def train_model(language="zh", names=None):
        texts = [f"{phrase} {n}" for phrase in PHRASES[language].values() for n in range(20)]
        labels = [(names or {}).get(s, s) for s in SENTIMENTS.values() for _ in range(20)]
        return tourism_nlp.create("mi", language, language=language).fit(texts, labels)

    return train_model


@pytest.fixture(scope="session")
def model(train_model):
    return train_model()


@pytest.fixture(scope="session")
def model_directory(train_model, tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    for language in PHRASES:
        train_model(language).save(root / f"electra-{language}")
    return root


@pytest.fixture(scope="session")
def make_reviews():
    """Distinct reviews from `(place, month, {phrase: count})`. Month 1 is January 2024."""

    def make_reviews(*groups, language="zh"):
        serial = itertools.count(1000)
        rows = [
            (
                place,
                datetime.date(2024 + (month - 1) // 12, (month - 1) % 12 + 1, 15),
                STARS[SENTIMENTS[phrase]],
                f"{PHRASES[language][phrase]}, {next(serial)}",
            )
            for place, month, counts in groups
            for phrase, count in counts.items()
            for _ in range(count)
        ]
        schema = {"place": str, "date": pl.Date, "stars": int, "text": str}
        return pl.DataFrame(rows, schema, orient="row")

    return make_reviews


@pytest.fixture(scope="session")
def three_places(make_reviews):
    """Lake declines over its prices, Museum improves its service, and Tower has three reviews."""
    return make_reviews(
        ("Lake", 1, {"scenery": 45, "price": 5}),
        ("Lake", 6, {"scenery": 20, "price": 30}),
        ("Museum", 2, {"scenery": 25, "service": 20, "fact": 5}),
        ("Museum", 7, {"scenery": 50}),
        ("Tower", 3, {"scenery": 3}),
    )


@pytest.fixture(scope="session")
def report(three_places, model):
    return tourism_nlp.build_report(three_places, model, language="en")


@pytest.fixture(scope="session")
def history(make_reviews):
    """Two years. At Lake, a closed cable car replaces poor service. Museum gets worse."""
    return make_reviews(
        ("Lake", -11, {"scenery": 55, "price": 25, "service": 20}),
        ("Lake", 12, {"scenery": 70, "price": 20, "cable": 10}),
        ("Museum", -11, {"scenery": 49, "service": 1}),
        ("Museum", 12, {"scenery": 35, "service": 15}),
    )


@pytest.fixture(scope="session")
def history_report(history, model):
    return tourism_nlp.build_report(history, model, language="en")
