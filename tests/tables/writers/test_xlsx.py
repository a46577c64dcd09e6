import datetime

import polars as pl

from tourism_nlp.tables import write_workbook
from tourism_nlp.tables.readers.base import CHUNK_ROWS


def test_write_workbook_preserves_markup_and_control_characters(tmp_path):
    texts = ["<r>a</r>", "a & b </t>", " padded\n", "a\r\nb\x07", "_x0041_x0042_", "=1+1", "😀"]
    write_workbook({"S": pl.DataFrame({"text": texts})}, tmp_path / "a.xlsx")
    assert pl.read_excel(tmp_path / "a.xlsx")["text"].to_list() == texts


def test_write_workbook_types_cells_in_every_sheet(tmp_path):
    row = (3, 1e-7, True, datetime.date(2024, 2, 29), datetime.datetime(2024, 3, 1, 8, 30), "007")
    frame = pl.DataFrame([(1, *[None] * 5), row], orient="row")
    write_workbook({"Empty": frame.clear(), "Full": frame}, tmp_path / "a.xlsx")
    sheets = pl.read_excel(tmp_path / "a.xlsx", sheet_id=0, raise_if_empty=False)
    assert sheets["Empty"].is_empty()
    assert sheets["Full"].rows() == frame.rows()


def test_write_workbook_numbers_rows_across_chunks(tmp_path):
    frame = pl.DataFrame({"index": range(CHUNK_ROWS + 2)})
    write_workbook({"S": frame}, tmp_path / "a.xlsx")
    assert pl.read_excel(tmp_path / "a.xlsx").equals(frame)
