"""A faster forward pass over the weights of a BERT, ELECTRA or RoBERTa encoder.

It gives the states that transformers gives. It saves work by computing only the first position
in the last layer, by drawing dropout masks a byte at a time, and by leaving dropout off the
attention weights.
"""

from typing import Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from tourism_nlp.neural import ATTENTION_OPERATOR

_FAMILY = ("bert", "electra", "roberta", "xlm-roberta", "camembert")
# Not cuDNN's, which makes a new plan for each shape: length-sorted batches seldom repeat one.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def is_supported(config: Any) -> bool:
    """Whether `encode` can run this encoder."""
    positions = getattr(config, "position_embedding_type", "absolute")
    return config.model_type in _FAMILY and positions == "absolute" and not config.is_decoder


def encode(encoder: Any, ids: Any, mask: Any) -> Any:
    """The last layer's states, of shape (batch, length, width)."""
    states, rate = _run_lower_layers(encoder, ids, mask)
    return _run_layer(encoder.encoder.layer[-1], states, mask, rate)


def encode_first_position(encoder: Any, ids: Any, mask: Any) -> tuple[Any, Any]:
    """The last layer's output at position 0, (batch, 1, width), and its input at every position."""
    states, rate = _run_lower_layers(encoder, ids, mask)
    layer = encoder.encoder.layer[-1]
    context = _attend_from_first(layer.attention.self, states, mask)
    return _run_feed_forward(layer, states[:, :1], context, rate), states


def _run_lower_layers(encoder: Any, ids: Any, mask: Any) -> tuple[Any, float]:
    """The input states of the last layer, and the dropout rate."""
    rate = encoder.config.hidden_dropout_prob if encoder.training else 0.0
    states = _apply_dropout(_embed_tokens(encoder, ids), rate)
    if hasattr(encoder, "embeddings_project"):
        states = encoder.embeddings_project(states)
    for layer in encoder.encoder.layer[:-1]:
        states = _run_layer(layer, states, mask, rate)
    return states, rate


def _embed_tokens(encoder: Any, ids: Any) -> Any:
    tables = encoder.embeddings
    positions = torch.arange(ids.shape[1], device=ids.device)
    if encoder.config.model_type not in ("bert", "electra"):
        positions = positions + tables.padding_idx + 1
    offsets = tables.position_embeddings(positions) + tables.token_type_embeddings.weight[0]
    return tables.LayerNorm(tables.word_embeddings(ids) + offsets)


def _run_layer(layer: Any, states: Any, mask: Any, rate: float) -> Any:
    attention = layer.attention.self
    operands = attention.query(states), attention.key(states), attention.value(states)
    if torch.onnx.is_in_onnx_export():
        context = _ExportedAttention.apply(*operands, mask.sum(1), attention.num_attention_heads)
    else:
        context = _attend(*operands, mask, attention.num_attention_heads)
    return _run_feed_forward(layer, states, context, rate)


def _attend_from_first(attention: Any, states: Any, mask: Any) -> Any:
    """The context of position 0, without projecting every position to a key and a value.

    For each head, q . (W_k x) = (W_k^T q) . x, and the weighted sum of the states goes through W_v
    once. The key's bias adds the same to every score, so the softmax cancels it.
    """
    heads, head_width = attention.num_attention_heads, attention.attention_head_size
    head_masks = torch.eye(heads, dtype=states.dtype, device=states.device)
    head_masks = head_masks[:, :, None].expand(heads, heads, head_width).flatten(1)
    queries = attention.query(states[:, :1]) * (head_masks * head_width**-0.5)
    scores = (queries @ attention.key.weight) @ states.transpose(1, 2)
    weights = scores.masked_fill(mask[:, None] == 0, -torch.inf).softmax(-1)
    return (attention.value(weights @ states) * head_masks).sum(1, keepdim=True)


def _run_feed_forward(layer: Any, states: Any, context: Any, rate: float) -> Any:
    """The part of a layer that follows attention."""
    output = layer.attention.output
    attended = output.LayerNorm(states + _apply_dropout(output.dense(context), rate))
    expanded = layer.output.dense(layer.intermediate(attended))
    return layer.output.LayerNorm(attended + _apply_dropout(expanded, rate))


def _attend(query: Any, key: Any, value: Any, mask: Any, heads: int) -> Any:
    query, key, value = (t.unflatten(2, (heads, -1)).transpose(1, 2) for t in (query, key, value))
    visible = mask[:, None, None, :].bool()
    if query.device.type == "cpu" and query.dtype == torch.bfloat16:
        # The fused kernel's backward pass is four times slower than this in bfloat16 on a CPU.
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
        context = (scores + visible.to(scores.dtype).log()).softmax(-1) @ value
    else:
        with sdpa_kernel(_KERNELS):
            context = functional.scaled_dot_product_attention(query, key, value, visible)
    return context.transpose(1, 2).flatten(2)


class _ExportedAttention(torch.autograd.Function):
    """Exports as one fused operator."""

    @staticmethod
    def forward(_: Any, query: Any, key: Any, value: Any, lengths: Any, heads: int) -> Any:
        return _attend(query, key, value, torch.arange(key.shape[1]) < lengths[:, None], heads)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, lengths: Any, heads: int) -> Any:
        operands = (query, key, value, lengths)
        context = graph.op(ATTENTION_OPERATOR, *operands, q_num_heads_i=heads, kv_num_heads_i=heads)
        return context.setType(query.type())


def _apply_dropout(states: Any, rate: float) -> Any:
    if not rate:
        return states
    if states.device.type != "cpu":
        return functional.dropout(states, rate)
    # Drawing one random number per element takes a quarter of a small encoder's step.
    words = torch.empty(states.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    threshold = round(rate * 256)
    keep_mask = words.view(torch.uint8)[: states.numel()].view(states.shape) >= threshold
    return states * keep_mask.to(states.dtype).mul_(256 / (256 - threshold))
