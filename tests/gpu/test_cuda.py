"""What needs a CUDA device. benchmarks/gpu.sh runs these."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import tourism_nlp
from tourism_nlp import bench
from tourism_nlp.neural import NeuralClassifier
from tourism_nlp.neural.torch_runner import TorchRunner
from tourism_nlp.testing import check_classifier
from tourism_nlp.testing.synthetic import made_up

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"),
]

TEXTS = made_up("es", 2000, seed=1, clauses=12)[0]
BUILT_IN = [r for r in tourism_nlp.components("classifier") if r.distribution == "tourism-nlp"]


@pytest.fixture(scope="module")
def model_directory(tiny_backbone, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cuda") / "model"
    model = tourism_nlp.create("electra", "plain", backbone=tiny_backbone, device="cuda", epochs=8)
    model.fit(*made_up("es", 1000)).save(directory)
    return directory


@pytest.mark.parametrize(
    "record", [r for r in BUILT_IN if "torch" in r.needs], ids=lambda r: r.name
)
def test_neural_classifiers_conform_on_cuda(record, tiny_backbone):
    assert issubclass(record.resolve(), NeuralClassifier)
    takes_backbone = "backbone" in record.resolve().option_names()
    options = {"backbone": tiny_backbone} if takes_backbone else {}
    check_classifier(record.name, device="cuda", **options)


def test_auto_device_uses_gpu_in_half_precision(model_directory):
    runner = tourism_nlp.load(model_directory).classifier._runner
    assert isinstance(runner, TorchRunner)
    assert {(p.device.type, p.dtype) for p in runner.network.parameters()} == {
        ("cuda", torch.float16)
    }


def test_fp32_matches_cpu(model_directory):
    on_gpu, on_cpu = (
        tourism_nlp.load(model_directory, on, precision="fp32") for on in ("cuda", "cpu")
    )
    np.testing.assert_allclose(on_gpu.predict_proba(TEXTS), on_cpu.predict_proba(TEXTS), atol=2e-3)


@pytest.mark.parametrize("language", ["zh", "es"])
def test_half_precision_preserves_ready_model_labels(language):
    texts = made_up(language, 2000, clauses=12)[0]
    half, full = (
        tourism_nlp.load(f"electra-{language}", "cuda", precision=precision).predict(texts)
        for precision in ("auto", "fp32")
    )
    assert np.mean(np.array(half) == np.array(full)) >= 0.99


@pytest.mark.parametrize("language", ["zh", "es"])
def test_aspects_on_gpu_match_cpu(language):
    texts = made_up(language, 500, clauses=4)[0]
    on_gpu, on_cpu = (
        set(
            tourism_nlp.load(f"electra-{language}", device).aspects(texts).drop("confidence").rows()
        )
        for device in ("cuda", "cpu")
    )
    assert len(on_gpu & on_cpu) >= 0.9 * len(on_gpu | on_cpu) > 0


def test_torch_runner_halves_batch_on_cuda_out_of_memory(model_directory):
    model = tourism_nlp.load(model_directory, "cuda")
    expected, runner = model.predict_proba(TEXTS), model.classifier._runner
    total = torch.cuda.mem_get_info()[1]

    def exhaust(_, inputs):
        # More than the card has, so the request is refused and takes nothing from other users.
        if inputs[0].numel() > 8192:
            torch.empty(2 * total, dtype=torch.uint8, device="cuda")

    runner.network.register_forward_pre_hook(exhaust)
    np.testing.assert_allclose(model.predict_proba(TEXTS), expected, atol=0.02)
    assert runner.batch_tokens <= 8192


def test_predict_is_consistent_across_threads_and_copies(model_directory):
    model = tourism_nlp.load(model_directory, "cuda")
    expected = model.predict_proba(TEXTS)
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(model.predict_proba, [TEXTS[at : at + 100] for at in range(0, 2000, 100)])
    np.testing.assert_allclose(np.vstack(list(parts)), expected, atol=0.02)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(copy.predict_proba(TEXTS), expected, atol=0.02)


def test_load_rejects_missing_gpu(model_directory):
    with pytest.raises(tourism_nlp.DeviceError, match="GPUs"):
        tourism_nlp.load(model_directory, f"cuda:{torch.cuda.device_count()}")


def test_bench_reports_gpu(model_directory):
    on_gpu, on_cpu = bench.run(bench.sweep(model_directory, devices=["cuda", "cpu"]), TEXTS).results
    assert (on_gpu.device, on_gpu.precision) == ("cuda", "fp16")
    assert on_gpu.gpu == torch.cuda.get_device_name()
    assert on_gpu.peak_gpu_bytes > 0
    assert on_cpu.peak_gpu_bytes is None
