"""The networks against torch's own layers, and their exports against the networks."""

import numpy as np
import pytest
import torch
from torch import nn

import tourism_nlp
from tourism_nlp.neural import Frame, export
from tourism_nlp.neural.runtime import OnnxRunner
from tourism_nlp_neural import layers
from tourism_nlp_neural.base import VOCABULARY_FILE
from tourism_nlp_neural.plugin import tourism_nlp_components
from tourism_nlp_neural.vocabulary import Vocabulary

NAMES = [record.name for record in tourism_nlp_components() if record.kind == "classifier"]
LENGTHS = [23, 11, 10, 5, 3, 2, 1]


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def build_untrained(name, **options):
    classifier = tourism_nlp.create(name, embedding_size=8, **options).classifier
    classifier.classes = {"task": [0, 1, 2]}
    classifier.files = {VOCABULARY_FILE: Vocabulary(list("abcdefghij")).to_bytes()}
    network = classifier.build_network().eval()
    for weights in network.reader.parameters():
        weights.normal_(std=0.3)
    return network


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in NAMES),
        ("textcnn", {"windows": [1, 12]}),
        ("cnn", {"windows": 1}),
        ("parallel-cnn", {"segments": 5}),
        ("cnn-lstm", {"region_size": 1}),
        ("cnn-lstm-att", {"top_k": 1}),
        ("cnn-lstm-att", {"top_k": 24}),
    ],
)
def test_network_output_is_independent_of_padding_in_torch_and_onnx(name, options):
    network = build_untrained(name, **options)
    mask = (torch.arange(30) < torch.tensor(LENGTHS)[:, None]).long()
    ids = torch.randint(1, 12, mask.shape) * mask
    together = network(ids, mask).numpy()
    runner = OnnxRunner(export.to_onnx(network, Frame()), 1)
    np.testing.assert_allclose(runner.run(ids.numpy(), mask.numpy()), together, atol=1e-4)
    for row, length in enumerate(LENGTHS):
        alone = ids[row, None, :length], mask[row, None, :length]
        np.testing.assert_allclose(network(*alone)[0], together[row], atol=1e-4)
        exported = runner.run(*(part.numpy() for part in alone))
        np.testing.assert_allclose(exported[0], together[row], atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_network_stays_finite_in_half_precision(name):
    ids = torch.tensor([[3, 4, 5], [2, 0, 0]])
    assert build_untrained(name).half()(ids, (ids > 0).long()).isfinite().all()


def test_convolutions_match_conv1d():
    module, words = layers.Convolutions(4, 5, [2, 3]), torch.randn(7, 2, 4)
    for width, layer, result in zip(module.widths, module.layers, module(words), strict=True):
        kernel = layer.weight.reshape(5, width, 4).transpose(1, 2)
        padded = nn.functional.pad(words.permute(1, 2, 0), (0, width - 1))
        expected = nn.functional.conv1d(padded, kernel, layer.bias)
        torch.testing.assert_close(result, expected.permute(2, 0, 1))


def test_bidirectional_lstm_matches_packed_lstm():
    module, reference = layers.BidirectionalLstm(4, 5), nn.LSTM(4, 5, bidirectional=True)
    backward = {f"{k}_reverse": v for k, v in module.backward.lstm.state_dict().items()}
    reference.load_state_dict(module.onward.lstm.state_dict() | backward)
    words, lengths = torch.randn(6, 3, 4), torch.tensor([6, 3, 1])
    packed = reference(nn.utils.rnn.pack_padded_sequence(words, lengths))[0]
    mask = (layers.get_positions(words) < lengths)[:, :, None]
    states = torch.cat(module(words, lengths), 2) * mask
    torch.testing.assert_close(states, nn.utils.rnn.pad_packed_sequence(packed)[0])


def test_k_max_pool_ignores_padding():
    features = torch.tensor([[1.0, 2.0], [-3.0, 9.0], [4.0, 9.0], [2.0, 9.0]])[:, :, None]
    mask = torch.tensor([[1, 1], [1, 0], [1, 0], [1, 0]])[:, :, None]
    assert layers.k_max_pool(features, mask, 3).tolist() == [[4, 2, 1], [2, 0, 0]]


@pytest.mark.parametrize("name", NAMES)
def test_layer_dropout_applies_in_training_only(name):
    ids = torch.tensor([[3, 4, 5, 6]])
    for rate in (0, 0.5):
        network = build_untrained(name, dropout=0, word_dropout=0, layer_dropout=rate)
        expected = network(ids, ids.sign())
        assert torch.equal(network(ids, ids.sign()), expected)
        assert torch.allclose(network.train()(ids, ids.sign()), expected, atol=1e-5) == (rate == 0)
