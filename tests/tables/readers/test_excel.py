from datetime import date, datetime, time
from zipfile import ZipFile

import polars as pl
import pytest
import xlsxwriter

from tourism_nlp import InputError
from tourism_nlp.tables import ReadOptions, read_reviews, write_table, write_workbook


def write_sheets(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


def test_excel_reader_keeps_types_below_title(tmp_path):
    rows = [
        [],
        ["游客评论汇总"],
        ["编号", "评论", "评分", "日期", "赞", "纬度", "mixed"],
        ["007", "很好", 5, date(2024, 3, 1), 3, 24.123456789012, True],
        [],
        ["008", "NA", "4分", date(2024, 3, 2), 0, "未知", 2],
    ]
    reviews = read_reviews(write_sheets(tmp_path / "a.xlsx", {"S": rows}))
    assert reviews.table.rows() == [
        ("007", "很好", "5", date(2024, 3, 1), 3, "24.123456789012", "true"),
        (None,) * 7,
        ("008", "NA", "4分", date(2024, 3, 2), 0, "未知", "2"),
    ]
    assert reviews.labels("评分") == [5, None, 4]


def test_excel_reader_takes_sheet_of_reviews(tmp_path):
    sheets = {
        "Notas": [["Hecho en 2024"]],
        "Datos": [["texto"], ["bien"]],
        "Más": [["text"], ["mal"]],
    }
    path, notes = write_sheets(tmp_path / "a.xlsx", sheets), []
    assert read_reviews(path, notify=notes.append).texts == ["bien"]
    assert "Más" in notes[0] and "--sheet" in notes[0]
    assert read_reviews(path, sheet="mas").texts == read_reviews(path, sheet="3").texts == ["mal"]
    with pytest.raises(InputError, match=r"no sheet 'x'.*Datos"):
        read_reviews(path, sheet="x")


@pytest.mark.parametrize("filled", [True, False])
def test_excel_reader_refuses_distant_filled_cell(tmp_path, filled):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "bien"])
        sheet.write(9999, 9999, "x" if filled else None, book.add_format({"bold": True}))
    if filled:
        with pytest.raises(InputError, match="spans over"):
            read_reviews(tmp_path / "a.xlsx")
    else:
        assert read_reviews(tmp_path / "a.xlsx").texts == ["bien"]


def test_write_workbook_round_trips_types(tmp_path):
    frame = pl.DataFrame(
        {
            "text": ["好", None],
            "n": [-5, 10**15 - 1],
            "x": [0.123456789012345, 1e-20],
            "yes": [True, False],
            "day": [date(2024, 2, 29), None],
            "at": [datetime(2024, 3, 1, 23, 59, 59, 123_000), datetime(1969, 1, 1)],
            "clock": [time(8, 30), time(0, 0, 1)],
        }
    )
    write_workbook({"empty": pl.DataFrame(), "typed": frame}, tmp_path / "a.xlsx")
    assert read_reviews(tmp_path / "a.xlsx").table.rows() == frame.rows()


def test_write_table_stores_inexact_values_as_text(tmp_path):
    frame = pl.DataFrame(
        {
            "text": ["=1+1", "{=A1}", "<r><t>x</t></r>"],
            "id": [1234567890123456789, 1, None],
            "x": [float("inf"), 0.5, None],
            "at": [datetime(1850, 1, 2), None, None],
        }
    )
    write_table(frame, tmp_path / "a.xlsx")
    assert read_reviews(tmp_path / "a.xlsx").table.rows() == [
        ("=1+1", "1234567890123456789", "inf", "1850-01-02 00:00:00"),
        ("{=A1}", "1", "0.5", None),
        ("<r><t>x</t></r>", None, None, None),
    ]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pl.DataFrame({"text": ["ok", "好" * 32_768]}), "Row 2 of column 'text'"),
        (pl.DataFrame({"text": ["😀" * 16_384]}), "Row 1 of column 'text'"),
        (pl.select(n=pl.int_range(1_048_576)), "1,048,575 rows"),
    ],
)
def test_write_table_refuses_oversized_sheet(tmp_path, frame, message):
    with pytest.raises(InputError, match=message):
        write_table(frame, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_write_workbook_sanitizes_sheet_names(tmp_path):
    texts = {"a/b": "uno", "A:B": "dos", "x" * 40: "好" * 32_767}
    write_workbook({k: pl.DataFrame({"text": [v]}) for k, v in texts.items()}, tmp_path / "a.xlsx")
    actual = [read_reviews(tmp_path / "a.xlsx", sheet=n).texts[0] for n in ("a b", "A B 2", "3")]
    assert actual == list(texts.values())


def test_all_sheets_reads_each_sheet_of_reviews_as_place(tmp_path):
    sheets = {
        "Resumen": [["hotel", "rating"], ["Sol", 4.5]],
        "Sol": [["texto"], ["bien"]],
        "Luna": [["n", "review"], [1, "mal"]],
        "Hoja4": [["texto"], ["caro"]],
    }
    frame = (
        ReadOptions().read(write_sheets(tmp_path / "a.xlsx", sheets), all_sheets=True).to_frame()
    )
    assert frame["file", "place", "text"].rows() == [
        ("Sol", "Sol", "bien"),
        ("Luna", "Luna", "mal"),
        ("Hoja4", "a", "caro"),
    ]


def test_merged_cell_applies_to_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        sheet.merge_range("B2:D2", "Opiniones de 2024")
        sheet.write_row("B3", ["review", "hotel", "stars"])
        sheet.write_column("B4", ["bien", "caro", "mal"])
        sheet.merge_range("C4:C5", "Sol")
        sheet.merge_range("D5:D6", 2)
    rows = read_reviews(tmp_path / "a.xlsx").table.rows()
    assert rows == [("bien", "Sol", None), ("caro", "Sol", 2), ("mal", None, 2)]


@pytest.mark.parametrize("error", ["#NAME?", "#DIV/0!", "#SPILL!"])
def test_error_cells_are_empty(tmp_path, error):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["review", "stars"], ["bien", 5], [], ["mal", 1]]):
            sheet.write_row(row, 0, cells)
        for column in (0, 1):
            sheet.write_formula(2, column, "=X1", None, "#REF!")
    with ZipFile(tmp_path / "a.xlsx") as source, ZipFile(tmp_path / "b.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"#REF!", error.encode()))
    reviews = read_reviews(tmp_path / "b.xlsx")
    assert (reviews.texts, reviews.labels("stars")) == (["bien", "", "mal"], [5, None, 1])


def test_time_in_1904_workbook_has_no_date(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"date_1904": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["review", "hour"])
        sheet.write(1, 0, "bien")
        sheet.write(1, 1, 10.5 / 24, book.add_format({"num_format": "hh:mm"}))
    assert read_reviews(tmp_path / "a.xlsx").table.row(0) == ("bien", time(10, 30))
