import pytest
from doubles import NaiveBayesStub

from tourism_nlp.testing import check_classifier, check_preprocessor


def test_checks_accept_minimal_plugin(counting):
    check_classifier("counting")
    check_preprocessor("plain")


def test_check_classifier_detects_batch_dependence(counting, monkeypatch):
    predict_proba = NaiveBayesStub.predict_proba

    def predict_with_batch_mean(self, texts):
        scores = predict_proba(self, texts)
        return 0.7 * scores + 0.3 * scores.mean(0)

    monkeypatch.setattr(NaiveBayesStub, "predict_proba", predict_with_batch_mean)
    with pytest.raises(AssertionError, match="with its batch"):
        check_classifier("counting")
