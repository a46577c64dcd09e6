"""`mi-paper` and its thesauri."""

import os
import subprocess
import sys
from math import log

import pytest

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.testing import check_classifier
from tourism_nlp_mi import synonyms
from tourism_nlp_mi.synonyms import read_thesaurus

TEXTS = ["bonito bonito lugar", "bonito limpio", "sucio lugar", "sucio"]
LABELS = ["good", "good", "bad", "bad"]


def fit_model(**options):
    return tourism_nlp.create("mi-paper", "es", **options).fit(TEXTS, LABELS)


def get_scores(model, label):
    return dict(model.classifier.top_words(n=100)[label])


def test_mi_paper_passes_conformance_checks():
    check_classifier("mi-paper", min_count=2)


def test_scores_are_the_published_formula():
    def information(joint, word, label):
        return joint / 8 * log(joint * 8 / (word * label))

    model = fit_model()
    assert get_scores(model, "good") == pytest.approx({"bonito": 1, "limpio": 1 / 3})
    lugar = information(1, 2, 3) / information(2, 2, 3)
    assert dict(model.explain("sucio sucio lugar")) == pytest.approx({"sucio": 1, "lugar": lugar})


def test_fit_drops_words_below_min_count():
    model = tourism_nlp.create("mi-paper", "es").fit(
        ["bonito " * 50 + "limpio " * 49, "sucio " * 50], [5, 1]
    )
    assert list(get_scores(model, 5)) == ["bonito"]
    with pytest.raises(InputError, match="min_count"):
        fit_model(min_count=50)


def test_save_keeps_scores_of_five_synonyms(tmp_path):
    others = ["sucio", "Bellísimo", "sin gracia", "lindo", "mono", "majo", "sexto"]
    fit_model(synonyms={"BONITO": others}).save(tmp_path / "model")
    good = get_scores(tourism_nlp.load(tmp_path / "model"), "good")
    assert {w for w, s in good.items() if s == 1} == {
        "bonito",
        "bellisimo",
        "lindo",
        "mono",
        "majo",
    }


def test_fit_stems_thesaurus():
    model = tourism_nlp.create("mi-paper", "es-paper", synonyms={"sucia": ["mugriento"]})
    assert model.fit(TEXTS, LABELS).explain("mugrientas")[0].weight == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "# mine\nsucio cochino pésimo\n".encode()),
        ("list.csv", 'sucio,"cochino", pésimo,,\r\n\r\n'.encode("utf-8-sig")),
        ("list.tsv", "sucio\tcochino\tpésimo\r\n".encode("utf-16")),
        ("list.json", b'{"sucio": ["cochino", "p\\u00e9simo"]}'),
        (
            "th_es.dat",
            "ISO8859-1\nsucio|3\n(adj.)|cochino (fig.)|aseado (Antï¿½nimo)\n"
            "-|pésimo\n(antonym)|pulcro\n".encode("latin-1"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_thesaurus_reads_each_format(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_thesaurus(tmp_path / name, "es")["sucio"] == ["cochino", "pésimo"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "solo\n"), ("a.json", "[1]"), ("a.json", "{"), ("a.dat", "x\ny")],
)
def test_fit_names_invalid_thesaurus_file(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=name):
        fit_model(synonyms=tmp_path / name)


def test_fit_names_package_of_missing_thesaurus(tmp_path, monkeypatch):
    monkeypatch.setattr(synonyms, "MYTHES_DIRECTORY", tmp_path)
    for source in ("mythes", tmp_path / "th_es.dat"):
        with pytest.raises(InputError, match="apt install mythes-es"):
            fit_model(synonyms=source)


def write_wordnet(corpora):
    """One synset, in WordNet's and the Open Multilingual Wordnet's own formats."""
    parts = ("adj", "adv", "noun", "verb")
    files = {
        f"wordnet/{name}": "" for p in parts for name in (f"index.{p}", f"data.{p}", f"{p}.exc")
    }
    files |= {
        "wordnet/lexnames": "00\tadj.all\t3\n",
        "wordnet/index.sense": "dirty%3:00:00:: 00000000 1 0\n",
        "wordnet/index.adj": "dirty a 1 0 1 0 00000000\n",
        "wordnet/data.adj": "00000000 00 a 01 dirty 0 000 | not clean\n",
    }
    lemmas = "# test\tspa\t-\t-\n00000000-a\tspa:lemma\tsucio\n00000000-a\tspa:lemma\tcochino\n"
    files |= {f"{omw}/mcr/wn-data-spa.tab": lemmas for omw in ("omw-1.4", "omw-2.0")}
    for name, content in files.items():
        (corpora / name).parent.mkdir(parents=True, exist_ok=True)
        (corpora / name).write_bytes(content.encode())


def test_fit_reads_wordnet_once_installed(tmp_path):
    # nltk keeps the first WordNet that it loads, so this needs a process of its own.
    write_wordnet(tmp_path / "corpora")
    script = f"""
import nltk, tourism_nlp
model = tourism_nlp.create("mi-paper", "es", synonyms="wordnet")
nltk.data.path[:] = []
try:
    model.fit({TEXTS}, {LABELS})
except tourism_nlp.InputError as error:
    print(error)
nltk.data.path[:] = [{str(tmp_path)!r}]
print(model.fit({TEXTS}, {LABELS}).explain("cochino"))
"""
    environment = os.environ | {"NLTK_DATA": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment
    )
    assert "python -m nltk.downloader wordnet omw-" in result.stdout, result.stderr
    assert "word='cochino', weight=1.0" in result.stdout, result.stderr


def test_fit_refuses_to_drop_saved_synonyms(tmp_path):
    thesaurus = {"bonito": ["lindo"]}
    fit_model(synonyms=thesaurus).save(tmp_path / "model")
    with pytest.warns(UserWarning, match="cannot continue"):
        with pytest.raises(InputError, match="synonyms="):
            tourism_nlp.load(tmp_path / "model").fit(TEXTS, LABELS)
        model = tourism_nlp.load(tmp_path / "model", synonyms=thesaurus).fit(TEXTS, LABELS)
    assert "lindo" in get_scores(model, "good")
