import shutil

import pytest
import torch
import transformers
from electra.random_models import TINY, create_random_classifier

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.testing import made_up
from tourism_nlp_electra import backbones

TEXTS, STARS = made_up("es", 30)


def test_fit_accepts_bin_weights_and_vocab_txt(tmp_path):
    """pytorch_model.bin, vocab.txt, no length limit, and a tensor that is not contiguous."""
    texts, stars = made_up("zh", 20)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(texts)))]
    config = transformers.ElectraConfig(vocab_size=len(words), max_position_embeddings=32, **TINY)
    weights = transformers.ElectraForPreTraining(config).state_dict()
    weights = {name: w.T.contiguous().T if w.ndim == 2 else w for name, w in weights.items()}
    config.save_pretrained(tmp_path / "hfl")
    torch.save(weights, tmp_path / "hfl/pytorch_model.bin")
    (tmp_path / "hfl/vocab.txt").write_text("\n".join(words), encoding="utf-8")
    model = tourism_nlp.create("electra", "zh-paper", backbone=tmp_path / "hfl", epochs=1)
    model.fit(texts, stars).save(tmp_path / "model")
    shutil.rmtree(tmp_path / "hfl")
    assert tourism_nlp.load(tmp_path / "model").predict("风景很美" * 100) in stars


def test_load_backbone_error_lists_alternatives():
    with pytest.raises(InputError, match=r"HF_ENDPOINT.*local directory.*electra-zh") as raised:
        tourism_nlp.create("bert", backbone="nobody/nothing").fit(TEXTS, STARS)
    assert "\n" not in str(raised.value)


def test_load_backbone_runs_no_remote_code(tmp_path):
    config = '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    (tmp_path / "config.json").write_text(config, encoding="utf-8")
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", encoding="utf-8")
    with pytest.raises(InputError):
        tourism_nlp.create("bert", backbone=tmp_path).fit(TEXTS, STARS)
    assert not (tmp_path / "ran").exists()


def test_load_backbone_names_a_missing_directory(tmp_path):
    with pytest.raises(InputError, match="no such directory") as raised:
        backbones.load_backbone(str(tmp_path / "typo"), "AutoModel")
    assert "HF_ENDPOINT" not in str(raised.value)


def test_load_backbone_explains_truncated_weights(tiny_backbone, tmp_path):
    directory = shutil.copytree(tiny_backbone, tmp_path / "copy")
    (directory / "model.safetensors").write_bytes(b"version 1\noid sha256:0\n")
    with pytest.raises(InputError, match=r"SafetensorError.*Git LFS pointer"):
        backbones.load_backbone(directory, "AutoModel")


def test_load_backbone_explains_legacy_bin_weights(tiny_backbone, tmp_path):
    directory = shutil.copytree(tiny_backbone, tmp_path / "copy")
    weights = transformers.AutoModel.from_pretrained(directory).state_dict()
    (directory / "model.safetensors").unlink()
    torch.save(weights, directory / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    with pytest.raises(InputError, match=r"predates torch 1\.6.*model\.safetensors"):
        backbones.load_backbone(directory, "AutoModel")


def test_load_backbone_reports_the_innermost_cause(monkeypatch):
    def fail(*arguments, **options):
        raise OSError("Can't load the model") from OverflowError("timeout is too large")

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", fail)
    with pytest.raises(InputError, match="OverflowError: timeout is too large"):
        backbones.load_backbone("nobody/nothing", "AutoModel")


@pytest.mark.parametrize(
    ("family", "expected"),
    [("bert", 66), ("roberta", 64), ("data2vec-text", 64), ("xlm-roberta-xl", 64)],
)
def test_get_max_positions_excludes_reserved_positions(family, expected):
    config = transformers.AutoConfig.for_model(family, max_position_embeddings=66, **TINY)
    assert backbones.get_max_positions(config) == expected


def test_fit_rejects_an_encoder_that_reads_padding_before_training(
    tiny_backbone, tmp_path, monkeypatch
):
    monkeypatch.delattr("tourism_nlp.neural.training.train")
    tokenizer = backbones.load_tokenizer(tiny_backbone)
    backbones.save_pretrained(
        create_random_classifier("convbert", embedding_size=64), tokenizer, tmp_path
    )
    with pytest.raises(InputError, match="cannot be exported to ONNX"):
        tourism_nlp.create("bert", "plain", backbone=tmp_path).fit(TEXTS, STARS)


@pytest.mark.parametrize(("is_cased", "expected"), [(True, None), (False, "es")])
def test_fit_gives_a_cased_backbone_raw_text(is_cased, expected, tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "The", "the", "mas"]
    tokenizer = transformers.BertTokenizer(
        {word: index for index, word in enumerate(words)}, do_lower_case=not is_cased
    )
    backbones.save_pretrained(create_random_classifier("bert"), tokenizer, tmp_path)
    model = tourism_nlp.create("bert", backbone=tmp_path, epochs=1).fit(TEXTS, STARS)
    assert model.preprocessor.language == expected
