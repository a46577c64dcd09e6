import subprocess
import sys

import fastexcel
import polars as pl
import pytest
from doubles import TRAIN_EXTRA

from tourism_nlp import InputError, build_report, loading
from tourism_nlp.cli import main
from tourism_nlp.tables import write_table


@pytest.fixture(autouse=True)
def use_tiny_ready_models(model_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "resolve_model_path", lambda name: model_directory / name)
    monkeypatch.chdir(tmp_path)


def run_report(command):
    main(["report", *command.split()])


@pytest.mark.parametrize(
    ("chinese", "spanish", "option", "headline", "sheet"),
    [
        (30, 10, "", "游客抱怨最多的是价格", "地点"),
        (10, 30, "", "Los visitantes se quejan sobre todo por el precio", "Lugares"),
        (30, 10, "--language en", "Visitors complain most about prices", "Places"),
    ],
)
def test_report_routes_languages_without_options(
    make_reviews, tmp_path, chinese, spanish, option, headline, sheet
):
    parts = [
        make_reviews(("A", 1, {"price": chinese})),
        make_reviews(("B", 1, {"price": spanish}), language="es"),
    ]
    write_table(pl.concat(parts), "reviews.xlsx")
    run_report(f"reviews.xlsx -o reviews.html {option}")
    assert f"<h1>{headline}" in (tmp_path / "reviews.html").read_text("utf-8")
    places = pl.read_excel("reviews.tables.xlsx", sheet_name=sheet)
    assert dict(places[:, 1:3].rows()) == {"A": chinese, "B": spanish}
    assert pl.read_excel("reviews.xlsx").height == 40


def test_workbook_holds_every_table(report):
    report.save("tables.xlsx")
    book = fastexcel.read_excel("tables.xlsx")
    assert book.load_sheet(0).to_polars()[0, 0] == report.answer[0]
    for name, table in zip(book.sheet_names[1:], report.tables.values(), strict=True):
        assert book.load_sheet(name).to_polars().shape == table.shape
    lake = book.load_sheet("Places").to_polars().row(1, named=True)
    assert (lake["Positive share"], lake["Trend"], lake["Main complaints"]) == (
        0.65,
        "Getting worse",
        "Price",
    )


def test_workbook_keeps_formulas_as_text(make_reviews):
    frame = make_reviews(("=1+1", 1, {"price": 1})).with_columns(
        text=pl.lit("=门票太贵了" * 8000), stars=5
    )
    frame.write_csv("reviews.csv")
    run_report("reviews.csv -o out.xlsx --language en")
    row = pl.read_excel("out.xlsx", sheet_name="To check").row(0, named=True)
    assert row["Place"] == "=1+1"
    assert row["Text"].startswith("=门票")
    assert row["Text"].endswith("…")
    assert list(row)[-1] == "corrected_sentiment"


def test_report_accepts_named_and_disabled_columns(three_places, tmp_path):
    three_places.rename({"place": "x"}).write_csv("reviews.csv")
    main(["report", "reviews.csv", "--group-column", "x", "--date-column", "", "--no-tables"])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Museum" in page
    assert 'id="months"' not in page
    assert not (tmp_path / "report.tables.xlsx").exists()


def test_report_on_a_directory_ignores_its_earlier_workbook(three_places, tmp_path):
    three_places.write_csv("reviews.csv")
    run_report(". -o first.html")
    run_report(". -o second.html")
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o in.tables.xlsx", "is an input file"),
        ("-o in.html", "is an input file"),
        ("-o out.pdf", "must end in .html or .xlsx"),
        ("--language fr", "zh, es, en"),
        ("--group-column city", "city"),
        ("--since 2031", "run from 2024-01-15 to 2024-07-15"),
        ("--until yesterday", "until must be written as"),
        ("--only-own-aspects", "--aspects-file"),
    ],
)
def test_report_with_invalid_options_writes_nothing(three_places, tmp_path, capsys, options, cause):
    source = tmp_path / "in.tables.xlsx"
    write_table(three_places, source)
    before = source.read_bytes()
    with pytest.raises(SystemExit) as exit_info:
        run_report(f"in.tables.xlsx {options}")
    assert exit_info.value.code
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_bytes() == before


def test_report_needs_only_the_base_install(three_places, model_directory, tmp_path):
    three_places.write_csv("reviews.csv")
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({[*TRAIN_EXTRA, 'pandas']})); "
        "from tourism_nlp.cli import main; main()"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "report",
        "reviews.csv",
        "-m",
        model_directory / "electra-zh",
    ]
    subprocess.run(command, check=True)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "electra-zh" in page
    assert model_directory.name not in page


def test_report_passes_the_period_and_own_aspects(history, tmp_path):
    history.write_csv("reviews.csv")
    (tmp_path / "own.json").write_text('{"tickets": ["门票"]}', "utf-8")
    options = "--since 2023 --until 2023 --aspects-file own.json --only-own-aspects"
    run_report(f"reviews.csv -o out.xlsx --language en {options}")
    aspects = pl.read_excel("out.xlsx", sheet_name="Aspects")
    assert aspects.select("Aspect", "Complaints, current period").rows() == [("tickets", 25)]


@pytest.mark.parametrize("path", ["in.xlsx", "missing/../in.xlsx", "link.xlsx"])
def test_save_refuses_to_overwrite_an_input(three_places, tmp_path, path):
    write_table(three_places, "in.xlsx")
    (tmp_path / "link.xlsx").hardlink_to("in.xlsx")
    before = (tmp_path / "in.xlsx").read_bytes()
    with pytest.raises(InputError, match="is an input file"):
        build_report("in.xlsx").save(path)
    assert (tmp_path / "in.xlsx").read_bytes() == before


def test_failed_workbook_leaves_the_earlier_page(three_places, history, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    three_places.write_csv("first.csv")
    history.write_csv("second.csv")
    run_report("first.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr("tourism_nlp.report.result.write_workbook", fail)
    with pytest.raises(SystemExit):
        run_report("second.csv")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
