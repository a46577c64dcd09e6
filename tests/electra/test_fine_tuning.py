import numpy as np
import pytest
import torch
from doubles import TRAIN_EXTRA, run_python
from electra.random_models import create_random_classifier

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.labels import SENTIMENT_OF_STARS
from tourism_nlp.testing import check_classifier, made_up
from tourism_nlp_electra.network import Network

TEXTS, STARS = made_up("es", 250)
SENTIMENTS = [SENTIMENT_OF_STARS[stars] for stars in STARS]
UNSEEN = made_up("es", 40, seed=1)[0]


@pytest.fixture(scope="module")
def tuned(tiny_backbone):
    model = tourism_nlp.create("electra", "plain", backbone=tiny_backbone, batch_size=16, epochs=14)
    return model.fit(TEXTS, {"sentiment": SENTIMENTS, "rating": STARS})


@pytest.mark.parametrize("name", ["electra", "bert", "roberta"])
def test_electra_passes_conformance_checks(name, tiny_backbone):
    check_classifier(name, backbone=tiny_backbone, epochs=12, batch_size=16, max_length=48)


@pytest.mark.parametrize("family", ["bert", "electra", "roberta", "xlm-roberta", "camembert"])
def test_network_matches_transformers(family):
    model = create_random_classifier(family)
    mask = (torch.arange(9) < torch.tensor([[9], [4], [2]])).long()
    ids = torch.randint(5, 600, (3, 9)) * mask
    expected = model(input_ids=ids, attention_mask=mask).logits
    torch.testing.assert_close(Network(model)(ids, mask), expected, atol=1e-5, rtol=0)
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(Network(model)(ids, mask).float(), expected, atol=0.05, rtol=0)


@pytest.mark.parametrize("family", ["bert", "electra", "roberta", "xlm-roberta", "distilbert"])
def test_set_output_resizes_every_family(family):
    network = Network(create_random_classifier(family))
    network.set_output(torch.zeros(7, 64), torch.arange(7.0), list("abcdefg"))
    assert network(torch.full((1, 4), 5), torch.ones(1, 4)).tolist() == [list(range(7))]


def test_fit_rejects_oversized_network_before_training(tiny_backbone, monkeypatch):
    monkeypatch.setattr("tourism_nlp.neural.export.MAX_PARAMETERS", 1000)
    monkeypatch.delattr("tourism_nlp.neural.training.train")
    with pytest.raises(InputError, match="the limit is 1,000"):
        tourism_nlp.create("electra", backbone=tiny_backbone).fit(TEXTS, STARS)


def test_saved_model_predicts_and_explains_without_torch(tuned, tmp_path, tiny_backbone):
    tuned.save(tmp_path)
    code = """
        import tourism_nlp
        model = tourism_nlp.load(sys.argv[1])
        print(model.predict("el museo fue pésimo"), model.explain("el museo fue pésimo")[0].word)
    """
    assert run_python(code, tmp_path, without=TRAIN_EXTRA) == "negative pésimo"
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert tiny_backbone.encode() not in saved


def test_fit_on_trained_model_keeps_rows_of_existing_classes(tuned, tmp_path):
    tuned.save(tmp_path)
    again = tourism_nlp.load(tmp_path, epochs=1, learning_rate=1e-9)
    texts = ["el museo fue pésimo", "el museo es excelente"] * 2
    again.fit(texts, {"kind": ["a", "a", "b", "b"], "sentiment": [0, 1, 0, 1]})
    assert again.tasks == ["sentiment", "rating", "kind"]
    before, after = (m.classifier.network().output.weight for m in (tuned, again))
    torch.testing.assert_close(after[:7], before[[0, 2, 3, 4, 5, 6, 7]])


def test_predict_reads_long_texts_unless_cut(tuned, tmp_path):
    tuned.save(tmp_path)
    start = "el museo es regular, " * 60
    texts = [start + "el guía fue pésimo, " * 30, start + "el guía es excelente, " * 30]
    assert tuned.predict(texts) == ["negative", "positive"]
    assert tourism_nlp.load(tmp_path, long_texts="cut").predict(texts) == ["neutral", "neutral"]
    both_ends = tourism_nlp.load(tmp_path, long_texts="ends")
    longer = [start + "no hay nada, " * 50 + text for text in texts]
    assert (both_ends.predict_proba(longer) == both_ends.predict_proba(texts)).all()
    assert np.ptp(both_ends.predict_proba(texts), axis=0).max() > 0


def test_encode_treats_special_tokens_as_text(tuned):
    ids = tuned.classifier.encode(tourism_nlp.Views(tuned.preprocessor, ["a [SEP] b"]))
    assert tuned.classifier.frame.after[0] not in ids.values
