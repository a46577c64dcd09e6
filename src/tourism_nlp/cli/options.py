"""Options and helpers that commands share, plugins' commands included."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tourism_nlp.errors import InputError

__all__ = [
    "Device",
    "Files",
    "Models",
    "Options",
    "Seed",
    "add_read_options",
    "parse_options",
    "print_stderr",
]

Files = Annotated[
    list[Path],
    Argument(
        metavar="FILE",
        help="CSV, TSV, XLSX, JSON Lines, Parquet or plain lines; a directory; or - for stdin.",
    ),
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model",
        "-m",
        metavar="[LANGUAGE=]NAME",
        help="A ready model or a saved directory. Repeat for one per language: -m zh=DIR -m es=DIR."
        " By default, each row gets its language's ready model.",
    ),
]
AspectsFile = Annotated[
    Path | None,
    Option(metavar="FILE", help='Your own aspects, as JSON: {"aspect": ["word", ...]}.'),
]
Device = Annotated[str, Option("--device", metavar="NAME", help="auto, cpu or cuda.")]
Seed = Annotated[int, Option("--seed", min=0, max=2**32 - 1, help="Fixes everything random.")]
Options = Annotated[
    list[str] | None,
    Option("--option", metavar="KEY=VALUE", help="An option of the classifier. Repeatable."),
]

_COMMON_READ_OPTIONS = ("text_column", "title_column", "encoding", "sheet")
_READ_OPTIONS: dict[str, Any] = {
    "text_column": Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The column of reviews; repeat to join several. Inferred."),
    ],
    "title_column": Annotated[
        str | None,
        Option(metavar="NAME", help="A column to join to the text, or '' for none. Inferred."),
    ],
    "encoding": Annotated[
        str | None, Option(metavar="NAME", help="Of text files, such as gb18030. Detected.")
    ],
    "sheet": Annotated[
        str | None, Option(metavar="NAME", help="A sheet's name, or its number from 1.")
    ],
    "group_column": Annotated[
        str | None, Option(metavar="NAME", help="The column of places, or '' for none. Inferred.")
    ],
    "date_column": Annotated[
        str | None, Option(metavar="NAME", help="The column of dates, or '' for none. Inferred.")
    ],
    "rating_column": Annotated[
        str | None, Option(metavar="NAME", help="The column of ratings, or '' for none. Inferred.")
    ],
    "rating_scale": Annotated[
        int | None,
        Option(metavar="MAX", min=2, help="The highest rating, such as 5 or 10. Inferred."),
    ],
    "day_first": Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read 01/02/2024. Inferred."),
    ],
    "year_first": Annotated[bool, Option("--year-first", help="Read 24/01/02 as 2024-01-02.")],
}


def add_read_options(*extra_names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Decorate a command so that its `read_options` parameter is built from CLI options.

    The command gets `--text-column`, `--title-column`, `--encoding` and `--sheet`, and an option
    for each field of `tables.ReadOptions` in `extra_names`.
    """
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if name == "year_first" else None,
            annotation=_READ_OPTIONS[name],
        )
        for name in (*_COMMON_READ_OPTIONS, *extra_names)
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run_command(*args: Any, **kwargs: Any) -> None:
            # Deferred, so that --help does not import polars.
            from tourism_nlp.tables import ReadOptions

            values = {p.name: kwargs.pop(p.name, p.default) for p in parameters}
            command(*args, read_options=ReadOptions(**values), **kwargs)

        declared = inspect.signature(command).parameters.values()
        exposed = [p for p in declared if p.name != "read_options"] + parameters
        run_command.__signature__ = inspect.Signature(exposed)  # type: ignore[attr-defined]
        run_command.__annotations__ = {p.name: p.annotation for p in exposed}
        return run_command

    return decorate


_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def parse_options(pairs: Iterable[str] | None) -> dict[str, Any]:
    """`["epochs=2", "backbone=a/b"]` as keywords. A value is JSON if it can be, else text."""
    options: dict[str, Any] = {}
    for pair in pairs or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise InputError(f"Write an option as key=value, not {pair!r}.")
        try:
            parsed = json.loads(value)
        except ValueError:
            # As text, `False` would be true.
            parsed = _PYTHON_WORDS.get(value, value)
        options[name.replace("-", "_")] = parsed
    return options


def print_stderr(message: str) -> None:
    """Tell the user something on stderr, which leaves stdout to the results."""
    escaped = (c if c.isprintable() or c.isspace() else repr(c)[1:-1] for c in message)
    print("".join(escaped), file=sys.stderr, flush=True)
