import tourism_nlp
from tourism_nlp.testing import check_classifier, check_language, check_preprocessor


def test_components_pass_conformance_checks():
    check_preprocessor("pt")
    check_language("pt")
    check_classifier("bayes", preprocessor="pt")


def test_ready_model_predicts_labels_and_aspects():
    model = tourism_nlp.load("bayes-pt")
    assert model.predict(["Foi excelente", "The guide was very rude"]) == ["positive", None]
    opinions = model.aspects(["O guia é ótimo, o preço não compensa"])
    assert opinions.select("aspect", "sentiment").rows() == [
        ("price", "negative"),
        ("service", "positive"),
    ]
