"""The networks: an embedding, an encoder that pools a text into `size` features, and a head.

An encoder is called with the embedded words, their mask and each text's length. Attribute names
are the keys of saved weights, so they must not change.
"""

import torch
from torch import Tensor, nn

from tourism_nlp_neural import layers
from tourism_nlp_neural.layers import BidirectionalLstm, Convolutions, ForwardLstm, WordEmbedding


class Network(nn.Module):
    """Maps `ids` and `mask` to the logits of every task."""

    def __init__(
        self, embedding: WordEmbedding, encoder: nn.Module, dropout: float, n_outputs: int
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.reader = encoder
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(encoder.size, n_outputs)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        features = self.reader(self.embedding(ids.t()), mask.t()[:, :, None], mask.sum(1))
        return self.output(self.dropout(features))


class PooledConvolutions(nn.Module):
    """The encoder of `textcnn` and `cnn`."""

    def __init__(self, convolutions: Convolutions) -> None:
        super().__init__()
        self.convolutions = convolutions
        self.size = convolutions.size

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([layers.max_pool(part, mask) for part in self.convolutions(words)], 1)


class SegmentConvolutions(nn.Module):
    """The encoder of `parallel-cnn`. The segments share their filters."""

    def __init__(self, convolutions: Convolutions, segment_count: int) -> None:
        super().__init__()
        self.convolutions = convolutions
        self.segment_count = segment_count
        self.size = convolutions.size * segment_count

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        # Padding gets an index past the last segment.
        segment = (layers.get_positions(words) * self.segment_count // lengths)[:, :, None]
        pooled = [
            layers.max_pool(part, segment == index)
            for part in self.convolutions(words)
            for index in range(self.segment_count)
        ]
        return torch.cat(pooled, 1)


class FinalState(nn.Module):
    """The encoder of `lstm`."""

    def __init__(self, lstm: ForwardLstm) -> None:
        super().__init__()
        self.lstm = lstm
        self.size = lstm.size

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        return layers.gather_positions(self.lstm(words), lengths - 1)


class FinalStates(nn.Module):
    """The encoder of `textrnn`."""

    def __init__(self, lstm: BidirectionalLstm) -> None:
        super().__init__()
        self.lstm = lstm
        self.size = lstm.size

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        forward, backward = self.lstm(words, lengths)
        return torch.cat([layers.gather_positions(forward, lengths - 1), backward[0]], 1)


class PooledContexts(nn.Module):
    """The encoder of `textrcnn`."""

    def __init__(self, lstm: BidirectionalLstm, embedding_size: int) -> None:
        super().__init__()
        self.lstm = lstm
        self.size = lstm.size
        self.projection = nn.Linear(self.size + embedding_size, self.size)

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        left, right = self.lstm(words, lengths)
        return layers.max_pool(self.projection(torch.cat([left, words, right], 2)), mask)


class AttendedStates(nn.Module):
    """The encoder of `textrnn-att`."""

    def __init__(self, lstm: BidirectionalLstm) -> None:
        super().__init__()
        self.lstm = lstm
        self.size = lstm.size
        self.score = nn.Linear(self.size, 1, bias=False)

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        states = torch.cat(self.lstm(words, lengths), 2)
        return layers.attention_pool(states, self.score(states.tanh()).permute(1, 2, 0), mask)


class RegionalLstm(nn.Module):
    """The encoder of `cnn-lstm`."""

    def __init__(self, convolutions: Convolutions, lstm: ForwardLstm, region_size: int) -> None:
        super().__init__()
        self.convolutions = convolutions
        self.lstm = lstm
        self.region_size = region_size
        self.size = lstm.size

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        span = self.region_size
        count = (words.size(0) + span - 1) // span
        words, mask = (layers.pad_end(part, span - 1)[: count * span] for part in (words, mask))
        responses = layers.mask_padding(torch.cat(self.convolutions(words), 2), mask)
        regions = responses.reshape(count, span, -1).amax(1).reshape(count, words.size(1), -1)
        return layers.gather_positions(self.lstm(regions.relu()), (lengths - 1) // span)


class MultichannelAttention(nn.Module):
    """The encoder of `cnn-lstm-att`.

    Each window's k-max features are the query of one attention channel over the LSTM's states;
    one more channel has a learned query. The channels and the CNN's features are concatenated.
    """

    def __init__(self, convolutions: Convolutions, lstm: ForwardLstm, top_k: int) -> None:
        super().__init__()
        self.convolutions = convolutions
        self.lstm = lstm
        self.queries = nn.ModuleList(
            nn.Linear(layer.out_features * top_k, lstm.size) for layer in convolutions.layers
        )
        self.own_query = nn.Parameter(torch.zeros(lstm.size))
        self.top_k = top_k
        self.scale = lstm.size**-0.5
        self.size = convolutions.size * top_k + lstm.size * (len(self.queries) + 1)

    def forward(self, words: Tensor, mask: Tensor, lengths: Tensor) -> Tensor:
        local = [layers.k_max_pool(part, mask, self.top_k) for part in self.convolutions(words)]
        queries = [
            layer(part) * self.scale for layer, part in zip(self.queries, local, strict=True)
        ]
        queries.append(self.own_query.expand_as(queries[0]))
        states = self.lstm(words)
        scores = (states.transpose(0, 1) @ torch.stack(queries, 2)).transpose(1, 2)
        return torch.cat([*local, layers.attention_pool(states, scores, mask)], 1)
