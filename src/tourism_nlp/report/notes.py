"""The notes on how the input was read and how the figures were computed."""

import os
from pathlib import Path

import polars as pl

from tourism_nlp.pipeline import Pipeline
from tourism_nlp.report.flagged_rows import get_confidence_threshold
from tourism_nlp.report.i18n import MessageCatalog
from tourism_nlp.report.scoring import ScoredReviews
from tourism_nlp.routing import ModelSelection
from tourism_nlp.tables import Note, Reviews
from tourism_nlp.utils.version import __version__

_EXPECTED_ROLES = ("place", "date", "rating")


def describe_input(reviews: Reviews, messages: MessageCatalog) -> list[str]:
    """Say which column was taken for each role, which roles have none, and what was assumed."""
    taken = [
        messages("about.column", name=column, role=messages(f"roles.{role}"))
        for role, columns in reviews.roles.items()
        for column in columns
    ]
    missing = [messages(f"roles.{role}") for role in _EXPECTED_ROLES if not reviews.roles[role]]
    columns = [
        messages("about.columns", columns=messages.join_list(taken)) if taken else "",
        messages("about.missing_roles", roles=messages.join_list(missing)) if missing else "",
    ]
    return [
        messages.join_sentences(columns),
        *(_translate_note(n, messages) for n in reviews.notes),
    ]


def describe_method(
    scored: ScoredReviews, model: ModelSelection, messages: MessageCatalog
) -> list[str]:
    """Say which `model` scored the reviews, and by which rules they were counted."""
    label_mappings = [
        f"{label} → {messages.translate('labels', name).lower()}"
        for label, name in scored.label_names.items()
        if scored.is_polar and label != name
    ]
    rated = scored.reviews.drop_nulls("rating")
    scales = [str(scale) for scale in rated["rating_scale"].drop_nulls().unique().sort()]
    threshold = messages.format_percent(get_confidence_threshold(scored))
    notes = [messages("about.model", model=_describe_model(model, messages))]
    if label_mappings:
        notes.append(messages("about.read_as", pairs=messages("format.comma").join(label_mappings)))
    if scored.is_polar:
        notes.append(
            messages("about.stars", n=messages.join_list(scales))
            if scales
            else messages("about.no_stars")
        )
        if scored.reviews.select(pl.col("date").count()).item():
            notes.append(messages("about.trend_rule"))
        notes += [messages("about.priority_rule"), messages("about.topic_rule")]
    return [
        *notes,
        messages("about.doubtful", share=threshold),
        messages("about.duplicate_rule"),
        messages("about.made_by", version=__version__),
    ]


def _translate_note(note: Note, messages: MessageCatalog) -> str:
    if note.code not in messages.sections["notes"]:
        return str(note)
    value = (
        messages.translate("date_orders", str(note.value))
        if note.code == "date_order"
        else note.value
    )
    return messages(f"notes.{note.code}", column=note.column, value=value)


def _describe_model(model: ModelSelection, messages: MessageCatalog) -> str:
    """Leave out a model's directory: reports are passed on, and a path names its owner."""
    if model is None:
        return messages("about.ready_models")
    if isinstance(model, Pipeline):
        return messages("about.own_model")
    if isinstance(model, str | os.PathLike):
        return Path(model).name
    return messages.join_list(
        f"{code}: {_describe_model(m, messages)}" for code, m in model.items()
    )
