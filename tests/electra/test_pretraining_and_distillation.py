import numpy as np
import pytest
import torch
import transformers

import tourism_nlp
from tourism_nlp import InputError, Pipeline, Views
from tourism_nlp.testing import made_up
from tourism_nlp_electra import compact, pretraining, replaced_token_detection, teacher_scores
from tourism_nlp_electra.distillation import distill

TEXTS, STARS = made_up("es", 300)
SMALL = compact.Shape(layers=1, width=64, vocabulary=400)


@pytest.fixture(scope="module")
def teacher():
    return tourism_nlp.create("mi", "es").fit(TEXTS, STARS)


def test_choose_whole_words_masks_chinese_words_whole():
    texts = Views(tourism_nlp.preprocessor("zh"), ["风景非常漂亮"])
    _, characters = compact.create_encoder(texts, SMALL)
    _, words = pretraining.encode_with_word_indices(texts, characters, window=100)
    assert words.values.tolist() == [1, 1, 2, 2, 3, 3]
    torch.manual_seed(0)
    hidden = replaced_token_detection.choose_whole_words(
        torch.tensor([[0, 1, 1, 2, 2, 3, 3, 0]] * 2000), 0.15
    )
    assert torch.equal(hidden[:, 1:7:2], hidden[:, 2:7:2])
    assert not hidden[:, [0, 7]].any()
    assert hidden[:, 1:7].float().mean() == pytest.approx(0.15, abs=0.02)


def test_pretrain_learns_to_detect_replaced_words(tmp_path):
    places, verdicts = ["museo", "hotel", "parque"], ["excelente", "horrible", "bonito"]
    texts = [f"el {place} es {verdict}" for place in places for verdict in verdicts] * 100
    # Hiding much keeps the generator making mistakes, which the encoder needs to learn from.
    options = {"epochs": 2, "learning_rate": 3e-3, "batch_size": 16, "mask_rate": 0.5}
    pretraining.pretrain(texts, tmp_path, shape=SMALL, **options)
    model = transformers.ElectraForPreTraining.from_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    pair = tokenizer(["el museo es excelente", "el excelente es excelente"], return_tensors="pt")
    original, replaced = model(**pair).logits[:, 2]
    assert replaced > original + 1
    tuned = tourism_nlp.create("electra", backbone=tmp_path, epochs=1).fit(TEXTS[:40], STARS[:40])
    assert tuned.classes() == [1, 2, 3, 4, 5]


def test_pretrain_continues_an_encoder_with_shared_embeddings(tiny_backbone, tmp_path):
    pretraining.pretrain(TEXTS[:30], tmp_path, backbone=tiny_backbone, epochs=1)
    before, after = map(transformers.AutoModel.from_pretrained, (tiny_backbone, tmp_path))
    change = (before.get_input_embeddings().weight - after.get_input_embeddings().weight).abs()
    assert 0 < change.max() < 0.01
    assert (
        replaced_token_detection.GeneratorDiscriminator(after).generator.get_input_embeddings()
        is after.get_input_embeddings()
    )
    with pytest.raises(InputError, match="not empty"):
        pretraining.pretrain(TEXTS, tmp_path)


def test_distill_reproduces_the_teacher_without_labels(teacher):
    student = distill(teacher, TEXTS, shape=SMALL, epochs=25, learning_rate=3e-3)
    unseen = made_up("es", 100, seed=1)[0]
    assert np.mean(np.equal(student.predict(unseen), teacher.predict(unseen))) > 0.85


def test_create_encoder_initializes_from_a_larger_encoder(tiny_backbone):
    texts = Views(tourism_nlp.preprocessor("es"), TEXTS)
    large = transformers.AutoModel.from_pretrained(tiny_backbone)
    same_width, _ = compact.create_encoder(texts, SMALL, tiny_backbone)
    layers = (same_width.encoder.layer[0], large.encoder.layer[0])
    assert torch.equal(*(layer.output.dense.weight for layer in layers))
    narrow, tokenizer = compact.create_encoder(texts, compact.Shape(1, 32, 64, 400), tiny_backbone)
    table = narrow.get_input_embeddings().weight
    assert table.shape == (len(tokenizer), 32)
    assert table.std().item() == pytest.approx(0.08, abs=0.001)


def test_teacher_scores_are_cached_per_teacher(teacher, tmp_path, monkeypatch):
    first = teacher_scores.compute_teacher_scores([teacher], TEXTS, tmp_path)["rating"]
    other = tourism_nlp.create("mi", "es").fit(TEXTS[:60], STARS[:60])
    sizes, real = [], Pipeline.score_unscreened

    def counted(self, texts, tasks):
        sizes.append(len(texts))
        return real(self, texts, tasks)

    monkeypatch.setattr(Pipeline, "score_unscreened", counted)
    both = teacher_scores.compute_teacher_scores([teacher, other], TEXTS, tmp_path)["rating"]
    assert sizes.count(len(TEXTS)) == 1
    np.testing.assert_allclose(both, (first + other.predict_proba(TEXTS)) / 2, atol=1e-6)


def test_distill_rejects_labels_unknown_to_the_teacher(teacher):
    with pytest.raises(InputError, match="'good' is not among"):
        distill(teacher, TEXTS[:2], ["good", 5])
