"""Rewriting an ONNX graph to int8, so that no text's result depends on the rest of its batch.

ONNX Runtime's dynamic quantization takes one scale from the whole batch, padding included. Here
an activation has a static scale, calibrated on sample texts. Where outliers would make that scale
too coarse, it has one scale per token instead, which costs five more operators.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tourism_nlp.neural.runtime import create_session, run_session

# 255 x 64 x 2 fits in 16 bits, which is what AVX2 without VNNI adds pairs of products in.
_MAX_WEIGHT = 64
_MIN_MATRIX_SIZE = 4096
_MIN_COLUMNS = 64
"""A narrower product is an output head: int8 would add noise to the logits and save no time."""

_RANGE_MARGIN = 1.1
_MAX_STATIC_STEP_RATIO = 2.5
"""How much coarser than the average per-token step a static quantization step may be."""


class _StaticScale(NamedTuple):
    step: float
    zero_point: int


def quantize_graph(graph: bytes, batches: Iterable[tuple[np.ndarray, np.ndarray]] = ()) -> bytes:
    """Convert the matrix products and embedding tables of `graph` to int8.

    `batches` are the ids and masks that calibrate static scales. Without any, all are per token.
    """
    model = onnx.load_from_string(graph)
    rewriter = _Rewriter(model.graph)
    rewriter.rewrite(_calibrate_scales(model, rewriter.get_activation_names(), batches))
    if not any(opset.domain == "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model.SerializeToString()


def _calibrate_scales(
    model: Any, names: list[str], batches: Iterable[tuple[np.ndarray, np.ndarray]]
) -> dict[str, _StaticScale]:
    """A scale for each of the activations `names` whose range is narrow enough."""
    statistics: list[list[tuple[float, float, float]]] = []
    for activations in _run_with_outputs(model, names, batches):
        statistics.append([(a.min(), a.max(), np.abs(a).max(-1).mean()) for a in activations])
    scales = {}
    for name, rows in zip(names, zip(*statistics, strict=True), strict=False):
        lows, highs, token_peaks = np.array(rows).T
        low, high = _RANGE_MARGIN * min(0, lows.min()), _RANGE_MARGIN * max(0, highs.max())
        step = (high - low) / 255
        if 0 < step <= _MAX_STATIC_STEP_RATIO * token_peaks.mean() / 127:
            scales[name] = _StaticScale(step, round(-low / step))
    return scales


def _run_with_outputs(
    model: Any, names: list[str], batches: Iterable[tuple[np.ndarray, np.ndarray]]
) -> Iterator[list[np.ndarray]]:
    session = None
    for ids, mask in batches if names else ():
        if session is None:
            model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
            session = create_session(model.SerializeToString(), 1)
            del model.graph.output[-len(names) :]
        yield run_session(session, ids, mask, names)


def _round_matrix(matrix: np.ndarray, axis: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(matrix).max(axis, keepdims=True), 1e-12) / limit
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


class _Rewriter:
    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self.initializers = {tensor.name: tensor for tensor in graph.initializer}
        self.consumers: dict[str, list[Any]] = {output.name: [None] for output in graph.output}
        for node in graph.node:
            for name in node.input:
                self.consumers.setdefault(name, []).append(node)
        self.nodes: list[Any] = []
        self.activations: dict[str, tuple[list[str], str | None]] = {}

    def get_activation_names(self) -> list[str]:
        """The inputs of the matrix products that will be converted."""
        return list(dict.fromkeys(n.input[0] for n in self.graph.node if self._is_product(n)))

    def rewrite(self, scales: dict[str, _StaticScale]) -> None:
        written: set[str] = set()
        for node in self.graph.node:
            if self._is_product(node):
                written.add(self._add_product(node, scales.get(node.input[0])))
            elif self._is_embedding(node):
                self._add_embedding(node)
            elif written.isdisjoint(node.output):
                self.nodes.append(node)
        used = {name for node in self.nodes for name in node.input}
        self.graph.ClearField("node")
        self.graph.node.extend(self.nodes)
        self.graph.ClearField("initializer")
        self.graph.initializer.extend(t for name, t in self.initializers.items() if name in used)

    def _is_product(self, node: Any) -> bool:
        return (
            node.op_type == "MatMul"
            and self._is_matrix(node.input[1])
            and self.initializers[node.input[1]].dims[1] >= _MIN_COLUMNS
        )

    def _is_embedding(self, node: Any) -> bool:
        reads_rows = node.op_type == "Gather" and all(a.i == 0 for a in node.attribute)
        return reads_rows and self._is_matrix(node.input[0])

    def _is_matrix(self, name: str) -> bool:
        tensor = self.initializers.get(name)
        return bool(
            tensor is not None
            and len(tensor.dims) == 2
            and tensor.data_type == onnx.TensorProto.FLOAT
            and np.prod(tensor.dims) >= _MIN_MATRIX_SIZE
        )

    def _add_product(self, node: Any, scale: _StaticScale | None) -> str:
        """Replace a `MatMul` and, with a static `scale`, its bias. Return the output's name."""
        matrix = numpy_helper.to_array(self.initializers[node.input[1]])
        weights, weight_scales = _round_matrix(matrix, 0, _MAX_WEIGHT)
        (values, step, zero_point), peaks = self._quantize_activation(node.input[0], scale)
        inputs = [values, self._add_constant(weights), step, self._add_constant(weight_scales[0])]
        inputs.append(zero_point)
        output = str(node.output[0])
        if peaks is None and (bias := self._find_bias(output, matrix.shape[1])):
            inputs, output = [*inputs, "", bias], self.consumers[output][0].output[0]
        product = self._add_node(
            "MatMulIntegerToFloat", inputs, None if peaks else output, domain="com.microsoft"
        )
        return self._add_node("Mul", [product, peaks], output) if peaks else product

    def _find_bias(self, product: str, size: int) -> str | None:
        """The constant vector that is added to `product`, if nothing else reads `product`."""
        node, *others = self.consumers[product]
        if others or node is None or node.op_type != "Add":
            return None
        tensors = [self.initializers[name] for name in node.input if name in self.initializers]
        return next((tensor.name for tensor in tensors if tensor.dims == [size]), None)

    def _quantize_activation(
        self, name: str, scale: _StaticScale | None
    ) -> tuple[list[str], str | None]:
        """The uint8 values with their step and zero point, and each token's peak if not static."""
        if name not in self.activations:
            values, peaks = name, None
            if scale is None:
                last_axis = self._add_constant(np.array([-1]))
                peaks = self._add_node("ReduceMax", [self._add_node("Abs", [name]), last_axis])
                peaks = self._add_node("Add", [peaks, self._add_constant(np.float32(1e-12))])
                values = self._add_node("Mul", [name, self._add_node("Reciprocal", [peaks])])
                scale = _StaticScale(1 / 127, 128)
            step = self._add_constant(np.float32(scale.step))
            zero_point = self._add_constant(np.uint8(scale.zero_point))
            values = self._add_node("QuantizeLinear", [values, step, zero_point])
            self.activations[name] = [values, step, zero_point], peaks
        return self.activations[name]

    def _add_embedding(self, node: Any) -> None:
        table = numpy_helper.to_array(self.initializers[node.input[0]])
        rows, scales = (
            self._add_node("Gather", [self._add_constant(array), node.input[1]])
            for array in _round_matrix(table, 1, 127)
        )
        floats = self._add_node("Cast", [rows], to=onnx.TensorProto.FLOAT)
        self._add_node("Mul", [floats, scales], node.output[0])

    def _add_constant(self, value: Any) -> str:
        name = f"int8/constant{len(self.initializers)}"
        self.initializers[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def _add_node(
        self, operator: str, inputs: list[str], output: str | None = None, **attributes: Any
    ) -> str:
        output = output or f"int8/value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output
