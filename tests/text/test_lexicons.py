import json

import pytest

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.text.lexicons import read_words


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"hit.txt": "的\n了", "baidu": "el la", "no": "unused"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("name", ["zh-paper", "es-paper"])
def test_stopword_list_merges_files_and_words(directory, name):
    for second in (directory / "baidu", "./baidu"):
        preprocessor = tourism_nlp.preprocessor(name, stopword_list=["hit.txt", second, "no"])
        assert preprocessor.stopword_list == ["el", "la", "no", "了", "的"]


def test_read_words_keeps_symbols_and_slashes_as_words():
    assert read_words(["./", "..", "/", "y/o"], "symbols") == ["..", "./", "/", "y/o"]


def test_read_words_reports_missing_file():
    with pytest.raises(InputError, match=r"scu\.txt"):
        read_words(["hit.txt", "scu.txt"], "stopword_list")


def test_load_reads_saved_list_as_words(directory):
    model = tourism_nlp.create("knn", "es-paper").fit(["bonito", "sucio"], ["good", "bad"])
    model.save("model")
    path = directory / "model" / "tourism-nlp.json"
    manifest = json.loads(path.read_bytes())
    manifest["preprocessor"]["options"]["stopword_list"] = ["hit.txt"]
    path.write_text(json.dumps(manifest), encoding="utf-8")
    assert tourism_nlp.load("model").preprocessor.stopword_list == ["hit.txt"]
