import gzip

import numpy as np
import pytest
from doubles import TRAIN_EXTRA, run_python
from hypothesis import given
from hypothesis import strategies as st

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.testing import check_classifier, made_up
from tourism_nlp_neural.plugin import tourism_nlp_components
from tourism_nlp_neural.vocabulary import Vocabulary, split_unknown_words
from tourism_nlp_neural.word2vec import read_vectors, train_vectors

NAMES = [record.name for record in tourism_nlp_components() if record.kind == "classifier"]
TEXTS, STARS = made_up("es", 40)
TINY_OPTIONS = {"embedding_size": 8, "filters": 4, "epochs": 1}
VECTORS = "3 2\nPésimo 1 0\nmuseo 0 1\nausente 1 1\n"


@pytest.mark.parametrize("name", NAMES)
def test_classifier_passes_conformance_checks(name):
    known = tourism_nlp.create(name).classifier.option_names()
    sizes = {option: 16 for option in ("filters", "hidden_size") if option in known}
    check_classifier(name, embedding_size=16, epochs=15, learning_rate=0.02, **sizes)


def test_default_options_learn_forty_rows_and_predict_without_torch(tmp_path):
    texts, stars = made_up("zh", 40)
    model = tourism_nlp.create("cnn-lstm-att").fit(texts, stars)
    assert np.mean(np.array(model.predict(texts)) == stars) > 0.9
    model.save(tmp_path)
    code = "import tourism_nlp\nprint(tourism_nlp.load(sys.argv[1]).predict(sys.argv[2]))"
    assert run_python(code, tmp_path, texts[0], without=TRAIN_EXTRA) == str(model.predict(texts[0]))


