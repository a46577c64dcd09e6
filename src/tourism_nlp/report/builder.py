"""`build_report`: read, score, aggregate and summarize."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tourism_nlp.aspects import AspectWords, read_aspect_words
from tourism_nlp.errors import InputError
from tourism_nlp.report import aggregation, flagged_rows
from tourism_nlp.report.data import Evidence
from tourism_nlp.report.i18n import LANGUAGES, MessageCatalog
from tourism_nlp.report.notes import describe_input, describe_method
from tourism_nlp.report.periods import DateLike, DateRange
from tourism_nlp.report.priorities import compute_priorities
from tourism_nlp.report.quotes import select_quotes, truncate_text
from tourism_nlp.report.result import Report
from tourism_nlp.report.scoring import ScoredReviews, score_reviews
from tourism_nlp.report.summary import SummaryWriter
from tourism_nlp.report.topics.table import tabulate_topics
from tourism_nlp.report.trends import Timeline
from tourism_nlp.routing import ModelSelection, Router
from tourism_nlp.tables import Notify, ReadOptions, Reviews

_MAX_SUBJECT_BYTES = 200
_MAX_EVIDENCE_CHARACTERS = 3000


def build_report(
    source: Any,
    model: ModelSelection = None,
    *,
    since: DateLike | None = None,
    until: DateLike | None = None,
    language: str | None = None,
    aspects: AspectWords | None = None,
    only_own_aspects: bool = False,
    group_column: str | None = None,
    date_column: str | None = None,
    rating_column: str | None = None,
    rating_scale: int | None = None,
    day_first: bool | None = None,
    year_first: bool = False,
    text_column: str | Sequence[str] | None = None,
    title_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    device: str = "auto",
    notify: Notify | None = None,
) -> Report:
    """Find what visitors complain about at each place, what has changed and what to fix first.

    Columns that are not named are inferred. Pass `""` to do without any but the text.

    Args:
        source: A file, a directory, several of them, or a polars or pandas DataFrame.
        model: A pipeline, a ready model's name or a directory, or a mapping from language codes
            to those. By default, each review goes to the ready model of its language.
        since: The start of the current period: a date, `"2024"`, `"2024-03"` or `"2024-03-15"`.
            By default, the current period is each place's last 12 months.
        until: The end of the current period, inclusive.
        language: Of the report: `"zh"`, `"es"` or `"en"`. By default, that of most reviews.
        aspects: Aspects to add to the model's, as `{aspect: words}` or a JSON file.
        only_own_aspects: Whether `aspects` replaces the model's aspects.
        group_column: The places. Without one, each file or sheet is a place.
        date_column: When each review was written.
        rating_column: The reviewer's rating.
        rating_scale: The highest rating, such as 5 or 10.
        day_first: How to read `01/02/2024`.
        year_first: Whether to read `24/01/02` as 2024-01-02.
        text_column: The reviews, in one column or several.
        title_column: Joined to the text.
        encoding: Of text files.
        sheet: A sheet's name, or its number from 1. By default, every sheet of reviews.
        device: `"auto"`, `"cpu"` or `"cuda"`.
        notify: Called with each line about which columns were taken and what could not be read.
    """
    messages = None if language is None else MessageCatalog(language)
    date_range = DateRange.parse(since, until)
    if only_own_aspects and aspects is None:
        raise InputError("only_own_aspects (--only-own-aspects) needs aspects (--aspects-file).")
    keywords = None if aspects is None else read_aspect_words(aspects)
    router = Router(model, device)
    reviews = ReadOptions(
        group_column=group_column,
        date_column=date_column,
        rating_column=rating_column,
        rating_scale=rating_scale,
        day_first=day_first,
        year_first=year_first,
        text_column=text_column,
        title_column=title_column,
        encoding=encoding,
        sheet=sheet,
    ).read(source, notify, all_sheets=True, languages=router.language_names)
    rows = reviews.to_frame()
    # Checked twice: here to fail before the slow step, and below for the rows that count.
    date_range.check_overlap(rows["date"])
    aspect_options = (keywords, None) if only_own_aspects else (None, keywords)
    scored = score_reviews(rows, router, *aspect_options)
    date_range.check_overlap(scored.reviews["date"])
    messages = messages or MessageCatalog(_choose_language(scored.reviews["language"]))
    subject = _choose_subject(reviews, rows)
    places = pl.col("place").fill_null(messages("page.unnamed"))
    scored = replace(scored, rows=scored.rows.with_columns(places))

    # polars releases the GIL, so the quotations are selected while Python segments the clauses.
    with ThreadPoolExecutor(1) as executor:
        tables, topic_clauses = _build_tables(scored, date_range, executor)
    if reviews.file_count > 1:
        tables = {name: _locate_rows_in_files(table, rows) for name, table in tables.items()}
    writer = SummaryWriter(scored, tables, messages)
    answers = pl.Series("answer", writer.summarize_places(), pl.String)
    tables["places"] = tables["places"].with_columns(answers)
    input_notes = describe_input(reviews, messages)
    aspect_paths = [Path(aspects)] if isinstance(aspects, str | os.PathLike) else []
    return Report(
        tables=tables,
        answer=writer.summarize_overall(),
        notes=[*input_notes, *describe_method(scored, model, messages)],
        input_note_count=len(input_notes),
        subject=subject,
        messages=messages,
        polar=scored.is_polar,
        label_columns=scored.label_columns,
        evidence=Evidence(scored.reviews, scored.opinions, topic_clauses),
        input_paths=[path.resolve() for path in (*reviews.paths, *aspect_paths)],
    )


def _choose_language(review_languages: pl.Series) -> str:
    modes = review_languages.drop_nulls().mode()
    return modes[0] if len(modes) == 1 and modes[0] in LANGUAGES else "en"


def _choose_subject(reviews: Reviews, rows: pl.DataFrame) -> str:
    names = pl.col("place").filter(pl.col("text") != "").unique()
    places = rows.select(truncate_text(names, _MAX_SUBJECT_BYTES)).to_series()
    is_one_place = reviews.roles["place"] and len(places) == 1
    return (is_one_place and places[0]) or reviews.name


def _build_tables(
    scored: ScoredReviews, date_range: DateRange, executor: Executor
) -> tuple[dict[str, pl.DataFrame], pl.DataFrame]:
    """Return the report's tables, and the clauses of its topics."""
    timeline = Timeline(scored.reviews, date_range, by_place=True)
    by_place = aggregation.Aggregator(scored, timeline)
    pooled_timeline = Timeline(scored.reviews, date_range, by_place=False)
    pooled = aggregation.Aggregator(scored, pooled_timeline)
    quotes = executor.submit(select_quotes, scored, timeline, pooled_timeline)
    topics, topic_clauses = tabulate_topics(scored.clauses, timeline)
    as_place = {"group": "place"}

    # A row without text, such as a spreadsheet's total, names no place.
    place_names = scored.rows.filter(pl.col("status") != "blank")["place"].unique()
    places = by_place.summarize_groups(place_names).rename(as_place)
    place_aspects = aggregation.add_gaps(by_place.count_aspects().rename(as_place), places)
    if scored.is_polar:
        places = aggregation.rank_places(places, place_aspects)
    else:
        places = places.sort("reviews", "place", descending=[True, False])
    duplicates = flagged_rows.list_duplicates(scored)
    unscored = flagged_rows.list_unscored_rows(scored)
    overall = (
        pooled.summarize_groups(pl.Series([""]))
        .drop("group")
        .with_columns(
            rows=scored.rows.height,
            duplicates=duplicates.height,
            unscored=unscored.height,
            undated=scored.reviews["date"].null_count(),
        )
    )
    opinions = scored.opinions.join(
        scored.reviews.select("row", "place", "date", "rating"), on="row", maintain_order="left"
    ).select(
        *("row", "place", "date", "rating", "aspect", "sentiment", "confidence"),
        pl.col("evidence").str.head(_MAX_EVIDENCE_CHARACTERS),
    )
    tables = {
        "overall": overall,
        "sentiment": aggregation.tabulate_labels(overall, scored.label_columns),
        "places": places,
        "priorities": compute_priorities(timeline.reviews, scored.opinions, place_aspects),
        "topics": topics,
        "aspects": pooled.count_aspects().drop("group"),
        "place_aspects": place_aspects,
        "months": pooled.count_months().drop("group"),
        "place_months": by_place.count_months().rename(as_place),
        "quotes": quotes.result(),
        "opinions": opinions,
        "to_check": flagged_rows.list_rows_to_check(scored),
        "duplicates": duplicates,
        "unscored": unscored,
    }
    return tables, topic_clauses


def _locate_rows_in_files(table: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Replace each row number through all files with a file and the row number in that file."""
    for row_column, file_column in (("row", "file"), ("duplicate_of", "duplicate_of_file")):
        if row_column in table.columns:
            origins = rows.select("file", "file_row")[table[row_column] - 1]
            table = table.with_columns(origins["file_row"].alias(row_column))
            table.insert_column(
                table.get_column_index(row_column), origins["file"].alias(file_column)
            )
    return table
