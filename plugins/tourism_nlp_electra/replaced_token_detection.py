"""Replaced-token detection: the generator, the discriminator and their joint loss."""

from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional
from transformers.models.electra import modeling_electra

from tourism_nlp import Ragged
from tourism_nlp.neural import Frame
from tourism_nlp.neural.objective import make_batch_tensors
from tourism_nlp.neural.training import Objective
from tourism_nlp_electra import fast_forward
from tourism_nlp_electra.compact import Shape


class GeneratorDiscriminator(torch.nn.Module):
    """A discriminator, and a generator a quarter as wide that shares its embeddings."""

    def __init__(self, encoder: Any, discriminator_head: Any | None = None) -> None:
        super().__init__()
        config, words = encoder.config, encoder.get_input_embeddings()
        self.encoder = encoder
        self.discriminator_head = (
            discriminator_head or modeling_electra.ElectraDiscriminatorPredictions(config)
        )
        shape = Shape(config.num_hidden_layers, max(64, config.hidden_size // 256 * 64))
        small = shape.config(
            words.num_embeddings,
            embedding_size=words.embedding_dim,
            max_position_embeddings=config.max_position_embeddings,
        )
        self.generator = transformers.ElectraModel(small)
        self.generator.embeddings.word_embeddings = words
        if config.model_type in ("bert", "electra"):
            self.generator.embeddings.position_embeddings = encoder.embeddings.position_embeddings
        self.generator_head = modeling_electra.ElectraGeneratorPredictions(small)
        self.word_bias = torch.nn.Parameter(torch.zeros(words.num_embeddings))

    def predict_masked(self, masked: Any, mask: Any, hidden: Any) -> Any:
        """The generator's logits over the vocabulary, at the `hidden` positions only."""
        states = fast_forward.encode(self.generator, masked, mask)[hidden]
        words = self.encoder.get_input_embeddings().weight
        return functional.linear(self.generator_head(states), words, self.word_bias).float()

    def detect_replaced(self, corrupted: Any, mask: Any) -> Any:
        """The discriminator's logit that each token was replaced."""
        if fast_forward.is_supported(self.encoder.config):
            states = fast_forward.encode(self.encoder, corrupted, mask)
        else:
            states = self.encoder(input_ids=corrupted, attention_mask=mask).last_hidden_state
        return self.discriminator_head(states).float()


def choose_whole_words(words: Any, rate: float) -> Any:
    """Which tokens to hide, given each one's word number from 1, and 0 for frame and padding."""
    draws = torch.rand(len(words), int(words.max()) + 1, device=words.device).gather(1, words)
    draws[words == 0] = 2.0
    # The lowest draw is always taken, so even a tiny batch has something to learn from.
    return (draws < rate) | (draws == draws.min())


class ReplacedTokenDetection(Objective):
    """`L_MLM + weight * L_disc`."""

    def __init__(
        self, frame: Frame, ids: Ragged, words: Ragged, mask_id: int, rate: float, weight: float
    ) -> None:
        self.frame, self.ids, self.words = frame, ids, words
        self.mask_id, self.rate, self.weight = mask_id, rate, weight
        self.lengths = ids.lengths + frame.size
        self.no_word = Frame((0,) * len(frame.before), (0,) * len(frame.after))

    def data(self) -> list[np.ndarray]:
        return [self.ids.values, self.ids.offsets, self.words.values]

    def loss(self, network: Any, rows: np.ndarray, device: str) -> Any:
        ids, mask = make_batch_tensors(device, self.frame, self.ids, rows)
        words, _ = make_batch_tensors(device, self.no_word, self.words, rows)
        hidden = choose_whole_words(words, self.rate)
        logs = network.predict_masked(
            ids.masked_fill(hidden, self.mask_id), mask, hidden
        ).log_softmax(1)
        generator_loss = functional.nll_loss(logs, ids[hidden])
        corrupted = ids.masked_scatter(hidden, _sample_tokens(logs.detach()))
        real = mask.bool()
        discriminator_loss = functional.binary_cross_entropy_with_logits(
            network.detect_replaced(corrupted, mask)[real], (corrupted != ids)[real].float()
        )
        return (generator_loss + self.weight * discriminator_loss) * len(rows)


def _sample_tokens(logs: Any) -> Any:
    """One draw per row. `torch.multinomial` would draw a random number for every entry."""
    totals = logs.exp().cumsum(1)
    indices = torch.searchsorted(totals, torch.rand_like(totals[:, :1]) * totals[:, -1:])
    return indices[:, 0].clamp(max=logs.shape[1] - 1)
