"""Conformance checks that any plugin author can run. Each raises `AssertionError` on a breach.

They need no test framework and no data:

    from tourism_nlp.testing import check_classifier

    def test_my_classifier():
        check_classifier("my-classifier", epochs=5)
"""

from tourism_nlp.testing.checks import (
    AWKWARD_TEXTS,
    check_classifier,
    check_language,
    check_preprocessor,
)
from tourism_nlp.testing.synthetic import made_up

__all__ = ["AWKWARD_TEXTS", "check_classifier", "check_language", "check_preprocessor", "made_up"]
