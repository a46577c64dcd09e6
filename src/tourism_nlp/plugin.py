"""The core's entry point."""

from tourism_nlp.registry import Record, hookimpl

_COMMANDS = {
    "predict": "Add a label to every row of a file",
    "report": "Compare places and aspects in one HTML page",
    "train": "Train a model on a labelled file",
    "evaluate": "Measure a model on a labelled file",
    "compare": "Score several models on one split and test the differences",
    "ablate": "Try every combination of a preprocessor's steps",
    "bench": "Measure speed, memory and accuracy",
    "plugins": "List what is installed",
}
_MODULES = {"ablate": "compare"}


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """Register the core's commands, and the preprocessor for text of any language."""
    plain = "tourism_nlp.preprocessing:Plain"
    return [
        Record("preprocessor", "plain", plain, "Text as it is written, in any language"),
        *(
            Record("command", name, f"tourism_nlp.cli.{_MODULES.get(name, name)}:{name}", summary)
            for name, summary in _COMMANDS.items()
        ),
    ]
