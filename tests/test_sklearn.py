"""The scikit-learn estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tourism_nlp import InputError
from tourism_nlp.sklearn import ReviewClassifier, ReviewPreprocessor
from tourism_nlp.testing import made_up

TEXTS, STARS = made_up("es", 150)
TEXTS[:3] = ["", None, "   "]


@pytest.mark.parametrize("scoring", ["f1_macro", "roc_auc_ovr"])
def test_classifier_cross_validates_with_blank_texts(scoring):
    model = ReviewClassifier(classifier="mi", preprocessor="es", options={"passes": 5})
    assert cross_val_score(model, TEXTS, STARS, cv=3, scoring=scoring).min() > 0.8


def test_classifier_works_in_grid_search():
    options = {"passes": 2}
    grid = {"options__max_features": [1, 1000], "preprocessor": ["es", "plain"]}
    search = GridSearchCV(ReviewClassifier(options=options), grid, cv=2).fit(TEXTS, STARS)
    assert search.best_estimator_.options == {"passes": 2, "max_features": 1000}
    assert options == {"passes": 2}


@pytest.mark.parametrize(
    "labels",
    [STARS, np.array(STARS) > 3, np.array(STARS) % 3 - 1, [["z", "a"][n > 2] for n in STARS]],
)
def test_classifier_predicts_labels_as_given(labels):
    frame = pd.DataFrame({"text": TEXTS})
    model = pickle.loads(pickle.dumps(ReviewClassifier().fit(frame, labels)))
    predicted, probabilities = model.predict(frame), model.predict_proba(frame)
    assert model.classes_.tolist() == np.unique(labels).tolist()
    assert predicted.dtype == np.asarray(labels).dtype
    assert np.mean(predicted == labels) > 0.9
    np.testing.assert_allclose(probabilities[:3], [model.class_prior_] * 3)
    with pytest.raises(NotFittedError):
        clone(model).predict(frame)


def test_classifier_fine_tunes_ready_model_on_fewer_classes():
    model = ReviewClassifier("mi-es").fit(["Horrible", "Me encantó"], ["neg", "pos"])
    assert model.predict(["Sucio y caro, no vayan", "Un lugar precioso"]).tolist() == ["neg", "pos"]
    assert "rating" in model.model_.tasks
    with pytest.raises(InputError, match="preprocessor='es'"):
        ReviewClassifier("mi-es", "es").fit(TEXTS, STARS)


def test_preprocessor_feeds_vectorizer():
    texts, stars = made_up("zh", 150)
    model = make_pipeline(ReviewPreprocessor("zh"), TfidfVectorizer(), LinearSVC())
    assert cross_val_score(model, [None, *texts[1:]], stars, cv=3).min() > 0.8


def test_preprocessor_detects_language_and_keeps_rows():
    step = ReviewPreprocessor(output="clean").fit(TEXTS)
    assert step.transform(["PÉSIMO", None]).tolist() == ["pesimo", ""]
