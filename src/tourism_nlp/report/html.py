"""The HTML page: one file that loads nothing."""

import base64
import hashlib
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
import polars as pl

from tourism_nlp.report.aggregation import tabulate_labels
from tourism_nlp.report.data import Evidence, ReportData
from tourism_nlp.report.quotes import truncate_text
from tourism_nlp.report.review_payload import serialize_reviews
from tourism_nlp.report.statistics import SMALL_SAMPLE, compute_wilson_interval
from tourism_nlp.report.summary import format_compared_periods

MAX_PLACES = 1000

_MAX_CARDS = 4
_MAX_TOPIC_ROWS = 500
_MAX_LISTED_ROWS = 100
_MAX_LISTED_BYTES = 450
_EXAMPLE_BYTES = (24, 110)
_SHADE_COUNT = 5
_COLOR_COUNT = 8
_SCRIPTS = ("dom.js", "tables.js", "chart.js", "reviews.js", "details.js")


def render_page(report: ReportData) -> str:
    """Return the page of `report`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tourism_nlp.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    messages = report.messages
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "separators": (",", ":"),
        "default": str,
    }
    environment.filters.update(
        count=messages.format_count,
        percent=messages.format_percent,
        decimal=messages.format_decimal,
    )
    environment.globals.update(
        _build_context(report),
        format_compared_periods=partial(format_compared_periods, messages=messages),
    )
    style, script = _read_assets("report.css"), _read_assets(*_SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hash_source(style)}; script-src {_hash_source(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return environment.get_template("report.html").render(style=style, script=script, policy=policy)


def _read_assets(*names: str) -> str:
    directory = files("tourism_nlp.report") / "templates"
    return "\n".join((directory / name).read_text("utf-8") for name in names)


def _hash_source(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode('utf-8')).digest()).decode()}'"


def _build_context(report: ReportData) -> dict[str, Any]:
    tables, messages = report.tables, report.messages
    is_largest = pl.col("reviews").rank("ordinal", descending=True) <= MAX_PLACES
    # Group 0 is all reviews. A single place is that group, and needs no table of places.
    has_places = tables["places"].height > 1
    groups = tables["places"].filter(is_largest).with_row_index("id", int(has_places))
    places, group_ids = groups.filter(has_places), groups.select("id", "place")
    topics = (
        tables["topics"]
        .join(group_ids.rename({"id": "group"}), on="place", maintain_order="left")
        .with_row_index("id")
    )
    labels = [
        {
            "column": column,
            "name": messages.translate("labels", label) if report.polar else label,
            "color": label if report.polar else f"own{index % _COLOR_COUNT}",
        }
        for index, (label, column) in enumerate(report.label_columns.items())
    ]
    aspects = tables["aspects"].sort("current_complaints", descending=True, maintain_order=True)
    aspect_names = aspects["aspect"].to_list()
    reviews_json, embedded_count = serialize_reviews(
        report, places.select("id", "place"), topics.select("id", "place", "topic"), aspect_names
    )
    overall = tables["overall"].row(0, named=True)
    return {
        "report": report,
        "t": messages,
        "labels": labels,
        "overall": overall,
        "label_shares": tabulate_labels(
            tables["overall"], report.label_columns, "current_"
        ).to_dicts(),
        "places": places.to_dicts(),
        "cards": _select_cards(places).to_dicts() if report.polar else [],
        "topics": _list_topics(topics, report.evidence).to_dicts(),
        "topic_count": tables["topics"].height,
        "cells": tables["place_aspects"].rows_by_key(["place", "aspect"], named=True, unique=True),
        "aspects": aspects.to_dicts(),
        "aspect_indices": {name: index for index, name in enumerate(aspect_names)},
        "current_totals": {
            "reviews": tables["places"]["current_reviews"].sum(),
            "complaints": dict(
                tables["place_aspects"].group_by("aspect").agg(pl.sum("current_complaints")).rows()
            ),
        },
        "examples": tables["quotes"]
        .filter(overall=True, label="negative")
        .rows_by_key("aspect", named=True),
        "heat_limits": _compute_heat_limits(tables["place_aspects"]),
        "listings": _build_listings(tables),
        "statuses": tables["unscored"].group_by("status").len().sort("status").rows(),
        "limits": {"small": SMALL_SAMPLE, "shades": _SHADE_COUNT},
        "reviews_json": reviews_json,
        "embedded_count": embedded_count,
        "data": {
            "messages": messages.sections["format"] | messages.sections["script"],
            "trends": messages.sections["trends"],
            "labels": labels,
            "aspects": [messages.translate("aspects", aspect) for aspect in aspect_names],
            "groups": _build_groups(report, places, group_ids, aspect_names),
            "topics": topics.select(
                "group",
                "trend",
                name="topic",
                count="review_count",
                first="first_date",
                last="last_date",
            ).to_dicts(),
            "isComplete": embedded_count == overall["reviews"],
        },
    }


def _select_cards(places: pl.DataFrame) -> pl.DataFrame:
    """Return the places that need attention: those getting worse, then the most negative now."""
    negative_low, _ = compute_wilson_interval(pl.col("current_negative"), pl.col("current_reviews"))
    if places.height > _MAX_CARDS:
        places = places.filter(pl.col("current_negative") > 0)
    order = [pl.col("trend") != "worse", "small_sample", -negative_low, "id"]
    return places.filter(pl.col("current_reviews") > 0).sort(order).head(_MAX_CARDS)


def _list_topics(topics: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """Return the topics of the page's table: new and growing ones first, and those gone last."""
    urgency = pl.col("trend").replace_strict({"new": 0, "growing": 0, "gone": 2}, default=1)
    topics = topics.sort(urgency, "id").head(_MAX_TOPIC_ROWS)
    clause = pl.col("text").str.slice("start", pl.col("end") - pl.col("start"))
    is_readable = pl.col("example").str.len_bytes().is_between(*_EXAMPLE_BYTES)
    contains_name = pl.col("example").str.to_lowercase().str.contains(pl.col("topic"), literal=True)
    examples = (
        evidence.topic_clauses.join(topics, on=["place", "topic"])
        .join(evidence.reviews.select("row", "date", "text"), on="row")
        .with_columns(example=clause)
        .sort(is_readable, contains_name, "date", "row", "start", descending=True, nulls_last=True)
        .unique("id", keep="first")
        .select("id", truncate_text(pl.col("example"), _EXAMPLE_BYTES[1]).alias("example"))
    )
    return topics.join(examples, on="id", maintain_order="left")


