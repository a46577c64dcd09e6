from datetime import date

import pytest

from tourism_nlp import InputError
from tourism_nlp.tables import read_reviews

LONG = "El museo es precioso y la guía explica muy bien cada una de las salas"


def read_cells(write_file, cells):
    lines = "".join(f"bien\t{cell}\n" for cell in cells)
    return read_reviews(write_file(f"text\tx\n{lines}", "a.tsv"))


@pytest.mark.parametrize(
    "header",
    [
        "Hotel Name,Review_Title,ReviewText,Rating (1-5),Published date",
        "景点名称,标题,评论内容,评分,评论时间",
        "景點,標題,評論,評分,日期",
        "LUGAR,Titulo,OPINIÓN,Calificacio\u0301n,Fecha de la estancia",
    ],
)
def test_read_reviews_reports_usual_headers(write_file, header):
    notes, names = [], header.split(",")
    path = write_file(f"{header}\nFaro,Genial,Volveré,5,2024-03-01\nFaro,,Mal,1,\nFaro,Solo,,,\n")
    reviews = read_reviews(path, notify=notes.append)
    assert reviews.texts == ["Genial\nVolveré", "Mal", "Solo"]
    assert [reviews.column(role) for role in ("place", "rating", "date")] == [names[0], *names[3:]]
    assert all(repr(name) in " ".join(notes) for name in names)
    assert read_reviews(path, title_column="").texts == ["Volveré", "Mal", ""]


@pytest.mark.parametrize(
    "content",
    [
        f"reviews,dijo\n120,{LONG}\n",
        f"url,usuario,dijo\nhttps://example.org/{'a' * 99},ana_88,{LONG}\n",
        f"comment,review\n,{LONG}\n",
        "评价,评论内容\n" + f"好评,{LONG}\n" * 4,
    ],
)
def test_text_column_is_column_with_prose(write_file, content):
    assert read_reviews(write_file(content)).texts[0] == LONG


@pytest.mark.parametrize("header", ["review,comment", "dijo,añadió"])
def test_two_likely_text_columns_need_the_option(write_file, header):
    path = write_file(f"{header}\n{LONG},La cafetería estaba cerrada por obras\n")
    with pytest.raises(InputError, match=r"more than one likely.*--text-column"):
        read_reviews(path)
    assert read_reviews(path, text_column=header.split(",")[0].upper()).texts == [LONG]


def test_missing_column_error_lists_columns(write_file):
    with pytest.raises(InputError, match=r"No column .* --text-column one of 'user', 'stars'"):
        read_reviews(write_file("user,stars\nAna,5\n"))
    with pytest.raises(InputError, match="No column"):
        read_reviews(write_file("酒店,房型\n" + "云栈,标准客房\n" * 4))
    with pytest.raises(InputError, match="no text column 'txt'. Its columns: 'text', 'n'"):  # noqa: RUF043
        read_reviews(write_file("text,n\nbien,5\n"), text_column="txt")


def test_labels_parses_star_spellings(write_file):
    cells = ["5", "5.0", "5,0", "5分", " ５ ", "5 estrellas", "5/5", "五星", "★★★★★", "5e0"]
    labels = read_cells(write_file, [*cells, "", "N/A", "#DIV/0!", "4,5", "ver nota"]).labels("x")
    assert labels == [5] * len(cells) + [None, None, None, 4.5, None]
    assert type(labels[2]) is int


def test_labels_normalizes_case_and_spacing(write_file):
    labels = read_cells(
        write_file, ["positive", "Positive ", "positive", "007", "NA", "-1"]
    ).labels("x")
    assert labels == ["positive"] * 3 + ["007", "NA", -1]


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-03-15", "2024/3/15", "2024.03.15", "2024年3月15日", "20240315", "45366"],
        *[
            "2024-03-15T23:30:00-06:00",
            "2024-03-15 08:00:00",
            "发布于2024-03-15",
            "1,710,504,000",
            "1710504000000",
        ],
        *["15/03/2024", "3/15/2024 9:30 PM", "15.03.2024", "15-03-24", "15-mar-24"],
        *["15 de marzo de 2024", "March 15th, 2024", "Fri, 15 Mar 2024 10:00:00 +0000"],
    ],
)
def test_dates_parses_spellings(write_file, cell):
    assert read_cells(write_file, [cell]).dates("x") == [date(2024, 3, 15)]


def test_dates_parses_months_and_skips_unreadable(write_file):
    cells = ["2024-03", "2024年3月", "marzo de 2024", "03/2024", "mar-24", "ayer", "2024-02-30", ""]
    assert read_cells(write_file, cells).dates("x") == [date(2024, 3, 1)] * 5 + [None] * 3


def test_dates_refuses_ambiguous_order(write_file):
    assert read_cells(write_file, ["01/02/2024", "13/02/2024"]).dates("x")[0] == date(2024, 2, 1)
    assert read_cells(write_file, ["01/02/2024", "02/13/2024"]).dates("x")[0] == date(2024, 1, 2)
    for cells in (["01/02/2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]):
        reviews = read_cells(write_file, cells)
        with pytest.raises(InputError, match="--day-first or --month-first"):
            reviews.dates("x")
        assert reviews.dates("x", day_first=False)[0] == date(2024, 1, 2)


def test_read_reviews_merges_directory(write_file, tmp_path):
    write_file("Reseña;Estrellas;Fecha\nbien;4,0;31/01/2024\n", "Faro.csv")
    write_file(
        "景点,评论,评分,日期\n云湖,很好,5分,2024-02-01\n 云湖 ,差,1,\n", "sub/z.csv", "gb18030"
    )
    for ignored in ("empty.csv", "~$lock.xlsx", ".hidden/a.csv", "photo.jpg"):
        write_file("" if ignored == "empty.csv" else "junk", ignored)
    reviews = read_reviews([tmp_path, tmp_path / "Faro.csv"])
    assert reviews.texts == ["bien", "很好", "差"]
    assert reviews.places() == ["Faro", "云湖", "云湖"]
    assert reviews.labels(reviews.column("rating")) == [4, 5, 1]
    assert reviews.dates("日期") == [date(2024, 1, 31), date(2024, 2, 1), None]
    assert reviews.table["评分"].to_list() == [None, "5分", "1"]
