"""Our transformers against `transformers.pipeline` and ONNX Runtime."""

from pathlib import Path
from typing import Any

from tourism_nlp_peers.encoders import OnnxInt8, TransformersPipeline

import tourism_nlp
from timing import reference_encoders as reference
from timing.context import (
    DATASETS,
    Context,
    Measure,
    Section,
    compute_ratios,
    get_native_precisions,
)
from tourism_nlp import bench
from tourism_nlp.bench import Contender

_PIPELINE_METHOD = (
    "transformers.pipeline gets length-sorted input at the best batch size of a search, and "
    "truncates at 512 tokens. A slow contender gets a subsample of the same mean length."
)


def _build_pipeline_peers(source: Path, description: str) -> dict[str, Any]:
    return {
        f"transformers.pipeline, {description}, {precision}": TransformersPipeline(
            source=str(source), precision=precision
        )
        for precision in get_native_precisions()
    }


def _compare_with_peers(
    context: Context, language: str, method: str, models: dict[str, Any], peers: dict[str, Any]
) -> Measure:
    def measure() -> Section:
        contenders = {name: Contender(model, device="cpu") for name, model in models.items()}
        run = context.measure(contenders | peers, context.build_workload(language))
        rows = compute_ratios(run.results[: len(models)], run.results[len(models) :])
        return Section(f"{method} {_PIPELINE_METHOD}", rows, [run])

    return measure


def prepare_electra_zh(context: Context) -> Measure:
    """`electra-zh` against ELECTRA-base in transformers and ELECTRA-small in ONNX Runtime."""
    base, small = (reference.build_random_classifier(context, s, "zh") for s in ("base", "small"))
    peers = _build_pipeline_peers(base, "ELECTRA-base shape")
    int8 = context.build_peer("onnx-small-zh", OnnxInt8(source=str(small)), "zh")
    peers["ONNX Runtime int8, ELECTRA-small shape"] = int8
    method = "The peers have random weights and bert-base-chinese's vocabulary."
    return _compare_with_peers(context, "zh", method, {"electra-zh": "electra-zh"}, peers)


def prepare_electra_es(context: Context) -> Measure:
    """`electra-es` against a base-size encoder in transformers."""
    base = reference.build_random_classifier(context, "base", "es")
    peers = _build_pipeline_peers(base, "base shape")
    method = "The peer has random weights, and xlm-roberta-base's shape and vocabulary."
    return _compare_with_peers(context, "es", method, {"electra-es": "electra-es"}, peers)


def prepare_electra_en(context: Context) -> Measure:
    """`electra-en` against `electra-es`, in tokens per second."""

    def measure() -> Section:
        runs = [
            context.measure(
                Contender(f"electra-{code}", device="cpu"), context.build_workload(code)
            )
            for code in ("en", "es")
        ]
        method = (
            "Each model on its language's test reviews, one after the other. Tokens are the "
            "model's own, without padding."
        )
        return Section(method, compute_ratios(runs[0].results, runs[1].results, "tokens"), runs)

    return measure


def prepare_imported(context: Context) -> Measure:
    """A base-size classifier after `import-hf`, against the same weights in transformers."""
    source = reference.build_base_classifier(context)
    directory = reference.import_model(context, source)
    models = {"imported base-size model": directory}
    classifier: Any = tourism_nlp.load(directory, "cpu").classifier
    if classifier.exported_precision != "int8":
        models["imported, int8 forced"] = reference.import_model(context, source, precision="int8")
    method = f"All run the same weights: {reference.describe_base_classifier(context)}."
    peers = _build_pipeline_peers(source, "same weights")
    return _compare_with_peers(context, "zh", method, models, peers)


def prepare_gpu(context: Context) -> Measure:
    """`imported` on a GPU in half precision, and the ready models on both devices."""
    device = "cpu" if context.tiny else "cuda"
    source = reference.build_base_classifier(context, device)
    # The GPU runs the float weights, so the int8 accuracy check is skipped.
    directory = reference.import_model(context, source, precision="int8")
    pair = {
        "imported base-size model": Contender(directory, device=device),
        "transformers.pipeline, same weights": TransformersPipeline(
            source=str(source), device=device
        ),
    }

    def measure() -> Section:
        runs = [bench.measure(pair, context.build_workload("zh"), seconds=10)]
        for language in DATASETS:
            model = f"electra-{language}"
            contenders = {
                f"{model} on the GPU": Contender(model, device=device),
                f"{model} on the CPU": Contender(model, device="cpu"),
            }
            runs.append(context.measure(contenders, context.build_workload(language)))
        method = (
            f"Half precision on both sides, with {reference.describe_base_classifier(context)}, "
            f"on {'real' if context.data else 'generated'} reviews. {_PIPELINE_METHOD}"
        )
        rows = [row for run in runs for row in compute_ratios(run.results[:1], run.results[1:])]
        return Section(method, rows, runs)

    return measure
