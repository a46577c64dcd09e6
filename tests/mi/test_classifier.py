"""`mi`."""

import numpy as np
import pytest

import tourism_nlp
from tourism_nlp import InputError, NotTrainedError, UnknownNameError, Views
from tourism_nlp.testing import check_classifier, made_up


def fit_model(language="es", **options):
    texts, stars = made_up(language, 400)
    return tourism_nlp.create("mi", language, **options).fit(texts, stars)


@pytest.mark.parametrize(
    ("language", "options"),
    [
        ("es", {}),
        ("zh", {}),
        ("zh", {"unit": "token"}),
        ("es", {"unit": "character", "order": 4}),
        ("es", {"passes": 0, "selection": "chi2", "max_features": 60}),
    ],
)
def test_mi_passes_conformance_checks(language, options):
    check_classifier("mi", language, language, **options)


def test_predict_proba_for_one_task_matches_all_tasks():
    model, texts = tourism_nlp.load("mi-es"), made_up("es", 50, clauses=60)[0]
    for task, together in model.score(texts).probabilities.items():
        np.testing.assert_allclose(model.predict_proba(texts, task), together, atol=1e-6)


@pytest.mark.parametrize("language", ["zh", "es"])
def test_predict_proba_is_independent_of_batching(language):
    texts = [None, *made_up(language, 1500, clauses=30)[0]]
    model = tourism_nlp.load(f"mi-{language}", threads=3)
    few = np.vstack([model.predict_proba(texts[at : at + 50]) for at in range(0, len(texts), 50)])
    np.testing.assert_allclose(model.predict_proba(texts), few, atol=1e-6)


def test_mi_passes_conformance_checks_without_preprocessor():
    check_classifier("mi")


@pytest.mark.parametrize("language", ["zh", "es"])
@pytest.mark.parametrize("sentences", [1, 60])
def test_explain_weights_sum_to_score(language, sentences):
    model = fit_model(language)
    end = {"zh": "。不是很好玩", "es": ". no es bonito"}[language]
    text = Views(model.preprocessor, [". ".join(made_up(language, sentences, seed=3)[0]) + end])
    classifier, nothing = model.classifier, Views(model.preprocessor, ["?"])
    scores, bias = (np.log(classifier.predict_proba(t)["rating"][0]) for t in (text, nothing))
    sums = [sum(w for _, w in classifier.explain(text, "rating", c)) for c in range(5)]
    assert sums == pytest.approx(scores - bias - np.mean(scores - bias), abs=1e-4)
    assert all(phrase in text.clean[0] for phrase, _ in classifier.explain(text, "rating", 0))


@pytest.mark.parametrize("language", ["zh", "es"])
def test_predict_proba_ignores_repetition(language):
    model = fit_model(language)
    text = ". ".join(made_up(language, 3, seed=2)[0])
    once, *repeated = model.predict_proba([". ".join([text] * n) for n in (1, 3, 200)])
    assert np.allclose(repeated, once, atol=1e-6)


@pytest.mark.parametrize("passes", [0, 3])
def test_fit_finds_rare_class_without_noise_words(passes):
    texts = [f"lugar bonito {n % 40}" for n in range(180)] + [f"lugar sucio {n}" for n in range(9)]
    model = tourism_nlp.create("mi", "es", passes=passes, order=1)
    model.fit([*texts, "lugar sucio metrocdmx"], ["good"] * 180 + ["bad"] * 10)
    assert model.predict(["un lugar sucio", "bonito metrocdmx"]) == ["bad", "good"]
    top = model.classifier.top_words(n=1)
    assert {label: words[0][0] for label, words in top.items()} == {
        "bad": "sucio",
        "good": "bonito",
    }


def test_negation_scope_ends_at_punctuation():
    forms = {"es muy bonito": 5, "es muy sucio": 1, "no es muy bonito": 1, "no es muy sucio": 5}
    model = tourism_nlp.create("mi", "es", passes=10).fit([*forms] * 20, [*forms.values()] * 20)
    assert model.predict(list(forms)) == list(forms.values())
    assert model.predict(["no, es muy bonito", "sin duda muy bonito"]) == [5, 5]
    assert "no es muy bonito" in dict(model.explain("No es muy bonito"))
    assert "¬bonito" in dict(model.classifier.top_words()[1])


def test_predict_proba_is_independent_of_threads():
    model, texts = fit_model("zh"), made_up("zh", 500, seed=1)[0]
    expected = model.predict_proba(texts)
    model.classifier.threads = 2
    assert np.allclose(model.predict_proba(texts * 40), np.tile(expected, (40, 1)), atol=1e-6)


def test_fit_depends_only_on_seed():
    texts = made_up("es", 20, seed=1)[0]
    first, same, other = (fit_model(seed=seed).predict_proba(texts) for seed in (0, 0, 1))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_max_features_limits_the_scored_ngrams():
    top = fit_model(max_features=10, negators=[]).classifier.top_words(n=1000)
    assert len({word for words in top.values() for word, _ in words}) == 10


@pytest.mark.parametrize(
    "options",
    [
        {"unit": "x"},
        {"order": 0},
        {"order": 2.0},
        {"passes": 1.5},
        {"passes": None},
        {"shrinkage": None},
        {"negators": "no"},
        {"min_count": 0},
    ],
)
def test_create_names_invalid_option(options):
    with pytest.raises(InputError, match=next(iter(options))):
        tourism_nlp.create("mi", **options)


def test_fit_refuses_empty_vocabulary():
    with pytest.raises(InputError, match="min_count"):
        fit_model(min_count=10**6)


def test_top_words_needs_a_trained_task():
    with pytest.raises(NotTrainedError):
        tourism_nlp.create("mi").classifier.top_words()
    with pytest.raises(UnknownNameError, match="rating"):
        fit_model().classifier.top_words("country")


def fit_soft_labels(texts, soft_labels):
    model = tourism_nlp.create("mi", "es")
    train = tourism_nlp.Dataset(
        Views(model.preprocessor, texts),
        {"kind": np.full(len(texts), -1)},
        {"kind": ["a", "b"]},
        soft_labels={"kind": np.array(soft_labels)},
    )
    return model.fit_dataset(train, None)


def test_fit_dataset_reproduces_soft_labels():
    texts, soft_labels = ["uno", "dos", "tres", "cuatro"], [0.9, 0.6, 0.4, 0.1]
    model = fit_soft_labels(texts * 500, [[p, 1 - p] for p in soft_labels] * 500)
    assert model.predict_proba(texts)[:, 0] == pytest.approx(soft_labels, abs=0.03)


def test_fit_dataset_matches_fit_on_one_hot_soft_labels():
    texts = ["uno dos", "dos tres", "tres", "uno"] * 10
    model = fit_soft_labels(texts, [[1.0, 0], [0, 1.0], [0, 1.0], [0, 0]] * 10)
    expected = tourism_nlp.create("mi", "es").fit(texts, ["a", "b", "b", None] * 10)
    assert model.predict_proba(texts[:3]) == pytest.approx(expected.predict_proba(texts[:3]))
