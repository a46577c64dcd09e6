"""What this plugin registers."""

from pathlib import Path

from tourism_nlp import Record, hookimpl

ELECTRA_ZH = Path(__file__).parent / "models" / "electra-zh"
ELECTRA_ES = Path(__file__).parent / "models" / "electra-es"
ELECTRA_EN = Path(__file__).parent / "models" / "electra-en"

_NEEDS = ("torch", "transformers", "onnx", "safetensors")
_CLASSIFIERS = {"electra": "Electra", "bert": "Bert", "roberta": "Roberta"}
_COMMANDS = {
    "pretrain": "Pre-train an ELECTRA encoder on unlabelled reviews",
    "distill": "Teach a compact ELECTRA with one or several models",
    "import-hf": "Turn a Hugging Face sequence classifier into a model",
    "export-hf": "Write a model as a directory that transformers opens",
}


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """The transformer classifiers, their commands and the ready models."""
    package = "tourism_nlp_electra"
    return [
        Record("model", "electra-zh", f"{__name__}:ELECTRA_ZH", "Compact ELECTRA for Chinese"),
        Record("model", "electra-es", f"{__name__}:ELECTRA_ES", "Compact ELECTRA for Spanish"),
        Record("model", "electra-en", f"{__name__}:ELECTRA_EN", "Compact ELECTRA for English"),
        *(
            Record("classifier", name, f"{package}.classifier:{cls}", f"Fine-tuned {cls}", _NEEDS)
            for name, cls in _CLASSIFIERS.items()
        ),
        *(
            Record("command", name, f"{package}.commands:{name.replace('-', '_')}", summary, _NEEDS)
            for name, summary in _COMMANDS.items()
        ),
    ]