def test_seed_determines_model():
    first, again, other = (
        tourism_nlp.create("cnn", seed=seed, **TINY_OPTIONS).fit(TEXTS, STARS).predict_proba(TEXTS)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_vocabulary_includes_unlabelled_text():
    model = tourism_nlp.create("cnn", "es", **TINY_OPTIONS)
    model.fit(TEXTS, STARS, unlabelled=["la alberca", "una alberca"])
    assert "alberca" in model.classifier.vocabulary.ids
    with pytest.warns(UserWarning, match="cannot continue from its trained weights"):
        model.fit(TEXTS, STARS)
    assert "alberca" not in model.classifier.vocabulary.ids


def test_train_vectors_groups_words_by_context():
    sentences = [list("axy"), list("bxy"), list("cpq"), list("dpq")] * 500
    vectors = train_vectors(sentences, 16, 20, 1, 0)
    a, b, c = (vectors[word] / np.linalg.norm(vectors[word]) for word in "abc")
    assert a @ b > a @ c + 0.2


@pytest.mark.parametrize("sentences", [[], [[]], [["a"] * 50], [["a", "a", "b"]]])
def test_train_vectors_returns_nothing_below_two_words(sentences):
    assert train_vectors(sentences, 4, 1, 2, 0) == {}


def test_word2vec_file_initializes_embeddings_and_is_not_saved(tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text(VECTORS, encoding="utf-8")
    model = tourism_nlp.create("cnn", "es", word2vec_file=file, epochs=1, learning_rate=1e-9)
    model.fit(TEXTS, STARS).save(tmp_path / "model")
    file.unlink()
    classifier = tourism_nlp.load(tmp_path / "model").classifier
    table, ids = classifier.network().embedding.weight.detach(), classifier.vocabulary.ids
    rows = table[[ids["pesimo"], ids["museo"]]].numpy()
    np.testing.assert_allclose(rows / rows.max(), np.eye(2), atol=1e-5)
    assert not any(b"vectors.txt" in path.read_bytes() for path in tmp_path.rglob("*.*"))


def test_read_vectors_reads_every_file_format(tmp_path):
    contents = {
        "plain.vec": VECTORS.encode(),
        "notepad.txt": VECTORS.replace("\n", " \r\n").encode("utf-8-sig"),
        "repeated.txt": (VECTORS.replace("3 2", "4 2") + "museo 5 5\n").encode(),
        "packed.txt.gz": gzip.compress(VECTORS.encode()),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    entries = {"Pésimo": [1, 0], "museo": [0, 1], "ausente": [1, 1]}
    packed = [f"{w} ".encode() + np.array(v, "<f4").tobytes() for w, v in entries.items()]
    (tmp_path / "original.bin").write_bytes(b"3 2\n" + b"\n".join(packed))
    (tmp_path / "gensim.bin.gz").write_bytes(gzip.compress(b"3 2\n" + b"".join(packed)))
    for file in tmp_path.iterdir():
        read = {word: vector.tolist() for word, vector in read_vectors(file).items()}
        assert read == entries, file.name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no word2vec file"),
        (b"", "not a word2vec file"),
        (b"museo 0 1\n", "not a word2vec file"),
        (b"5 2\nmuseo 0 1\n", "not a word2vec file"),
        (b"1 2\nmuseo 0 1 2\n", "not a word2vec file"),
        (b"1 2\nmuseo 0\n", "word 1 has 1 values"),
        ("1 2\n风景 0 1\n".encode("gbk"), "UTF-8"),
        (b"1 2\nmuseo nan 1\n", "finite"),
        (b"1 2\nelsewhere 0 1\n", "no word of the training texts"),
    ],
)
def test_read_vectors_explains_invalid_file(tmp_path, content, message):
    if content is not None:
        (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        tourism_nlp.create("cnn", word2vec_file=tmp_path / "v.txt").fit(TEXTS, STARS)


@pytest.mark.parametrize(
    "options",
    [
        {"windows": []},
        {"windows": "2,3"},
        {"windows": [2, 0]},
        {"filters": 1.5},
        {"hidden_size": None},
        {"top_k": 0},
        {"dropout": 1},
        {"layer_dropout": -0.1},
        {"embeddings": "glove"},
        {"epochs": 2.5},
        {"batch_size": None},
        {"max_length": 64.0},
        {"weight_decay": None},
        {"learning_rate": float("inf")},
        {"word2vec_file": 3},
        {"word2vec_file": "v.txt", "embeddings": "random"},
    ],
)
def test_create_names_invalid_option(options):
    with pytest.raises(InputError, match=next(iter(options))):
        tourism_nlp.create("cnn-lstm-att", **options)


def test_fit_rejects_empty_vocabulary():
    with pytest.raises(InputError, match="no words"):
        tourism_nlp.create("cnn", min_count=1000).fit(TEXTS, STARS)


def test_predict_scores_text_emptied_by_preprocessing():
    model = tourism_nlp.create("cnn", "zh-paper", imbalance="oversample", **TINY_OPTIONS)
    assert model.fit(*made_up("zh", 40)).predict("的") in model.classes()


def test_vocabulary_splits_unknown_chinese_words():
    vocabulary = Vocabulary(["风景", "美", "a"])
    ids = vocabulary.encode([["风景", "绝美", "aa"], [], ["美"]], character_fallback=True)
    assert (ids.values.tolist(), ids.lengths.tolist()) == ([2, 1, 3, 1, 3], [4, 0, 1])
    assert vocabulary.encode([["绝美"]], character_fallback=False).values.tolist() == [1]


@given(st.lists(st.lists(st.text("风景美ab", min_size=1, max_size=3))))
def test_vocabulary_encode_matches_split_unknown_words(rows):
    vocabulary = Vocabulary(["风景", "美", "景", "a"])
    fast = vocabulary.encode(rows, character_fallback=True)
    slow = vocabulary.encode(split_unknown_words(rows, vocabulary.ids), character_fallback=False)
    assert np.array_equal(fast.values, slow.values)
    assert np.array_equal(fast.offsets, slow.offsets)


def test_read_vectors_drops_truncated_last_character(tmp_path):
    (tmp_path / "v.txt").write_bytes(b"2 1\n" + "风景很美".encode()[:-1] + b" 1\nmuseo 2\n")
    assert list(read_vectors(tmp_path / "v.txt")) == ["风景很", "museo"]
