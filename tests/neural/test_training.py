import os

import numpy as np
import onnx
import pytest
import torch
from doubles import run_python

from tourism_nlp import Dataset, DeviceError, InputError, Ragged, create
from tourism_nlp.neural import Frame, TrainingOptions, batching, export, training
from tourism_nlp.neural.devices import resolve_device
from tourism_nlp.neural.objective import ClassificationObjective, pool_token_logits
from tourism_nlp.neural.quantization import quantize_graph
from tourism_nlp.neural.runtime import OnnxRunner


class Regression(training.Objective):
    def __init__(self, scores=(), dies_at=None, slope=2.0):
        self.inputs = np.linspace(-1, 1, 64, dtype=np.float32)[:, None]
        self.outputs = slope * self.inputs
        self.lengths = np.arange(64)
        self.scores, self.dies_at = list(scores), dies_at
        self.steps, self.weights_by_epoch = 0, []

    def data(self):
        return [self.outputs]

    def loss(self, network, rows, device):
        self.steps += 1
        if self.steps == self.dies_at:
            raise KeyboardInterrupt
        errors = network(torch.from_numpy(self.inputs[rows])) - torch.from_numpy(self.outputs[rows])
        return errors.square().sum()

    def validate(self, network, device):
        self.weights_by_epoch.append(network[1].weight.item())
        return self.scores.pop(0) if self.scores else None


def train_slope(objective, rate=0.05, **options):
    with training.fork_rng(0):
        network = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(1, 1))
    settings = TrainingOptions(**{"epochs": 4, "batch_size": 10, "device": "cpu"} | options)
    training.train(network, objective, settings, rate)
    return network[1].weight.item()


def test_train_is_seeded_and_restores_rng_state():
    state = torch.get_rng_state()
    assert (
        train_slope(Regression()) == train_slope(Regression()) != train_slope(Regression(), seed=1)
    )
    assert torch.equal(state, torch.get_rng_state())


def test_train_resumes_from_checkpoint_to_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train_slope(Regression(dies_at=18), checkpoint_dir=tmp_path)
    resumed, other_data = Regression(), Regression(slope=3.0)
    assert train_slope(resumed, checkpoint_dir=tmp_path) == train_slope(Regression())
    train_slope(other_data, checkpoint_dir=tmp_path)
    assert (resumed.steps, other_data.steps) == (28 - 17, 28)


def test_train_stops_early_with_best_weights():
    objective = Regression(scores=[0.1, 0.5, 0.4, 0.3, 0.9])
    assert (
        train_slope(objective, epochs=5, batch_size=1, patience=2) == objective.weights_by_epoch[1]
    )
    assert len(objective.weights_by_epoch) == 4


def test_train_raises_on_divergence():
    with pytest.raises(InputError, match="learning_rate"):
        train_slope(Regression(slope=float("nan")))


def test_make_training_batches_covers_rows_with_little_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 128, 5000)
    for budget in (None, 1000):
        batches = batching.make_training_batches(np.arange(5000), lengths, 32, budget, rng)
        assert sorted(np.concatenate(batches)) == list(range(5000))
        assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.1 * lengths.sum()


def test_truncate_ids_and_pad_keep_both_ends():
    ids = Ragged.from_rows([[11, 12, 13, 14, 15, 16], [], [21]])
    ends = batching.truncate_ids(ids, 4, keep_end=True)
    padded, mask = Frame((1,), (2,), 9).pad(ends.values, ends.offsets[:-1], ends.lengths)
    assert padded.tolist() == [[1, 11, 12, 15, 16, 2], [1, 2, 9, 9, 9, 9], [1, 21, 2, 9, 9, 9]]
    assert mask.sum(1).tolist() == [6, 2, 3]
    assert batching.truncate_ids(ids, 4, keep_end=False).values.tolist() == [11, 12, 13, 14, 21]


def test_objective_rebalances_rare_classes():
    labels = np.array([0] * 90 + [1] * 10)
    data = (Dataset(None, {"t": labels}, {"t": ["a", "b"]}), Ragged.from_rows([[1]] * 100))
    weighted = ClassificationObjective(Frame(), data, None, "weights").targets
    assert weighted[-1, 1] == pytest.approx(3 * weighted[0, 0])
    rows = ClassificationObjective(Frame(), data, None, "oversample").epoch_rows(
        np.random.default_rng(0)
    )
    np.testing.assert_allclose(np.bincount(labels[rows]), [90, 90], atol=1)


@pytest.mark.parametrize(("class_offsets", "expected_score"), [(True, 1.0), (False, 1 / 3)])
def test_objective_validate_applies_class_offsets_option(class_offsets, expected_score):
    labels = np.array([0, 1] * 50)
    data = (Dataset(None, {"t": labels}, {"t": ["a", "b"]}), Ragged.from_rows(labels[:, None]))
    # Class 0 has the larger logit in every row, but an offset separates the classes.
    logits = torch.tensor([[2.0, 0.0], [0.5, 0.0]])
    objective = ClassificationObjective(Frame(), data, data, "none", class_offsets)
    score = objective.validate(lambda ids, mask: logits[ids[:, 0]], "cpu")
    assert score == pytest.approx(expected_score, abs=1e-3)


