"""The layers that the networks are built from.

Sequences are (length, batch, features), the layout that LSTMs run in, and a `mask` is
(length, batch, 1): 1 at a word and 0 at padding. No layer's output depends on padding.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from tourism_nlp_neural.vocabulary import FIRST_WORD_ID, PADDING_ID, UNKNOWN_ID

_EMBEDDING_STD = 0.3
_MASK_PENALTY = 1e4
"""Subtracted from the scores of padding. It is finite in half precision."""


class WordEmbedding(nn.Embedding):
    """Embeddings with zeros for padding. `word_dropout` replaces words by `UNKNOWN_ID`."""

    def __init__(self, word_count: int, size: int, word_dropout: float) -> None:
        super().__init__(word_count, size, padding_idx=PADDING_ID)
        self.word_dropout = word_dropout
        self.weight.data *= _EMBEDDING_STD
        self.weight.data[:FIRST_WORD_ID] = 0

    def set_vectors(self, ids: Sequence[int], vectors: np.ndarray) -> None:
        """Copy `vectors` to the rows `ids`, rescaled so that one learning rate suits any source."""
        if std := np.sqrt(np.mean(np.square(vectors))):
            self.weight.data[ids] = torch.from_numpy(vectors * (_EMBEDDING_STD / std))

    def forward(self, ids: Tensor) -> Tensor:
        if self.training and self.word_dropout:
            dropped = torch.rand(ids.shape, device=ids.device) < self.word_dropout
            ids = ids.masked_fill(dropped & (ids != PADDING_ID), UNKNOWN_ID)
        return super().forward(ids)


class Convolutions(nn.Module):
    """For each width, the filters' responses to the window that starts at each word.

    A convolution is written as a `Linear` over shifted copies, which runs in int8 and bfloat16.
    Windows that pass the end of a text read zeros, however much padding follows.
    """

    def __init__(self, size: int, filters: int, widths: Sequence[int], dropout: float = 0) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.widths = list(widths)
        self.layers = nn.ModuleList(nn.Linear(width * size, filters) for width in widths)
        self.size = filters * len(widths)

    def forward(self, words: Tensor) -> list[Tensor]:
        padded = pad_end(self.dropout(words), max(self.widths) - 1)
        shifted = [padded[shift : shift + words.size(0)] for shift in range(max(self.widths))]
        return [
            layer(torch.cat(shifted[:width], 2))
            for width, layer in zip(self.widths, self.layers, strict=True)
        ]


class ForwardLstm(nn.Module):
    """The state after each word. Padding comes last, so it affects no word's state."""

    def __init__(self, size: int, hidden_size: int, dropout: float = 0) -> None:
        super().__init__()
        self.size = hidden_size
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(size, hidden_size)
        # A positive forget-gate bias keeps early words in the state of a long review.
        self.lstm.bias_hh_l0.data[hidden_size : 2 * hidden_size] += 1

    def forward(self, words: Tensor) -> Tensor:
        return self.lstm(self.dropout(words))[0]


class BidirectionalLstm(nn.Module):
    """Both directions' states at each word.

    Reversing each text by index keeps torch on its fused kernel; packed sequences do not.
    """

    def __init__(self, size: int, hidden_size: int, dropout: float = 0) -> None:
        super().__init__()
        self.size = 2 * hidden_size
        self.onward = ForwardLstm(size, hidden_size, dropout)
        self.backward = ForwardLstm(size, hidden_size, dropout)

    def forward(self, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        indices = get_positions(words)
        reversed_indices = torch.where(indices < lengths, lengths - 1 - indices, indices)
        return self.onward(words), gather_positions(
            self.backward(gather_positions(words, reversed_indices)), reversed_indices
        )


def pad_end(sequence: Tensor, count: int) -> Tensor:
    """Append `count` positions of zeros to `sequence`."""
    return torch.cat([sequence, *[torch.zeros_like(sequence[:1])] * count])


def get_positions(sequence: Tensor) -> Tensor:
    """Return the position indices of `sequence` as a column."""
    return torch.arange(sequence.size(0), device=sequence.device)[:, None]


def gather_positions(sequence: Tensor, indices: Tensor) -> Tensor:
    """Return each text's features at `indices`, of shape (batch,) or (length, batch)."""
    batch_size = sequence.size(1)
    rows = indices * batch_size + torch.arange(batch_size, device=sequence.device)
    return nn.functional.embedding(rows, sequence.flatten(0, 1))


def mask_padding(scores: Tensor, mask: Tensor) -> Tensor:
    """Lower `scores` at padding, so that maximum and softmax ignore it."""
    return scores + (mask.to(scores.dtype) - 1) * _MASK_PENALTY


def max_pool(features: Tensor, mask: Tensor) -> Tensor:
    """Take the maximum over each text, then ReLU, which is cheaper in this order."""
    return mask_padding(features, mask).amax(0).relu()


def k_max_pool(features: Tensor, mask: Tensor, k: int) -> Tensor:
    """Return each feature's `k` largest values after ReLU, descending and padded with zeros."""
    responses = pad_end(features.relu() * mask.to(features.dtype), k - 1)
    return responses.topk(k, 0).values.transpose(0, 1).flatten(1)


def attention_pool(states: Tensor, scores: Tensor, mask: Tensor) -> Tensor:
    """Average `states` with softmax weights from `scores`, of shape (batch, channels, length)."""
    weights = mask_padding(scores, mask.permute(1, 2, 0)).softmax(2)
    return (weights @ states.transpose(0, 1)).flatten(1)
