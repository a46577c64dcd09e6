"""The findings as sentences: what visitors complain about now, and what has changed."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from tourism_nlp.report.aggregation import (
    MAX_MAIN_COMPLAINTS,
    MIN_COMPLAINTS,
    select_main_complaints,
)
from tourism_nlp.report.i18n import MessageCatalog
from tourism_nlp.report.scoring import ScoredReviews
from tourism_nlp.report.statistics import MIN_PERIOD_REVIEWS, SMALL_SAMPLE

type Row = Mapping[str, Any]

_MAX_NAMED = 3


class SummaryWriter:
    """Describes `tables` in the language of `messages`."""

    def __init__(
        self, scored: ScoredReviews, tables: Mapping[str, pl.DataFrame], messages: MessageCatalog
    ) -> None:
        self._scored = scored
        self._tables = tables
        self._messages = messages

    def summarize_overall(self) -> list[str]:
        """Return paragraphs on all reviews together. The first is the headline."""
        messages, tables = self._messages, self._tables
        overall, has_places = tables["overall"].row(0, named=True), tables["places"].height > 1
        if not overall["reviews"]:
            paragraphs = [messages("answer.nothing"), messages("answer.nothing_why")]
        elif not self._scored.is_polar:
            paragraphs = [self._describe_labels(overall), messages("answer.own_labels")]
        else:
            complaints = select_main_complaints(tables["aspects"]).to_dicts()
            aspects = tables["aspects"].to_dicts()
            state = [self._describe_shares(overall), self._describe_complaints(complaints)]
            change = [
                self._describe_trend(overall, has_places),
                self._describe_aspect_trends(aspects),
            ]
            if has_places:
                actions = [self._describe_place_trends(), self._describe_rising_topics()]
            else:
                actions = [
                    self._describe_priority(tables["priorities"].to_dicts()),
                    self._describe_topics(tables["topics"].to_dicts()),
                ]
            paragraphs = [
                self._write_headline(overall, complaints),
                messages.join_sentences([*state, self._describe_praise(aspects)]),
                messages.join_sentences(change),
                messages.join_sentences(actions),
            ]
        return list(filter(None, [*paragraphs, self._describe_excluded_rows(overall)]))

    def summarize_places(self) -> list[str]:
        """Return a paragraph for each row of the table `places`."""
        tables = self._tables
        aspects, complaints, priorities, topics = (
            table.rows_by_key("place", named=True)
            for table in (
                tables["place_aspects"],
                select_main_complaints(tables["place_aspects"]),
                tables["priorities"],
                tables["topics"],
            )
        )

        def summarize_place(place: Row) -> str:
            if not place["reviews"]:
                return self._messages("answer.nothing")
            if not place["current_reviews"]:
                return self._messages("answer.empty_period")
            if not self._scored.is_polar:
                return self._describe_labels(place)
            name = place["place"]
            sentences = [
                self._describe_shares(place),
                self._describe_complaints(complaints.get(name, [])),
                self._describe_trend(place, False) if place["first_month"] else "",
                self._describe_aspect_trends(aspects.get(name, [])),
                self._describe_priority(priorities.get(name, [])),
                self._describe_topics(topics.get(name, [])),
            ]
            return self._messages.join_sentences(sentences)

        return [summarize_place(place) for place in tables["places"].iter_rows(named=True)]

    def _write_headline(self, overall: Row, complaints: Sequence[Row]) -> str:
        messages = self._messages
        names = [self._get_aspect_name(row) for row in complaints[:2]]
        subject = messages("answer.headline", aspects=messages.join_list(names)) if names else ""
        trend = overall["trend"]
        verdict = "" if trend == "unknown" else messages(f"answer.headline_{trend}")
        worse_count = self._tables["places"].filter(trend="worse").height
        if trend != "worse" and worse_count:
            verdict = messages("answer.headline_places_worse", n=worse_count)
        return messages.join_sentences([subject or messages("answer.headline_none"), verdict])

    def _describe_period(self, group: Row) -> str:
        """Name the current period, unless it holds all of the group's reviews."""
        if group["current_reviews"] == group["reviews"] or not group["current_from"]:
            return ""
        period = self._messages.format_period(group["current_from"], group["current_to"])
        return self._messages("answer.in_period", period=period)

    def _describe_shares(self, group: Row) -> str:
        messages, count = self._messages, group["current_reviews"]
        shares = {
            label: messages.format_percent(group[f"current_{label}"] / max(count, 1))
            for label in ("positive", "negative")
        }
        key = "answer.shares_small" if count < SMALL_SAMPLE else "answer.shares"
        return messages(key, n=count, period=self._describe_period(group), **shares)

    def _describe_labels(self, group: Row) -> str:
        messages, total = self._messages, group["current_reviews"]
        counts = {label: group[f"current_{c}"] for label, c in self._scored.label_columns.items()}
        labels = sorted(filter(counts.get, counts), key=lambda label: -counts[label])[:_MAX_NAMED]
        items = [
            messages(
                "answer.item", name=label, share=messages.format_percent(counts[label] / total)
            )
            for label in labels
        ]
        period = self._describe_period(group)
        return messages("answer.labels", n=total, period=period, labels=messages.join_list(items))

    def _describe_complaints(self, complaints: Sequence[Row]) -> str:
        if not complaints:
            return self._messages("answer.no_complaints")
        items = self._list_shares(complaints[:MAX_MAIN_COMPLAINTS], "current_complaint_share")
        return self._messages("answer.complaints", aspects=items)

    def _describe_praise(self, aspects: Sequence[Row]) -> str:
        praised = [row for row in aspects if row["current_praise"] >= MIN_COMPLAINTS]
        praised.sort(key=lambda row: -row["current_praise"])
        if not praised:
            return ""
        return self._messages(
            "answer.praise", aspects=self._list_shares(praised[:2], "current_praise_share")
        )

    def _list_shares(self, aspects: Sequence[Row], column: str) -> str:
        return self._messages.join_list(
            self._messages(
                "answer.item" if index else "answer.first_item",
                name=self._get_aspect_name(row),
                share=self._messages.format_percent(row[column]),
            )
            for index, row in enumerate(aspects)
        )

    def _describe_trend(self, group: Row, is_pooled: bool) -> str:
        messages = self._messages
        if group["first_month"] is None:
            return messages("answer.no_dates")
        if group["trend"] == "unknown":
            return messages("answer.unknown", minimum=MIN_PERIOD_REVIEWS)
        earlier, later = format_compared_periods(group, messages)
        if is_pooled:
            # Pooled shares are weighted, so they would not match the plain ones beside them.
            values = {
                "negative": messages.format_points(
                    group["negative_after"] - group["negative_before"]
                ),
                "positive": messages.format_points(group["after"] - group["before"]),
            }
        else:
            columns = ("before", "after", "negative_before", "negative_after")
            values = {column: messages.format_percent(group[column]) for column in columns}
        key = "answer.pooled" if is_pooled else "answer.periods"
        figures = messages(key, earlier=earlier, later=later, **values)
        return messages(f"answer.{group['trend']}", figures=figures)

    def _describe_aspect_trends(self, aspects: Sequence[Row]) -> str:
        messages, sentences = self._messages, []
        for trend in ("worse", "better"):
            changed = [row for row in aspects if row["trend"] == trend]
            changed.sort(key=lambda row: -abs(row["after"] - row["before"]))
            items = [
                messages(
                    "answer.moved",
                    name=self._get_aspect_name(row),
                    before=messages.format_percent(row["before"]),
                    after=messages.format_percent(row["after"]),
                )
                for row in changed[:2]
            ]
            if items:
                sentences.append(
                    messages(f"answer.complaints_{trend}", aspects=messages.join_list(items))
                )
        return messages.join_sentences(sentences)

    def _describe_place_trends(self) -> str:
        messages, places, sentences = self._messages, self._tables["places"], []
        change = (pl.col("negative_after") - pl.col("negative_before")).abs()
        for trend in ("worse", "better"):
            names = places.filter(trend=trend).sort(-change, "place")["place"].to_list()
            listed = names[:_MAX_NAMED]
            if len(names) > len(listed):
                listed.append(messages("answer.others", n=len(names) - len(listed)))
            if names:
                key = f"answer.places_{trend}"
                sentences.append(messages(key, n=len(names), places=messages.join_list(listed)))
        if not sentences and (places["trend"] == "steady").any():
            return messages("answer.places_steady")
        return messages.join_sentences(sentences)

    def _describe_priority(self, priorities: Sequence[Row]) -> str:
        if not priorities or priorities[0]["low"] <= 0:
            return ""
        stars = self._messages.format_decimal(priorities[0]["star_impact"])
        return self._messages(
            "answer.priority", aspect=self._get_aspect_name(priorities[0]), stars=stars
        )

    def _describe_topics(self, topics: Sequence[Row]) -> str:
        messages = self._messages
        items = [
            messages("answer.topic", name=row["topic"], n=row["review_count"])
            for row in topics
            if row["trend"] != "gone"
        ]
        return (
            messages("answer.topics", topics=messages.join_list(items[:_MAX_NAMED]))
            if items
            else ""
        )

    def _describe_rising_topics(self) -> str:
        messages = self._messages
        rising = self._tables["topics"].filter(pl.col("trend").is_in(["new", "growing"]))
        items = [
            messages("answer.topic_at_place", name=topic, place=place)
            for place, topic in rising.head(_MAX_NAMED).select("place", "topic").rows()
        ]
        return messages("answer.rising_topics", topics=messages.join_list(items)) if items else ""

    def _describe_excluded_rows(self, overall: Row) -> str:
        messages = self._messages
        counts = self._tables["unscored"].group_by("status").len().rows()
        counts.append(("duplicate", overall["duplicates"]))
        reasons = [
            messages(f"excluded.{reason}", n=count)
            for reason, count in sorted(counts, key=lambda pair: (-pair[1], pair[0]))
            if count
        ]
        if not reasons:
            return ""
        count = overall["rows"] - overall["reviews"]
        return messages(
            "answer.excluded", n=count, total=overall["rows"], reasons=messages.join_list(reasons)
        )

    def _get_aspect_name(self, row: Row) -> str:
        return self._messages.translate("aspects_in_text", row["aspect"])


def format_compared_periods(group: Row, messages: MessageCatalog) -> tuple[str, str]:
    """Name the earlier and the later period of a row of `places` or `overall`."""
    earlier_to = group["later_from"] - datetime.timedelta(1)
    return (
        messages.format_period(group["earlier_from"], earlier_to),
        messages.format_period(group["later_from"], group["current_to"]),
    )
