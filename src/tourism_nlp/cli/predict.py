"""`tourism-nlp predict`."""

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
from tourism_nlp.errors import InputError

if TYPE_CHECKING:
    from tourism_nlp.cli.prediction_writer import PredictionWriter
    from tourism_nlp.tables import ReadOptions

_PARSED_COLUMNS = {
    "text": "parsed_text",
    "place": "parsed_place",
    "date": "parsed_date",
    "rating": "parsed_rating",
    "duplicate_of": "duplicate_of",
}


@add_read_options(
    "group_column", "date_column", "rating_column", "rating_scale", "day_first", "year_first"
)
def predict(
    files: Files,
    model: Models = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. By default, CSV on stdout.",
        ),
    ] = None,
    aspects: Annotated[
        bool, Option("--aspects", help="Add a column for each aspect, such as price.")
    ] = False,
    evidence: Annotated[
        bool, Option("--evidence", help="Add the aspects, each with the clause that shows it.")
    ] = False,
    aspects_file: AspectsFile = None,
    only_own_aspects: Annotated[
        bool, Option("--only-own-aspects", help="Use only the aspects of --aspects-file.")
    ] = False,
    parsed_columns: Annotated[
        bool,
        Option(
            "--parsed-columns",
            help="Add the cleaned text, place, date, 1-5 rating and duplicates, as in the report.",
        ),
    ] = False,
    device: Device = "auto",
    *,
    read_options: "ReadOptions",
) -> None:
    """Add a label, a confidence and a status to every row, and keep the rest as it is."""
    from tourism_nlp.aspects import read_aspect_words
    from tourism_nlp.cli.prediction_writer import AspectOptions, PredictionWriter
    from tourism_nlp.routing import Router, parse_model_options
    from tourism_nlp.tables import check_output, get_output_format, write_chunks

    if only_own_aspects and aspects_file is None:
        raise InputError("--only-own-aspects needs --aspects-file.")
    if output == Path("-"):
        output = None
    if output is not None:
        # The files of a directory are checked below, once earlier outputs are left out.
        check_output(
            output, [path for path in (*files, aspects_file) if path and not path.is_dir()]
        )
    is_workbook = output is not None and get_output_format(output) == ".xlsx"
    keywords = read_aspect_words(aspects_file) if aspects_file else None
    router = Router(parse_model_options(model), device)
    aspect_options = None
    if only_own_aspects:
        aspect_options = AspectOptions(list(keywords or ()), keywords, None, evidence)
    elif aspects or evidence or keywords:
        names = list(dict.fromkeys([*router.aspect_names, *(keywords or ())]))
        aspect_options = AspectOptions(names, None, keywords, evidence)
    with read_options.open_files(files, print_stderr, languages=router.language_names) as tables:
        if output is not None:
            check_output(output, [table.path for table in tables if table.path])
        parsed = None
        if parsed_columns:
            parsed = read_options.read_files(tables, print_stderr).to_frame()
            parsed = parsed.select(*_PARSED_COLUMNS).rename(_PARSED_COLUMNS)
        with_source = len(tables) > 1 or any(path.is_dir() for path in files)
        writer = PredictionWriter(tables, router, aspect_options, with_source, parsed, print_stderr)
        if is_workbook:
            writer.check_fits_workbook()
        write_chunks(writer.generate_frames(), output, writer.original_headers)
    print_stderr(_summarize_run(writer, output))


def _summarize_run(writer: "PredictionWriter", output: Path | None) -> str:
    row_count = writer.status_counts.total()
    summary = f"Wrote {row_count:,} {'row' if row_count == 1 else 'rows'}"
    if output:
        summary += f" to {output}"
    if row_count:
        summary += ": " + ", ".join(f"{n:,} {s}" for s, n in writer.status_counts.most_common())
    if duplicate_count := writer.count_duplicates():
        summary += (
            f". Of the ok rows, {duplicate_count:,} duplicate an earlier one; report counts those "
            "once, and --parsed-columns marks them"
        )
    return summary + "."
