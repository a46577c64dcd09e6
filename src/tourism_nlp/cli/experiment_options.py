"""The options and output that `evaluate`, `compare` and `ablate` have in common."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from tourism_nlp.cli.options import parse_options, print_stderr
from tourism_nlp.errors import InputError, MissingExtraError, require_modules
from tourism_nlp.utils.plotting import REQUIRED_MODULES

LabelColumns = Annotated[
    list[str] | None,
    Option("--label-column", metavar="[TASK=]COLUMN", help="Repeat for more tasks, or PL and NL."),
]
LabelMap = Annotated[
    list[str] | None, Option(metavar="OLD=NEW", help="Replace a label. Repeatable.")
]
Drop = Annotated[list[str] | None, Option(metavar="LABEL", help="Leave out a class. Repeatable.")]
Figures = Annotated[Literal["png", "pdf", "svg", "none"], Option(help="The format of the figures.")]


def parse_value(text: str) -> Any:
    """Parse `text` as the value of a `KEY=VALUE` option."""
    return parse_options([f"value={text}"])["value"]


def parse_label_map(pairs: list[str] | None) -> dict[str, Any]:
    """Parse `["-1=negative"]`. Unlike an option's name, a label keeps its hyphens."""
    label_map = {}
    for pair in pairs or ():
        old, _, new = pair.rpartition("=")
        if not (old.strip() and new.strip()):
            raise InputError(f"Write --label-map as OLD=NEW, such as 0=negative, not {pair!r}.")
        label_map[old] = parse_value(new)
    return label_map


def write_result(result: Any, output_directory: Path | None, figures: str) -> None:
    """Print the tables, then save `result`. Without the `train` extra, figures are skipped."""
    print(result)
    if output_directory is None:
        return
    try:
        if figures != "none":
            require_modules("Drawing figures", *REQUIRED_MODULES)
    except MissingExtraError as error:
        print_stderr(f"No figures were drawn. {error}")
        figures = "none"
    result.save(output_directory, None if figures == "none" else figures)
    print_stderr(f"Wrote {output_directory}")
