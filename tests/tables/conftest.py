import csv
import io

import pytest

from tourism_nlp.tables import read_reviews


@pytest.fixture
def write_file(tmp_path):
    """Save text or bytes exactly as given."""

    def write(content, name="reviews.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def write_columns(write_file):
    """Write `{header: cells}` as CSV."""

    def write(columns, name="reviews.csv"):
        buffer = io.StringIO()
        csv.writer(buffer).writerows([columns, *zip(*columns.values(), strict=True)])
        return write_file(buffer.getvalue(), name)

    return write


@pytest.fixture
def read_columns(write_columns):
    """Return the `Reviews` of a file with `{header: cells}`."""
    return lambda columns, **options: read_reviews(write_columns(columns), **options)
