"""Building a compact ELECTRA encoder, with initial weights from a larger one or at random."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import transformers

from tourism_nlp import InputError, Ragged, Views
from tourism_nlp.component import Component
from tourism_nlp.neural import batch_by_token_count, resolve_device
from tourism_nlp.neural.objective import make_batch_tensors
from tourism_nlp.neural.training import autocast, fork_rng, get_half_dtype
from tourism_nlp_electra import backbones, fast_forward, tokenizer_training

__all__ = ["Shape"]

_HEAD_WIDTH = 64
_EMBEDDING_STD = 0.08


@dataclass(frozen=True)
class Shape(Component):
    """The size of a compact encoder."""

    layers: int = 3
    width: int = 256
    feed_forward: int | None = None
    """By default, three times the width."""
    vocabulary: int = 16_000

    def __post_init__(self) -> None:
        self.check_integer(1, "layers", "width", "vocabulary")
        self.check_integer(1, "feed_forward", optional=True)
        if self.width % self.heads:
            raise InputError(f"width must be a multiple of {_HEAD_WIDTH}, not {self.width}.")

    @property
    def heads(self) -> int:
        """Attention heads per layer."""
        return max(1, self.width // _HEAD_WIDTH)

    def config(self, vocabulary: int, **changes: Any) -> Any:
        """A transformers configuration of this shape."""
        settings = {
            "vocab_size": vocabulary,
            "embedding_size": self.width,
            "hidden_size": self.width,
            "num_hidden_layers": self.layers,
            "num_attention_heads": self.heads,
            "intermediate_size": self.feed_forward or 3 * self.width,
        }
        return transformers.ElectraConfig(**settings | changes)


def create_encoder(
    texts: Views,
    shape: Shape,
    source: backbones.Backbone | None = None,
    seed: int = 0,
    device: str = "auto",
) -> tuple[Any, Any]:
    """An `ElectraModel` and a tokenizer learned from `texts`.

    From a `source` of the same width it takes the lowest layers and the embeddings. From a wider
    one it takes only embeddings: the source's encoding of each entry, reduced by PCA.
    """
    tokenizer = tokenizer_training.learn_tokenizer(texts.clean, shape.vocabulary)
    with fork_rng(seed), torch.no_grad():
        if source is None:
            return transformers.ElectraModel(shape.config(len(tokenizer))), tokenizer
        large, large_tokenizer, _ = backbones.load_backbone(source, "AutoModel")
        if large.config.hidden_size < shape.width:
            raise InputError(f"{source} is narrower than the width asked for, {shape.width}.")
        entries = tokenizer_training.spellings(tokenizer, texts)
        for name, token in tokenizer.special_tokens_map.items():
            entries[tokenizer.convert_tokens_to_ids(token)] = getattr(large_tokenizer, name) or ""
        rows = large_tokenizer(entries, add_special_tokens=False)["input_ids"]
        pieces = Ragged.from_rows([row or [large_tokenizer.unk_token_id or 0] for row in rows])
        if _can_copy_layers(large, shape):
            return _copy_lowest_layers(large, pieces, shape), tokenizer
        small = transformers.ElectraModel(shape.config(len(tokenizer)))
        frame = backbones.get_frame(large_tokenizer)
        vectors = _embed_vocabulary(large, frame, pieces, resolve_device(device))
        small.embeddings.word_embeddings.weight.copy_(_reduce_width(vectors, shape.width))
        return small, tokenizer


def _can_copy_layers(large: Any, shape: Shape) -> bool:
    config = large.config
    return bool(
        fast_forward.is_supported(config)
        and config.hidden_size == large.get_input_embeddings().embedding_dim == shape.width
        and shape.feed_forward in (None, config.intermediate_size)
        and shape.layers <= config.num_hidden_layers
    )


def _copy_lowest_layers(large: Any, pieces: Ragged, shape: Shape) -> Any:
    inherited = ("num_attention_heads", "intermediate_size", "type_vocab_size", "hidden_act")
    positions = backbones.get_max_positions(large.config)
    config = shape.config(
        len(pieces),
        max_position_embeddings=positions,
        **{name: getattr(large.config, name) for name in inherited},
    )
    weights = large.state_dict()
    words, table = "embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"
    totals = pieces.sum_rows(weights[words].numpy()[pieces.values])
    # The square root keeps a word of several pieces as long a vector as a word of one.
    weights[words] = torch.from_numpy(totals / np.sqrt(pieces.lengths)[:, None])
    weights[table] = weights[table][-positions:]
    small = transformers.ElectraModel(config)
    small.load_state_dict({name: weights[name] for name in small.state_dict()})
    return small


def _embed_vocabulary(large: Any, frame: Any, pieces: Ragged, device: str) -> Any:
    """Each entry's mean state in the middle and last layers, read on its own."""
    vectors = torch.empty(len(pieces), large.config.hidden_size)
    large.to(device)
    for rows in batch_by_token_count(pieces.lengths + frame.size, 2048):
        ids, mask = make_batch_tensors(device, frame, pieces, rows)
        with autocast(device, get_half_dtype(device)):
            layers = large(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        states = (layers[len(layers) // 2].float() + layers[-1]).cpu()
        indices = np.arange(ids.shape[1]) - len(frame.before)
        inside = torch.from_numpy((indices >= 0) & (indices < pieces.lengths[rows, None]))[
            ..., None
        ]
        vectors[torch.from_numpy(rows)] = (states * inside).sum(1) / inside.sum(1)
    return vectors


def _reduce_width(vectors: Any, width: int) -> Any:
    centered = vectors - vectors.mean(0)
    variances, axes = torch.linalg.eigh(centered.T @ centered)
    # Half-way to whitening: the first axes stay strongest without drowning the others.
    reduced = centered @ axes[:, -width:] / variances[-width:].clamp(min=1e-6) ** 0.25
    rotation = torch.linalg.qr(torch.randn(width, width)).Q
    return reduced @ rotation * (_EMBEDDING_STD / reduced.std())
