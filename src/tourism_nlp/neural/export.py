"""Exporting a torch network to an ONNX graph, in int8 where that gives the same predictions."""

import io
import logging
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import onnx
import torch

from tourism_nlp.errors import InputError
from tourism_nlp.neural.batching import Frame
from tourism_nlp.neural.quantization import quantize_graph
from tourism_nlp.neural.runtime import ATTENTION_OPERATOR, OUTPUT_NAMES, OnnxRunner

MAX_DISAGREEMENT = 0.02
MAX_BATCH_DRIFT = 0.005
MAX_PARAMETERS = 530_000_000
"""At four bytes each, just under the 2 GiB of a protocol buffer."""

_ATTENTION_OPSET = 24
_LOGIT_TOLERANCE = 2e-3

Probe = Callable[[bytes, bool], dict[str, np.ndarray]]
"""Returns a graph's probabilities for sample texts: batched or, given `True`, a few unbatched."""

logger = logging.getLogger(__name__)


def has_token_head(network: Any) -> bool:
    """Whether `network.forward_with_tokens` returns token logits."""
    return getattr(network, "token_head", None) is not None


class _BothOutputs(torch.nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Any, mask: Any) -> Any:
        return self.network.forward_with_tokens(ids, mask)


def to_onnx(network: Any, frame: Frame) -> bytes:
    """A graph from `ids` and `mask`, of any batch size and length, to the network's logits."""
    ids, mask = frame.pad(np.ones(8, np.int64), np.array([0, 0]), np.array([8, 5]))
    axes = {0: "batch", 1: "length"}
    outputs = {OUTPUT_NAMES[0]: {0: "batch"}}
    if has_token_head(network):
        network, outputs[OUTPUT_NAMES[1]] = _BothOutputs(network), axes
    graph = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        # `export_graph` tests for what the tracer's warnings can only suspect.
        warnings.simplefilter("ignore")
        # The tracing exporter takes a fraction of the newer one's time and handles LSTMs.
        torch.onnx.export(
            network.eval(),
            (torch.from_numpy(ids), torch.from_numpy(mask)),
            graph,
            input_names=["ids", "mask"],
            output_names=list(outputs),
            dynamic_axes={"ids": axes, "mask": axes, **outputs},
            opset_version=18,
            dynamo=False,
        )
    return _standardize_attention(graph.getvalue())


def _standardize_attention(graph: bytes) -> bytes:
    """Move `ATTENTION_OPERATOR` to the standard domain, at an opset the tracer cannot write."""
    domain = ATTENTION_OPERATOR.partition("::")[0]
    model = onnx.load_from_string(graph)
    nodes = [node for node in model.graph.node if node.domain == domain]
    if not nodes:
        return graph
    for node in nodes:
        query, key, value, lengths = node.input
        node.domain, node.input[:] = "", [query, key, value, "", "", "", lengths]
    del model.opset_import[:]
    model.opset_import.append(onnx.helper.make_opsetid("", _ATTENTION_OPSET))
    return model.SerializeToString()


def export_graph(network: Any, frame: Frame, token_ids: np.ndarray, window: int) -> bytes:
    """`to_onnx`, checked against torch on a batch that is unlike the traced one.

    The batch has a full `window` and two padded rows, filled from `token_ids`. Torch scores each
    row without padding, so the check also refuses a network whose logits depend on padding.
    """
    parameter_count = sum(weights.numel() for weights in network.parameters())
    if parameter_count > MAX_PARAMETERS:
        raise InputError(
            f"This network has {parameter_count:,} parameters, and the limit is "
            f"{MAX_PARAMETERS:,}. Choose a smaller backbone, or one with a smaller vocabulary."
        )
    values, starts = np.resize(token_ids[:window], window), np.zeros(3, np.int64)
    lengths = np.minimum(window, [window, 11, 2])
    remedy = "Choose another architecture, such as BERT, ELECTRA, RoBERTa or DistilBERT."
    try:
        graph = to_onnx(network, frame)
        actual = OnnxRunner(graph, 1).run(*frame.pad(values, starts, lengths))
        with torch.no_grad():
            rows = [frame.pad(values, starts[:1], length) for length in lengths[:, None]]
            expected = np.vstack([network(*map(torch.from_numpy, row)).numpy() for row in rows])
    except Exception as error:  # The exporter and ONNX Runtime have no common exception class.
        cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:200]}"
        raise InputError(f"This network cannot be exported to ONNX ({cause}). {remedy}") from error
    difference = np.abs(actual - expected).max()
    if not difference <= _LOGIT_TOLERANCE * max(1, np.abs(expected).max()):
        raise InputError(
            f"This network cannot be exported to ONNX: its logits in a padded batch differ from "
            f"torch's by {difference:.3g}. {remedy}"
        )
    return graph


def choose_graph(
    float_graph: bytes,
    precision: str,
    probe: Probe,
    batches: Iterable[tuple[np.ndarray, np.ndarray]] = (),
) -> tuple[bytes, str]:
    """The graph to save and its precision. `"auto"` takes int8 only if it passes both checks.

    `batches` calibrate the int8 scales.
    """
    if precision == "fp32":
        return float_graph, "fp32"
    int8_graph = quantize_graph(float_graph, batches)
    if precision == "int8":
        return int8_graph, "int8"
    expected = probe(float_graph, False)
    batched, unbatched = probe(int8_graph, False), probe(int8_graph, True)
    disagreement = max(np.mean(expected[t].argmax(1) != batched[t].argmax(1)) for t in expected)
    drift = max(np.abs(batched[t][: len(p)] - p).max() for t, p in unbatched.items())
    logger.info("int8 changes %.2f%% of labels and drifts by %.4f", 100 * disagreement, drift)
    if disagreement <= MAX_DISAGREEMENT and drift <= MAX_BATCH_DRIFT:
        return int8_graph, "int8"
    return float_graph, "fp32"
