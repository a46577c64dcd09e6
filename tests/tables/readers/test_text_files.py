import io
import sys

import pytest

from tourism_nlp import InputError
from tourism_nlp.tables import read_reviews
from tourism_nlp.tables.readers import base
from tourism_nlp.text import read_text

CLEAN = 'id,text,stars\n007,"Pequeño, pero ""único""",5\n008,"Caro\ny sucio",1\n'
ROWS = [("007", 'Pequeño, pero "único"', "5"), ("008", "Caro\ny sucio", "1")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(",text,", ";text;").replace(',"', ';"').replace('",', '";'),
        CLEAN.replace(",text,", "\ttext\t").replace(',"', '\t"').replace('",', '"\t'),
        CLEAN.replace(",text,", ", text, ").replace(',"', ', "').replace('",', '", '),
        CLEAN.replace("5\n", "5\r").replace("stars\n", "stars\r\n"),
        CLEAN.replace("5\n", "5\n\n  \n") + ",,\n,,\n\n",
        CLEAN.replace("id,text,stars", "ID,Reseña ,ESTRELLAS"),
        CLEAN.replace("id,text,stars", "n,lo que dijo,cuanto"),
        "Reviews\n\n" + CLEAN,
        "Reviews,,\n,,\n" + CLEAN,
        "Reviews\n" + CLEAN.replace("id,text,stars", "n,lo que dijo,cuanto"),
        "Opiniones del museo, marzo; 2024\nExportado,2024-04-01\n" + CLEAN,
        "sep=,\n" + CLEAN,
        "Datos,,Valores\n" + CLEAN.replace("id,text,stars", "n,lo que dijo,cuanto"),
        "Review,,Hotel\n" + CLEAN,
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "g[1].CSV"])
def test_csv_dialects_give_same_rows(write_file, content, name):
    reviews = read_reviews(write_file(content, name))
    assert reviews.table.rows() == ROWS
    assert reviews.texts == [row[1] for row in ROWS]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("风景很美，值得再来😀", name) for name in ("utf-8", "utf-8-sig", "gb18030", "utf-16")),
        ("风景很美，值得再来", "utf-16-le"),
        ("風景很美～服務態度很差，不會再來", "cp950"),
        ("El niño pagó 5 € por “la mañana”", "cp1252"),
    ],
)
@pytest.mark.parametrize("rows", [1, 9001])
def test_supported_encodings_are_detected(write_file, text, encoding, rows):
    path = write_file("text,n\r\n" + f"{text},1\r\n" * rows, encoding=encoding)
    assert read_reviews(path).texts == [text] * rows
    assert read_text(path).startswith(f"text,n\n{text},1\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_encoding_is_detected_after_long_ascii_start(write_file, encoding):
    text = "text\n" + "sin acentos ni nada parecido\n" * 80_000 + "niño\n"
    assert read_text(write_file(text, encoding=encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("服務態度很差，不會再來", "cp950"), ("服务态度很差，不会再来", "gbk")]
)
def test_euro_sign_in_chinese_encoding_needs_option(write_file, text, encoding):
    euro = b"\x80" if encoding == "gbk" else "€".encode(encoding)
    path = write_file(f"{text}\n".encode(encoding) * 30 + b"5" + euro + b"\n", "a.txt")
    with pytest.raises(InputError, match=r"unclear.*--encoding"):
        read_reviews(path)
    assert read_reviews(path, encoding=encoding).texts[-2:] == [text, "5€"]


def test_unknown_encoding_is_refused(write_file):
    path = write_file(CLEAN)
    with pytest.raises(InputError, match="--encoding base64 is unknown"):
        read_reviews(path, encoding="base64")


def test_byte_order_mark_is_skipped(write_file):
    assert (
        read_reviews(write_file(CLEAN, encoding="utf-8-sig"), encoding="utf-8").table.columns[0]
        == "id"
    )


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "texto\nBonito, volveré\nCaro, feo\n", ["Bonito, volveré", "Caro, feo"]),
        ("a.csv", "评论\n很好,再来\n不错,推荐\n", ["很好,再来", "不错,推荐"]),
        ("a.csv", 'text\n"a, b"\n\n"c" d\n""\n\n', ["a, b", "", '"c" d', ""]),
        ("a.csv", "Bonito, volveré\nCaro, feo\n", ["Bonito, volveré", "Caro, feo"]),
        ("a.csv", "风景很美\n不值得去\n", ["风景很美", "不值得去"]),
        ("a.csv", "visitor_words\n风景很美\n", ["风景很美"]),
        ("a.csv", "5,风景很美丽\n1,不值得去的\n", ["风景很美丽", "不值得去的"]),
        ("a.csv", ",0\n0,风景很美丽\n1,不值得去的\n", ["风景很美丽", "不值得去的"]),
        ("a.txt", '"Bonito"\n\nCaro,feo\u2028y sucio\n', ['"Bonito"', "", "Caro,feo\u2028y sucio"]),
        ("a.txt", "excelente\nun\ttab\nmalo\n", ["excelente", "un\ttab", "malo"]),
        ("a.txt", "Mal hotel, restaurante, lugar\nfeo\n", ["Mal hotel, restaurante, lugar", "feo"]),
        ("a.txt", "Bonito\nComentario\nFeo\n", ["Bonito", "Comentario", "Feo"]),
        ("a.txt", "n\tlo que dijo\n1\tMuy bonito todo\n", ["Muy bonito todo"]),
        (
            "a.tsv",
            'text\tn\n"Top" dijo\t1\n"Sin cerrar\t2\nfin\t3\n',
            ['"Top" dijo', '"Sin cerrar', "fin"],
        ),
        (
            "a.csv",
            'n,text\n1,una tv de 32" rota\n2\n,\n3,fin\n',
            ['una tv de 32" rota', "", "", "fin"],
        ),
        ("a.csv", "text,n\n", []),
        ("a.tsv", 'text\tn\n"Top\t1\nmal\t2\ntv de 32"\t3\n', ['"Top', "mal", 'tv de 32"']),
        ("a.tsv", 'n\ttext\tm\n1\t"dos\nlíneas"\t5\n', ["dos\nlíneas"]),
        ("a.csv", "sep=|\nn|text\n1|Caro, feo\n", ["Caro, feo"]),
        ("a.csv", "sep=;\r\n1;Caro, feo y sucio\r\n", ["Caro, feo y sucio"]),
        ("a.txt", "n;lo que dijo\n1;Muy bonito todo\n", ["Muy bonito todo"]),
        ("a.txt", "很好,再来\n不错,推荐\n", ["很好,再来", "不错,推荐"]),
    ],
)
def test_csv_reader_keeps_reviews_whole(write_file, name, content, texts):
    assert read_reviews(write_file(content, name)).texts == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,n\nbien,1\nmal, muy mal,2\n", "Line 3 .* has 3 cells"),
        ("a.csv", 'text,n\n"a\nb",1\n"mal, muy mal,2\nbien,3\n', "Line 4 .* quotation mark"),
        ("a.csv", " \n\n", "is empty"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "does not look like text"),
        ("a.xls", "<html><table></table></html>", "web page"),
        ("a.xlsx", "text\nbien\n", "not a readable workbook"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable workbook"),
        ("a.parquet", b"PAR1\x15 cut short", "not a readable Parquet"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "Line 2 .* not a JSON object"),
        ("a.jsonl", "[" * 100_000, "not valid JSON"),
        ("a.csv", "text" + "," * 20_000 + "\n", "over 16,384 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_file_error_names_cause(write_file, name, content, message):
    with pytest.raises(InputError, match=message):
        read_reviews(write_file(content, name))


def test_overlong_line_is_refused(write_file, monkeypatch):
    monkeypatch.setattr(base, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(InputError, match="line of over 100 characters"):
        read_reviews(write_file("text\n" + "a" * 200))


@pytest.mark.parametrize(
    "content",
    ["好\n差\n", "text\n好\n差\n", "n;text\n1;好\n2;差", '{"text": "好"}\n{"text": "差"}'],
)
def test_standard_input_is_read_in_any_format(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode()), "ascii"))
    assert read_reviews("-").texts == ["好", "差"]


def test_json_lines_keep_late_keys(write_file):
    lines = '{"text": "bien", "n": 1}\n' * 9000 + '{"text": "mal \\ud83d", "n": "5分", "new": [1]}'
    table = read_reviews(write_file(lines, "a.jsonl")).table
    assert table.row(0) == ("bien", "1", None)
    assert table.row(-1) == ("mal \ufffd", "5分", "[1]")
