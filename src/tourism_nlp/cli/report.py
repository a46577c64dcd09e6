"""`tourism-nlp report`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tourism_nlp.cli.options import (
    AspectsFile,
    Device,
    Files,
    Models,
    add_read_options,
    print_stderr,
)

if TYPE_CHECKING:
    from tourism_nlp.tables import ReadOptions


@add_read_options(
    "group_column", "date_column", "rating_column", "rating_scale", "day_first", "year_first"
)
def report(
    files: Files,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="NAME.html, which also writes NAME.tables.xlsx; or NAME.xlsx for the tables only.",
        ),
    ] = Path("report.html"),
    models: Models = None,
    since: Annotated[
        str | None,
        Option(
            metavar="DATE",
            help="Start of the current period, such as 2024-01. By default, the last 12 months.",
        ),
    ] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="End of the current period, inclusive.")
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="Of the report: zh, es or en. By default, the reviews' own."),
    ] = None,
    aspects_file: AspectsFile = None,
    only_own_aspects: Annotated[
        bool, Option("--only-own-aspects", help="Use only the aspects of --aspects-file.")
    ] = False,
    tables: Annotated[
        bool, Option("--tables/--no-tables", help="Write the workbook beside the page.")
    ] = True,
    device: Device = "auto",
    *,
    read_options: "ReadOptions",
) -> None:
    """Show what visitors complain about at each place, what has changed and what to fix first."""
    from tourism_nlp.report.builder import build_report
    from tourism_nlp.report.result import is_workbook_path
    from tourism_nlp.routing import parse_model_options
    from tourism_nlp.tables import check_output

    output_paths = [output]
    if not is_workbook_path(output) and tables:
        # Not plain NAME.xlsx: that may be the input, or the user's own report.
        output_paths.append(output.with_suffix(".tables.xlsx"))
    for path in output_paths:
        check_output(path, [*files, *filter(None, [aspects_file])])
    result = build_report(
        files,
        parse_model_options(models),
        since=since,
        until=until,
        language=language,
        aspects=aspects_file,
        only_own_aspects=only_own_aspects,
        device=device,
        notify=print_stderr,
        **asdict(read_options),
    )
    result.save(*output_paths)
    counts = result.tables["overall"].row(0, named=True)
    print_stderr(
        f"Wrote {' and '.join(map(str, output_paths))}. Rows: {counts['reviews']:,} counted, "
        f"{counts['duplicates']:,} duplicate, {counts['unscored']:,} not scored."
    )
