import numpy as np
import pytest
import transformers
from electra.random_models import create_random_classifier

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.testing import made_up
from tourism_nlp_electra import backbones, exchange
from tourism_nlp_electra.network import Network
from tourism_nlp_electra.tokenizer_normalization import add_normalization

TEXTS = made_up("es", 40, seed=1)[0]
RAW_TEXTS = {
    "es": ["Excelente", "Pésimo servicio", "¡QUÉ lugar! 😡🌸 :( muy CARO :)...Más", "a [SEP] b"],
    "zh": ["服務態度很差，不會再來", "房間很乾淨，著名的乾清宮看著不錯👍", "回覆很慢[弱]，ＯＫ"],
    "en": ["I DIDN’T like it, and won t return", "Cannot complain :D 👍"],
}


def predict_in_transformers(directory, texts, labels):
    results = transformers.pipeline("text-classification", str(directory), top_k=None)(texts)
    by_label = [{entry["label"]: entry["score"] for entry in result} for result in results]
    return [[scores[str(label)] for label in labels] for scores in by_label]


@pytest.fixture
def save_classifier(tiny_backbone, tmp_path):
    def save(family):
        tokenizer = backbones.load_tokenizer(tiny_backbone)
        model = create_random_classifier(family)
        Network(model).output.bias.data[0] = 2  # No near-ties, which int8 would flip.
        backbones.save_pretrained(model, tokenizer, tmp_path / "source")
        return tmp_path / "source"

    return save


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_import_classifier_matches_transformers(family, save_classifier):
    directory = save_classifier(family)
    model = exchange.import_classifier(directory, labels={"LABEL_0": "bad"})
    assert model.classes() == ["bad", "LABEL_1", "LABEL_2"]
    assert model.classifier.exported_precision == "fp32"
    expected = predict_in_transformers(directory, TEXTS, ["LABEL_0", "LABEL_1", "LABEL_2"])
    np.testing.assert_allclose(model.predict_proba(TEXTS), expected, atol=1e-4)


def test_import_classifier_uses_int8_with_a_sample(save_classifier):
    directory = save_classifier("bert")
    model = exchange.import_classifier(directory, sample=made_up("es", 200)[0])
    assert model.classifier.exported_precision == "int8"
    expected = predict_in_transformers(directory, TEXTS, model.classes())
    np.testing.assert_allclose(model.predict_proba(TEXTS), expected, atol=0.03)


def test_import_classifier_rejects_an_encoder_with_no_head(tiny_backbone):
    with pytest.raises(InputError, match="no trained head"):
        exchange.import_classifier(tiny_backbone)


@pytest.mark.parametrize(("language", "task"), [("zh", "sentiment"), ("es", "rating")])
def test_export_classifier_matches_on_raw_text(language, task, tmp_path):
    model, texts = tourism_nlp.load(f"electra-{language}", "cpu"), RAW_TEXTS[language]
    exchange.export_classifier(model, tmp_path, task)
    expected = model.score(texts, [task], screen=False).probabilities[task]
    actual = predict_in_transformers(tmp_path, texts, model.classes(task))
    np.testing.assert_allclose(actual, expected, atol=0.08)


@pytest.mark.parametrize("language", RAW_TEXTS)
def test_add_normalization_reproduces_clean(language):
    preprocessor, texts = tourism_nlp.preprocessor(language), RAW_TEXTS[language]
    files = tourism_nlp.load("electra-zh", "cpu").classifier.files
    tokenizer = backbones.rebuild_tokenizer(files)
    expected = tokenizer(preprocessor.clean(texts))["input_ids"]
    add_normalization(tokenizer, preprocessor)
    assert tokenizer(texts)["input_ids"] == expected


def test_export_classifier_rejects_an_inexpressible_preprocessor(save_classifier, tmp_path):
    model = exchange.import_classifier(save_classifier("bert"), preprocessor="zh-paper")
    with pytest.raises(InputError, match="include_preprocessor=False"):
        exchange.export_classifier(model, tmp_path / "exported")
    exchange.export_classifier(model, tmp_path / "exported", include_preprocessor=False)
    assert (tmp_path / "exported/model.safetensors").exists()
