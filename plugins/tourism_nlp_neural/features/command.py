"""`tourism-nlp features`."""

from pathlib import Path
from typing import Annotated

import polars as pl
from typer import Option

from tourism_nlp import InputError
from tourism_nlp.cli.options import Files, Seed, add_read_options, print_stderr
from tourism_nlp.tables import (
    ReadOptions,
    Reviews,
    check_output,
    get_output_format,
    make_unique_names,
    write_chunks,
)
from tourism_nlp_neural.features import FeatureWords, find_feature_words

_SEPARATOR = "; "
_COLUMN_NAMES = ("feature_words", "feature_categories")


@add_read_options()
def features(
    files: Files,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A table of the rows with their feature words. By default, CSV on stdout.",
        ),
    ] = None,
    save_lists: Annotated[
        Path | None, Option(metavar="FILE", help="Write the word lists, as JSON to edit.")
    ] = None,
    lists: Annotated[
        Path | None, Option(metavar="FILE", help="Use these lists instead of drafting new ones.")
    ] = None,
    expand: Annotated[
        bool, Option("--expand", help="Add the neighbours of the words in --lists.")
    ] = False,
    top: Annotated[int, Option(min=1, help="The number of frequent nouns to start from.")] = 200,
    neighbours: Annotated[int, Option(min=0, help="Nearest nouns to add for each.")] = 50,
    clusters: Annotated[
        int | None, Option(min=1, help="Use this many k-means categories instead of aspects.")
    ] = None,
    stop_words: Annotated[int, Option(min=0, help="The number of stop words to suggest.")] = 100,
    preprocessor: Annotated[
        str | None, Option(metavar="NAME", help="By default, that of the reviews' language.")
    ] = None,
    seed: Seed = 0,
    *,
    read_options: ReadOptions,
) -> None:
    """Find the things that reviews talk about, and list each review's."""
    if expand and not lists:
        raise InputError("--expand adds to the words in --lists. Give both.")
    output = None if output == Path("-") else output
    _check_outputs(output, save_lists, [*files, *filter(None, [lists])])
    words = FeatureWords.load(lists) if lists else None
    reviews = read_options.read(files, print_stderr)
    if words is None or expand:
        words = find_feature_words(
            reviews.texts,
            start=words,
            preprocessor=preprocessor,
            top=top,
            neighbours=neighbours,
            clusters=clusters,
            stop_words=stop_words,
            seed=seed,
        )
    words.preprocessor = preprocessor or words.preprocessor
    if save_lists:
        words.save(save_lists)
        count = sum(map(len, words.aspects.values()))
        print_stderr(
            f"Wrote {count:,} feature words to {save_lists}. Edit it and pass it with --lists."
        )
    write_chunks([_add_feature_columns(reviews, words)], output)
    if output:
        print_stderr(f"Wrote {len(reviews):,} rows to {output}.")


def _check_outputs(output: Path | None, save_lists: Path | None, inputs: list[Path]) -> None:
    if output and output.suffix.lower() == ".json":
        raise InputError(f"-o is for the table of reviews. For the lists: --save-lists {output}")
    if output:
        get_output_format(output)
        check_output(output, inputs)
    if save_lists and save_lists.suffix.lower() != ".json":
        raise InputError(f"The lists are JSON, so {save_lists} must end in .json.")
    if save_lists and save_lists.exists():
        raise InputError(
            f"{save_lists} exists and may hold your edits. "
            "Pass it with --lists, delete it, or choose another name."
        )


def _add_feature_columns(reviews: Reviews, words: FeatureWords) -> pl.DataFrame:
    """Return the input table with `feature_words` and `feature_categories` appended."""
    joined = pl.col("word", "category").unique(maintain_order=True).str.join(_SEPARATOR)
    matches = words.table(reviews.texts).group_by("row").agg(joined)
    rows = pl.DataFrame({"row": range(len(reviews))}, {"row": pl.Int64})
    columns = rows.join(matches, "row", "left", maintain_order="left").drop("row")
    columns.columns = make_unique_names(_COLUMN_NAMES, reviews.table.columns)
    return reviews.table.hstack(columns)
