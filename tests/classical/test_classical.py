"""`svm` and `knn`, against scikit-learn."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.testing import check_classifier, made_up

for_each_classifier = pytest.mark.parametrize("name", ["svm", "knn"])


def generate_texts(n, seed):
    random = np.random.default_rng(seed)
    return [
        " ".join(f"w{w}" for w in random.zipf(1.2, random.integers(20, 40)) % 400) for _ in range(n)
    ]


TRAIN, UNSEEN = generate_texts(150, 0), generate_texts(40, 1)


@for_each_classifier
@pytest.mark.parametrize(
    ("language", "options"),
    [
        ("es", {}),
        ("zh", {"unit": "character", "order": 3}),
        ("zh", {"weighting": "frequency", "imbalance": "oversample"}),
    ],
)
def test_classifier_passes_conformance_checks(name, language, options):
    check_classifier(name, language, language, **options)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("weighting", "vectorizer"),
    [
        ("tfidf", TfidfVectorizer(ngram_range=(1, 3), sublinear_tf=True)),
        ("frequency", CountVectorizer(ngram_range=(1, 3))),
    ],
)
def test_svm_matches_scikit_learn(n_classes, weighting, vectorizer):
    labels = np.arange(150) % 7 % n_classes
    model = tourism_nlp.create("svm", "plain", order=3, c=1, weighting=weighting, imbalance="none")
    reference = LinearSVC().fit(vectorizer.fit_transform(TRAIN), labels)
    margins = reference.decision_function(vectorizer.transform(UNSEEN))
    margins = np.c_[-margins, margins] if n_classes == 2 else margins
    logits = np.log(model.fit(TRAIN, labels).predict_proba(UNSEEN)) / 2
    assert np.allclose(np.diff(logits), np.diff(margins), atol=0.01)


def test_knn_matches_scikit_learn():
    labels, vectorizer = np.arange(150) % 3, TfidfVectorizer(sublinear_tf=True)
    reference = KNeighborsClassifier(7, metric="cosine", weights=lambda distances: 1 - distances)
    votes = reference.fit(vectorizer.fit_transform(TRAIN), labels).predict_proba(
        vectorizer.transform(UNSEEN)
    )
    model = tourism_nlp.create("knn", "plain", k=7).fit(TRAIN, labels)
    assert np.allclose(model.predict_proba(UNSEEN), (votes + 0.05 / 3) / 1.05, atol=1e-4)


@for_each_classifier
def test_classifier_learns_from_forty_rows(name):
    texts, stars = made_up("zh", 40)
    labels = [n > 3 for n in stars]
    predicted = tourism_nlp.create(name, "zh").fit(texts, labels).predict(texts)
    assert np.mean(np.equal(predicted, labels)) >= 0.85


@pytest.mark.parametrize(
    ("name", "options"), [("svm", {"c": 0}), ("knn", {"k": 2.5}), ("svm", {"weighting": "bm25"})]
)
def test_create_names_invalid_option(name, options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must"):
        tourism_nlp.create(name, **options)


@for_each_classifier
def test_saved_model_predicts_without_scikit_learn(name, tmp_path):
    tourism_nlp.create(name, "es").fit(["bonito", "sucio"], [5, 1]).save(tmp_path)
    script = f"""
import sys
sys.modules.update(sklearn=None, scipy=None)
import tourism_nlp
assert tourism_nlp.load({str(tmp_path)!r}).predict(["muy sucio", "bonito"]) == [1, 5]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
