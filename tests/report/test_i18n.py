import re
from datetime import date

import pytest

from tourism_nlp.aspects import DEFAULT_ASPECTS
from tourism_nlp.report.i18n import LANGUAGES, MessageCatalog
from tourism_nlp.screening import STATUS_NAMES


def get_placeholders(language):
    """Return each message's placeholders. A language may leave out the singular `_one` forms."""
    return {
        (section, name): set(re.findall(r"\{(\w+)", template)) - {"n"}
        for section, templates in MessageCatalog(language).sections.items()
        for name, template in templates.items()
        if not name.endswith("_one")
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_catalog_has_every_message(language):
    sections = MessageCatalog(language).sections
    assert get_placeholders(language) == get_placeholders("en")
    assert set(sections["aspects"]) == set(sections["aspects_in_text"]) == set(DEFAULT_ASPECTS)
    assert set(sections["statuses"]) == set(STATUS_NAMES) - {"ok"} < set(sections["excluded"])


def test_format_percent_never_rounds_to_zero_or_one_hundred():
    shares = [0, 0.0001, 0.034, 0.0996, 0.125, 0.996, 0.9999, 1]
    expected = ["0%", "<0.1%", "3.4%", "10%", "13%", "99.6%", ">99.9%", "100%"]
    assert list(map(MessageCatalog("en").format_percent, shares)) == expected
    assert MessageCatalog("es").format_percent(0.034) == "3,4\xa0%"


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        (date(2024, 1, 1), date(2024, 12, 31), "01/2024–12/2024"),
        (date(2024, 2, 1), date(2024, 2, 29), "02/2024"),
        (date(2024, 1, 5), date(2024, 2, 29), "2024-01-05–2024-02-29"),
    ],
)
def test_format_period_names_days_only_within_a_month(first, last, expected):
    assert MessageCatalog("en").format_period(first, last) == expected
