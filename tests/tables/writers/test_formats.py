import csv
import itertools
import json
import re
import subprocess
import sys
from datetime import date, datetime, timedelta

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tourism_nlp import InputError
from tourism_nlp.tables import check_output, read_reviews, write_table

FORMATS = ["csv", "tsv", "xlsx", "jsonl", "parquet"]
SPECIAL_TOKENS = st.sampled_from(
    [*"\",;\t\r\n =+-@'\x00\ufeff\uffff\u2028&<", "_x000D_", "007", "text"]
)
CELLS = st.lists(SPECIAL_TOKENS | st.characters(exclude_categories=["Cs"]), max_size=6).map("".join)
TABLES = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6)


def remove_apostrophe(cell, original):
    guarded = cell == f"'{original}" and re.match(r"\s*[=+\-@＝＋－＠]", original)
    return original if guarded else cell


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=50)
@given(rows=TABLES)
@example(rows=[("text", "review"), (" a ", "\r\n"), ("_x005F_ _x0041_", "\x01&amp;")])
def test_write_table_round_trips_any_text(tmp_path, suffix, rows):
    rows = [(f"00{index}", *row) for index, row in enumerate(rows)]
    path = tmp_path / f"a.{suffix}"
    write_table(pl.DataFrame(rows, ["id", "text", "^other$"], orient="row"), path)
    table = read_reviews(path, text_column="text", encoding="utf-8").table
    assert table.columns == ["id", "text", "^other$"]
    actual = [
        tuple(
            remove_apostrophe(cell or "", source)
            for cell, source in zip(row, original, strict=True)
        )
        for row, original in zip(table.rows(), rows, strict=True)
    ]
    assert actual == rows


@pytest.mark.parametrize("separator", ",;\t")
@settings(max_examples=60)
@given(rows=TABLES)
def test_csv_module_output_is_read_exactly(tmp_path, separator, rows):
    rows = [(str(index), *row) for index, row in enumerate(rows)]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text", "other"), *rows])
    assert read_reviews(tmp_path / "a.csv", encoding="utf-8").table.fill_null("").rows() == rows


def test_write_table_escapes_only_formulas(tmp_path):
    formulas = ["=1+1", "+cmd|x", "- muy caro", "@SUM(A1)", "\t=A1", "-1+2"]
    plain = ["-5", "+3,5", "-1e-3", "-", "a=b", "'quoted", "007", ""]
    write_table(pl.DataFrame({"=h": formulas + plain}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf'=h\r\n")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)][1:] == [f"'{f}" for f in formulas] + plain


@pytest.mark.parametrize("suffix", FORMATS)
def test_write_table_accepts_typed_columns(tmp_path, suffix):
    moment = datetime(2024, 3, 1, 8, 30)
    frame = pl.DataFrame(
        {
            "text": pl.Series(["好"], dtype=pl.Categorical),
            "day": [date(2024, 3, 1)],
            "zoned": pl.Series([moment]).dt.replace_time_zone("UTC"),
            "tags": [["甲", "b"]],
            "stay": [timedelta(days=2)],
            "raw": [b"\xff"],
            "nothing": [None],
        }
    )
    write_table(frame, tmp_path / f"a.{suffix}")
    reviews = read_reviews(tmp_path / f"a.{suffix}")
    assert reviews.texts == ["好"]
    assert reviews.dates("day") == reviews.dates("zoned") == [date(2024, 3, 1)]
    if suffix == "parquet":
        assert reviews.table.equals(frame)
    else:
        assert json.loads(reviews.table["tags"][0]) == ["甲", "b"]


def test_check_output_refuses_any_spelling_of_input(write_file, tmp_path):
    path = write_file("text\nbien\n")
    (tmp_path / "link.csv").hardlink_to(path)
    spellings = (path, tmp_path / "link.csv", tmp_path / "missing" / ".." / path.name)
    for output, inputs in itertools.product(spellings, (path, tmp_path)):
        with pytest.raises(InputError, match="is an input file"):
            check_output(output, inputs)
    with pytest.raises(InputError, match="is a directory"):
        check_output(tmp_path, path)


def run_python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


KILLED = """
import os, signal, sys, polars as pl
from tourism_nlp.tables import write_chunks
def frames():
    yield pl.DataFrame({"text": ["new"] * 5000})
    os.kill(os.getpid(), signal.SIGKILL)
write_chunks(frames(), sys.argv[1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_killed_write_leaves_earlier_file(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    write_table(pl.DataFrame({"text": ["old"]}), path)
    assert run_python(KILLED, path).returncode == -9
    assert read_reviews(tmp_path).texts == ["old"]
    write_table(pl.DataFrame({"text": ["new"]}), path)
    assert list(tmp_path.iterdir()) == [path]


# A limit on the size of files makes writes fail part-way, as a full disk does.
FULL_DISK = """
import random, resource, signal, sys, polars as pl
from tourism_nlp.tables import write_chunks
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
for path in sys.argv[1:]:
    frames = (pl.DataFrame({"text": [random.randbytes(5000).hex()]}) for _ in range(40))
    try:
        write_chunks(frames, path)
    except OSError:
        print("refused")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_full_disk_leaves_only_earlier_file(tmp_path):
    paths = [tmp_path / f"a.{suffix}" for suffix in FORMATS]
    for path in paths:
        path.write_bytes(b"old")
    result = run_python(FULL_DISK, *paths)
    assert (result.stdout.split(), result.stderr) == (["refused"] * len(paths), "")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, b"old")
