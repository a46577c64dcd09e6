"""The compact network of a ready model, and its first weights."""

import math
from typing import Any

import numpy as np
import torch
import transformers
from training_data import CLASSES, MAX_LENGTH

from tourism_nlp_electra.compact import Shape
from tourism_nlp_electra.network import Network

HEAD_COUNT = 4
_POSITION_PERIODS = (7, 13, 23, 47, 101, 211, 600)
# For each head, the offset that it first attends to and how sharply; 0 attends everywhere.
_HEAD_FOCUS = ((-1, 3.0), (1, 3.0), (-2, 1.0), (0, 0.4))


class FeatureEmbedding(torch.nn.Module):
    """Embeddings as a shared function of fixed `features`, plus a residual for each entry.

    What is learned of one word thus carries over to similar words and to its translations.
    """

    def __init__(self, features: np.ndarray, width: int) -> None:
        super().__init__()
        self.register_buffer("features", torch.from_numpy(features), persistent=False)
        self.projection = torch.nn.Linear(features.shape[1], width, bias=False)
        self.hidden = torch.nn.Linear(features.shape[1], width)
        self.output = torch.nn.Linear(width, width, bias=False)
        self.residuals = torch.nn.Parameter(torch.zeros(len(features), width))
        torch.nn.init.normal_(self.projection.weight, std=0.7 / math.sqrt(features.shape[1]))
        self.projection.weight.data[: 2 * len(_POSITION_PERIODS)] = 0
        torch.nn.init.zeros_(self.output.weight)

    def forward(self, ids: Any) -> Any:
        entries, inverse = ids.unique(return_inverse=True)
        features = self.features[entries]
        vectors = self.projection(features) + self.output(self.hidden(features).relu())
        residuals = torch.nn.functional.embedding(entries, self.residuals)
        if self.training:
            # An entry must also work without its residual, as rare entries do.
            residuals = residuals * (torch.rand(len(entries), 1, device=ids.device) > 0.15)
        return torch.nn.functional.embedding(inverse, vectors + residuals)


def create_network(shape: Shape, vocabulary_size: int, tasks: dict[str, list] = CLASSES) -> Network:
    """Create an untrained network with a head for each of `tasks`."""
    config = shape.config(
        vocabulary_size,
        num_attention_heads=HEAD_COUNT,
        hidden_act="relu",
        max_position_embeddings=MAX_LENGTH,
    )
    network = Network(transformers.ElectraForSequenceClassification(config))
    network.set_tasks(tasks)
    return network


@torch.no_grad()
def initialize_local_attention(network: Network) -> None:
    """Start the heads of the lower layers on neighbouring tokens.

    From random weights, attention needs far more text than there is to discover word order.
    """
    encoder = network.model.electra
    frequencies = 2 * math.pi / torch.tensor(_POSITION_PERIODS, dtype=torch.float32)
    count, angles = len(frequencies), torch.arange(MAX_LENGTH)[:, None] * frequencies
    positions = encoder.embeddings.position_embeddings.weight
    positions[:, : 2 * count] = 1.5 * torch.cat([angles.cos(), angles.sin()], 1)
    head_width = positions.shape[1] // HEAD_COUNT
    for layer in encoder.encoder.layer[:-1]:
        attention = layer.attention.self
        for head, (offset, sharpness) in enumerate(_HEAD_FOCUS):
            cos, sin = (offset * frequencies).cos().diag(), (offset * frequencies).sin().diag()
            rotation = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            scale = math.sqrt(sharpness * math.sqrt(head_width) / 3.5)
            block = np.s_[head * head_width : head * head_width + 2 * count, : 2 * count]
            attention.query.weight[block] = scale * rotation
            attention.key.weight[block] = scale * torch.eye(2 * count)


def extract_language(trained: Network, shape: Shape, entries: slice, tasks: dict) -> Network:
    """Return an ordinary network with `tasks` and one language's `entries` of the vocabulary."""
    ids = torch.arange(entries.start, entries.stop)
    prefix = "model.electra.embeddings.word_embeddings."
    weights = {n: w for n, w in trained.state_dict().items() if not n.startswith(prefix)}
    weights[prefix + "weight"] = trained.eval().model.get_input_embeddings()(ids).detach()
    network = create_network(shape, len(ids))
    network.load_state_dict(weights)
    network.set_tasks(tasks)
    return network.eval()
