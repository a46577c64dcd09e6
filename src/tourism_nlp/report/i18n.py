"""The report's messages and number formats. Each language is one TOML file in `locales/`."""

import datetime
import math
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from tourism_nlp.errors import InputError

LANGUAGES = ("zh", "es", "en")


class MessageCatalog:
    """The messages of one language. Call it to format one: `messages("page.title")`."""

    def __init__(self, language: str) -> None:
        if language not in LANGUAGES:
            raise InputError(
                f"A report cannot be written in {language!r}. Choose from: {', '.join(LANGUAGES)}."
            )
        source = files("tourism_nlp.report") / "locales" / f"{language}.toml"
        self.language = language
        self.sections: dict[str, dict[str, str]] = tomllib.loads(source.read_text("utf-8"))

    def __call__(self, key: str, **values: Any) -> str:
        """Format the message `section.name`, or `section.name_one` if it exists and `n` is 1."""
        section, name = key.split(".")
        templates = self.sections[section]
        singular = templates.get(f"{name}_one") if values.get("n") == 1 else None
        fields = {k: self.format_count(v) if isinstance(v, int) else v for k, v in values.items()}
        return (singular or templates[name]).format_map(fields)

    def translate(self, section: str, value: str) -> str:
        """Return the translation of a label or an aspect. Users' own names are unchanged."""
        return self.sections[section].get(value, value)

    def format_count(self, value: int) -> str:
        """Return `value` in groups of three digits."""
        return f"{value:,}".replace(",", self("format.thousands"))

    def format_decimal(self, value: float, digits: int = 2) -> str:
        """Return `value` with `digits` decimals."""
        return f"{value:z.{digits}f}".replace(".", self("format.decimal")).replace("-", "−")

    def format_points(self, difference: float) -> str:
        """Return a `difference` of two shares in percentage points, with its sign."""
        return ("+" if difference > 0 else "") + self.format_decimal(100 * difference, 1)

    def format_percent(self, share: float, *, with_sign: bool = True) -> str:
        """Return `share` as a percentage, with a decimal near 0% and 100%."""
        digits = 1 if 0 < share < 0.0995 or 0.99 < share < 1 else 0
        rounded = math.floor(share * 10 ** (2 + digits) + 0.5) / 10**digits
        bound = {0.0: "<0.1", 100.0: ">99.9"}.get(rounded) if digits else None
        text = (bound or f"{rounded:.{digits}f}").replace(".", self("format.decimal"))
        return self("format.percent", value=text) if with_sign else text

    def format_period(self, first: datetime.date, last: datetime.date) -> str:
        """Name the days from `first` to `last`: by months, unless a bound is within a month."""
        is_whole_months = first.day == 1 and (last + datetime.timedelta(1)).day == 1
        key = "format.month" if is_whole_months else "format.day"
        bounds = dict.fromkeys(self(key, date=date) for date in (first, last))
        return self("format.range").join(bounds)

    def join_list(self, items: Iterable[str]) -> str:
        """Return `a, b and c`."""
        *rest, last = items
        if not rest:
            return last
        return self("format.and", rest=self("format.comma").join(rest), last=last)

    def join_sentences(self, sentences: Iterable[str]) -> str:
        """Return the non-empty `sentences` as one paragraph."""
        return self("format.space").join(filter(None, sentences))