def _compute_heat_limits(cells: pl.DataFrame) -> dict[str, float]:
    """Return the values that get the darkest shade. Small samples and outliers do not set them."""
    large = cells.filter(pl.col("current_reviews") >= SMALL_SAMPLE)
    values = pl.col("current_complaint_share", "current_praise_share", "gap")
    limits = ((values.abs().quantile(0.98).fill_null(0) * 20).ceil() / 20).clip(0.05)
    return (large if large.height else cells).select(limits).row(0, named=True)


def _build_listings(tables: Mapping[str, pl.DataFrame]) -> list[dict[str, Any]]:
    listings = {
        "reasons.stars_disagree": tables["to_check"].filter(reason="stars_disagree"),
        "reasons.low_confidence": tables["to_check"].filter(reason="low_confidence"),
        "about.duplicates": tables["duplicates"],
    }
    text = truncate_text(pl.col("text"), _MAX_LISTED_BYTES).alias("text")
    return [
        {
            "title": title,
            "total": rows.height,
            "rows": rows.head(_MAX_LISTED_ROWS).with_columns(text).to_dicts(),
            "columns": [c.name for c in rows if c.name != "reason" and c.null_count() < len(c)],
        }
        for title, rows in listings.items()
        if rows.height
    ]


def _build_groups(
    report: ReportData, places: pl.DataFrame, group_ids: pl.DataFrame, aspects: list[str]
) -> list[dict[str, Any]]:
    """Return what the script shows of each group. Rows are lists, to keep 1,000 places small."""
    tables, count_columns = report.tables, list(report.label_columns.values())
    aspect = pl.col("aspect").cast(pl.Enum(aspects)).to_physical()
    month = pl.col("month").dt.year() * 12 + pl.col("month").dt.month() - 1

    def split_by_group(table: pl.DataFrame, *columns: Any) -> dict[Any, Any]:
        return (
            table.join(group_ids, on="place", maintain_order="left")
            .select("id", *columns)
            .rows_by_key("id")
        )

    months = split_by_group(tables["place_months"], month, *count_columns)
    months[0] = tables["months"].select(month, *count_columns).rows()
    priorities = split_by_group(
        tables["priorities"].join(
            tables["place_aspects"].drop("low", "high"),
            on=["place", "aspect"],
            maintain_order="left",
        ),
        aspect,
        "current_complaints",
        pl.col("current_complaint_share", "others_share", "star_impact", "low", "high").round(4),
    )
    name = report.messages("page.all_places") if places.height else report.subject
    overall = {**tables["overall"].row(0, named=True), "place": name, "answer": report.answer[0]}
    return [
        {
            "name": group["place"],
            "answer": group["answer"],
            "period": None
            if group["current_reviews"] == group["reviews"]
            else [group["current_from"], group["current_to"]],
            "months": months.get(index, []),
            "priorities": priorities.get(index, []),
        }
        for index, group in enumerate([overall, *places.iter_rows(named=True)])
    ]
