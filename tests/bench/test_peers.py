"""The peers must do the whole job, and be at their best, for a ratio to mean anything."""

import json

import numpy as np
import pytest
import torch
import transformers
from tourism_nlp_peers import plugin
from tourism_nlp_peers.encoders import OnnxInt8, TransformersPipeline
from tourism_nlp_peers.linear import FastText, TfIdf

from tourism_nlp.bench import LabelledTexts, Subject
from tourism_nlp.testing.synthetic import made_up


def test_peer_records_resolve_to_subjects():
    assert all(issubclass(r.resolve(), Subject) for r in plugin.tourism_nlp_components())


@pytest.mark.parametrize("language", ["zh", "es"])
@pytest.mark.parametrize("peer", [TfIdf, FastText])
def test_linear_peer_learns_stars(peer, language, tmp_path):
    options = {"buckets": 1000} if peer is FastText else {}
    peer(**options).build(tmp_path, LabelledTexts(*made_up(language, 400)), None)
    texts, stars = made_up(language, 100, seed=1)
    for settings in [{"offsets": False}, {}] if peer is FastText else [{}]:
        loaded = peer(build_directory=tmp_path, **settings)
        loaded.load()
        assert np.mean(np.array(loaded.run([f"{text}\n" for text in texts])) == stars) > 0.7


def test_encoder_peers_match_model_labels_in_order(tiny_backbone, tmp_path):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_backbone)
    config = transformers.AutoConfig.from_pretrained(tiny_backbone, initializer_range=0.15)
    model = transformers.ElectraForSequenceClassification(config).eval()
    texts = made_up("es", 60, seed=1)[0]
    with torch.no_grad():
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        model.classifier.out_proj.bias -= model(**inputs).logits.mean(0)
        expected = np.array([f"LABEL_{n}" for n in model(**inputs).logits.argmax(1)])
    assert 0.2 < np.mean(expected == "LABEL_0") < 0.8
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "source")
    pipeline = TransformersPipeline(source=str(tmp_path / "source"), batch_size=8)
    int8 = OnnxInt8(source=pipeline.source, build_directory=tmp_path)
    int8.build(tmp_path, None, None)
    for peer, min_agreement in ((pipeline, 1), (int8, 0.85)):
        peer.load()
        peer.tune(texts)
        assert np.mean(np.array(peer.run(texts)) == expected) >= min_agreement
    assert pipeline.batch_size == 8
    assert int8.count_tokens(texts) == pipeline.count_tokens(texts)
    assert json.loads((tmp_path / "config.json").read_bytes())["fused"]["Attention"] == 2
