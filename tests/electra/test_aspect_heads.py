import numpy as np
import pytest
from doubles import TRAIN_EXTRA, run_python

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.labels import OPINION_CLASSES
from tourism_nlp.neural.runtime import OnnxRunner
from tourism_nlp.neural.torch_runner import TorchRunner

SUBJECTS = {"guide": "el guia", "museum": "el museo"}
VERDICTS = {"negative": "fue pesimo", "positive": "es excelente"}
FILLER = ["no hay nada", "es regular", "el hotel"]


def generate_labelled_reviews(count, seed):
    rng = np.random.default_rng(seed)
    texts, labels = [], {"sentiment": [], **{f"aspect:{name}": [] for name in SUBJECTS}}
    for _ in range(count):
        clauses, total = list(rng.choice(FILLER, rng.integers(1, 3))), 0
        for name, subject in SUBJECTS.items():
            label = str(rng.choice([*VERDICTS, "none"]))
            labels[f"aspect:{name}"].append(label)
            if label != "none":
                clauses.append(f"{subject} {VERDICTS[label]}")
                total += 1 if label == "positive" else -1
        labels["sentiment"].append(["negative", "neutral", "positive"][np.sign(total) + 1])
        texts.append(", ".join(rng.permutation(clauses)))
    return texts, labels


TEXTS, LABELS = generate_labelled_reviews(60, seed=1)


@pytest.fixture(scope="module")
def model(tiny_backbone):
    options = {"epochs": 25, "max_length": 32, "learning_rate": 3e-3, "patience": None}
    untrained = tourism_nlp.create("electra", "es", backbone=tiny_backbone, **options)
    return untrained.fit(*generate_labelled_reviews(400, seed=0))


@pytest.fixture(scope="module")
def model_directory(model, tmp_path_factory):
    directory = tmp_path_factory.mktemp("aspect-heads") / "model"
    model.save(directory)
    return directory


def test_aspect_tasks_are_hidden(model):
    assert model.tasks == ["sentiment"]
    assert model.hidden_tasks == ["aspect:guide", "aspect:museum"]
    assert model.aspect_names == ["guide", "museum"]


def test_aspects_learns_verdicts_and_evidence_from_review_labels(model):
    expected = {
        (row, name, label, f"{subject} {VERDICTS[label]}")
        for name, subject in SUBJECTS.items()
        for row, label in enumerate(LABELS[f"aspect:{name}"])
        if label != "none"
    }
    actual = set(model.aspects(TEXTS).drop("confidence").rows())
    assert len(actual & expected) >= 0.8 * max(len(expected), len(actual))


def test_fit_learns_corrections_and_keeps_aspects(model_directory, model):
    texts = ["el guia es excelente, el hotel es regular", "es regular, el hotel no hay nada"]
    assert "negative" not in model.predict(texts)
    tuned = tourism_nlp.load(model_directory, epochs=6).fit(texts, ["negative"] * 2)
    assert tuned.predict(texts) == ["negative"] * 2
    expected, actual = (
        set(each.aspects(TEXTS).select("row", "aspect", "sentiment").rows())
        for each in (model, tuned)
    )
    assert len(actual & expected) >= 0.9 * max(len(expected), len(actual))


def test_fit_adds_aspect_head_to_trained_model(model_directory):
    texts = generate_labelled_reviews(150, seed=2)[0]
    labels = ["neutral" if "es regular" in text else None for text in texts]
    tuned = tourism_nlp.load(model_directory, epochs=None).fit(texts, {"aspect_mood": labels})
    assert tuned.aspect_names == ["guide", "museum", "mood"]
    expected = {(row, "es regular") for row, text in enumerate(TEXTS) if "es regular" in text}
    actual = set(tuned.aspects(TEXTS).filter(aspect="mood").select("row", "evidence").rows())
    recall, precision = (len(actual & expected) / len(rows) for rows in (expected, actual))
    assert recall >= 0.75
    assert precision >= 0.55


def test_score_opinions_agrees_with_predict(model):
    result = model.score_opinions([None, *TEXTS], with_clauses=True)
    assert result.predictions.to_frame().equals(model.analyze([None, *TEXTS]))
    labels = enumerate(model.predict(TEXTS, "aspect:guide"), 1)
    expected = [(row, label) for row, label in labels if label != "none"]
    assert result.opinions.filter(aspect="guide").select("row", "sentiment").rows() == expected
    np.testing.assert_allclose(result.clauses.select(OPINION_CLASSES).sum_horizontal(), 1)


def test_score_opinions_runs_the_encoder_once(model, monkeypatch):
    row_counts, start = [], OnnxRunner.start

    def record_start(self, lengths, *arguments):
        row_counts.append(len(lengths))
        return start(self, lengths, *arguments)

    monkeypatch.setattr(OnnxRunner, "start", record_start)
    result = model.score_opinions(TEXTS[:9], extra_aspects={"inn": ["hotel"]}, with_clauses=True)
    assert len(row_counts) == 1
    assert "guide" in result.opinions["aspect"]


def test_aspects_is_independent_of_the_batch(model):
    alone = [row[1:] for text in TEXTS[:12] for row in model.aspects([text]).rows()]
    batched = [row[1:] for row in model.aspects(TEXTS[:12]).rows()]
    assert alone == [pytest.approx(row, abs=5e-3) for row in batched]


def test_aspects_counts_an_opinion_in_any_window(model, model_directory):
    filler = "no hay nada, es regular, " * 20
    text = f"{filler}El guía fue PÉSIMO, {filler}"
    opinions = model.score_opinions([text]).opinions.filter(aspect="guide")
    assert opinions.select("sentiment", "evidence", "start").rows() == [
        ("negative", "El guía fue PÉSIMO", len(filler))
    ]
    truncating = tourism_nlp.load(model_directory, long_texts="ends")
    clauses = truncating.score_opinions([text], with_clauses=True).clauses
    assert clauses.filter(start=len(filler))["none"].to_list() == [1]


def test_torch_runner_gives_the_opinions_of_onnx_runtime(model_directory):
    loaded = tourism_nlp.load(model_directory, "cpu", precision="fp32")
    expected = loaded.score_opinions(TEXTS, with_clauses=True).clauses.select(OPINION_CLASSES)
    loaded.classifier._runner = TorchRunner(loaded.classifier.network, "cpu", False, 100)
    actual = loaded.score_opinions(TEXTS, with_clauses=True).clauses.select(OPINION_CLASSES)
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_saved_aspect_heads_predict_without_torch(model, model_directory):
    code = """
        import tourism_nlp
        print(tourism_nlp.load(sys.argv[1]).aspects([sys.argv[2]]).drop("confidence").rows())
    """
    text = "no hay nada, el guia fue pesimo"
    expected = model.aspects([text]).drop("confidence").rows()
    assert len(expected) == 1
    assert run_python(code, model_directory, text, without=TRAIN_EXTRA) == str(expected)


def test_fit_rejects_unknown_aspect_labels(tiny_backbone):
    with pytest.raises(InputError, match="'aspect:guide' must be among"):
        tourism_nlp.create("electra", backbone=tiny_backbone).fit(
            TEXTS, {"aspect:guide": ["kind", "rude"] * 30}
        )