@pytest.mark.parametrize("class_offsets", [True, False])
def test_fit_passes_class_offsets_to_objective(class_offsets, monkeypatch):
    objectives = []
    monkeypatch.setattr(export, "export_graph", lambda *arguments: b"")
    monkeypatch.setattr(training, "train", lambda _, objective, *rest: objectives.append(objective))
    model = create("cnn", "plain", embeddings="random", class_offsets=class_offsets)
    monkeypatch.setattr(type(model.classifier), "export_network", lambda *arguments: None)
    model.fit(["clean room", "dirty room"], ["positive", "negative"])
    assert [objective.class_offsets for objective in objectives] == [class_offsets]


def test_pool_token_logits_excludes_frame_and_padding():
    token_logits = torch.tensor([[9.0, 1, 2, 9], [9, 3, 9, 9]])[..., None]
    mask = torch.tensor([[1, 1, 1, 1], [1, 1, 1, 0]])
    assert pool_token_logits(token_logits, mask, Frame((1,), (2,))).tolist() == [[2], [3]]


class Bag(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.output = torch.nn.Embedding(50, 128), torch.nn.Linear(128, 64)
        self.words.weight.data[49] *= 1000

    def forward(self, ids, mask):
        return (self.output(self.words(ids)) * mask[..., None]).sum(1)


def test_quantize_graph_is_independent_of_outlier_rows():
    with training.fork_rng(0):
        graph = export.to_onnx(Bag(), Frame())
    exact, small = OnnxRunner(graph, 1), OnnxRunner(quantize_graph(graph), 1)
    ids, mask = np.array([[1, 2, 3], [49, 49, 49]]), np.ones((2, 3), np.int64)
    assert len(quantize_graph(graph)) < len(graph) / 3
    np.testing.assert_allclose(small.run(ids, mask)[0], exact.run(ids, mask)[0], atol=0.05)
    np.testing.assert_allclose(small.run(ids, mask)[0], small.run(ids[:1], mask[:1])[0], atol=1e-5)


@pytest.mark.parametrize(
    ("flipped", "drift", "expected"), [(2, 0.0, "int8"), (3, 0.0, "fp32"), (0, 0.05, "fp32")]
)
def test_choose_graph_keeps_fp32_on_disagreement_or_drift(flipped, drift, expected):
    exact = export.to_onnx(Bag(), Frame())

    def probe(graph, alone):
        scores = np.tile([0.9, 0.1], (100, 1))
        if graph != exact:
            scores[:flipped] = [0.1, 0.9]
        return {"task": scores + drift * alone}

    graph, precision = export.choose_graph(exact, "auto", probe)
    assert (precision, graph == exact) == (expected, expected == "fp32")


def test_resolve_device_rejects_missing_devices():
    with pytest.raises(DeviceError, match="device='auto'"):
        resolve_device("cuda:99")
    with pytest.raises(DeviceError, match="must be"):
        resolve_device("gpu")


def test_train_on_cpu_ignores_an_unusable_gpu(monkeypatch):
    expected = train_slope(Regression())
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert train_slope(Regression()) == expected


def test_train_reports_out_of_memory_as_device_error(monkeypatch):
    def fail(*arguments):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr(Regression, "loss", fail)
    with pytest.raises(DeviceError, match=r"out of memory.*batch_size"):
        train_slope(Regression())


@pytest.mark.parametrize(("max_id", "is_static"), [(48, True), (49, False)])
def test_quantize_graph_uses_static_scales_only_without_outliers(max_id, is_static):
    with training.fork_rng(0):
        graph = export.to_onnx(Bag(), Frame())
    ids = np.arange(max_id + 1)[None]
    quantized = quantize_graph(graph, [(ids, np.ones_like(ids))])
    operators = [node.op_type for node in onnx.load_from_string(quantized).graph.node]
    assert ("ReduceMax" not in operators) == is_static
    batch = np.array([[1, 2, 3]]), np.ones((1, 3), np.int64)
    expected = OnnxRunner(graph, 1).run(*batch)
    np.testing.assert_allclose(OnnxRunner(quantized, 1).run(*batch), expected, atol=0.1)


def test_export_graph_rejects_a_network_that_traces_wrongly():
    class LengthDependent(Bag):
        def forward(self, ids, mask):
            return super().forward(ids, mask) * (2 if ids.shape[1] > 10 else 1)

    with pytest.raises(InputError, match="differ from torch's"):
        export.export_graph(LengthDependent(), Frame(), np.arange(20), window=16)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_onnx_runner_lets_a_forked_child_exit():
    code = """
        import os, signal, warnings, tourism_nlp
        from tourism_nlp.neural import runtime
        warnings.simplefilter("ignore")
        runtime._LARGE_GRAPH_BYTES = 0
        model = tourism_nlp.load("electra-zh", "cpu", threads=2)
        if os.fork():
            print(os.wait()[1], model.predict("风景很美"))
        else:
            signal.alarm(60)
            model.predict("风景很美")
    """
    assert run_python(code) == "0 positive"
