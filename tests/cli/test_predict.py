import csv
import io
import json
from pathlib import Path

import polars as pl
import pytest

from tourism_nlp import registry
from tourism_nlp.aspects import DEFAULT_ASPECTS, extraction
from tourism_nlp.routing import Router
from tourism_nlp.tables import read_reviews, write_table

EXAMPLE = Path(__file__).parents[2] / "examples" / "reviews.csv"

pytestmark = pytest.mark.usefixtures("models")


def write_text_file(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def parse_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_predict_keeps_input_columns(run, suffix):
    reviews = read_reviews(EXAMPLE)
    write_table(reviews.table, f"in.{suffix}")
    result = run("predict", f"in.{suffix}", "-o", f"out.{suffix}")
    assert (result.code, result.out) == (0, "")
    assert "text column 'text'" in result.err
    assert "60 rows" in result.err and "58 ok" in result.err
    scored, expected = read_reviews(f"out.{suffix}"), Router().analyze(reviews.texts)
    assert scored.table.columns == reviews.table.columns + expected.columns
    assert scored.table.select(reviews.table.columns).equals(reviews.table)
    assert scored.labels("predicted_rating") == expected["predicted_rating"].to_list()


def test_predict_with_model_withholds_other_languages(run, models):
    rows = parse_rows(run("predict", EXAMPLE, "-m", models["zh"]).out)
    assert "predicted_type" not in rows[0]
    assert (rows[0]["review_status"], rows[-1]["review_status"]) == ("ok", "other_language")
    assert rows[-1]["predicted_sentiment"] == ""


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_predict_keeps_order_across_chunks(run, suffix):
    texts = ["风景很美"] * 8192 + ["muy bonito", "👍"] * 100 + ["好" * 100_001]
    write_table(pl.DataFrame({"text": texts}).with_row_index("id"), f"in.{suffix}")
    assert run("predict", f"in.{suffix}", "-o", "out.parquet").code == 0
    scored = pl.read_parquet("out.parquet")
    assert scored["id"].cast(int).to_list() == list(range(len(texts)))
    assert scored["predicted_type"].count() == 100
    assert scored["review_status"][-1] == "too_long"


def test_predict_keeps_blank_and_repeated_headers(run):
    write_text_file("in.csv", ",*,x,x,text\n0,a,007,=1+1,很好\n")
    header, row = run("predict", "in.csv").out.splitlines()
    assert header.startswith(",*,x,x,text,predicted_sentiment,")
    assert row.startswith("0,a,007,'=1+1,很好,")


def test_predict_keeps_json_types(run):
    records = [{"text": "很好", "n": 5, "o": {"a": [1]}}, {"text": "", "n": "5分", "o": 10**30}]
    write_text_file("in.jsonl", "\n".join(map(json.dumps, records)))
    write_text_file("more.csv", "text\n好\n")
    assert run("predict", "in.jsonl", "more.csv", "-o", "out.jsonl").code == 0
    scored = map(json.loads, Path("out.jsonl").read_text(encoding="utf-8").splitlines())
    assert [{key: row[key] for key in records[0]} for row in scored][:2] == records


def test_predict_renames_clashing_columns(run):
    write_text_file("in.csv", "text,Review_Status\n很好,mine\n")
    result = run("predict", "in.csv")
    (row,) = parse_rows(result.out)
    assert (row["Review_Status"], row["review_status_2"]) == ("mine", "ok")
    assert "predicted_sentiment_2" in result.err


def test_predict_adds_source_of_each_row(run):
    write_text_file("in/Faro.txt", "muy bonito\nmuy caro\n")
    write_text_file("in/携程.csv", "景点,评论\n云湖,很好\n")
    rows = parse_rows(run("predict", "in").out)
    assert [row["place"] for row in rows] == ["Faro", "Faro", "云湖"]
    assert Path(rows[2]["source_file"]) == Path("in/携程.csv")


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
def test_predict_writes_header_for_empty_table(run, output):
    write_text_file("in.csv", "id,text\n")
    assert run("predict", "in.csv", "-o", output).code == 0
    table = read_reviews(output).table
    assert (table.height, table.columns[-1]) == (0, "review_status")


def test_predict_adds_column_per_aspect(run):
    write_text_file("in.csv", "text\n门票太贵\n周一去的\n")
    write_text_file("mine.json", '{"票": ["门票"]}')
    rows = parse_rows(run("predict", "in.csv", "--aspects").out)
    assert list(rows[0])[-11:] == [f"aspect_{name}" for name in DEFAULT_ASPECTS]
    assert [bool(row["aspect_price"]) for row in rows] == [True, False]
    rows = parse_rows(run("predict", "in.csv", "--aspects-file", "mine.json").out)
    assert [bool(row["aspect_票"]) for row in rows] == [True, False]


@pytest.mark.parametrize("with_model", [True, False])
def test_predict_adds_aspect_of_language(run, models, monkeypatch, with_model):
    monkeypatch.setattr(type(registry.get_language("es")), "aspect_words", {"guide": ["guia"]})
    monkeypatch.setattr(
        extraction, "get_default_matcher", extraction.get_default_matcher.__wrapped__
    )
    write_text_file("in.csv", "text\nel guía fue pésimo\n")
    (row,) = parse_rows(
        run("predict", "in.csv", "--aspects", *["-m", models["es"]] * with_model).out
    )
    assert row["aspect_guide"] == "negative"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "no file or directory missing.csv"),
        (["in.csv", "-o", "./in.csv"], "is an input file"),
        (["in.csv", "-o", "out.pdf"], "must end in one of"),
        (["in.csv", "-o", "in.csv/out.csv"], "in.csv"),
        (["in.csv", "-m", "nope"], "neither a directory nor a ready model"),
        (["in.csv", "--text-column", "nope"], "Its columns: 'text', 'n'"),
        (["in.csv", "--aspects-file", "in.csv"], "not valid JSON"),
        (["in.csv", "--nope"], "No such option"),
        (["long.csv", "-o", "out.xlsx"], "32,767"),
        (["late.csv", "-o", "out.csv"], "Line 9,002"),
    ],
)
def test_predict_error_is_one_line_and_changes_no_file(run, arguments, message):
    write_text_file("in.csv", "text,n\n很好,1\n")
    write_text_file("long.csv", "text\n" + "好" * 40_000)
    write_text_file("late.csv", "text,n\n" + "很好,1\n" * 9000 + "a,b,c\n")
    write_text_file("out.csv", "earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run("predict", *arguments)
    assert result.code
    assert result.err.splitlines()[-1].startswith("Error: ")
    assert message in result.err.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
