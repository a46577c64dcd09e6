"""The suites' statuses and coverage. Their labels are scored by a benchmark, not by a test."""

import json
from itertools import product
from pathlib import Path

import pytest

from tourism_nlp import registry
from tourism_nlp.aspects import DEFAULT_ASPECTS
from tourism_nlp.screening import STATUS_NAMES, screen


def read_cases(code):
    path = Path(__file__).parents[2] / "benchmarks" / "behaviour" / f"{code}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("code", ["zh", "es", "en"])
def test_screen_gives_each_case_its_status(code):
    cases = read_cases(code)
    statuses = screen([case["text"] for case in cases], registry.get_language(code))
    pairs = zip(cases, statuses, strict=True)
    assert [case["text"] for case, status in pairs if STATUS_NAMES[status] != case["status"]] == []


@pytest.mark.parametrize("code", ["zh", "es", "en"])
def test_suite_has_every_aspect_with_both_polarities(code):
    pairs = {pair for case in read_cases(code) for pair in case.get("aspects", {}).items()}
    assert pairs == set(product(DEFAULT_ASPECTS, ["negative", "positive"]))
