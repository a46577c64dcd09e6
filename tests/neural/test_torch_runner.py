"""The GPU's runner, on the CPU."""

import numpy as np
import pytest
import torch

import tourism_nlp
from tourism_nlp import DeviceError, Ragged
from tourism_nlp.neural import Frame, classifier, torch_runner
from tourism_nlp.neural.runtime import Logits
from tourism_nlp.neural.torch_runner import TorchRunner
from tourism_nlp.testing.synthetic import made_up
from tourism_nlp_electra.network import Network

LENGTHS = np.random.default_rng(0).integers(1, 40, 200)
IDS = Ragged.from_rows([[row % 7 + 1] * length for row, length in enumerate(LENGTHS)])
EXPECTED = np.column_stack([np.arange(200) % 7 + 1, LENGTHS])


class Toy(torch.nn.Module):
    """Gives each row's first id and length. `scale` cancels out, unless it overflows."""

    def __init__(self, max_tokens=10**9, scale=1.0):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.tensor(scale))
        self.max_tokens, self.sizes = max_tokens, []

    def forward(self, ids, mask):
        self.sizes.append(ids.numel())
        if ids.numel() > self.max_tokens:
            raise torch.OutOfMemoryError("out of memory")
        return torch.stack([ids[:, 0], mask.sum(1)], 1) * self.scale / self.scale


def compute_logits(runner):
    return runner.start(
        LENGTHS, lambda r: Frame().pad(IDS.values, IDS.offsets[r], LENGTHS[r])
    )().rows


@pytest.mark.parametrize("half", [False, True])
def test_torch_runner_preserves_row_order_within_budget(half):
    runner = TorchRunner(Toy, "cpu", half, batch_tokens=300)
    assert np.array_equal(compute_logits(runner), EXPECTED)
    assert len(runner.network.sizes) > 10
    assert max(runner.network.sizes) <= 300


def test_torch_runner_halves_batch_on_out_of_memory():
    toy = Toy(max_tokens=150)
    runner = TorchRunner(lambda: toy, "cpu", False, batch_tokens=1024)
    assert np.array_equal(compute_logits(runner), EXPECTED)
    assert sum(size > 150 for size in toy.sizes) == 3  # 1,024, 512 and 256, once each
    toy.sizes.clear()
    assert np.array_equal(compute_logits(runner), EXPECTED)
    assert 75 < max(toy.sizes) <= 150


def test_torch_runner_raises_if_one_text_does_not_fit():
    with pytest.raises(DeviceError, match="device='cpu'"):
        compute_logits(TorchRunner(lambda: Toy(max_tokens=5), "cpu", False))


def test_torch_runner_recomputes_overflows_in_float32():
    runner = TorchRunner(lambda: Toy(scale=4096.0), "cpu", True)
    assert np.array_equal(compute_logits(runner), EXPECTED)
    assert runner.network.scale.dtype == torch.float16


@pytest.fixture(scope="module")
def model_directory(tiny_backbone, tmp_path_factory):
    directory = tmp_path_factory.mktemp("runner") / "model"
    options = {"backbone": tiny_backbone, "epochs": 1, "max_length": 16, "precision": "fp32"}
    model = tourism_nlp.create("electra", "plain", device="cpu", **options)
    model.fit(*made_up("es", 60)).save(directory)
    return directory


@pytest.mark.parametrize(("half", "tolerance"), [(False, 1e-4), (True, 0.02)])
def test_torch_runner_matches_onnx_runtime(model_directory, half, tolerance):
    texts = [*made_up("es", 12, seed=1)[0], None]
    model = tourism_nlp.load(model_directory, "cpu")
    expected = model.predict_proba(texts)
    model.classifier._runner = TorchRunner(model.classifier.network, "cpu", half)
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=tolerance)


def test_predict_starts_all_launches_before_waiting(model_directory):
    events = []

    class Recorder:
        def start(self, lengths, pad, with_tokens):
            events.append("start")
            return lambda: events.append("wait") or Logits(np.zeros((len(lengths), 5)))

    model = tourism_nlp.load(model_directory, "cpu")
    model.classifier._runner = Recorder()
    model.predict(["muy bueno" + " " * 2000] * 200)
    assert events == ["start", "start", "wait", "wait"]


@pytest.mark.parametrize(
    ("method", "error"),
    [
        ("to", torch.AcceleratorError("CUDA error: out of memory")),
        ("to", RuntimeError("The NVIDIA driver on your system is too old")),
        ("forward", torch.AcceleratorError("CUDA error: no kernel image is available")),
    ],
)
def test_auto_device_falls_back_to_cpu_with_warning(
    model_directory, monkeypatch, caplog, method, error
):
    def fail(*arguments):
        raise error

    expected = tourism_nlp.load(model_directory, "cpu").predict_proba(["es horrible"])
    monkeypatch.setattr(classifier, "resolve_device", lambda device: "cuda")
    monkeypatch.setattr(torch_runner, "to_device", lambda array, device: array)
    monkeypatch.setattr(Network, "to", lambda self, *arguments: self)
    monkeypatch.setattr(Network, method, fail)
    actual = tourism_nlp.load(model_directory).predict_proba(["es horrible"])
    assert np.array_equal(actual, expected)
    assert [str(error) in record.message for record in caplog.records] == [True]
    with pytest.raises(DeviceError, match=str(error)):
        tourism_nlp.load(model_directory, "cuda")


def test_load_rejects_cuda_without_gpu(model_directory, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(DeviceError, match="torch sees 0 GPUs"):
        tourism_nlp.load(model_directory, "cuda")
