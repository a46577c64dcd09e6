"""A Hugging Face classifier through ONNX Runtime's own optimizer and quantizer."""

import json
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers import optimizer

_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class _PositionalWrapper(torch.nn.Module):
    """Takes its inputs by position and gives a plain tensor, as the exporter needs."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Any, mask: Any, types: Any) -> Any:
        return self.model(input_ids=ids, attention_mask=mask, token_type_ids=types).logits


def export_int8(source: str, directory: Path) -> None:
    """Write `model.onnx`, `tokenizer.json` and `config.json`."""
    transformers.utils.logging.disable_progress_bar()
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        source, attn_implementation="eager", dtype=torch.float32
    )
    config, tokenizer = model.config, transformers.AutoTokenizer.from_pretrained(source)
    ids = torch.full((2, 8), 5, dtype=torch.int32)
    logging.disable(logging.WARNING)
    try:
        with (
            tempfile.TemporaryDirectory() as temp_directory,
            warnings.catch_warnings(action="ignore"),
        ):
            unoptimized_path = str(Path(temp_directory, "plain.onnx"))
            torch.onnx.export(
                _PositionalWrapper(model).eval(),
                (ids, torch.ones_like(ids), torch.zeros_like(ids)),
                unoptimized_path,
                input_names=_INPUTS,
                output_names=["logits"],
                dynamic_axes={name: {0: "batch", 1: "length"} for name in _INPUTS},
                opset_version=17,
                dynamo=False,
            )
            fused = optimizer.optimize_model(
                unoptimized_path, "bert", config.num_attention_heads, config.hidden_size
            )
            quantize_dynamic(
                fused.model,
                directory / "model.onnx",
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
    finally:
        logging.disable(logging.NOTSET)
    tokenizer.backend_tokenizer.save(str(directory / "tokenizer.json"))
    metadata = {
        "labels": [config.id2label[n] for n in range(config.num_labels)],
        "padding": tokenizer.pad_token_id or 0,
        "fused": {name: n for name, n in fused.get_fused_operator_statistics().items() if n},
    }
    (directory / "config.json").write_text(json.dumps(metadata), encoding="utf-8")
