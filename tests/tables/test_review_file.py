import pytest

from tourism_nlp.tables import read_reviews, write_workbook


@pytest.mark.parametrize(
    ("stems", "places"),
    [
        (["google_reviews_luna", "google_reviews_lago"], ["luna", "lago"]),
        (["携程-云湖", "携程-青山"], ["云湖", "青山"]),
        (["Opiniones Hotel Sol", "Opiniones Hotel Luna"], ["Hotel Sol", "Hotel Luna"]),
        (["faro_2023", "faro_2024"], ["faro_2023", "faro_2024"]),
    ],
)
def test_file_name_places_lose_shared_prefix(write_file, stems, places):
    paths = [write_file("text\nbien\n", f"{stem}.csv") for stem in stems]
    assert read_reviews(paths).places() == places


def test_directory_skips_results_and_files_without_reviews(write_file, tmp_path):
    table = read_reviews(write_file("text\nbien\nmal\n", "a.csv")).table
    write_file("text,predicted_sentiment,review_status\nbien,positive,ok\nmal,,ok\n", "b.csv")
    write_file("text,predicted_sentiment,review_status\notro sitio,neutral,ok\n", "c.csv")
    write_file('{"pool": ["piscina", "alberca"], "bar": ["copas"]}', "aspects.json")
    write_file("metric,value\nf1,0.9\n", "summary.csv")
    write_workbook({"Quotes": table}, tmp_path / "tables.xlsx")
    messages = []
    assert read_reviews(tmp_path, notify=messages.append).texts == ["bien", "mal", "otro sitio"]
    assert all(name in " ".join(messages) for name in ("b.csv", "aspects.json", "summary.csv"))
    assert len(read_reviews([tmp_path / "a.csv", tmp_path / "b.csv"])) == 4


def test_pasted_page_is_noted_and_short_reviews_are_not(write_file):
    page = "Tom\nLeeds\n★★★★★\nMarch 2024\nA quiet room with a view of the harbor\n" * 3
    assert [note.code for note in read_reviews(write_file(page, "a.txt")).notes] == ["not_reviews"]
    assert not read_reviews(write_file("很好\n不错\n五星\n一般\n太贵\n", "b.txt")).notes
